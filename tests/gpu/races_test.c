/* Threads write and collect markers, and destroy timers, while frames are resolved. Most useful
 * under ThreadSanitizer. */
#include "gpu/state.h"
#include "tests/gpu/fixture.h"

constexpr int WRITER_COUNT = 3;
constexpr int PASS_COUNT = 20000;
constexpr int PASS_NS = 1000;

static gpu_fixture fixture;
static pclk_gpu_timer *shared_timer;
static uint64_t timestamps[PCLK_GPU_DEFAULT_SLOT_COUNT];
static _Atomic int active_writer_count = WRITER_COUNT;

static bool read_timestamps([[maybe_unused]] void *impl, const pclk_gpu_read *read, uint64_t *ticks)
{
    for (uint32_t i = 0; i < read->count; i++)
        ticks[i] = timestamps[read->first_slot + i];
    return true;
}

static uint64_t read_clock([[maybe_unused]] void *impl)
{
    return (uint64_t)pclk_os_get_time_ns();
}

static pclk_gpu_timer *create_timer(void)
{
    const pclk_gpu_backend backend = {.read_timestamps = read_timestamps, .read_clock = read_clock};
    return pclk_gpu_timer_create(fixture.registry, &(pclk_gpu_timer_desc){.backend = backend});
}

static void store_timestamp(uint32_t slot, uint64_t ticks)
{
    if (slot != PCLK_GPU_NO_SLOT)
        timestamps[slot] = ticks;
}

static void write_passes(pclk_os_thread *, void *queue)
{
    for (int i = 1; i <= PASS_COUNT; i++) {
        const uint64_t now = read_clock(nullptr);
        store_timestamp(
            pclk_gpu_queue_begin_pass(queue, pclk_gpu_timer_intern_name(shared_timer, "scene"), 0),
            now);
        store_timestamp(pclk_gpu_queue_end_pass(queue, 0), now + PASS_NS);
        if (i % 20 != 0)
            continue;
        pclk_gpu_queue_submit(queue, 0, true);
        pclk_gpu_timer_collect(shared_timer);
        pclk_os_sleep_ns(1000);
    }
    active_writer_count--;
}

static void create_and_destroy_timers(pclk_os_thread *self, void *)
{
    while (pclk_os_thread_wait(self, 1000)) {
        pclk_gpu_timer *timer = create_timer();
        pclk_gpu_timer_add_queue(timer, "probe", 36);
        pclk_device_info device;
        pclk_gpu_registry_get_device_info(fixture.registry, &device);
        pclk_gpu_timer_destroy(timer);
    }
}

static void concurrent_samples_are_consistent(void **)
{
    fixture_create(&fixture, nullptr);
    shared_timer = create_timer();
    pclk_os_thread *threads[WRITER_COUNT + 1];
    for (int i = 0; i < WRITER_COUNT; i++)
        threads[i] = pclk_os_thread_start("writer", write_passes,
                                          pclk_gpu_timer_add_queue(shared_timer, "queue", 64));
    threads[WRITER_COUNT] = pclk_os_thread_start("churn", create_and_destroy_timers, nullptr);

    /* The lag makes it rare that a writer adds markers to a frame after it has been resolved. */
    uint64_t calls = 0, next = 1;
    for (int closing_frames = 0; closing_frames < 8; closing_frames += active_writer_count == 0) {
        pclk_os_sleep_ns(200000);
        fixture.open_frame++;
        pclk_gpu_timer_collect(shared_timer);
        for (; next + 3 < fixture.open_frame &&
               pclk_gpu_registry_is_frame_complete(fixture.registry, next);
             next++) {
            fixture_resolve_frame(&fixture, next);
            const pclk_sample sample = fixture_find_sample(&fixture, PCLK_NODE_PASS, "scene");
            assert_int_equal(sample.value, (int64_t)sample.calls * PASS_NS);
            assert_true(fixture.frame.gpu_ns <= sample.value);
            assert_int_equal(fixture.frame.gpu_invalid, 0);
            calls += sample.calls;
        }
    }
    for (int i = 0; i <= WRITER_COUNT; i++)
        pclk_os_thread_join(threads[i]);
    assert_in_range(calls, PCLK_DEFAULT_MAX_PASSES / 2, WRITER_COUNT * PASS_COUNT);
    pclk_gpu_timer_destroy(shared_timer);
    fixture_destroy(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(concurrent_samples_are_consistent)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
