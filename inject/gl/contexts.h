/* Tracks contexts as the game makes them current and destroys them, and gives each a timer. */
#ifndef PCLK_INJECT_GL_CONTEXTS_H
#define PCLK_INJECT_GL_CONTEXTS_H

#include "inject/gl/state.h"

/* Call before `handle` is made current, and afterwards on success. `handle` may be NULL. */
void contexts_prepare_switch(const void *handle, uintptr_t surface);
void contexts_finish_switch(window_system system, void *display, void *handle, uintptr_t surface,
                            hook_function make_current);
void contexts_release_egl_thread(void);

/* If `handle` is NULL, destroys every context of `display`. A current context is freed when it
 * is released. */
void contexts_destroy(const void *display, const void *handle);

/* Returns the current context's timer, created on first use, or NULL while GL is not measured. */
pclk_gl *contexts_get_timer(tracked_context *context);

/* Call before the game uses `names`, which need not come from glGenQueries. Destroys the timer
 * if it owns one of them. */
void contexts_resolve_query_conflicts(tracked_context *context, GLsizei count, const GLuint *names);

/* Whether `parameter` is GL_GPU_DISJOINT_EXT and the timer has consumed a disjoint event. */
bool contexts_consume_disjoint(tracked_context *context, GLenum parameter);

#endif
