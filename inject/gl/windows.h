/* The surfaces that the game swaps. Threads: any, but each window is used by one at a time. */
#ifndef PCLK_INJECT_GL_WINDOWS_H
#define PCLK_INJECT_GL_WINDOWS_H

#include "inject/display/window.h"
#include "inject/gl/state.h"

typedef struct tracked_window {
    void *display; /* of GLX or EGL; NULL marks a free entry */
    uintptr_t surface;
    const void *owner; /* the context that last swapped it */
    int64_t swap_ns;
    bool is_primary; /* its last swap ended a frame */

    display_window native;

    void *egl_config;
    int egl_interval;
    bool has_waited_for_compositor;
    uint32_t fast_swap_count; /* since the last compositor wait */
    int64_t previous_swap_ns; /* `swap_ns` of the previous frame */

    int64_t query_ns; /* when the fields below were last queried; 0 forces a query */
    uint64_t viewport_size;
    inject_extent extent;
    pclk_present_mode present_mode;
    double glx_refresh_hz; /* for a window whose monitor RandR cannot identify */
} tracked_window;

/* Inserts the window if it is new. If the table is full, evicts the least recently swapped one. */
tracked_window *windows_find_or_insert(void *display, uintptr_t surface);

/* If `surface` is 0, removes all windows of `display`. */
void windows_remove_surface(const void *display, uintptr_t surface);

/* GLX has no call that destroys a plain X window, so it is removed with its context. */
void windows_remove_by_context(const void *context_handle);

#endif
