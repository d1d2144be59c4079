/* Measures display times with VK_KHR_present_wait: a thread waits for each present and notes when
 * the wait returns. Waiting consumes nothing, so the game's own waits are unaffected. */
#ifndef PCLK_INJECT_VULKAN_PRESENT_WAIT_H
#define PCLK_INJECT_VULKAN_PRESENT_WAIT_H

#include "inject/vulkan/layer.h"

typedef struct layer_present_waiter layer_present_waiter;

typedef struct layer_present_wait_features {
    VkPhysicalDevicePresentIdFeaturesKHR id;
    VkPhysicalDevicePresentWaitFeaturesKHR wait;
} layer_present_wait_features;

/* Chooses who supplies present IDs. For LAYER_PRESENT_IDS_LAYER, the caller must enable both
 * extensions, and `features` has been prepended to the chain of `info`. */
layer_present_ids layer_choose_present_ids(const layer_instance *instance,
                                           VkPhysicalDevice physical_device, bool is_supported,
                                           VkDeviceCreateInfo *info,
                                           layer_present_wait_features *features);

/* Returns NULL on failure. */
layer_present_waiter *layer_create_present_waiter(const layer_device *device,
                                                  VkSwapchainKHR swapchain, bool can_drop);
/* Call before the swapchain is retired or destroyed. `waiter` may be NULL. */
void layer_destroy_present_waiter(layer_present_waiter *waiter);

/* Call after a successful present, with the serial from display_begin_present. Never blocks. */
void layer_queue_present_wait(layer_present_waiter *waiter, uint64_t present_id, uint64_t serial);

#endif
