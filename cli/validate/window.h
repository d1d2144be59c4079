/* A small SDL window, whether or not there is a display. */
#ifndef PCLK_CLI_VALIDATE_WINDOW_H
#define PCLK_CLI_VALIDATE_WINDOW_H

#include <SDL.h>

/* Small, so that presenting and compositing barely affect the timed work. */
constexpr int WINDOW_WIDTH = 256;
constexpr int WINDOW_HEIGHT = 144;

/* Initialises SDL and creates a hidden window, or returns NULL and sets SDL's error. Without a
 * display or `use_display` it uses SDL's offscreen driver, which reaches the GPU through EGL's
 * device platform. SDL_Quit destroys the window. */
SDL_Window *window_create(SDL_WindowFlags api, bool use_display);
bool window_has_display(void);
/* Returns the display's refresh rate, or 0. */
double window_set_visible(SDL_Window *window, bool is_visible);

#endif
