/* Draws a canvas into a Vulkan image. Calls on one renderer must not be concurrent. */
#ifndef PCLK_BACKENDS_VULKAN_DRAW_DRAW_H
#define PCLK_BACKENDS_VULKAN_DRAW_DRAW_H

#include "backends/vulkan/device.h"
#include "overlay/overlay.h"

/* No draw is recorded while this many are pending. */
constexpr int PCLK_VK_MAX_PENDING_DRAWS = 1024;

typedef struct pclk_vk_overlay_renderer pclk_vk_overlay_renderer;

/* Creates no Vulkan object until the first draw. `device` must outlive the renderer. Returns NULL,
 * with a diagnostic, on failure. */
pclk_vk_overlay_renderer *pclk_vk_overlay_create(const pclk_vk_device *device);

/* Every recorded draw must have finished. `renderer` may be NULL. */
void pclk_vk_overlay_destroy(pclk_vk_overlay_renderer *renderer);

/* Returns the canvas size for `target`: its extent with the pre-transform's rotation undone. */
VkExtent2D pclk_vk_get_canvas_extent(const pclk_vk_overlay_target *target);

/* Records the draw and its barriers, outside any render pass. The command buffers must be submitted
 * to one graphics queue in recording order. May change the bound pipeline, descriptor sets, vertex
 * buffers, push constants, viewport and scissor. No image state is cached, so recreating a
 * swapchain needs no call. After a failure, which is reported, records nothing. `canvas` must be
 * the same in every call on one renderer. The draw's objects are not destroyed or overwritten until
 * `completion` signals. If `completion` is zero, the draw sets an event, which is polled instead.
 */
void pclk_vk_overlay_draw(pclk_vk_overlay_renderer *renderer, VkCommandBuffer commands,
                          const pclk_canvas *canvas, const pclk_vk_overlay_target *target,
                          pclk_vk_completion completion);

#endif
