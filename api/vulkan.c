/* The Vulkan entry points that use the process-wide instance. */
#include "api/graphics.h"
#include "api/shaders.h"
#include "backends/vulkan/backend.h"
#include "backends/vulkan/draw/draw.h"
#include "backends/vulkan/labels.h"

pclk_vk *pclk_vk_create(const pclk_vk_desc *desc)
{
    pclk_vk *vk =
        pclk_vk_create_backend(pclk_instance_get_timer_registry(), pclk_instance_get_diags(), desc);
    if (vk)
        pclk_shaders_add_tracker(vk->device.handle, vk->tracker);
    return vk;
}

void pclk_vk_destroy(pclk_vk *vk)
{
    if (!vk)
        return;
    pclk_shaders_remove_tracker(vk->tracker);
    pclk_gpu_tracker_collect(vk->tracker, true);
    pclk_vk_overlay_destroy(vk->overlay_renderer);
    if (vk->canvas)
        pclk_canvas_destroy(vk->canvas);
    pclk_vk_destroy_backend(vk);
}

static pclk_present_mode convert_present_mode(VkPresentModeKHR mode)
{
    switch (mode) {
    case VK_PRESENT_MODE_IMMEDIATE_KHR:
        return PCLK_PRESENT_IMMEDIATE;
    case VK_PRESENT_MODE_MAILBOX_KHR:
        return PCLK_PRESENT_MAILBOX;
    case VK_PRESENT_MODE_FIFO_KHR:
        return PCLK_PRESENT_VSYNC;
    case VK_PRESENT_MODE_FIFO_RELAXED_KHR:
        return PCLK_PRESENT_ADAPTIVE;
    default:
        return PCLK_PRESENT_UNKNOWN;
    }
}

void pclk_vk_report_swapchain(VkPresentModeKHR mode, VkExtent2D extent, double refresh_hz)
{
    pclk_instance_observe_present_mode(convert_present_mode(mode), refresh_hz);
    if (extent.width && extent.height)
        pclk_instance_observe_resolution(extent.width, extent.height);
}

void pclk_vk_set_swapchain(pclk_vk *vk, VkPresentModeKHR mode, VkExtent2D extent)
{
    if (vk)
        pclk_vk_report_swapchain(mode, extent, 0);
}

static bool ensure_overlay_renderer(pclk_vk *vk)
{
    if (vk->overlay_renderer || vk->has_overlay_failed)
        return !vk->has_overlay_failed;
    vk->canvas = pclk_canvas_create();
    if (vk->canvas)
        vk->overlay_renderer = pclk_vk_overlay_create(&vk->device);
    else
        pclk_diag_report(vk->device.diags, PCLK_DIAG_OUT_OF_MEMORY, "cannot allocate the overlay");
    vk->has_overlay_failed = !vk->overlay_renderer;
    return !vk->has_overlay_failed;
}

void pclk_vk_draw_overlay(pclk_vk *vk, VkCommandBuffer cmd, const pclk_vk_overlay_target *target)
{
    if (!vk || !pclk_instance_is_overlay_enabled() || pclk_gpu_timer_is_lost(vk->timer))
        return;
    if (!cmd || !target || !target->image) {
        pclk_diag_report(vk->device.diags, PCLK_DIAG_BAD_ARGUMENT,
                         "pclk_vk_draw_overlay: cmd, target or target->image is NULL");
        return;
    }
    if (!ensure_overlay_renderer(vk))
        return;
    const VkExtent2D size = pclk_vk_get_canvas_extent(target);
    pclk_instance_update_canvas(vk->canvas, size.width, size.height);
    const bool is_in_pass = pclk_gpu_list_begin_overlay(vk->tracker, cmd);
    const _Atomic uint32_t *generation = pclk_gpu_list_track_completion(vk->tracker, cmd);
    pclk_vk_overlay_draw(vk->overlay_renderer, cmd, vk->canvas, target,
                         (pclk_vk_completion){generation, generation ? *generation : 0});
    if (is_in_pass)
        pclk_vk_pass_end(vk, cmd);
}
