/* Creates and destroys a timer, and collects its timestamps. */
#include "gpu/state.h"

#include <stdio.h>
#include <string.h>

constexpr int POLL_INTERVAL_NS = 1'000'000'000;
constexpr int MAX_CALIBRATION_ATTEMPTS = 3;
constexpr int NARROW_WINDOW_NS = 20'000;

static void set_max_passes(pclk_gpu_timer *timer, const pclk_gpu_timer_desc *desc)
{
    const uint32_t capacity = desc->pass_capacity ? desc->pass_capacity : PCLK_MAX_PASSES;
    const uint32_t default_count = desc->pass_capacity ? capacity : PCLK_DEFAULT_MAX_PASSES;
    timer->desc.max_passes =
        PCLK_MIN(desc->max_passes ? desc->max_passes : default_count, capacity);
    /* The message names no setting, because `passclock run` has none for this limit. */
    snprintf(timer->max_passes_message, sizeof timer->max_passes_message,
             "the frame has more than %u passes on one queue", timer->desc.max_passes);
    if (desc->max_passes > capacity) {
        char message[64];
        snprintf(message, sizeof message, "max_passes is %u; the maximum is %u", desc->max_passes,
                 capacity);
        pclk_diag_report(timer->host.diags, PCLK_DIAG_BAD_ARGUMENT, message);
    }
}

pclk_gpu_timer *pclk_gpu_timer_create(pclk_gpu_registry *registry, const pclk_gpu_timer_desc *desc)
{
    const pclk_gpu_host *host = pclk_gpu_registry_get_host(registry);
    const uint32_t block_count =
        desc->block_capacity ? desc->block_capacity : PCLK_GPU_DEFAULT_BLOCK_CAPACITY;
    size_t bytes = sizeof(pclk_gpu_timer) + block_count * sizeof(pclk_gpu_block);
    if (desc->backend.read_statistics)
        bytes += block_count * sizeof(uint64_t[PCLK_GPU_BLOCK_SLOTS][PCLK_GPU_STATISTIC_COUNT]);
    const size_t host_times_offset = bytes;
    if (desc->backend.get_other_cpu_ns)
        bytes += block_count * sizeof(pclk_gpu_host_times[PCLK_GPU_BLOCK_SLOTS]);
    pclk_gpu_timer *timer = pclk_os_map_pages(bytes);
    if (!timer) {
        pclk_diag_report(host->diags, PCLK_DIAG_OUT_OF_MEMORY, "cannot allocate a GPU timer");
        return nullptr;
    }
    timer->reserved_bytes = bytes;
    timer->statistics = (void *)&timer->blocks[block_count];
    if (desc->backend.get_other_cpu_ns)
        timer->host_times = (void *)((char *)timer + host_times_offset);
    pclk_pool_init(&timer->free_blocks, timer->block_links, block_count);
    timer->registry = registry;
    timer->host = *host;
    timer->desc = *desc;
    timer->desc.block_capacity = block_count;
    set_max_passes(timer, desc);
    timer->clock_map.ns_per_tick = desc->ns_per_tick > 0 ? desc->ns_per_tick : 1;
    timer->valid_bits = 64;
    timer->is_stopped = desc->device.unmeasured[0] != '\0';
    timer->memory_bytes = -1;
    timer->next_poll_ns = INT64_MIN;

    if (!pclk_gpu_registry_add_timer(registry, timer)) {
        pclk_diag_report(host->diags, PCLK_DIAG_GPU_SETUP_FAILED,
                         "64 contexts and devices have timers already, which is the maximum");
        pclk_os_unmap_pages(timer, bytes);
        return nullptr;
    }
    if (timer->is_stopped)
        pclk_diag_report(host->diags, PCLK_DIAG_GPU_UNSUPPORTED, desc->device.unmeasured);
    return timer;
}

void pclk_gpu_timer_destroy(pclk_gpu_timer *timer)
{
    if (!timer)
        return;
    for (uint32_t i = 0; i < timer->queue_count; i++) {
        pclk_gpu_queue *queue = &timer->queues[i];
        queue->depth = 0;
        pclk_gpu_queue_submit(queue, 0, false);
        for (uint32_t index = queue->collected; index != queue->written; index++)
            pclk_gpu_get_block(queue, index)->status =
                timer->is_lost ? PCLK_GPU_BLOCK_DISJOINT : PCLK_GPU_BLOCK_DROPPED;
        queue->collected = queue->written;
    }
    pclk_gpu_registry_retire_timer(timer->registry, timer);
}

pclk_gpu_queue *pclk_gpu_timer_add_queue(pclk_gpu_timer *timer, const char *name,
                                         uint32_t valid_bits)
{
    if (timer->queue_count == PCLK_GPU_MAX_QUEUES)
        return nullptr;
    pclk_gpu_queue *queue = &timer->queues[timer->queue_count];
    queue->timer = timer;
    queue->node = pclk_node_intern(timer->host.nodes, PCLK_NODE_QUEUE, 0, name);
    queue->valid_bits = valid_bits >= 1 && valid_bits <= 64 ? valid_bits : 64;
    if (queue->valid_bits < timer->valid_bits)
        timer->valid_bits = queue->valid_bits;
    timer->queue_count++;
    return queue;
}

static PCLK_NOINLINE pclk_name_id intern_uncached_name(pclk_gpu_timer *timer, const char *name)
{
    const uint64_t key = pclk_name_cache_make_key(&timer->name_cache, (uintptr_t)name);
    const pclk_name_id id = pclk_name_intern(timer->host.nodes, name, PCLK_MAX_NAME_LENGTH + 1);
    if (id && !pclk_name_cache_find(&timer->name_cache, key))
        pclk_name_cache_insert(&timer->name_cache, key, id);
    return id;
}

pclk_name_id pclk_gpu_timer_intern_name(pclk_gpu_timer *timer, const char *name)
{
    /* The game may reuse the address for other text, so a cached ID is verified. */
    const uint64_t key = pclk_name_cache_make_key(&timer->name_cache, (uintptr_t)name);
    const pclk_name_id cached_id = pclk_name_cache_find(&timer->name_cache, key);
    if (cached_id && name && strcmp(pclk_name_get_text(timer->host.nodes, cached_id), name) == 0)
        return cached_id;
    return intern_uncached_name(timer, name);
}

void pclk_gpu_timer_mark_lost(pclk_gpu_timer *timer)
{
    if (atomic_exchange(&timer->is_lost, true))
        return;
    timer->is_stopped = true;
    timer->memory_bytes = -1;
    pclk_diag_report(timer->host.diags, PCLK_DIAG_GPU_LOST, nullptr);
}

bool pclk_gpu_timer_is_lost(const pclk_gpu_timer *timer)
{
    return timer->is_lost;
}

/* --- Collection --- */

static bool read_block(pclk_gpu_timer *timer, uint32_t queue_index, pclk_gpu_block *block,
                       uint32_t awaited_slot)
{
    const pclk_gpu_backend *backend = &timer->desc.backend;
    const pclk_gpu_read read = {queue_index, block->first_slot, block->count, awaited_slot};
    if (block->fence_value > timer->queues[queue_index].completed_fence_value)
        return false;
    memset(block->ticks, 0xff, read.count * sizeof *block->ticks);
    if (!backend->read_timestamps(timer->desc.impl, &read, block->ticks))
        return false;
    const bool may_have_statistics =
        backend->read_statistics &&
        (block->has_shaders || backend->begin_statistics || !backend->write_timestamp);
    for (uint32_t i = 0; may_have_statistics && i < read.count; i++) {
        if (!(block->markers[i].flags & PCLK_GPU_MARKER_STATISTICS))
            continue;
        uint64_t *counts = timer->statistics[read.first_slot + i];
        memset(counts, 0xff, sizeof timer->statistics[0]);
        if (!backend->read_statistics(timer->desc.impl, queue_index, read.first_slot + i, counts))
            return false;
    }
    return true;
}

static bool is_disjoint(const pclk_gpu_timer *timer, const pclk_gpu_block *block)
{
    return timer->is_lost || block->epoch != timer->epoch;
}

/* Returns the last slot of the frame or submission that the block at ring `index` belongs to. */
static uint32_t find_last_slot(const pclk_gpu_queue *queue, uint32_t index, uint32_t end_index)
{
    const pclk_gpu_block *last = pclk_gpu_get_block(queue, index);
    while (++index != end_index) {
        const pclk_gpu_block *next = pclk_gpu_get_block(queue, index);
        if (next->serial != last->serial || next->fence_value != last->fence_value ||
            next->status != last->status)
            break;
        last = next;
    }
    return last->first_slot + last->count - 1;
}

/* Returns the ring index of the first block that is not available. */
static uint32_t read_queue(pclk_gpu_timer *timer, uint32_t queue_index)
{
    const pclk_gpu_queue *queue = &timer->queues[queue_index];
    const uint32_t submitted = queue->submitted;
    uint32_t index = queue->collected, last_slot = PCLK_GPU_NO_SLOT;
    for (; index != submitted; index++) {
        pclk_gpu_block *block = pclk_gpu_get_block(queue, index);
        if (block->status == PCLK_GPU_BLOCK_VALID && !is_disjoint(timer, block)) {
            uint32_t awaited_slot = PCLK_GPU_NO_SLOT;
            if (last_slot == PCLK_GPU_NO_SLOT)
                awaited_slot = last_slot = find_last_slot(queue, index, submitted);
            if (!read_block(timer, queue_index, block, awaited_slot) && !timer->is_lost)
                break;
        }
        if (last_slot == block->first_slot + block->count - 1)
            last_slot = PCLK_GPU_NO_SLOT;
    }
    return index;
}

static void read_queues(pclk_gpu_timer *timer)
{
    const pclk_gpu_backend *backend = &timer->desc.backend;
    const uint32_t queue_count = timer->queue_count;
    bool has_pending_blocks = false;
    for (uint32_t i = 0; i < queue_count; i++)
        has_pending_blocks |= timer->queues[i].collected != timer->queues[i].submitted;
    if (!has_pending_blocks)
        return;

    const bool was_lost = timer->is_lost;
    uint32_t end_indices[PCLK_GPU_MAX_QUEUES];
    if (!was_lost && backend->begin_reads)
        backend->begin_reads(timer->desc.impl);
    for (uint32_t i = 0; i < queue_count; i++)
        end_indices[i] = read_queue(timer, i);
    if (!was_lost && backend->end_reads && !backend->end_reads(timer->desc.impl)) {
        timer->epoch++;
        pclk_diag_report(timer->host.diags, PCLK_DIAG_GPU_DISJOINT, nullptr);
    }

    for (uint32_t i = 0; i < queue_count; i++) {
        pclk_gpu_queue *queue = &timer->queues[i];
        for (uint32_t index = queue->collected; index != end_indices[i]; index++) {
            pclk_gpu_block *block = pclk_gpu_get_block(queue, index);
            if (is_disjoint(timer, block))
                block->status = PCLK_GPU_BLOCK_DISJOINT;
        }
        atomic_store_explicit(&queue->collected, end_indices[i], memory_order_release);
    }
}

/* Keeps the reading with the narrowest window: any one may be preempted, or block in the driver. */
static void calibrate_clock(pclk_gpu_timer *timer, bool follows_jump)
{
    pclk_calibration best = {.window_ns = INT64_MAX, .follows_jump = follows_jump};
    for (int i = 0; i < MAX_CALIBRATION_ATTEMPTS && best.window_ns > NARROW_WINDOW_NS; i++) {
        const int64_t start_ns = pclk_clock_read_ns(timer->host.clock);
        const uint64_t ticks = timer->desc.backend.read_clock(timer->desc.impl);
        const int64_t window_ns = pclk_clock_read_ns(timer->host.clock) - start_ns;
        if (ticks != PCLK_GPU_NO_VALUE && window_ns >= 0 && window_ns < best.window_ns)
            best = (pclk_calibration){ticks, start_ns + window_ns / 2, window_ns, follows_jump};
    }
    timer->calibration = best;
    timer->has_calibration = true;
}

/* Polls after each POLL_INTERVAL_NS and each disjoint event; reads the CPU clock once a frame. */
static void poll_clock_and_memory(pclk_gpu_timer *timer)
{
    const uint64_t serial = pclk_gpu_get_open_frame(timer);
    const uint32_t epoch = timer->epoch;
    const bool was_disjoint = epoch != timer->polled_epoch;
    if (!serial || timer->has_calibration || (serial == timer->polled_serial && !was_disjoint))
        return;
    timer->polled_serial = serial;
    const int64_t now_ns = pclk_clock_read_ns(timer->host.clock);
    if (now_ns < timer->next_poll_ns && !was_disjoint)
        return;
    if (timer->desc.backend.read_clock)
        calibrate_clock(timer, was_disjoint);
    if (timer->desc.backend.get_memory_bytes)
        timer->memory_bytes = timer->desc.backend.get_memory_bytes(timer->desc.impl);
    timer->next_poll_ns = now_ns + POLL_INTERVAL_NS;
    timer->polled_epoch = epoch;
}

void pclk_gpu_timer_collect(pclk_gpu_timer *timer)
{
    if (atomic_flag_test_and_set_explicit(&timer->is_collecting, memory_order_acquire))
        return;
    poll_clock_and_memory(timer);
    read_queues(timer);
    atomic_flag_clear_explicit(&timer->is_collecting, memory_order_release);
}
