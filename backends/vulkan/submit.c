/* The backend functions that read and rewrite a call to vkQueueSubmit or vkQueueSubmit2. */
#include "backends/vulkan/backend.h"

typedef struct submit_call {
    bool is_submit2;
    PFN_vkQueueSubmit submit;
    PFN_vkQueueSubmit2 submit2;
    VkQueue queue;
    const void *batches;
    VkFence fence;
    uint32_t batch_count, entry_count; /* of the rewritten call, in the pclk_vk_queue's arrays */
    VkResult result;
} submit_call;

static VkResult call_driver(const submit_call *call, uint32_t count, const void *batches,
                            VkFence fence)
{
    return call->is_submit2 ? call->submit2(call->queue, count, batches, fence)
                            : call->submit(call->queue, count, batches, fence);
}

static pclk_gpu_batch get_batch(const void *argument, uint32_t batch_index)
{
    const submit_call *call = argument;
    if (call->is_submit2) {
        const VkSubmitInfo2 *batch = (const VkSubmitInfo2 *)call->batches + batch_index;
        const uint32_t count = batch->commandBufferInfoCount;
        return (pclk_gpu_batch){
            count ? (const void *)&batch->pCommandBufferInfos->commandBuffer : nullptr,
            sizeof(VkCommandBufferSubmitInfo), count, batch->flags & VK_SUBMIT_PROTECTED_BIT};
    }
    /* A device group's masks must match the command buffers one to one, and a protected batch
     * takes only protected ones. */
    const VkSubmitInfo *batch = (const VkSubmitInfo *)call->batches + batch_index;
    const VkBaseInStructure *group = batch->pNext;
    while (group && group->sType != VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO &&
           !(group->sType == VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO &&
             ((const VkProtectedSubmitInfo *)group)->protectedSubmit))
        group = group->pNext;
    return (pclk_gpu_batch){(const void *)batch->pCommandBuffers, sizeof(VkCommandBuffer),
                            batch->commandBufferCount, group != nullptr};
}

static void flush_batches(const pclk_vk_queue *queue, submit_call *call, VkFence fence)
{
    if (call->result == VK_SUCCESS)
        call->result = call_driver(call, call->batch_count, queue->batches, fence);
    call->batch_count = call->entry_count = 0;
}

/* Keeps the game's entries for its own command buffers, because they have device masks. */
static void replace_entries2(VkSubmitInfo2 *batch, VkCommandBufferSubmitInfo *entries,
                             void *const *lists, uint32_t list_count)
{
    for (uint32_t i = 0, game_index = 0; i < list_count; i++) {
        if (game_index < batch->commandBufferInfoCount &&
            batch->pCommandBufferInfos[game_index].commandBuffer == lists[i])
            entries[i] = batch->pCommandBufferInfos[game_index++];
        else
            entries[i] = (VkCommandBufferSubmitInfo){
                .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = lists[i]};
    }
    batch->commandBufferInfoCount = list_count;
    batch->pCommandBufferInfos = entries;
}

static void add_batch(void *impl, void *argument, uint32_t batch_index, void *const *lists,
                      uint32_t list_count)
{
    pclk_vk_queue *queue = impl;
    submit_call *call = argument;
    if (call->batch_count == PCLK_VK_MAX_BATCHES ||
        call->entry_count + list_count > PCLK_GPU_MAX_BATCH_LISTS)
        flush_batches(queue, call, VK_NULL_HANDLE);
    const bool is_new = batch_index == UINT32_MAX;
    if (!call->is_submit2) {
        VkSubmitInfo *batch = &queue->batches[call->batch_count];
        *batch = is_new ? (VkSubmitInfo){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO}
                        : ((const VkSubmitInfo *)call->batches)[batch_index];
        for (uint32_t i = 0; i < list_count; i++)
            queue->entries[call->entry_count + i] = lists[i];
        if (lists) {
            batch->commandBufferCount = list_count;
            batch->pCommandBuffers = &queue->entries[call->entry_count];
        }
    } else {
        VkSubmitInfo2 *batch = &queue->batches2[call->batch_count];
        *batch = is_new ? (VkSubmitInfo2){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2}
                        : ((const VkSubmitInfo2 *)call->batches)[batch_index];
        if (lists)
            replace_entries2(batch, &queue->entries2[call->entry_count], lists, list_count);
    }
    call->batch_count++;
    call->entry_count += list_count;
}

static pclk_gpu_submit_result submit_batches(void *impl, void *argument, uint32_t list_index)
{
    const pclk_vk_queue *queue = impl;
    const pclk_vk_device *device = &queue->vk->device;
    submit_call *call = argument;
    VkFence fence =
        list_index == PCLK_GPU_NO_INDEX ? VK_NULL_HANDLE : queue->lists[list_index].fence;
    if (fence && device->ResetFences(device->handle, 1, &fence) != VK_SUCCESS)
        fence = VK_NULL_HANDLE;
    flush_batches(queue, call, call->fence ? call->fence : fence);
    if (call->result != VK_SUCCESS)
        return PCLK_GPU_SUBMIT_FAILED;
    /* The game may reset its own fence at any time, so the internal one follows separately. */
    if (fence && call->fence &&
        !pclk_vk_check_result(queue->vk, call_driver(call, 0, nullptr, fence), nullptr))
        fence = VK_NULL_HANDLE;
    return fence ? PCLK_GPU_SUBMIT_FENCED : PCLK_GPU_SUBMIT_UNFENCED;
}

void pclk_vk_set_submit_functions(pclk_gpu_list_backend *backend)
{
    backend->get_batch = get_batch;
    backend->add_batch = add_batch;
    backend->submit = submit_batches;
}

static void record_signals(const pclk_vk *vk, const submit_call *call, uint32_t batch_index)
{
    if (call->is_submit2) {
        const VkSubmitInfo2 *batch = (const VkSubmitInfo2 *)call->batches + batch_index;
        for (uint32_t i = 0; i < batch->signalSemaphoreInfoCount; i++)
            pclk_gpu_tracker_record_signal(
                vk->tracker, call->queue,
                pclk_vk_get_semaphore_id(batch->pSignalSemaphoreInfos[i].semaphore));
    } else {
        const VkSubmitInfo *batch = (const VkSubmitInfo *)call->batches + batch_index;
        for (uint32_t i = 0; i < batch->signalSemaphoreCount; i++)
            pclk_gpu_tracker_record_signal(vk->tracker, call->queue,
                                           pclk_vk_get_semaphore_id(batch->pSignalSemaphores[i]));
    }
}

static VkResult submit_and_collect(pclk_vk *vk, submit_call *call, uint32_t count)
{
    if (!vk || !pclk_gpu_tracker_submit(vk->tracker, call->queue, call, count))
        call->result = call_driver(call, count, call->batches, call->fence);
    /* Only the layer reports presents. */
    if (vk && pclk_vk_check_result(vk, call->result, nullptr) && vk->is_tracking_complete) {
        for (uint32_t i = 0; i < count; i++)
            record_signals(vk, call, i);
    }
    pclk_vk_collect(vk);
    return call->result;
}

VkResult pclk_vk_submit(pclk_vk *vk, PFN_vkQueueSubmit submit, VkQueue queue, uint32_t count,
                        const VkSubmitInfo *batches, VkFence fence)
{
    submit_call call = {.submit = submit, .queue = queue, .batches = batches, .fence = fence};
    return submit_and_collect(vk, &call, count);
}

VkResult pclk_vk_submit2(pclk_vk *vk, PFN_vkQueueSubmit2 submit, VkQueue queue, uint32_t count,
                         const VkSubmitInfo2 *batches, VkFence fence)
{
    submit_call call = {
        .is_submit2 = true, .submit2 = submit, .queue = queue, .batches = batches, .fence = fence};
    return submit_and_collect(vk, &call, count);
}
