/* The renderer interface, which gl/ and vulkan/ each implement. */
#ifndef SAMPLES_RENDERER_H
#define SAMPLES_RENDERER_H

#include "common/scene.h"

#include <SDL.h>
#include <passclock/passclock.h>

typedef struct renderer renderer;

extern const char renderer_name[];

/* Opens a window with these SDL_WINDOW_ flags. NULL on failure, with the cause in SDL_GetError. */
renderer *renderer_create(const char *title, int width, int height, Uint32 window_flags,
                          const scene_mesh *mesh);
void renderer_destroy(renderer *r);

SDL_Window *renderer_get_window(const renderer *r);

/* Returns the mode that the driver granted. */
pclk_present_mode renderer_set_vsync(renderer *r, bool vsync);

/* Draws and presents a frame, `width` by `height` pixels in size. Unless `screenshot` is NULL it
 * gets a copy, which the caller frees. False on failure, with the cause in SDL_GetError. */
bool renderer_draw(renderer *r, const scene_uniforms *uniforms, int width, int height,
                   SDL_Surface **screenshot);

/* Waits for the GPU, so that the last frames have their pass times. */
void renderer_finish(renderer *r);

/* Counts one draw call. Both kinds add up in "draws". */
static inline void count_draw(uint32_t vertices)
{
    pclk_count(vertices > 3 ? "draws/scene" : "draws/full screen", 1);
    PCLK_COUNT("triangles", vertices / 3);
}

#endif
