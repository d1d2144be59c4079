/* A Vulkan 1.3 device that needs no display, under the validation layers. */
#ifndef PCLK_TESTS_VULKAN_HEADLESS_H
#define PCLK_TESTS_VULKAN_HEADLESS_H

#include "cli/validate/bootstrap/bootstrap.h"
#include "tests/support/support.h"

#define assert_vk(call) assert_int_equal((call), VK_SUCCESS)

constexpr int HEADLESS_VK_UNVALIDATED = 1; /* for timing */
constexpr int HEADLESS_VK_UNCALIBRATED = 2;

typedef struct headless_vk {
    vulkan_context *context;
    VkDevice device; /* the context's */
    VkQueue queue;   /* the context's, of family 0 */
    VkCommandPool pool;
    VkDebugUtilsMessengerEXT messenger;
    _Atomic int
        validation_message_count; /* validation errors and warnings, which are also printed */
} headless_vk;

/* Enables multiview, dynamic rendering, synchronization2, timeline semaphores, pipeline statistics
 * and calibrated timestamps, with synchronization validation. Skips the test without a device. */
headless_vk *headless_vk_open(unsigned flags);
/* Fails the test if the validation layers reported anything, including a leaked object. */
void headless_vk_close(headless_vk *headless);

pclk_vk_desc headless_vk_get_desc(const headless_vk *headless);

/* Its command buffers can be reset individually. The caller destroys it. */
VkCommandPool headless_vk_create_pool(const headless_vk *headless);
VkCommandBuffer headless_vk_allocate_commands(const headless_vk *headless, VkCommandPool pool,
                                              VkCommandBufferLevel level);
/* Begins a primary buffer. */
void headless_vk_begin_commands(VkCommandBuffer cmd, VkCommandBufferUsageFlags usage);
/* Submits one buffer through `vk`, which may be NULL. */
void headless_vk_submit(const headless_vk *headless, pclk_vk *vk, VkCommandBuffer cmd,
                        VkFence fence);

/* The caller frees it. */
VkDeviceMemory headless_vk_allocate_memory(const headless_vk *headless,
                                           VkMemoryRequirements requirements,
                                           VkMemoryPropertyFlags properties);

#endif
