/* The refresh rate and the display times of an unmodified game's window. No function blocks on the
 * display server. Threads: any, but one at a time for each window. */
#ifndef PCLK_INJECT_DISPLAY_WINDOW_H
#define PCLK_INJECT_DISPLAY_WINDOW_H

#include "inject/keys/keys.h"

/* The caller sets the window in `keys` and, on Wayland, `wayland_surface`, and zeroes the rest. */
typedef struct display_window {
    pclk_keys keys;
    void *wayland_surface;
    bool has_started_feedback;
    struct wayland_feedback *feedback; /* may be NULL */
} display_window;

/* Call just before each present that ends a frame. Returns whether the window system will report
 * when that present is displayed. */
bool display_window_begin_present(display_window *window);

/* Returns 0 while the rate is unknown. */
double display_window_get_refresh_hz(const display_window *window);

/* Call when the window is destroyed, while its display is still open. */
void display_window_stop(display_window *window);

#endif
