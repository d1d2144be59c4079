/* Records the render pass that draws the quads. */
#include "backends/vulkan/draw/overlay_renderer.h"

/* Runs whenever the quads change, so an unsubmitted command buffer affects only one quad list. */
static void update_atlas(const pclk_vk_draw_context *draw)
{
    const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT;
    const pclk_vk_image_state undefined = {VK_IMAGE_LAYOUT_UNDEFINED, stage, 0};
    const pclk_vk_image_state sampled = {VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL, stage,
                                         VK_ACCESS_SHADER_READ_BIT};
    const pclk_rect area = {0, 0, PCLK_ATLAS_WIDTH, (int)draw->list->font->atlas_height};
    pclk_vk_copy_pixels(draw, draw->renderer->atlas.image, area, undefined, sampled);
    draw->renderer->atlas_serial = draw->list->serial;
}

static pclk_vk_encoding get_encoding(const pclk_vk_overlay_target *target)
{
    switch (target->color_space) {
    case VK_COLOR_SPACE_HDR10_ST2084_EXT:
        return PCLK_VK_ENCODING_HDR10;
    case VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT:
        return PCLK_VK_ENCODING_SCRGB;
    case VK_COLOR_SPACE_BT709_LINEAR_EXT:
    case VK_COLOR_SPACE_BT2020_LINEAR_EXT:
    case VK_COLOR_SPACE_DISPLAY_P3_LINEAR_EXT:
    case VK_COLOR_SPACE_ADOBERGB_LINEAR_EXT:
        return PCLK_VK_ENCODING_LINEAR;
    default:
        break;
    }
    const bool is_srgb_format = target->format == VK_FORMAT_R8G8B8A8_SRGB ||
                                target->format == VK_FORMAT_B8G8R8A8_SRGB ||
                                target->format == VK_FORMAT_A8B8G8R8_SRGB_PACK32;
    return is_srgb_format ? PCLK_VK_ENCODING_LINEAR : PCLK_VK_ENCODING_SRGB;
}

static VkResult find_pipeline(const pclk_vk_draw_context *draw, pclk_vk_pipeline **found)
{
    pclk_vk_overlay_renderer *renderer = draw->renderer;
    const pclk_vk_pipeline requested = {.format = draw->target->format,
                                        .encoding = get_encoding(draw->target)};
    for (size_t i = 0; i < renderer->pipelines.count; i++) {
        *found = &renderer->pipelines.items[i];
        if ((*found)->format == requested.format && (*found)->encoding == requested.encoding)
            return VK_SUCCESS;
    }
    if (!pclk_array_append(&renderer->pipelines, requested))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *found = &renderer->pipelines.items[renderer->pipelines.count - 1];
    const VkResult result =
        renderer->atlas.image ? VK_SUCCESS : pclk_vk_atlas_create(draw->vk, &renderer->atlas);
    return result ? result : pclk_vk_pipeline_create(draw->vk, *found, renderer->atlas.layout);
}

/* Created for each draw, because a new image can reuse the handle of a destroyed one. */
static VkResult create_framebuffer(const pclk_vk_draw_context *draw, VkRenderPass pass)
{
    const pclk_vk_overlay_target *target = draw->target;
    VkResult result =
        pclk_vk_view_create(draw->vk, target->image, target->format, &draw->pending->view);
    const VkFramebufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                          .renderPass = pass,
                                          .attachmentCount = 1,
                                          .pAttachments = &draw->pending->view,
                                          .width = target->extent.width,
                                          .height = target->extent.height,
                                          .layers = 1};
    if (result == VK_SUCCESS)
        result = draw->vk->CreateFramebuffer(draw->vk->device->handle, &info, nullptr,
                                             &draw->pending->framebuffer);
    if (result != VK_SUCCESS)
        draw->pending->framebuffer = VK_NULL_HANDLE;
    return result;
}

static void rotate_clockwise(float point[2])
{
    const float x = point[0];
    point[0] = -point[1];
    point[1] = x;
}

static pclk_vk_transform get_transform(const pclk_vk_draw_context *draw)
{
    const int transform_index = pclk_vk_get_transform_index(draw->target);
    const float mirror = transform_index >= 4 ? -1 : 1;
    pclk_vk_transform transform = {{2 * mirror / (float)draw->list->target_width, 0},
                                   {0, 2 / (float)draw->list->target_height},
                                   {-mirror, -1}};
    for (int rotation = 0; rotation < transform_index % 4; rotation++) {
        rotate_clockwise(transform.x_axis);
        rotate_clockwise(transform.y_axis);
        rotate_clockwise(transform.origin);
    }
    return transform;
}

/* Returns the panel and its margin after the pre-transform, so that a tiling GPU loads only that
 * area. */
static VkRect2D get_render_area(const pclk_vk_draw_context *draw,
                                const pclk_vk_transform *transform)
{
    const pclk_rect *panel = &draw->list->panel;
    pclk_vk_overlay_target corner = *draw->target;
    corner.extent =
        (VkExtent2D){(uint32_t)(panel->x + panel->width), (uint32_t)(panel->y + panel->height)};
    const VkExtent2D size = pclk_vk_get_canvas_extent(&corner);
    const VkExtent2D target_extent = draw->target->extent;
    return (VkRect2D){
        {transform->origin[0] > 0 ? (int32_t)(target_extent.width - size.width) : 0,
         transform->origin[1] > 0 ? (int32_t)(target_extent.height - size.height) : 0},
        size};
}

static void record_pass(const pclk_vk_draw_context *draw, const pclk_vk_pipeline *pipeline)
{
    const pclk_vk_draw_api *vk = draw->vk;
    const pclk_vk_atlas *atlas = &draw->renderer->atlas;
    VkCommandBuffer commands = draw->commands;
    const pclk_vk_transform transform = get_transform(draw);
    const VkExtent2D extent = draw->target->extent;
    const VkRenderPassBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                         .renderPass = pipeline->pass,
                                         .framebuffer = draw->pending->framebuffer,
                                         .renderArea = get_render_area(draw, &transform)};
    vk->CmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vk->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline->handle);
    vk->CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, atlas->layout, 0, 1,
                              &atlas->set, 0, nullptr);
    vk->CmdBindVertexBuffers(commands, 0, 1, &draw->pending->buffer.handle,
                             &(VkDeviceSize){pclk_get_atlas_size(draw->list->font)});
    vk->CmdPushConstants(commands, atlas->layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof transform,
                         &transform);
    vk->CmdSetViewport(commands, 0, 1,
                       &(VkViewport){0, 0, (float)extent.width, (float)extent.height, 0, 1});
    vk->CmdSetScissor(commands, 0, 1, &begin.renderArea);
    vk->CmdDraw(commands, draw->list->count * PCLK_QUAD_VERTICES, 1, 0, 0);
    vk->CmdEndRenderPass(commands);
}

VkResult pclk_vk_draw_quads(const pclk_vk_draw_context *draw)
{
    pclk_vk_pipeline *pipeline;
    VkResult result = find_pipeline(draw, &pipeline);
    if (result == VK_SUCCESS)
        result = create_framebuffer(draw, pipeline->pass);
    if (result != VK_SUCCESS)
        return result;
    if (draw->renderer->atlas_serial != draw->list->serial)
        update_atlas(draw);

    const pclk_vk_image_state attachment_state = {
        VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT};
    pclk_vk_transition_image(draw, draw->target->image, pclk_vk_get_target_state(draw->target),
                             attachment_state);
    record_pass(draw, pipeline);
    pclk_vk_transition_image(draw, draw->target->image, attachment_state,
                             pclk_vk_get_target_state(draw->target));
    return VK_SUCCESS;
}
