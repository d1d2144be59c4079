/* A game that only clears its window, so that the overlay is most of its cost. */
#ifndef PCLK_BENCH_OVERLAY_GAME_H
#define PCLK_BENCH_OVERLAY_GAME_H

#include "bench/measure.h"

#include <SDL.h>

typedef struct renderer renderer;

extern const Uint32 renderer_window_flag;
/* Whether MangoHud can be disabled for a second renderer in the same process. */
extern const bool renderer_supports_baseline;

renderer *renderer_open(SDL_Window *window, int width, int height, bool with_passclock);
/* Clears, draws the overlay and presents. */
void renderer_draw_frame(renderer *self);

#endif
