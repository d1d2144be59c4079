/* Keeps the `flush` strategy from causing a use after free in llvmpipe.
 *
 * Each batch that llvmpipe rasterises has a reference-counted fence, on which the rasteriser
 * threads hold no reference. lp_fence_signal() locks the fence, marks it signalled, broadcasts and
 * unlocks, but lp_fence_signalled() reads the mark without the lock. Between the mark and the
 * unlock, the context's thread can therefore recycle the batch and free the fence, to which the
 * rasteriser thread then writes. Every new batch is an opportunity, and `flush` adds many.
 *
 * Batches finish in order, so a fence is safe to free once a later batch has finished. The guard
 * holds a reference until then, and never waits on the frame path:
 * - A timestamp query references its batch's fence until it is reused, so the query that finished
 *   last is exchanged for a spare one.
 * - A sync object references the fence of the batch before the timestamp's, which may be the
 *   game's. It is never polled, because Mesa would then drop the reference.
 *
 * Every call needs the context current. */
#ifndef PCLK_BACKENDS_GL_FENCE_GUARD_H
#define PCLK_BACKENDS_GL_FENCE_GUARD_H

#include "backends/gl/context.h"
#include "gpu/timer.h"

typedef struct pclk_gl_fence_guard {
    const GladGLContext *gl; /* NULL when the driver needs no guard */
    GLsync *syncs;           /* by slot, PCLK_GPU_DEFAULT_SLOT_COUNT of them */
    GLuint spare_query;
    uint32_t last_finished_slot; /* PCLK_GPU_NO_SLOT once its query has become the spare */
} pclk_gl_fence_guard;

bool pclk_gl_needs_fence_guard(const pclk_gl_context *context, const pclk_device_info *device);

/* Precedes the timestamp for `slot`. May exchange `*query` for guard->spare_query. */
void pclk_gl_fence_guard_prepare_slot(pclk_gl_fence_guard *guard, uint32_t slot, GLuint *query);

/* Follows a read whose timestamps have finished. */
void pclk_gl_fence_guard_retire_slots(pclk_gl_fence_guard *guard, const pclk_gpu_read *read);

/* Waits for the submitted batches, as deleting their queries would, then deletes the spare query
 * and the sync objects of the first `slot_count` slots. The queries may be deleted afterwards. */
void pclk_gl_fence_guard_release(pclk_gl_fence_guard *guard, uint32_t slot_count);

#endif
