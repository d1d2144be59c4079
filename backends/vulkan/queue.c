/* The backend functions for a queue's internal command buffers, fences and result buffers. */
#include "backends/vulkan/backend.h"

constexpr uint32_t INITIAL_LIST_COUNT = 8;
constexpr uint64_t FENCE_TIMEOUT_NS = 10'000'000'000;

static bool ensure_list_objects(pclk_vk_queue *queue, uint32_t index)
{
    const pclk_vk_device *device = &queue->vk->device;
    if (queue->lists[index].cmd)
        return true;
    const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const VkCommandBufferAllocateInfo cmd_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = queue->command_pool,
        .commandBufferCount = 1};
    VkFence fence;
    VkCommandBuffer cmd;
    if (!pclk_vk_check_result(queue->vk,
                              device->CreateFence(device->handle, &fence_info, nullptr, &fence),
                              "vkCreateFence"))
        return false;
    if (!pclk_vk_check_result(queue->vk,
                              device->AllocateCommandBuffers(device->handle, &cmd_info, &cmd),
                              "vkAllocateCommandBuffers")) {
        device->DestroyFence(device->handle, fence, nullptr);
        return false;
    }
    queue->lists[index].cmd = cmd;
    queue->lists[index].fence = fence;
    queue->list_count = PCLK_MAX(queue->list_count, index + 1);
    return true;
}

/* Returns NULL, with a diagnostic, on failure. */
static const pclk_vk_buffer *ensure_result_buffer(pclk_vk_queue *queue, uint32_t index)
{
    pclk_vk_buffer *buffer = &queue->result_buffers[index];
    if (buffer->handle)
        return buffer;
    const pclk_vk_results *results = nullptr;
    const size_t statistics_count = queue->vk->has_statistics ? PCLK_GPU_BUFFER_SLOTS : 0;
    const VkResult result =
        pclk_vk_buffer_create(&queue->vk->device, buffer,
                              sizeof *results + statistics_count * sizeof *results->statistics,
                              VK_BUFFER_USAGE_TRANSFER_DST_BIT);
    return pclk_vk_check_result(queue->vk, result, "creating a query result buffer") ? buffer
                                                                                     : nullptr;
}

static bool create_queue_objects(pclk_vk_queue *queue, uint32_t family)
{
    const pclk_vk_device *device = &queue->vk->device;
    const VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT |
                                                   VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = family};
    VkCommandPool pool;
    if (!pclk_vk_check_result(queue->vk,
                              device->CreateCommandPool(device->handle, &info, nullptr, &pool),
                              "vkCreateCommandPool"))
        return false;
    queue->command_pool = pool;
    for (uint32_t i = 0; i < INITIAL_LIST_COUNT; i++) {
        if (!ensure_list_objects(queue, i))
            return false;
    }
    return ensure_result_buffer(queue, 0) != nullptr;
}

static void *create_queue(void *impl, uint32_t queue_index, uint32_t family)
{
    pclk_vk *vk = impl;
    pclk_vk_queue *queue = pclk_os_map_pages(sizeof *queue);
    if (!queue) {
        pclk_diag_report(vk->device.diags, PCLK_DIAG_OUT_OF_MEMORY, "cannot allocate a queue");
        return nullptr;
    }
    queue->vk = vk;
    queue->index = queue_index;
    if (!vk->families[family].timestamp_bits || create_queue_objects(queue, family))
        return vk->queues[queue_index] = queue;
    pclk_vk_destroy_queue(queue);
    return nullptr;
}

void pclk_vk_destroy_queue(pclk_vk_queue *queue)
{
    if (!queue)
        return;
    const pclk_vk_device *device = &queue->vk->device;
    for (uint32_t i = 0; i < queue->list_count; i++)
        device->DestroyFence(device->handle, queue->lists[i].fence, nullptr);
    device->DestroyCommandPool(device->handle, queue->command_pool, nullptr);
    for (int i = 0; i < PCLK_GPU_MAX_BUFFERS; i++) {
        if (queue->result_buffers[i].handle)
            pclk_vk_buffer_destroy(device, &queue->result_buffers[i]);
    }
    pclk_os_unmap_pages(queue, sizeof *queue);
}

static bool poll_fence(void *impl, uint32_t list_index, bool waits)
{
    const pclk_vk_queue *queue = impl;
    const pclk_vk_device *device = &queue->vk->device;
    const VkFence *fence = &queue->lists[list_index].fence;
    const VkResult result =
        waits ? device->WaitForFences(device->handle, 1, fence, VK_TRUE, FENCE_TIMEOUT_NS)
              : device->GetFenceStatus(device->handle, *fence);
    return pclk_vk_check_result(queue->vk, result, nullptr);
}

/* --- Recording. Vulkan orders query commands among themselves without barriers. --- */

static bool begin_internal_list(void *impl, uint32_t list_index)
{
    pclk_vk_queue *queue = impl;
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    queue->list_index = list_index;
    queue->has_copies = false;
    return queue->command_pool && ensure_list_objects(queue, list_index) &&
           pclk_vk_check_result(
               queue->vk, queue->vk->device.BeginCommandBuffer(queue->lists[list_index].cmd, &info),
               "vkBeginCommandBuffer");
}

static void reset_queries(void *impl, pclk_gpu_query_type type, uint32_t first, uint32_t count)
{
    const pclk_vk_queue *queue = impl;
    queue->vk->device.CmdResetQueryPool(queue->lists[queue->list_index].cmd,
                                        pclk_vk_get_query_pool(queue->vk, type, first),
                                        first % PCLK_GPU_POOL_QUERIES, count);
}

/* Writes the queue's own query after all earlier commands, and copies it to `offset` in `buffer`.
 */
static void copy_new_timestamp(const pclk_vk_queue *queue, const pclk_vk_buffer *buffer,
                               size_t offset, VkQueryResultFlags flags)
{
    const pclk_vk_device *device = &queue->vk->device;
    VkCommandBuffer cmd = queue->lists[queue->list_index].cmd;
    VkQueryPool pool = pclk_vk_get_query_pool(queue->vk, PCLK_GPU_QUERY_TIMESTAMP, 0);
    const uint32_t query = PCLK_GPU_POOL_QUERIES + queue->index;
    device->CmdResetQueryPool(cmd, pool, query, 1);
    device->CmdWriteTimestamp(cmd, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, query);
    device->CmdCopyQueryPoolResults(cmd, pool, query, 1, buffer->handle, offset,
                                    flags ? 2 * sizeof(uint64_t) : sizeof(uint64_t),
                                    VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT | flags);
}

static bool write_internal_timestamp(void *impl, uint32_t slot)
{
    pclk_vk_queue *queue = impl;
    const pclk_vk_buffer *buffer = ensure_result_buffer(queue, slot / PCLK_GPU_BUFFER_SLOTS);
    if (!buffer)
        return false;
    copy_new_timestamp(queue, buffer,
                       offsetof(pclk_vk_results, timestamps) +
                           slot % PCLK_GPU_BUFFER_SLOTS *
                               sizeof *((pclk_vk_results *)nullptr)->timestamps,
                       VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    queue->has_copies = true;
    return true;
}

/* A game may reuse a command buffer's handle without telling passclock, and a wait for its old
 * timestamps would never end. So the GPU waits for a later sentinel timestamp instead, and each
 * copy reports availability. */
static bool wait_for_sentinel(pclk_vk_queue *queue, VkCommandBuffer cmd)
{
    const pclk_vk_device *device = &queue->vk->device;
    const pclk_vk_buffer *buffer =
        ensure_result_buffer(queue, queue->list_index / PCLK_VK_SENTINELS_PER_BUFFER);
    if (!buffer)
        return false;
    const size_t offset = offsetof(pclk_vk_results, sentinels) +
                          queue->list_index % PCLK_VK_SENTINELS_PER_BUFFER * sizeof(uint64_t);
    copy_new_timestamp(queue, buffer, offset, 0);
    device->CmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT,
                               0, 0, nullptr, 0, nullptr, 0, nullptr);
    return true;
}

static bool copy_queries(void *impl, pclk_gpu_query_type type, uint32_t first, uint32_t count,
                         uint32_t first_slot)
{
    pclk_vk_queue *queue = impl;
    const pclk_vk *vk = queue->vk;
    VkCommandBuffer cmd = queue->lists[queue->list_index].cmd;
    const pclk_vk_buffer *buffer = ensure_result_buffer(queue, first_slot / PCLK_GPU_BUFFER_SLOTS);
    if (!buffer ||
        (!vk->is_tracking_complete && !queue->has_copies && !wait_for_sentinel(queue, cmd)))
        return false;
    queue->has_copies = true;

    pclk_vk_results *results = buffer->bytes;
    const bool is_timestamp = type == PCLK_GPU_QUERY_TIMESTAMP;
    uint64_t *destination = is_timestamp
                                ? &results->timestamps[first_slot % PCLK_GPU_BUFFER_SLOTS].ticks
                                : results->statistics[first_slot % PCLK_GPU_BUFFER_SLOTS].counts;
    if (type == PCLK_GPU_QUERY_COMPUTE_STATISTICS) {
        destination[PCLK_GPU_PRIMITIVES] = destination[PCLK_GPU_FRAGMENT_INVOCATIONS] = 0;
        destination += PCLK_GPU_COMPUTE_INVOCATIONS;
    }
    vk->device.CmdCopyQueryPoolResults(
        cmd, pclk_vk_get_query_pool(vk, type, first), first % PCLK_GPU_POOL_QUERIES, count,
        buffer->handle, (VkDeviceSize)((char *)destination - (char *)results),
        is_timestamp ? sizeof *results->timestamps : sizeof *results->statistics,
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT |
            (vk->is_tracking_complete ? VK_QUERY_RESULT_WAIT_BIT : 0));
    return true;
}

static void *end_internal_list(void *impl)
{
    const pclk_vk_queue *queue = impl;
    const pclk_vk_device *device = &queue->vk->device;
    VkCommandBuffer cmd = queue->lists[queue->list_index].cmd;
    /* A fence alone does not make the copies visible to the host. */
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    if (queue->has_copies)
        device->CmdPipelineBarrier(cmd, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                                   0, 1, &barrier, 0, nullptr, 0, nullptr);
    const VkResult result = device->EndCommandBuffer(cmd);
    return pclk_vk_check_result(queue->vk, result, "vkEndCommandBuffer") ? cmd : nullptr;
}

void pclk_vk_set_queue_functions(pclk_gpu_list_backend *backend)
{
    backend->create_queue = create_queue;
    backend->begin_internal_list = begin_internal_list;
    backend->reset_queries = reset_queries;
    backend->copy_queries = copy_queries;
    backend->write_internal_timestamp = write_internal_timestamp;
    backend->end_internal_list = end_internal_list;
    backend->poll_fence = poll_fence;
}
