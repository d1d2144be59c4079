/* Keeps each draw's objects alive until the device has finished with them. Never blocks. */
#include "backends/vulkan/draw/overlay_renderer.h"

#include <string.h>

/* A set event shows that the draw has executed, but its command buffer may still be pending, and
 * validation layers report destroyed objects until the game has waited for it. Such a draw's
 * objects are therefore retained for this many further draws. */
constexpr uint32_t EVENT_RETENTION_DRAWS = 64;

void pclk_vk_release_buffer(const pclk_vk_overlay_renderer *renderer, pclk_vk_buffer buffer)
{
    for (int i = 0; i < PCLK_VK_UPLOAD_SLOT_COUNT; i++)
        if (renderer->slots[i].buffer.handle == buffer.handle)
            return;
    for (uint32_t i = 0; i < renderer->pending_count; i++)
        if (renderer->pending[i].buffer.handle == buffer.handle)
            return;
    pclk_vk_buffer_destroy(renderer->vk.device, &buffer);
}

static void retire_draw(pclk_vk_overlay_renderer *renderer, uint32_t index)
{
    const pclk_vk_draw_api *vk = &renderer->vk;
    const pclk_vk_pending_draw draw = renderer->pending[index];
    renderer->pending_count--;
    memmove(&renderer->pending[index], &renderer->pending[index + 1],
            (renderer->pending_count - index) * sizeof draw);
    if (draw.event)
        vk->DestroyEvent(vk->device->handle, draw.event, nullptr);
    if (draw.view) {
        vk->DestroyFramebuffer(vk->device->handle, draw.framebuffer, nullptr);
        vk->DestroyImageView(vk->device->handle, draw.view, nullptr);
    }
    pclk_vk_release_buffer(renderer, draw.buffer);
}

static void poll_draw(pclk_vk_overlay_renderer *renderer, uint32_t index)
{
    const pclk_vk_draw_api *vk = &renderer->vk;
    pclk_vk_pending_draw *draw = &renderer->pending[index];
    if (draw->completion.generation) {
        draw->has_executed = *draw->completion.generation != draw->completion.value;
    } else if (vk->GetEventStatus(vk->device->handle, draw->event) == VK_EVENT_SET) {
        /* An earlier draw in this command buffer has executed too, or was discarded by a reset. */
        for (uint32_t i = 0; i <= index; i++)
            renderer->pending[i].has_executed |= renderer->pending[i].commands == draw->commands;
    }
}

void pclk_vk_retire_completed_draws(pclk_vk_overlay_renderer *renderer)
{
    for (uint32_t index = renderer->pending_count; index-- > 0;) {
        const pclk_vk_pending_draw *draw = &renderer->pending[index];
        if (!draw->has_executed)
            poll_draw(renderer, index);
        if (draw->has_executed &&
            (!draw->event || renderer->draw_count - draw->number >= EVENT_RETENTION_DRAWS))
            retire_draw(renderer, index);
    }
}

void pclk_vk_retire_all_draws(pclk_vk_overlay_renderer *renderer)
{
    while (renderer->pending_count > 0)
        retire_draw(renderer, renderer->pending_count - 1);
}
