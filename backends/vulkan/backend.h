/* The Vulkan objects behind the function tables of gpu/timer.h and gpu/tracker.h. */
#ifndef PCLK_BACKENDS_VULKAN_BACKEND_H
#define PCLK_BACKENDS_VULKAN_BACKEND_H

#include "backends/vulkan/device.h"
#include "gpu/tracker.h"

constexpr int PCLK_VK_MAX_BATCHES = 64;
constexpr int PCLK_VK_SENTINELS_PER_BUFFER = PCLK_GPU_MAX_INTERNAL_LISTS / PCLK_GPU_MAX_BUFFERS;

/* The layout of a mapped result buffer. A result is undefined unless `is_available` is set. */
typedef struct pclk_vk_results {
    struct {
        uint64_t ticks, is_available;
    } timestamps[PCLK_GPU_BUFFER_SLOTS];
    uint64_t sentinels[PCLK_VK_SENTINELS_PER_BUFFER]; /* by internal list; never read */
    struct {
        uint64_t counts[PCLK_GPU_STATISTIC_COUNT], is_available;
    } statistics[]; /* by slot, with pclk_vk_desc.pipeline_statistics */
} pclk_vk_results;

typedef struct pclk_vk_queue {
    pclk_vk *vk;
    uint32_t index;
    VkCommandPool command_pool; /* null if its family has no timestamps */
    /* Not shared between queues, because a buffer belongs to one family at a time. */
    pclk_vk_buffer result_buffers[PCLK_GPU_MAX_BUFFERS];

    uint32_t list_index; /* of the internal list that is being recorded */
    bool has_copies;
    uint32_t list_count; /* one past the highest index that has objects */
    struct {
        VkCommandBuffer cmd;
        VkFence fence;
    } lists[PCLK_GPU_MAX_INTERNAL_LISTS];

    /* The game's submit call, with internal lists added. */
    union {
        VkSubmitInfo batches[PCLK_VK_MAX_BATCHES];
        VkSubmitInfo2 batches2[PCLK_VK_MAX_BATCHES];
    };
    union {
        VkCommandBuffer entries[PCLK_GPU_MAX_BATCH_LISTS];
        VkCommandBufferSubmitInfo entries2[PCLK_GPU_MAX_BATCH_LISTS];
    };
} pclk_vk_queue;

struct pclk_vk {
    pclk_vk_device device;
    pclk_gpu_timer *timer;
    pclk_gpu_tracker *tracker;
    VkPipelineStageFlagBits begin_stage; /* of the timestamp that begins a pass */
    bool has_statistics;
    bool is_tracking_complete; /* see pclk_vk_assume_complete_tracking */
    pclk_gpu_queue_family families[PCLK_VK_MAX_FAMILIES];
    pclk_vk_queue *queues[PCLK_GPU_MAX_QUEUES];
    _Atomic(VkQueryPool) query_pools[PCLK_GPU_QUERY_TYPE_COUNT][PCLK_GPU_MAX_POOLS];

    struct pclk_canvas *canvas; /* these two are created when the overlay is first drawn */
    struct pclk_vk_overlay_renderer *overlay_renderer;
    bool has_overlay_failed;
};

static inline VkQueryPool pclk_vk_get_query_pool(const pclk_vk *vk, pclk_gpu_query_type type,
                                                 uint32_t query)
{
    return vk->query_pools[type][query / PCLK_GPU_POOL_QUERIES];
}

static inline uint64_t pclk_vk_get_semaphore_id(VkSemaphore semaphore)
{
    return (uint64_t)semaphore;
}

/* Returns NULL, with a diagnostic, on failure. */
pclk_vk *pclk_vk_create_backend(pclk_gpu_registry *registry, pclk_diags *diags,
                                const pclk_vk_desc *desc);
/* Every submission must have completed. */
void pclk_vk_destroy_backend(pclk_vk *vk);

/* Returns whether `result` is VK_SUCCESS, and stops timing if the device is lost. Reports any other
 * result as a failure of `function_name`, unless that is NULL. */
bool pclk_vk_check_result(pclk_vk *vk, VkResult result, const char *function_name);

/* These set the entries of `backend` that queue.c and submit.c implement. */
void pclk_vk_set_queue_functions(pclk_gpu_list_backend *backend);
void pclk_vk_set_submit_functions(pclk_gpu_list_backend *backend);
/* `queue` may be NULL or partly created. */
void pclk_vk_destroy_queue(pclk_vk_queue *queue);

#endif
