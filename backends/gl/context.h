/* One GL or GLES context: its functions, version and profile. */
#ifndef PCLK_BACKENDS_GL_CONTEXT_H
#define PCLK_BACKENDS_GL_CONTEXT_H

/* A game that links passclock statically may have a glad of its own. */
#define gladLoadGLContext pclk_glad_load_gl
#define gladLoadGLContextUserPtr pclk_glad_load_gl_with
#define gladLoadGLES2Context pclk_glad_load_gles
#define gladLoadGLES2ContextUserPtr pclk_glad_load_gles_with
#include "backends/gl/glad.h"

#include <passclock/gl.h>

typedef struct pclk_gl_context {
    /* GL 3.3 core, GLES 3.2 and the extensions in meson.build: `gl.Flush()`, `gl.ARB_sync`. A
     * function that the context lacks is NULL. On GLES the query functions of
     * EXT_disjoint_timer_query are also under their desktop names. */
    GladGLContext gl;
    int version; /* 33 for 3.3 */
    bool is_es;
    bool has_fixed_function; /* a compatibility profile, or equivalent */
} pclk_gl_context;

/* Loads the current context through the loader in `desc`. Causes no GL error and retains no memory.
 * Returns false if no context is current, or when out of memory. */
bool pclk_gl_context_load(pclk_gl_context *context, const pclk_gl_desc *desc);

/* Returns whether the context is at least GL `desktop` or GLES `es`, such as (43, 31). A
 * version of 0 means that no version qualifies. */
static inline bool pclk_gl_is_at_least(const pclk_gl_context *context, int desktop, int es)
{
    const int required = context->is_es ? es : desktop;
    return required != 0 && context->version >= required;
}

static inline GLint pclk_gl_get_integer(const pclk_gl_context *context, GLenum name)
{
    GLint value = 0;
    context->gl.GetIntegerv(name, &value);
    return value;
}

#endif
