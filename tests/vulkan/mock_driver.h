/* Wraps the real driver to simulate other devices and inject failures. The driver and the
 * validation layers receive only valid calls. */
#ifndef PCLK_TESTS_VULKAN_MOCK_DRIVER_H
#define PCLK_TESTS_VULKAN_MOCK_DRIVER_H

#include "tests/vulkan/headless.h"

/* The simulated queue families, which all map to family 0. */
enum {
    MOCK_FAMILY_GRAPHICS,
    MOCK_FAMILY_COMPUTE, /* with 36 valid bits */
    MOCK_FAMILY_TRANSFER,
    MOCK_FAMILY_COUNT
};

extern struct mock_driver {
    VkQueue real_queue;
    VkDriverId driver_id; /* 0: the real one */
    bool lacks_timestamps, is_lost, fails_next_submit;
    bool hides_fences;       /* none is signalled unless it is waited for */
    VkDeviceSize heap_usage; /* nonzero: the device has VK_EXT_memory_budget */
    int calls_until_failure; /* of those that can run out of memory; 0: none fails */
    int created_object_count;
    uint32_t last_batch_size;
    int timestamp_count;            /* into the game's command buffers */
    uint32_t timestamp_queries[64]; /* of the first of those */
    uint64_t scripted_ticks;        /* nonzero: the value of each timestamp recorded from now on */
    VkCommandBuffer rerecorded_buffer; /* recorded again, so its timestamps will never be written */
    int infinite_wait_count; /* copies that would wait for those; the wait flag is removed */
} mock_driver;

/* Zeroes the settings and routes the desc's calls through the mock driver. */
void mock_driver_attach(pclk_vk_desc *desc);

/* A vkQueueSubmit that maps every handle to the real queue. */
VKAPI_ATTR VkResult VKAPI_CALL mock_driver_queue_submit(VkQueue queue, uint32_t count,
                                                        const VkSubmitInfo *batches, VkFence fence);

/* Submits one buffer through passclock and mock_driver_queue_submit. */
VkResult mock_driver_submit(pclk_vk *vk, VkQueue queue, VkCommandBuffer cmd, VkFence fence);

#endif
