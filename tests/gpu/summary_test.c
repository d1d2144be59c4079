/* Common GPU timing errors, checked on the fake GPU through the public summary. */
#include "api/graphics.h"
#include "tests/gpu/fake.h"
#include "tests/gpu/metrics.h"

#include <math.h>

constexpr int FRAME_COUNT = 100;

static const double tolerance = 1e-5;
static fake_time time_now;
static fake_gpu *gpu;

static void start_capture(fake_gpu_desc desc)
{
    profiler_open(&time_now);
    gpu = fake_gpu_create(pclk_instance_get_timer_registry(), &time_now, desc);
    assert_command("start");
}

static void stop_capture(void)
{
    fake_gpu_wait_idle(gpu);
    fake_gpu_destroy(gpu);
    assert_command("stop");
}

static void sleep_until(int64_t ns)
{
    if (ns > time_now.now_ns)
        time_now.now_ns = ns;
}

/* A game with one frame in flight, whose present waits for the frame before. */
static void run_game(double cpu_ms, double gpu_ms, double period_ms)
{
    start_capture((fake_gpu_desc){});
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        const int64_t start_ns = time_now.now_ns, previous_end_ns = gpu->busy_until[0];
        pclk_frame_begin();
        fake_work(&time_now, cpu_ms);
        fake_gpu_draw_pass(gpu, 0, "scene", gpu_ms);
        pclk_phase_begin(PCLK_PHASE_PRESENT);
        sleep_until(previous_end_ns);
        pclk_phase_end(PCLK_PHASE_PRESENT);
        pclk_frame_end();
        pclk_phase_begin(PCLK_PHASE_WAIT);
        sleep_until(start_ns + MS(period_ms));
        pclk_phase_end(PCLK_PHASE_WAIT);
    }
    stop_capture();
}

static void gpu_time_does_not_depend_on_the_cap(void **)
{
    const double periods_ms[] = {1000.0 / 60, 1000.0 / 30, 0};
    for (size_t i = 0; i < PCLK_LENGTH(periods_ms); i++) {
        run_game(1, 2, periods_ms[i]);
        const pclk_stats busy = get_overview().gpu_busy_ms;
        assert_int_equal(busy.n, FRAME_COUNT);
        assert_near(busy.min, 2, tolerance);
        assert_near(busy.max, 2, tolerance);
        assert_near(get_pass_metric("scene").per_frame.mean, 2, tolerance);
    }
}

static void the_verdict_names_the_limit(void **)
{
    run_game(20, 10, 0);
    assert_int_equal(get_overview().bound, PCLK_BOUND_CPU);
    run_game(10, 20, 0);
    assert_int_equal(get_overview().bound, PCLK_BOUND_GPU);
    run_game(10, 10, 33);
    assert_int_equal(get_overview().bound, PCLK_BOUND_LIMITER);
}

static void a_present_that_spins_through_vsync_is_not_cpu_bound(void **)
{
    start_capture((fake_gpu_desc){});
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        fake_work(&time_now, 3);
        fake_gpu_draw_pass(gpu, 0, "scene", 3);
        pclk_phase_begin(PCLK_PHASE_PRESENT);
        fake_work(&time_now, 1000.0 / 60 - 3);
        pclk_phase_end(PCLK_PHASE_PRESENT);
        pclk_frame_end();
    }
    stop_capture();
    assert_int_equal(get_overview().bound, PCLK_BOUND_VSYNC);
    assert_near(get_overview().headroom, 0.82, 0.001);
}

static void a_gap_between_passes_is_not_busy(void **)
{
    start_capture((fake_gpu_desc){});
    pclk_frame_begin();
    fake_gpu_draw_pass(gpu, 0, "scene", 3);
    fake_sleep(&time_now, 16);
    fake_gpu_draw_pass(gpu, 0, "interface", 0.1);
    stop_capture();
    assert_near(get_overview().gpu_busy_ms.mean, 3.1, tolerance);
}

static void overlapping_queues_count_once(void **)
{
    start_capture((fake_gpu_desc){});
    pclk_frame_begin();
    fake_gpu_draw_pass(gpu, 0, "scene", 6);
    fake_sleep(&time_now, 4);
    fake_gpu_draw_pass(gpu, 1, "particles", 5);
    stop_capture();
    assert_near(get_overview().gpu_busy_ms.mean, 9, tolerance);
    assert_near(get_metric(PCLK_LIST_QUEUES, "queue 0").total, 6, tolerance);
    assert_near(get_metric(PCLK_LIST_QUEUES, "queue 1").total, 5, tolerance);
}

static void issue_pass_with_timestamps(uint64_t begin, uint64_t end)
{
    gpu->overrides_timestamp = true;
    gpu->override_ticks = begin;
    fake_gpu_begin(gpu, 0, "scene");
    gpu->overrides_timestamp = true;
    gpu->override_ticks = end;
    fake_gpu_end(gpu, 0);
}

static void a_pass_across_counter_wraparound_is_exact(void **)
{
    start_capture((fake_gpu_desc){.bits = 36, .ns_per_tick = 52.0833});
    pclk_frame_begin();
    issue_pass_with_timestamps((UINT64_C(1) << 36) - 9600, 9600);
    fake_sleep(&time_now, 16);
    stop_capture();
    assert_near(get_pass_metric("scene").total, 1.000, tolerance);
    assert_near(get_overview().gpu_busy_ms.mean, 1.000, tolerance);
}

static void negative_durations_are_excluded(void **)
{
    start_capture((fake_gpu_desc){});
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        if (frame % 30 == 20)
            issue_pass_with_timestamps((uint64_t)time_now.now_ns, (uint64_t)time_now.now_ns - 1000);
        else
            fake_gpu_draw_pass(gpu, 0, "scene", 2);
        fake_sleep(&time_now, 16);
    }
    stop_capture();
    assert_int_equal(get_pass_metric("scene").per_frame.n, 97);
    assert_int_equal(get_overview().gpu_busy_ms.n, 97);
    assert_near(get_pass_metric("scene").per_frame.min, 2, tolerance);
    assert_int_equal(pclk_instance_get_diags()->counts[PCLK_DIAG_GPU_INVALID_RESULT], 3);
}

static void a_device_without_timestamps_is_unmeasured(void **)
{
    start_capture((fake_gpu_desc){.unmeasured = "the fake has no timer"});
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        fake_gpu_draw_pass(gpu, 0, "scene", 2);
        fake_work(&time_now, 5);
    }
    assert_int_equal(gpu->timestamp_count, 0);
    stop_capture();
    assert_int_equal(get_overview().gpu_busy_ms.n, 0);
    assert_true(isnan(get_overview().gpu_share));
    assert_near(get_overview().cpu_busy_ms.mean, 5, tolerance);
    assert_true(was_logged(PCLK_DIAG_GPU_UNSUPPORTED));
    assert_contains(assert_command(""), "the fake has no timer");
}

static void a_late_result_is_stored_on_its_own_frame(void **)
{
    start_capture((fake_gpu_desc){});
    gpu->result_latency_ms = 5 * 50;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        fake_gpu_draw_pass(gpu, 0, "scene", 1 + frame * 0.25);
        fake_sleep(&time_now, 40 + frame * 0.25);

        pclk_overview last;
        if (frame < 10)
            continue;
        assert_int_equal(pclk_query_overview(PCLK_OVER_LAST_FRAME, &last), PCLK_OK);
        assert_near(last.gpu_busy_ms.mean, last.frame_ms.mean - 39, tolerance);
        assert_true(last.gpu_busy_ms.mean <= 1 + (frame - 4) * 0.25);
    }
    stop_capture();
}

static void statistics_are_listed_under_their_pass(void **)
{
    start_capture((fake_gpu_desc){.has_statistics = true});
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        fake_gpu_begin(gpu, 0, "scene");
        fake_gpu_draw(gpu, 0, 1);
        fake_gpu_draw_pass(gpu, 0, "glass", 1);
        fake_gpu_end(gpu, 0);
        fake_sleep(&time_now, 16);
    }
    stop_capture();
    assert_near(get_metric(PCLK_LIST_PASS_STATS, "scene/primitives").total, 2 * FRAME_COUNT, 0);
    assert_near(get_metric(PCLK_LIST_PASS_STATS, "scene/fragment invocations").per_frame.max, 200,
                0);
    assert_int_equal(get_metric(PCLK_LIST_PASS_STATS, "scene/compute invocations").calls, 0);
    assert_near(get_pass_metric("scene").own, FRAME_COUNT, tolerance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gpu_time_does_not_depend_on_the_cap),
        cmocka_unit_test(the_verdict_names_the_limit),
        cmocka_unit_test(a_present_that_spins_through_vsync_is_not_cpu_bound),
        cmocka_unit_test(a_gap_between_passes_is_not_busy),
        cmocka_unit_test(overlapping_queues_count_once),
        cmocka_unit_test(a_pass_across_counter_wraparound_is_exact),
        cmocka_unit_test(negative_durations_are_excluded),
        cmocka_unit_test(a_device_without_timestamps_is_unmeasured),
        cmocka_unit_test(a_late_result_is_stored_on_its_own_frame),
        cmocka_unit_test(statistics_are_listed_under_their_pass),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
