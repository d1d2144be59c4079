/* GPU passes and the overlay for OpenGL 3.3+ (core or compatibility) and for GLES with
 * EXT_disjoint_timer_query. It needs no GL header, and the library does not link libGL.
 *
 * A timer belongs to one context, and every call needs that context current on the calling thread.
 * Calls preserve GL state and the error flag, never wait for the GPU, and accept a NULL timer.
 * Results are collected during later calls and stored on the frame that issued them. */
#ifndef PASSCLOCK_GL_H
#define PASSCLOCK_GL_H

#include <passclock/gpu.h>
#include <passclock/passclock.h>

PCLK_DECLS_BEGIN

typedef struct pclk_gl pclk_gl;
typedef void (*pclk_gl_function)(void);

/* Set one of the two loaders, whichever has your toolkit's type. It must also find the GL 1.1
 * functions, which wglGetProcAddress alone does not. Zero selects the default of the rest. */
typedef struct pclk_gl_desc {
    void *(*get_proc)(const char *name);                /* SDL2 */
    pclk_gl_function (*get_function)(const char *name); /* GLFW, EGL, SDL3 */
    pclk_strategy strategy;
    uint32_t max_passes; /* in one frame. 0: PCLK_DEFAULT_MAX_PASSES; at most PCLK_MAX_PASSES */
    /* Also counts primitives and fragment and compute invocations for each outermost pass, where
     * the driver can. The game must not begin a query of those types inside a pass. */
    bool statistics;
} pclk_gl_desc;

/* May be called before pclk_init. On a driver that cannot time passes it still succeeds: the
 * overlay works, and the summary says why GPU time is missing. NULL, with a diagnostic, when there
 * is no loader, no current context or no memory. */
PCLK_API pclk_gl *pclk_gl_create(const pclk_gl_desc *desc) PCLK_STUB(NULL);

/* Call it before the context is destroyed, also after the context is lost. */
PCLK_API void pclk_gl_destroy(pclk_gl *gl) PCLK_STUB();

/* Passes nest, and repeat within a frame. The name is copied. Keep swaps, sleeps and other waits
 * outside a pass, as the GPU's clock keeps running during them. Not between glBegin and glEnd, nor
 * while a display list is being compiled. */
PCLK_API void pclk_gl_pass_begin(pclk_gl *gl, const char *name) PCLK_STUB();
PCLK_API void pclk_gl_pass_end(pclk_gl *gl) PCLK_STUB();

/* Draws the overlay, if it is on, on the framebuffer bound for drawing, whose size in pixels is
 * given. Call it once a frame, after the last pass and before the swap. */
PCLK_API void pclk_gl_draw_overlay(pclk_gl *gl, int width, int height) PCLK_STUB();

/* Collects the available results. Passes and pclk_gl_draw_overlay do so automatically; this
 * is for a context that may go idle for many frames, such as a loader thread's. */
PCLK_API void pclk_gl_collect(pclk_gl *gl) PCLK_STUB();

/* GLES: reading GL_GPU_DISJOINT_EXT clears it, so a game with timer queries of its own calls this
 * instead. True if the GPU's timer was disjoint since the last call. */
PCLK_API bool pclk_gl_was_disjoint(pclk_gl *gl) PCLK_STUB(false);

typedef struct pclk_gl_block_ {
    pclk_gl *gl;
} pclk_gl_block_;

static PCLK_INLINE_ pclk_gl_block_ pclk_gl_begin_block_(pclk_gl *gl, const char *name)
{
    const pclk_gl_block_ block = {gl};
    pclk_gl_pass_begin(gl, name);
    return block;
}

static PCLK_INLINE_ void pclk_gl_end_block_(const pclk_gl_block_ *block)
{
    pclk_gl_pass_end(block->gl);
}

PCLK_DECLS_END

PCLK_DEFINE_GUARD_(pclk_gl_block_, pclk_gl_end_block_)

/* Begins a pass that ends with its block. It needs C++, or GCC or Clang in C. */
#define PCLK_GL_PASS(gl, name) \
    PCLK_GUARD_(pclk_gl_block_, pclk_gl_end_block_, pclk_gl_begin_block_(gl, name))

#endif
