/* The shared suites on a fake backend with command lists, which runs on the fake clock. It executes
 * commands only when the test waits for it, and fails the test on any invalid use of a query. */
#include "api/graphics.h"
#include "tests/gpu/driver.h"
#include "tests/gpu/list_driver.h"
#include "util/array.h"

#include <stdlib.h>

constexpr double DRAW_MS = 0.5;

typedef enum command_type {
    COMMAND_RESET,
    COMMAND_TIMESTAMP,
    COMMAND_COPY,
    COMMAND_DRAW,
    COMMAND_WAIT_UNTIL, /* the CPU time of a submission */
    COMMAND_SIGNAL_FENCE
} command_type;

typedef struct command {
    command_type type;
    uint32_t first, count;
    uint64_t value; /* scripted ticks, a first slot or a time */
} command;

typedef struct command_list {
    PCLK_ARRAY(command) commands;
} command_list;

typedef enum query_state : uint8_t {
    QUERY_UNDEFINED,
    QUERY_RESET,
    QUERY_WRITTEN
} query_state;

typedef struct fake_device {
    pclk_gpu_timer *timer;
    pclk_gpu_tracker *tracker;
    PCLK_ARRAY(void *) game_lists;
    command_list pending, *recording;
    int64_t busy_until_ns;
    bool has_pool[PCLK_GPU_MAX_POOLS];
    query_state query_states[PCLK_GPU_MAX_POOLS * PCLK_GPU_POOL_QUERIES];
    uint64_t query_ticks[PCLK_GPU_MAX_POOLS * PCLK_GPU_POOL_QUERIES];
    uint64_t slot_ticks[PCLK_GPU_MAX_BUFFERS * PCLK_GPU_BUFFER_SLOTS];
    command_list internal_lists[PCLK_GPU_MAX_INTERNAL_LISTS];
    bool is_fence_pending[PCLK_GPU_MAX_INTERNAL_LISTS];
} fake_device;

static fake_time time_now;
static fake_device *device;
static struct {
    bool fails_next_submit, hides_fences;
    uint64_t scripted_ticks;
    uint32_t last_batch_size;
} controls;

static void append_command(command_list *list, command new_command)
{
    assert_true(pclk_array_append(&list->commands, new_command));
}

static void append_commands(command_list *destination, const command_list *source)
{
    for (size_t i = 0; i < source->commands.count; i++)
        append_command(destination, source->commands.items[i]);
}

static void execute_query_command(const command *next, uint32_t offset)
{
    const uint32_t query = next->first + offset;
    assert_true(device->has_pool[query / PCLK_GPU_POOL_QUERIES]);
    assert_int_equal(query / PCLK_GPU_POOL_QUERIES, next->first / PCLK_GPU_POOL_QUERIES);
    if (next->type == COMMAND_RESET) {
        device->query_states[query] = QUERY_RESET;
    } else if (next->type == COMMAND_TIMESTAMP) {
        assert_int_equal(device->query_states[query], QUERY_RESET);
        device->query_states[query] = QUERY_WRITTEN;
        device->query_ticks[query] = next->value ? next->value : (uint64_t)device->busy_until_ns;
    } else {
        const uint64_t slot = next->value + offset;
        assert_int_equal(device->query_states[query], QUERY_WRITTEN);
        assert_int_equal(slot / PCLK_GPU_BUFFER_SLOTS, next->value / PCLK_GPU_BUFFER_SLOTS);
        device->slot_ticks[slot] = device->query_ticks[query];
    }
}

static void wait_idle(void)
{
    for (size_t i = 0; i < device->pending.commands.count; i++) {
        const command *next = &device->pending.commands.items[i];
        if (next->type == COMMAND_DRAW)
            device->busy_until_ns += MS(DRAW_MS);
        else if (next->type == COMMAND_WAIT_UNTIL)
            device->busy_until_ns = PCLK_MAX(device->busy_until_ns, (int64_t)next->value);
        else if (next->type == COMMAND_SIGNAL_FENCE)
            device->is_fence_pending[next->first] = false;
        for (uint32_t offset = 0; offset < next->count; offset++)
            execute_query_command(next, offset);
    }
    device->pending.commands.count = 0;
    time_now.now_ns = PCLK_MAX(time_now.now_ns, device->busy_until_ns);
}

/* --- The backend's function tables --- */

static bool read_timestamps(void *, const pclk_gpu_read *read, uint64_t *ticks)
{
    for (uint32_t i = 0; i < read->count; i++) {
        ticks[i] = device->slot_ticks[read->first_slot + i];
        device->slot_ticks[read->first_slot + i] = PCLK_GPU_NO_VALUE; /* until the next copy */
    }
    return true;
}

static uint64_t read_clock(void *)
{
    return (uint64_t)time_now.now_ns;
}

static bool ensure_query_pool(void *, pclk_gpu_query_type, uint32_t pool_index)
{
    device->has_pool[pool_index] = true;
    return true;
}

static void *create_queue(void *impl, uint32_t, uint32_t)
{
    return impl;
}

static void write_timestamp(void *, void *list, uint32_t query, bool)
{
    append_command(list, (command){COMMAND_TIMESTAMP, query, 1, controls.scripted_ticks});
}

static bool begin_internal_list(void *, uint32_t list_index)
{
    assert_false(device->is_fence_pending[list_index]);
    device->recording = &device->internal_lists[list_index];
    device->recording->commands.count = 0;
    return true;
}

static void reset_queries(void *, pclk_gpu_query_type, uint32_t first, uint32_t count)
{
    append_command(device->recording, (command){COMMAND_RESET, first, count, 0});
}

static bool copy_queries(void *, pclk_gpu_query_type, uint32_t first, uint32_t count,
                         uint32_t first_slot)
{
    append_command(device->recording, (command){COMMAND_COPY, first, count, first_slot});
    return true;
}

static bool write_internal_timestamp(void *impl, uint32_t slot)
{
    const uint32_t query = PCLK_GPU_MAX_POOLS * PCLK_GPU_POOL_QUERIES - 1;
    ensure_query_pool(impl, PCLK_GPU_QUERY_TIMESTAMP, PCLK_GPU_MAX_POOLS - 1);
    reset_queries(impl, PCLK_GPU_QUERY_TIMESTAMP, query, 1);
    write_timestamp(impl, device->recording, query, false);
    return copy_queries(impl, PCLK_GPU_QUERY_TIMESTAMP, query, 1, slot);
}

static void *end_internal_list(void *)
{
    return device->recording;
}

static pclk_gpu_batch get_batch(const void *call, uint32_t)
{
    return *(const pclk_gpu_batch *)call;
}

static void add_batch(void *, void *, uint32_t, void *const *lists, uint32_t list_count)
{
    controls.last_batch_size = list_count;
    for (uint32_t i = 0; i < list_count && !controls.fails_next_submit; i++)
        append_commands(&device->pending, lists[i]);
}

static pclk_gpu_submit_result submit_batches(void *, void *, uint32_t list_index)
{
    if (controls.fails_next_submit)
        return PCLK_GPU_SUBMIT_FAILED;
    if (list_index == PCLK_GPU_NO_INDEX)
        return PCLK_GPU_SUBMIT_UNFENCED;
    device->is_fence_pending[list_index] = true;
    append_command(&device->pending, (command){.type = COMMAND_SIGNAL_FENCE, .first = list_index});
    return PCLK_GPU_SUBMIT_FENCED;
}

static bool poll_fence(void *, uint32_t list_index, bool waits)
{
    if (waits)
        wait_idle();
    return !device->is_fence_pending[list_index] && (waits || !controls.hides_fences);
}

/* --- The list_driver --- */

static void create_device(pclk_strategy strategy, uint32_t max_passes)
{
    static const pclk_gpu_queue_family family = {.name = "graphics", .timestamp_bits = 64};
    device = calloc(1, sizeof *device);
    assert_non_null(device);
    controls = (typeof(controls)){};
    pclk_gpu_timer_desc timer = {
        .backend = {.read_timestamps = read_timestamps, .read_clock = read_clock},
        .impl = device,
        .device = {.gpu = "Fake GPU", .driver = "1", .api = "fake"},
        .max_passes = max_passes,
        .pass_capacity = PCLK_GPU_MAX_FRAME_PASSES,
        .block_capacity = PCLK_GPU_TRACKER_BLOCK_CAPACITY};
    const pclk_gpu_tracker_desc tracker = {
        .backend = {.ensure_query_pool = ensure_query_pool,
                    .create_queue = create_queue,
                    .write_timestamp = write_timestamp,
                    .begin_internal_list = begin_internal_list,
                    .reset_queries = reset_queries,
                    .copy_queries = copy_queries,
                    .write_internal_timestamp = write_internal_timestamp,
                    .end_internal_list = end_internal_list,
                    .get_batch = get_batch,
                    .add_batch = add_batch,
                    .submit = submit_batches,
                    .poll_fence = poll_fence},
        .families = &family,
        .strategy = pclk_strategy_choose(PCLK_GPU_API_VULKAN, &timer.device, strategy,
                                         pclk_instance_get_diags())};
    device->timer = pclk_gpu_timer_create(pclk_instance_get_timer_registry(), &timer);
    assert_non_null(device->timer);
    device->tracker = pclk_gpu_tracker_create(device->timer, &tracker);
    assert_true(device->tracker && pclk_gpu_tracker_add_queue(device->tracker, device, 0, nullptr));
}

static list_device open_device(pclk_strategy strategy, [[maybe_unused]] bool is_validated)
{
    create_device(strategy, 0);
    return (list_device){.tracker = device->tracker, .queue = device, .ns_per_tick = 1};
}

static void close_device(void)
{
    pclk_gpu_tracker_collect(device->tracker, true);
    pclk_gpu_tracker_destroy(device->tracker);
    pclk_gpu_timer_destroy(device->timer);
    for (size_t i = 0; i < device->game_lists.count; i++) {
        command_list *list = device->game_lists.items[i];
        free(list->commands.items);
        free(list);
    }
    for (int i = 0; i < PCLK_GPU_MAX_INTERNAL_LISTS; i++)
        free(device->internal_lists[i].commands.items);
    free((void *)device->game_lists.items);
    free(device->pending.commands.items);
    free(device);
}

static void *create_list(unsigned)
{
    void *list = calloc(1, sizeof(command_list));
    assert_true(list && pclk_array_append(&device->game_lists, list));
    return list;
}

static void begin_list(void *list, unsigned flags)
{
    ((command_list *)list)->commands.count = 0;
    pclk_gpu_list_begin(device->tracker, list, 0, flags);
}

/* A fake list is executable at any time. */
static void end_list(void *)
{
}

static void record_draw(void *list, unsigned)
{
    append_command(list, (command){.type = COMMAND_DRAW});
}

static void execute_secondaries(void *primary, void *const *secondaries, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        append_commands(primary, secondaries[i]);
    pclk_gpu_list_execute(
        device->tracker, primary,
        (pclk_gpu_batch){(const void *)secondaries, sizeof(void *), count, false});
}

static bool submit_lists(void *const *lists, uint32_t count)
{
    pclk_gpu_batch batch = {(const void *)lists, sizeof(void *), count, false};
    append_command(&device->pending,
                   (command){.type = COMMAND_WAIT_UNTIL, .value = (uint64_t)time_now.now_ns});
    if (!pclk_gpu_tracker_submit(device->tracker, device, &batch, 1))
        add_batch(device, &batch, 0, lists, count);
    const bool has_succeeded = !controls.fails_next_submit;
    controls.fails_next_submit = false;
    pclk_gpu_tracker_collect(device->tracker, false);
    return has_succeeded;
}

/* --- The gpu_driver, with one list for each submission --- */

static void *frame_list;

static void open_frame_device(const gpu_options *options)
{
    create_device(options->strategy, options->max_passes);
}

static void begin_frame_list(void)
{
    frame_list = create_list(0);
    begin_list(frame_list, 0);
}

static void begin_pass(const char *name)
{
    pclk_gpu_list_begin_pass(device->tracker, frame_list, name, 0);
}

static void end_pass(void)
{
    pclk_gpu_list_end_pass(device->tracker, frame_list);
}

static void draw_workload(int units)
{
    for (int i = 0; i < units; i++)
        record_draw(frame_list, 0);
}

static void submit_frame_list(void)
{
    assert_true(submit_lists(&frame_list, 1));
    fake_work(&time_now, 0.1);
}

int main(void)
{
    const list_driver lists = {.name = "fake lists",
                               .time = &time_now,
                               .open = open_device,
                               .close = close_device,
                               .create_list = create_list,
                               .begin_list = begin_list,
                               .end_list = end_list,
                               .draw = record_draw,
                               .execute = execute_secondaries,
                               .submit = submit_lists,
                               .wait_idle = wait_idle,
                               .fails_next_submit = &controls.fails_next_submit,
                               .hides_fences = &controls.hides_fences,
                               .scripted_ticks = &controls.scripted_ticks,
                               .last_batch_size = &controls.last_batch_size};
    const gpu_driver frames = {.name = "fake frames",
                               .time = &time_now,
                               .open = open_frame_device,
                               .close = close_device,
                               .begin = begin_frame_list,
                               .pass_begin = begin_pass,
                               .pass_end = end_pass,
                               .draw = draw_workload,
                               .submit = submit_frame_list,
                               .wait_idle = wait_idle};
    return run_list_suite(&lists) + run_gpu_suite(&frames) + run_gpu_timing_suite(&frames);
}
