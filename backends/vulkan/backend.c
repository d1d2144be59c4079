/* Creates a pclk_vk, and implements the backend functions for queries and their results. */
#include "backends/vulkan/backend.h"

#include "util/string_buffer.h"

#include <string.h>

bool pclk_vk_check_result(pclk_vk *vk, VkResult result, const char *function_name)
{
    if (result == VK_ERROR_DEVICE_LOST && vk->timer) {
        pclk_gpu_timer_mark_lost(vk->timer);
    } else if (result != VK_SUCCESS && function_name) {
        char message[96];
        pclk_format(message, sizeof message, "%s failed with VkResult %d", function_name, result);
        pclk_diag_report(vk->device.diags, PCLK_DIAG_GPU_SETUP_FAILED, message);
    }
    return result == VK_SUCCESS;
}

/* --- Results --- */

static const pclk_vk_results *get_results(const pclk_vk *vk, uint32_t queue_index, uint32_t slot)
{
    return vk->queues[queue_index]->result_buffers[slot / PCLK_GPU_BUFFER_SLOTS].bytes;
}

static bool read_timestamps(void *impl, const pclk_gpu_read *read, uint64_t *ticks)
{
    const pclk_vk *vk = impl;
    auto timestamps = &get_results(vk, read->queue_index, read->first_slot)
                           ->timestamps[read->first_slot % PCLK_GPU_BUFFER_SLOTS];
    for (uint32_t i = 0; i < read->count; i++) {
        if (timestamps[i].is_available)
            ticks[i] = timestamps[i].ticks;
        else
            pclk_diag_report(
                vk->device.diags, PCLK_DIAG_GPU_INVALID_RESULT,
                vk->is_tracking_complete
                    ? "the driver did not write a timestamp"
                    : "a timestamp was never written; is pclk_vk_commands_forget missing?");
    }
    return true;
}

static bool read_statistics(void *impl, uint32_t queue_index, uint32_t slot, uint64_t *counts)
{
    auto result = &get_results(impl, queue_index, slot)->statistics[slot % PCLK_GPU_BUFFER_SLOTS];
    if (result->is_available)
        memcpy(counts, result->counts, sizeof result->counts);
    return true;
}

/* The timer reads the CPU clock around this call, which bounds the error as maxDeviation would. */
static uint64_t read_clock(void *impl)
{
    const pclk_vk_device *device = &((const pclk_vk *)impl)->device;
    const VkCalibratedTimestampInfoEXT info = {.sType =
                                                   VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT,
                                               .timeDomain = VK_TIME_DOMAIN_DEVICE_EXT};
    uint64_t ticks, deviation;
    if (device->GetCalibratedTimestamps(device->handle, 1, &info, &ticks, &deviation) != VK_SUCCESS)
        return PCLK_GPU_NO_VALUE;
    return ticks;
}

/* The process's usage of device-local heaps. */
static int64_t get_memory_bytes(void *impl)
{
    const pclk_vk_device *device = &((const pclk_vk *)impl)->device;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 memory = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &budget};
    device->GetMemoryBudget(device->physical, &memory);
    VkDeviceSize bytes = 0;
    for (uint32_t i = 0; i < device->memory.memoryHeapCount; i++) {
        if (device->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            bytes += budget.heapUsage[i];
    }
    return (int64_t)bytes;
}

/* --- Queries --- */

static bool ensure_query_pool(void *impl, pclk_gpu_query_type type, uint32_t pool_index)
{
    static const VkQueryPipelineStatisticFlags statistics[PCLK_GPU_QUERY_TYPE_COUNT] = {
        [PCLK_GPU_QUERY_ALL_STATISTICS] =
            VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT |
            VK_QUERY_PIPELINE_STATISTIC_FRAGMENT_SHADER_INVOCATIONS_BIT |
            VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT,
        [PCLK_GPU_QUERY_COMPUTE_STATISTICS] =
            VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
    pclk_vk *vk = impl;
    if (vk->query_pools[type][pool_index])
        return true;
    const VkQueryPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
        .queryType = statistics[type] ? VK_QUERY_TYPE_PIPELINE_STATISTICS : VK_QUERY_TYPE_TIMESTAMP,
        .queryCount = PCLK_GPU_POOL_QUERIES + PCLK_GPU_MAX_QUEUES, /* with each queue's sentinel */
        .pipelineStatistics = statistics[type]};
    VkQueryPool pool, expected = VK_NULL_HANDLE;
    if (!pclk_vk_check_result(vk,
                              vk->device.CreateQueryPool(vk->device.handle, &info, nullptr, &pool),
                              "vkCreateQueryPool"))
        return false;
    /* Recording threads do not wait for each other, so two may have created the same pool. */
    if (!atomic_compare_exchange_strong(&vk->query_pools[type][pool_index], &expected, pool))
        vk->device.DestroyQueryPool(vk->device.handle, pool, nullptr);
    return true;
}

static void write_timestamp(void *impl, void *cmd, uint32_t query, bool is_begin)
{
    const pclk_vk *vk = impl;
    vk->device.CmdWriteTimestamp(
        cmd, is_begin ? vk->begin_stage : VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
        pclk_vk_get_query_pool(vk, PCLK_GPU_QUERY_TIMESTAMP, query), query % PCLK_GPU_POOL_QUERIES);
}

static void begin_statistics(void *impl, void *cmd, pclk_gpu_query_type type, uint32_t query)
{
    const pclk_vk *vk = impl;
    vk->device.CmdBeginQuery(cmd, pclk_vk_get_query_pool(vk, type, query),
                             query % PCLK_GPU_POOL_QUERIES, 0);
}

static void end_statistics(void *impl, void *cmd, pclk_gpu_query_type type, uint32_t query)
{
    const pclk_vk *vk = impl;
    vk->device.CmdEndQuery(cmd, pclk_vk_get_query_pool(vk, type, query),
                           query % PCLK_GPU_POOL_QUERIES);
}

/* --- Creation --- */

static pclk_gpu_queue_family describe_family(const pclk_vk *vk, uint32_t index)
{
    const VkQueueFamilyProperties *properties = &vk->device.families[index];
    const bool has_graphics = properties->queueFlags & VK_QUEUE_GRAPHICS_BIT;
    const bool has_compute = properties->queueFlags & VK_QUEUE_COMPUTE_BIT;
    /* A transfer-only family may write timestamps, but can neither reset nor copy them. */
    if (!has_graphics && !has_compute)
        return (pclk_gpu_queue_family){.name = "transfer"};
    pclk_gpu_queue_family family = {.name = has_graphics ? "graphics" : "compute",
                                    .timestamp_bits = properties->timestampValidBits};
    if (vk->has_statistics && has_compute)
        family.statistics_type =
            has_graphics ? PCLK_GPU_QUERY_ALL_STATISTICS : PCLK_GPU_QUERY_COMPUTE_STATISTICS;
    return family;
}

static bool create_tracker(pclk_vk *vk, pclk_gpu_registry *registry, const pclk_vk_desc *desc,
                           const pclk_device_info *info)
{
    pclk_gpu_timer_desc timer = {
        .backend = {.read_timestamps = read_timestamps,
                    .read_clock = vk->device.GetCalibratedTimestamps ? read_clock : nullptr,
                    .get_memory_bytes = vk->device.GetMemoryBudget ? get_memory_bytes : nullptr,
                    .read_statistics = desc->pipeline_statistics ? read_statistics : nullptr},
        .impl = vk,
        .device = *info,
        .ns_per_tick = vk->device.properties.limits.timestampPeriod,
        .max_passes = desc->max_passes,
        .pass_capacity = PCLK_GPU_MAX_FRAME_PASSES,
        .is_tiling = vk->device.is_tiling,
        .block_capacity = PCLK_GPU_TRACKER_BLOCK_CAPACITY};
    pclk_gpu_tracker_desc tracker = {
        .backend = {.ensure_query_pool = ensure_query_pool,
                    .write_timestamp = write_timestamp,
                    .begin_statistics = begin_statistics,
                    .end_statistics = end_statistics},
        .families = vk->families,
        .is_tiling = vk->device.is_tiling,
        .missing_begin_message = "pclk_vk_commands_begin was not called for its command buffer"};
    pclk_vk_set_queue_functions(&tracker.backend);
    pclk_vk_set_submit_functions(&tracker.backend);

    vk->has_statistics = desc->pipeline_statistics;
    bool has_timestamps = false;
    for (uint32_t i = 0; i < vk->device.family_count; i++) {
        vk->families[i] = describe_family(vk, i);
        if (!vk->families[i].timestamp_bits)
            continue;
        has_timestamps = true;
        if (!ensure_query_pool(vk, PCLK_GPU_QUERY_TIMESTAMP, 0) ||
            !ensure_query_pool(vk, vk->families[i].statistics_type, 0))
            return false;
    }
    if (has_timestamps)
        tracker.strategy = pclk_strategy_choose(PCLK_GPU_API_VULKAN, &timer.device, desc->strategy,
                                                vk->device.diags);
    else
        pclk_format(timer.device.unmeasured, sizeof timer.device.unmeasured,
                    "no queue family of this Vulkan device has timestamps");
    /* At the top of the pipe, a timestamp can execute before a semaphore wait, and include vsync.
     */
    vk->begin_stage = tracker.strategy == PCLK_STRATEGY_TOP_OF_PIPE
                          ? VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT
                          : VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
    vk->timer = pclk_gpu_timer_create(registry, &timer);
    vk->tracker = vk->timer ? pclk_gpu_tracker_create(vk->timer, &tracker) : nullptr;
    return vk->tracker != nullptr;
}

pclk_vk *pclk_vk_create_backend(pclk_gpu_registry *registry, pclk_diags *diags,
                                const pclk_vk_desc *desc)
{
    pclk_vk *vk = registry ? pclk_os_map_pages(sizeof *vk) : nullptr;
    if (!vk) {
        pclk_diag_report(diags, PCLK_DIAG_OUT_OF_MEMORY, "cannot allocate a pclk_vk");
        return nullptr;
    }
    pclk_device_info info;
    if (pclk_vk_device_init(&vk->device, desc, diags, &info) &&
        create_tracker(vk, registry, desc, &info) &&
        pclk_vk_add_queue(vk, desc->queue, desc->queue_family, desc->queue_name) == PCLK_OK)
        return vk;
    pclk_vk_destroy_backend(vk);
    return nullptr;
}

void pclk_vk_destroy_backend(pclk_vk *vk)
{
    pclk_gpu_tracker_destroy(vk->tracker);
    pclk_gpu_timer_destroy(vk->timer);
    for (int i = 0; i < PCLK_GPU_MAX_QUEUES; i++)
        pclk_vk_destroy_queue(vk->queues[i]);
    for (int type = 0; type < PCLK_GPU_QUERY_TYPE_COUNT; type++) {
        for (int i = 0; i < PCLK_GPU_MAX_POOLS; i++) {
            if (vk->query_pools[type][i])
                vk->device.DestroyQueryPool(vk->device.handle, vk->query_pools[type][i], nullptr);
        }
    }
    pclk_os_unmap_pages(vk, sizeof *vk);
}
