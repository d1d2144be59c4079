/* The hooks around a swap, which close the last pass, draw the overlay and end the frame. */
#ifndef PCLK_INJECT_GL_SWAPS_H
#define PCLK_INJECT_GL_SWAPS_H

#include "inject/gl/windows.h"

typedef struct swap_state {
    uintptr_t surface;
    tracked_window *window; /* NULL unless the surface is the current context's */
    bool is_enabled, is_phase_open;
} swap_state;

swap_state swaps_begin_swap(void *display, uintptr_t surface);

/* Exits the process when --frames or --seconds is reached. */
void swaps_end_swap(const swap_state *swap);

#endif
