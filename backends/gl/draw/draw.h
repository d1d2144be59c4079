/* Draws a canvas in a GL or GLES context. Every call needs that context current. */
#ifndef PCLK_BACKENDS_GL_DRAW_DRAW_H
#define PCLK_BACKENDS_GL_DRAW_DRAW_H

#include "backends/gl/context.h"
#include "overlay/overlay.h"

typedef struct pclk_gl_overlay_renderer pclk_gl_overlay_renderer;

typedef enum pclk_gl_target {
    PCLK_GL_TARGET_BOUND, /* the framebuffer that is bound for drawing */
    PCLK_GL_TARGET_WINDOW /* framebuffer 0 */
} pclk_gl_target;

/* Creates no GL object until the first draw. `context` and `diags` must outlive the renderer.
 * Returns NULL, with a diagnostic, on failure. */
pclk_gl_overlay_renderer *pclk_gl_overlay_create(const pclk_gl_context *context, pclk_diags *diags);

/* If `context_is_current` is false, makes no GL call; destroying the context frees the objects.
 * `renderer` may be NULL. */
void pclk_gl_overlay_destroy(pclk_gl_overlay_renderer *renderer, bool context_is_current);

/* Preserves the game's state, error flag, active queries and transform feedback. Conditional
 * rendering cannot be queried in GL, so it applies to the overlay. After a failure, which is
 * reported, draws nothing. `canvas` must be the same in every call on one renderer. */
void pclk_gl_overlay_draw(pclk_gl_overlay_renderer *renderer, const pclk_canvas *canvas,
                          pclk_gl_target target);

#endif
