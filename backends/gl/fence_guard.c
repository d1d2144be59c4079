#include "backends/gl/fence_guard.h"

#include <string.h>

constexpr GLuint64 RELEASE_TIMEOUT_NS = 10'000'000'000;

bool pclk_gl_needs_fence_guard(const pclk_gl_context *context, const pclk_device_info *device)
{
    const GladGLContext *gl = &context->gl;
    return strstr(device->gpu, "llvmpipe") && gl->FenceSync && gl->ClientWaitSync && gl->DeleteSync;
}

static void delete_syncs(pclk_gl_fence_guard *guard, uint32_t first_slot, uint32_t slot_count)
{
    for (uint32_t slot = first_slot; slot < first_slot + slot_count; slot++) {
        if (guard->syncs[slot]) {
            guard->gl->DeleteSync(guard->syncs[slot]);
            guard->syncs[slot] = nullptr;
        }
    }
}

void pclk_gl_fence_guard_prepare_slot(pclk_gl_fence_guard *guard, uint32_t slot, GLuint *query)
{
    if (slot == guard->last_finished_slot && guard->spare_query) {
        const GLuint finished_query = *query;
        *query = guard->spare_query;
        guard->spare_query = finished_query;
        guard->last_finished_slot = PCLK_GPU_NO_SLOT;
    }
    delete_syncs(guard, slot, 1); /* of a result that was discarded unread */
    guard->syncs[slot] = guard->gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

void pclk_gl_fence_guard_retire_slots(pclk_gl_fence_guard *guard, const pclk_gpu_read *read)
{
    if (read->awaited_slot != PCLK_GPU_NO_SLOT)
        guard->last_finished_slot = read->awaited_slot;
    delete_syncs(guard, read->first_slot, read->count);
}

void pclk_gl_fence_guard_release(pclk_gl_fence_guard *guard, uint32_t slot_count)
{
    const GladGLContext *gl = guard->gl;
    /* The newest batch may still be signalling afterwards, but the driver references that one. */
    GLsync newest = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (newest) {
        gl->ClientWaitSync(newest, GL_SYNC_FLUSH_COMMANDS_BIT, RELEASE_TIMEOUT_NS);
        gl->DeleteSync(newest);
    }
    delete_syncs(guard, 0, slot_count);
    gl->DeleteQueries(1, &guard->spare_query);
}
