/* Tracks the native displays and windows of EGL's objects as the game creates them. Threads:
 * any. */
#ifndef PCLK_INJECT_GL_EGL_H
#define PCLK_INJECT_GL_EGL_H

#include "inject/gl/windows.h"

constexpr int EGL_PLATFORM_UNSPECIFIED = 0;

void egl_register_display(void *display, unsigned platform, void *native_display);

/* eglCreateWindowSurface takes the native window; eglCreatePlatformWindowSurface takes a
 * pointer. */
void egl_register_window(void *display, void *surface, void *config, uintptr_t native_window,
                         const void *pointer_to_native_window);

/* For the current surface. */
void egl_set_swap_interval(void *display, int interval);

/* Fills in the size and present mode of the current window. */
void egl_query_window(const tracked_context *context, tracked_window *window);

/* The game's connection to the Wayland compositor, or -1. */
int egl_get_wayland_socket(void);

#endif
