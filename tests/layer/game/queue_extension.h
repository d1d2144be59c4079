/* VK_KHR_internally_synchronized_queues, which is newer than the oldest supported headers. */
#ifndef PCLK_TESTS_LAYER_GAME_QUEUE_EXTENSION_H
#define PCLK_TESTS_LAYER_GAME_QUEUE_EXTENSION_H

#include <vulkan/vulkan_core.h>

#define INTERNALLY_SYNCHRONIZED_QUEUES_EXTENSION "VK_KHR_internally_synchronized_queues"
constexpr VkDeviceQueueCreateFlags INTERNALLY_SYNCHRONIZED_QUEUE_BIT = 1U << 2;

#endif
