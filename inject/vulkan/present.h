/* Swapchains, and the overlay that is drawn into their images. */
#ifndef PCLK_INJECT_VULKAN_PRESENT_H
#define PCLK_INJECT_VULKAN_PRESENT_H

#include "inject/display/window.h"
#include "inject/vulkan/present_wait.h"

constexpr int LAYER_MAX_SWAPCHAIN_IMAGES = 64;

typedef struct layer_swapchain {
    VkSurfaceKHR surface;
    display_window *window;       /* the surface's; may be NULL */
    layer_present_waiter *waiter; /* created on first use */
    bool is_retired;
    uint64_t last_present_id; /* of those that the layer added */
    VkPresentModeKHR present_mode;
    const char *overlay_error;     /* NULL if the overlay can be drawn */
    pclk_vk_overlay_target target; /* `image` is not set */
    uint32_t image_count;
    VkImage images[LAYER_MAX_SWAPCHAIN_IMAGES];
    /* Created on first use. Each image has its own, because only reacquiring an image proves
     * that its last present no longer uses the semaphore. */
    VkSemaphore overlay_semaphores[LAYER_MAX_SWAPCHAIN_IMAGES];
} layer_swapchain;

/* --- present.c --- */

/* Call before the device and its timer are destroyed. */
void layer_clear_swapchains(layer_device *device);

/* --- overlay.c --- */

/* Submits the overlay for one image, waiting on the semaphores of `present`. Returns the
 * semaphore that the present must wait on instead, or null if nothing was submitted. Never
 * blocks. */
VkSemaphore layer_draw_overlay(layer_device *device, VkQueue queue, layer_swapchain *swapchain,
                               uint32_t image_index, const VkPresentInfoKHR *present);

/* Waits for the overlay's submissions to `swapchain`, which the game cannot wait for itself. */
void layer_wait_for_overlay(layer_device *device, const layer_swapchain *swapchain);

void layer_destroy_overlay(layer_device *device);

#endif
