/* Per-frame results of the registry: flags, dropped passes, spans and latency.
 */
#include "tests/gpu/fake.h"
#include "tests/gpu/fixture.h"

#include <stdlib.h>

static fake_time time_now;
static gpu_fixture fixture;
static fake_gpu *gpu;

static void set_up(fake_gpu_desc desc)
{
    time_now.now_ns = MS(1000);
    fixture_create(&fixture, &time_now);
    gpu = fake_gpu_create(fixture.registry, &time_now, desc);
}

static int tear_down(void **)
{
    if (gpu)
        fake_gpu_destroy(gpu);
    fixture_destroy(&fixture);
    return 0;
}

static void finish_frame(void)
{
    fake_gpu_wait_idle(gpu);
    const uint64_t serial = fixture.open_frame++;
    fake_gpu_collect(gpu);
    assert_true(pclk_gpu_registry_is_frame_complete(fixture.registry, serial));
    fixture_resolve_frame(&fixture, serial);
}

static int64_t get_pass_ns(const char *path)
{
    return fixture_find_sample(&fixture, PCLK_NODE_PASS, path).value;
}

/* Returns the maximum error of a pass's start on the CPU's timeline, over frames of 50 ms. */
static double measure_timeline_error_ms(int frames)
{
    int64_t max_error_ns = 0;
    for (int frame = 0; frame < frames; frame++) {
        fake_gpu_begin(gpu, 0, "scene");
        const int64_t start_ns = time_now.now_ns;
        fake_gpu_draw(gpu, 0, 2);
        fake_gpu_end(gpu, 0);
        fake_sleep(&time_now, 50);
        finish_frame();
        assert_int_equal(fixture.results.span_count, 1);
        max_error_ns = PCLK_MAX(max_error_ns, llabs(fixture.spans[0].begin_ns - start_ns));
    }
    return (double)max_error_ns / 1e6;
}

static void passes_follow_a_drifting_clock(void **state)
{
    const fake_gpu_desc clocks[] = {
        {.drift_ppm = 50, .first_tick = UINT64_MAX - 5000000000},
        {.drift_ppm = -50, .bits = 36},
        {.drift_ppm = 50, .bits = 30},
        {.drift_ppm = 50, .bits = 36, .lacks_clock = true},
        {.drift_ppm = -50, .ns_per_tick = 52.0833, .lacks_clock = true}};
    for (size_t i = 0; i < PCLK_LENGTH(clocks); i++) {
        if (i > 0)
            tear_down(state);
        set_up(clocks[i]);
        assert_near(measure_timeline_error_ms(600 * 20), 0, 0.1);
        pclk_device_info device;
        pclk_gpu_registry_get_device_info(fixture.registry, &device);
        assert_int_equal(device.timeline_approximate, clocks[i].lacks_clock);
    }
}

static void an_inaccurate_tick_period_is_corrected(void **)
{
    set_up((fake_gpu_desc){.drift_ppm = 1600});
    measure_timeline_error_ms(60);
    assert_near(measure_timeline_error_ms(200), 0, 0.01);
}

static void a_wide_calibration_is_rejected(void **)
{
    set_up((fake_gpu_desc){.drift_ppm = 50});
    measure_timeline_error_ms(100);
    gpu->clock_read_ms = 20;
    assert_near(measure_timeline_error_ms(150), 0, 0.01);
    gpu->clock_read_ms = 0;
    assert_near(measure_timeline_error_ms(100), 0, 0.01);
}

static void a_jump_of_the_gpu_clock_is_followed(void **)
{
    set_up((fake_gpu_desc){});
    measure_timeline_error_ms(100);
    gpu->desc.first_tick += (uint64_t)MS(3600000);
    measure_timeline_error_ms(50);
    assert_near(fixture.frame.gpu_ns, MS(2), 0);
    assert_near(measure_timeline_error_ms(100), 0, 0.01);
}

static void a_missing_first_timestamp_shifts_no_other_pass(void **)
{
    set_up((fake_gpu_desc){.first_tick = (uint64_t)MS(3600000)});
    gpu->overrides_timestamp = true;
    gpu->override_ticks = PCLK_GPU_NO_VALUE;
    fake_gpu_draw_pass(gpu, 0, "unwritten", 0);
    assert_near(measure_timeline_error_ms(1), 0, 0.01);
    assert_int_equal(fixture.frame.gpu_invalid, 1);
}

static void latency_runs_from_the_first_submit(void **state)
{
    set_up((fake_gpu_desc){});
    fake_gpu_draw(gpu, 0, 7);
    fake_gpu_draw_pass(gpu, 0, "scene", 3);
    fake_sleep(&time_now, 1);
    fake_gpu_draw_pass(gpu, 0, "post", 1);
    finish_frame();
    assert_int_equal(fixture.frame.gpu_start_ns, MS(7));
    assert_int_equal(fixture.frame.gpu_end_ns, MS(11));
    assert_int_equal(fixture.frame.flags, 0);

    tear_down(state);
    set_up((fake_gpu_desc){.lacks_clock = true});
    fake_gpu_draw_pass(gpu, 0, "scene", 3);
    finish_frame();
    assert_int_equal(fixture.frame.gpu_ns, MS(3));
    assert_true(fixture.frame.gpu_start_ns < 0 && fixture.frame.gpu_end_ns < 0);
}

static void issue_pass_with_a_sleep(const char *name)
{
    fake_gpu_begin(gpu, 0, name);
    fake_sleep(&time_now, 3);
    fake_gpu_draw(gpu, 0, 1.5);
    fake_gpu_end(gpu, 0);
}

static void only_a_starved_pass_is_flagged(void **)
{
    set_up((fake_gpu_desc){});
    issue_pass_with_a_sleep("starved");
    fake_gpu_draw_pass(gpu, 0, "long", 10);
    issue_pass_with_a_sleep("queued");
    finish_frame();
    assert_int_equal(fixture_find_sample(&fixture, PCLK_NODE_PASS, "starved").flags,
                     PCLK_SAMPLE_CPU_FED);
    assert_int_equal(fixture_find_sample(&fixture, PCLK_NODE_PASS, "long").flags, 0);
    assert_int_equal(fixture_find_sample(&fixture, PCLK_NODE_PASS, "queued").flags, 0);
    assert_int_equal(fixture.frame.flags, PCLK_FRAME_GPU_CPU_FED);
}

static void dropped_passes_make_busy_time_partial(void **)
{
    set_up((fake_gpu_desc){.max_passes = 64});
    for (int i = 0; i < 100; i++)
        fake_gpu_draw_pass(gpu, 0, "small", 0.1);
    finish_frame();
    assert_int_equal(fixture_find_sample(&fixture, PCLK_NODE_PASS, "small").calls, 64);
    assert_int_equal(fixture.frame.gpu_dropped, 36);
    assert_int_equal(fixture.frame.flags, PCLK_FRAME_GPU_PARTIAL);

    fake_gpu_draw_pass(gpu, 0, "small", 0.1);
    finish_frame();
    assert_int_equal(fixture.frame.gpu_dropped, 0);
    assert_int_equal(fixture.frame.flags, 0);
}

static void the_overlay_is_in_no_pass_and_not_busy(void **)
{
    set_up((fake_gpu_desc){});
    fake_gpu_begin(gpu, 0, "frame");
    fake_gpu_begin(gpu, 0, "interface");
    fake_gpu_draw(gpu, 0, 2);
    for (int inside = 1; inside >= 0; inside--) {
        pclk_gpu_begin_overlay(gpu->queues[0]);
        fake_gpu_draw(gpu, 0, 5);
        pclk_gpu_end_pass(gpu->queues[0]);
        if (inside) {
            fake_gpu_end(gpu, 0);
            fake_gpu_draw(gpu, 0, 1);
            fake_gpu_end(gpu, 0);
        }
    }
    fake_sleep(&time_now, 4);
    fake_gpu_draw_pass(gpu, 1, "during the overlay", 0.5);
    finish_frame();
    assert_int_equal(get_pass_ns("frame/interface"), MS(2));
    assert_int_equal(get_pass_ns("frame"), MS(3));
    assert_int_equal(fixture.frame.gpu_ns, MS(3.5));
    assert_int_equal(fixture.frame.flags, 0);
    assert_int_equal(gpu->timestamp_count, 8);
}

static void a_group_sums_its_passes_without_the_gaps(void **)
{
    set_up((fake_gpu_desc){});
    pclk_gpu_queue *queue = gpu->queues[0];
    pclk_gpu_group_begin(queue, pclk_gpu_timer_intern_name(gpu->timer, "level"));
    for (int frame = 0; frame < 3; frame++) {
        pclk_gpu_group_begin(queue, pclk_gpu_timer_intern_name(gpu->timer, "lights"));
        fake_gpu_draw_pass(gpu, 0, "spot", 1);
        fake_sleep(&time_now, 10);
        fake_gpu_begin(gpu, 0, "spot");
        pclk_gpu_group_end(queue);
        fake_gpu_draw(gpu, 0, 2);
        fake_gpu_end(gpu, 0);
        fake_gpu_draw_pass(gpu, 0, "post", 4);
        finish_frame();
        assert_int_equal(get_pass_ns("level/lights/spot"), MS(3));
        assert_int_equal(get_pass_ns("level/lights"), MS(3));
        assert_int_equal(get_pass_ns("level"), MS(7));
        assert_int_equal(fixture_find_sample(&fixture, PCLK_NODE_PASS, "level").calls, 1);
        assert_int_equal(fixture.frame.gpu_ns, MS(7));
    }
}

static void a_pass_across_a_frame_boundary_belongs_to_the_first_frame(void **)
{
    set_up((fake_gpu_desc){});
    fake_gpu_begin(gpu, 0, "scene");
    fixture.open_frame++;
    fake_gpu_draw_pass(gpu, 0, "glass", 2);
    assert_false(pclk_gpu_registry_is_frame_complete(fixture.registry, 1));
    fake_gpu_end(gpu, 0);
    fake_gpu_wait_idle(gpu);
    fake_gpu_collect(gpu);
    assert_true(pclk_gpu_registry_is_frame_complete(fixture.registry, 1));
    fixture_resolve_frame(&fixture, 1);
    assert_int_equal(get_pass_ns("scene/glass"), MS(2));
    assert_int_equal(fixture.diags.counts[PCLK_DIAG_GPU_UNBALANCED], 0);
}

static void a_disjoint_event_invalidates_pending_results(void **)
{
    set_up((fake_gpu_desc){});
    gpu->result_latency_ms = 25;
    for (; fixture.open_frame <= 8; fixture.open_frame++) {
        gpu->is_disjoint = fixture.open_frame == 6;
        fake_gpu_draw_pass(gpu, 0, "scene", 2);
        fake_sleep(&time_now, 10);
    }
    gpu->result_latency_ms = 0;
    fake_gpu_collect(gpu);
    for (uint64_t serial = 1; serial <= 8; serial++) {
        const bool was_in_flight = serial >= 3 && serial <= 5;
        fixture_resolve_frame(&fixture, serial);
        assert_int_equal(fixture.frame.gpu_ns, was_in_flight ? PCLK_UNMEASURED : MS(2));
        assert_int_equal(fixture.frame.gpu_dropped, was_in_flight);
        assert_int_equal(!!(fixture.frame.flags & PCLK_FRAME_GPU_DISJOINT), was_in_flight);
    }
}

static void a_timed_out_result_affects_only_its_frame(void **)
{
    set_up((fake_gpu_desc){});
    fake_gpu_draw_pass(gpu, 1, "idle context", 9);
    fixture.open_frame += PCLK_GPU_MAX_LATE_FRAMES;
    assert_false(pclk_gpu_registry_is_frame_complete(fixture.registry, 1));
    assert_true(pclk_gpu_registry_is_frame_complete(fixture.registry, 2));
    fixture_resolve_frame(&fixture, 1);
    assert_int_equal(fixture.frame.gpu_ns, PCLK_UNMEASURED);
    assert_true(fixture.frame.flags & PCLK_FRAME_GPU_PENDING);
    assert_int_equal(fixture.diags.counts[PCLK_DIAG_GPU_RESULT_LATE], 1);

    fake_gpu_draw_pass(gpu, 0, "scene", 2);
    finish_frame();
    assert_int_equal(fixture.frame.gpu_ns, MS(2));
}

static void slots_are_reused_after_exhaustion(void **)
{
    set_up((fake_gpu_desc){.max_passes = PCLK_MAX_PASSES});
    const uint64_t frame_capacity = PCLK_GPU_DEFAULT_SLOT_COUNT / (2 * PCLK_MAX_PASSES);
    for (; fixture.open_frame <= frame_capacity + 1; fixture.open_frame++) {
        for (int i = 0; i < PCLK_MAX_PASSES; i++)
            fake_gpu_draw_pass(gpu, 0, "small", 0.001);
    }
    fake_gpu_wait_idle(gpu);
    fake_gpu_collect(gpu);
    fixture_resolve_frame(&fixture, frame_capacity);
    assert_int_equal(fixture.frame.gpu_ns, PCLK_MAX_PASSES * MS(0.001));
    fixture_resolve_frame(&fixture, frame_capacity + 1);
    assert_int_equal(fixture.frame.gpu_dropped, PCLK_MAX_PASSES);
    fake_gpu_draw_pass(gpu, 0, "scene", 2);
    finish_frame();
    assert_int_equal(fixture.frame.gpu_ns, MS(2));
}

static void steady_state_reuses_the_lowest_slots(void **)
{
    set_up((fake_gpu_desc){});
    measure_timeline_error_ms(1000);
    assert_in_range(gpu->highest_slot, 1, 2 * PCLK_GPU_BLOCK_SLOTS);
}

static void two_timers_share_one_timeline(void **)
{
    set_up((fake_gpu_desc){});
    fake_gpu *other =
        fake_gpu_create(fixture.registry, &time_now,
                        (fake_gpu_desc){.bits = 40, .ns_per_tick = 10, .first_tick = 123456789});
    fake_gpu_draw_pass(gpu, 0, "scene", 6);
    fake_sleep(&time_now, 4);
    fake_gpu_draw_pass(other, 0, "upload", 5);
    fake_gpu_wait_idle(other);
    fake_gpu_destroy(other);
    finish_frame();
    assert_int_equal(fixture.frame.gpu_ns, MS(9));
    assert_int_equal(fixture_find_sample(&fixture, PCLK_NODE_QUEUE, "queue 0").value, MS(9));
}

static void destroyed_timers_free_their_registry_entries(void **)
{
    set_up((fake_gpu_desc){});
    gpu->memory_bytes = 4096;
    measure_timeline_error_ms(2);
    for (int i = 0; i < 200; i++) {
        fake_gpu *probe = fake_gpu_create(fixture.registry, &time_now, (fake_gpu_desc){});
        fake_gpu_draw_pass(probe, 0, "probe", 1);
        fake_gpu_destroy(probe);
    }
    assert_int_equal(pclk_gpu_registry_get_memory_bytes(fixture.registry), 4096);
    fake_gpu_destroy(gpu);
    gpu = nullptr;
    pclk_device_info device;
    pclk_gpu_registry_get_device_info(fixture.registry, &device);
    assert_string_equal(device.gpu, "Fake GPU");
    assert_true(pclk_gpu_registry_get_memory_bytes(fixture.registry) < 0);
}

constexpr int GRID_CELLS = 2000;

/* Work is a whole number of 10 us cells, so the expected time is a count of covered cells. */
static void busy_time_is_the_union_of_random_passes(void **)
{
    set_up((fake_gpu_desc){.bits = 30});
    uint64_t seed = 7;
    for (int frame = 0; frame < 300; frame++) {
        uint8_t queue_masks[GRID_CELLS] = {};
        const int64_t origin = time_now.now_ns;
        for (uint32_t i = random_below(&seed, 40) + 1; i > 0; i--) {
            const int queue = (int)random_below(&seed, FAKE_QUEUE_COUNT);
            const uint32_t cells = random_below(&seed, 30);
            fake_sleep(&time_now, 0.01 * random_below(&seed, 15));
            fake_gpu_draw_pass(gpu, queue, "random", 0.01 * cells);
            for (uint32_t cell = 1; cell <= cells; cell++)
                queue_masks[(gpu->busy_until[queue] - origin) / MS(0.01) - cell] |=
                    (uint8_t)(1 << queue);
        }
        finish_frame();
        int64_t busy_cell_count = 0, last_queue_cell_count = 0;
        for (int cell = 0; cell < GRID_CELLS; cell++) {
            busy_cell_count += queue_masks[cell] != 0;
            last_queue_cell_count += queue_masks[cell] >> 2;
        }
        assert_int_equal(fixture.frame.gpu_ns, busy_cell_count * MS(0.01));
        assert_int_equal(fixture_find_sample(&fixture, PCLK_NODE_QUEUE, "queue 2").value,
                         last_queue_cell_count * MS(0.01));
    }
}

static void invalid_timestamps_never_give_a_negative_time(void **)
{
    set_up((fake_gpu_desc){.ns_per_tick = 83.3, .lacks_clock = true});
    uint64_t seed = 11;
    for (int frame = 0; frame < 2000; frame++) {
        for (int step = 0; step < 12; step++) {
            gpu->overrides_timestamp = random_below(&seed, 2);
            gpu->override_ticks = (uint64_t)random_below(&seed, 8) << random_below(&seed, 64);
            if (random_below(&seed, 2))
                fake_gpu_begin(gpu, 0, "n");
            else
                fake_gpu_end(gpu, 0);
            fake_gpu_draw(gpu, 0, 0.1);
        }
        fake_gpu_wait_idle(gpu);
        if (++fixture.open_frame < 5)
            continue;
        fixture_resolve_frame(&fixture, fixture.open_frame - 4);
        assert_true(fixture.frame.gpu_ns >= PCLK_UNMEASURED);
        for (uint32_t i = 0; i < fixture.results.sample_count; i++)
            assert_true(fixture.results.samples[i].value >= 0);
    }
    assert_true(fixture.diags.counts[PCLK_DIAG_GPU_INVALID_RESULT] > 100);
}

#define TEST(name) cmocka_unit_test_teardown(name, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(passes_follow_a_drifting_clock),
        TEST(an_inaccurate_tick_period_is_corrected),
        TEST(a_wide_calibration_is_rejected),
        TEST(a_jump_of_the_gpu_clock_is_followed),
        TEST(a_missing_first_timestamp_shifts_no_other_pass),
        TEST(latency_runs_from_the_first_submit),
        TEST(only_a_starved_pass_is_flagged),
        TEST(dropped_passes_make_busy_time_partial),
        TEST(the_overlay_is_in_no_pass_and_not_busy),
        TEST(a_group_sums_its_passes_without_the_gaps),
        TEST(a_pass_across_a_frame_boundary_belongs_to_the_first_frame),
        TEST(a_disjoint_event_invalidates_pending_results),
        TEST(a_timed_out_result_affects_only_its_frame),
        TEST(slots_are_reused_after_exhaustion),
        TEST(steady_state_reuses_the_lowest_slots),
        TEST(two_timers_share_one_timeline),
        TEST(destroyed_timers_free_their_registry_entries),
        TEST(busy_time_is_the_union_of_random_passes),
        TEST(invalid_timestamps_never_give_a_negative_time),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
