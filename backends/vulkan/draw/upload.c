/* Writes a draw's data into a mapped buffer that no pending draw reads. */
#include "backends/vulkan/draw/overlay_renderer.h"

#include <string.h>

static bool is_idle(const pclk_vk_overlay_renderer *renderer, const pclk_vk_upload_slot *slot)
{
    for (uint32_t i = 0; slot->buffer.handle && i < renderer->pending_count; i++) {
        const pclk_vk_pending_draw *draw = &renderer->pending[i];
        if (!draw->has_executed && draw->buffer.handle == slot->buffer.handle)
            return false;
    }
    return true;
}

/* Returns the first idle slot, or else the oldest. */
static pclk_vk_upload_slot *choose_slot(pclk_vk_overlay_renderer *renderer)
{
    pclk_vk_upload_slot *oldest = renderer->slots;
    for (int i = 0; i < PCLK_VK_UPLOAD_SLOT_COUNT; i++) {
        if (is_idle(renderer, &renderer->slots[i]))
            return &renderer->slots[i];
        if (renderer->slots[i].serial < oldest->serial)
            oldest = &renderer->slots[i];
    }
    return oldest;
}

VkResult pclk_vk_upload(const pclk_vk_draw_context *draw, pclk_vk_content content)
{
    pclk_vk_overlay_renderer *renderer = draw->renderer;
    const pclk_quad_list *list = draw->list;
    for (int i = 0; i < PCLK_VK_UPLOAD_SLOT_COUNT; i++) {
        if (renderer->slots[i].serial == list->serial && renderer->slots[i].content == content) {
            draw->pending->buffer = renderer->slots[i].buffer;
            return VK_SUCCESS;
        }
    }
    const size_t atlas_size = pclk_get_atlas_size(list->font);
    const size_t size = content == PCLK_VK_CONTENT_QUADS
                            ? atlas_size + list->count * sizeof(pclk_vertex[PCLK_QUAD_VERTICES])
                            : sizeof(uint32_t) * (size_t)(list->panel.width * list->panel.height);
    pclk_vk_upload_slot *slot = choose_slot(renderer);
    if (size > slot->size || !is_idle(renderer, slot)) {
        const pclk_vk_buffer replaced = slot->buffer;
        slot->buffer = (pclk_vk_buffer){};
        pclk_vk_release_buffer(renderer, replaced);
        slot->size = size + size / 4;
        slot->paint_cache.serial = 0;
        const VkResult result = pclk_vk_buffer_create(draw->vk->device, &slot->buffer, slot->size,
                                                      VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                          VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
        if (result != VK_SUCCESS)
            return result;
    }
    if (content == PCLK_VK_CONTENT_QUADS) {
        slot->paint_cache.serial = 0;
        memcpy(slot->buffer.bytes, list->font->atlas, atlas_size);
        pclk_quads_to_vertices(list, (void *)((char *)slot->buffer.bytes + atlas_size));
    } else {
        pclk_paint_panel(&slot->paint_cache, list, (pclk_pixel_order)content, slot->buffer.bytes);
    }
    slot->serial = list->serial;
    slot->content = content;
    draw->pending->buffer = slot->buffer;
    return VK_SUCCESS;
}
