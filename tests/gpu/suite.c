/* Pass timing through the public API, on any backend. */
#include "gpu/strategy.h"
#include "tests/gpu/driver.h"
#include "tests/gpu/metrics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

constexpr int FRAME_COUNT = 12;
constexpr int TIMED_FRAMES = 15;
constexpr double GAP_MS = 40;

static const gpu_driver *gpu;

static void open_device(gpu_options options)
{
    profiler_open(gpu->time);
    gpu->open(&options);
}

static void begin_frame(void)
{
    pclk_frame_begin();
    if (gpu->begin)
        gpu->begin();
}

static void end_frame(void)
{
    gpu->submit();
    pclk_frame_end();
}

static void draw_pass(const char *name, int units)
{
    gpu->pass_begin(name);
    gpu->draw(units);
    gpu->pass_end();
}

/* Destroying the timer collects the remaining results. */
static void stop_capture(void)
{
    gpu->wait_idle();
    gpu->close();
    assert_command("stop");
}

/* Waits every few frames, so that results cannot time out on a loaded host. */
static void run_frames(int count, void (*draw)(void))
{
    for (int frame = 0; frame < count; frame++) {
        begin_frame();
        draw();
        end_frame();
        if (frame % 3 == 2)
            gpu->wait_idle();
    }
}

static void capture_frames(gpu_options options, void (*draw)(void))
{
    open_device(options);
    assert_command("start");
    run_frames(FRAME_COUNT, draw);
    stop_capture();
}

static void draw_nested(void)
{
    gpu->pass_begin("scene");
    draw_pass("opaque", 1);
    draw_pass("glass", 1);
    draw_pass("glass", 1);
    gpu->pass_end();
    draw_pass("post", 1);
}

static void passes_nest_repeat_and_add_up(void **)
{
    capture_frames((gpu_options){}, draw_nested);
    assert_int_equal(get_pass_metric("scene").calls, FRAME_COUNT);
    assert_int_equal(get_pass_metric("scene/glass").calls, 2 * FRAME_COUNT);
    assert_int_equal(get_pass_metric("scene/glass").per_frame.n, FRAME_COUNT);
    assert_int_equal(get_pass_metric("glass").calls, 0);
    assert_true(get_pass_metric("scene/opaque").per_frame.min > 0);
    assert_true(get_pass_metric("scene").total >= get_pass_metric("scene/opaque").total +
                                                      get_pass_metric("scene/glass").total - 1e-3);

    const pclk_stats busy = get_overview().gpu_busy_ms;
    assert_int_equal(busy.n, FRAME_COUNT);
    assert_near(busy.mean * FRAME_COUNT,
                get_pass_metric("scene").total + get_pass_metric("post").total, busy.mean * 0.01);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void results_are_collected_automatically(void **)
{
    open_device((gpu_options){});
    assert_command("start");
    run_frames(FRAME_COUNT, draw_nested);
    assert_in_range(get_pass_metric("post").calls, FRAME_COUNT - 5, FRAME_COUNT);
    stop_capture();
}

static void draw_with_changing_name(void)
{
    char name[16];
    for (int light = 0; light < 2; light++) {
        snprintf(name, sizeof name, "light %d", light);
        draw_pass(name, 1);
    }
    draw_pass(nullptr, 1);
}

static void names_are_copied(void **)
{
    capture_frames((gpu_options){}, draw_with_changing_name);
    assert_int_equal(get_pass_metric("light 0").calls, FRAME_COUNT);
    assert_int_equal(get_pass_metric("light 1").calls, FRAME_COUNT);
    assert_int_equal(get_pass_metric("(unnamed)").calls, FRAME_COUNT);
}

static void draw_empty_passes(int count)
{
    for (int i = 0; i < count; i++) {
        gpu->pass_begin("small");
        gpu->pass_end();
    }
}

static void draw_100_passes(void)
{
    draw_empty_passes(100);
}

static void draw_500_passes(void)
{
    draw_empty_passes(500);
}

static void five_hundred_passes_fit_the_defaults(void **)
{
    capture_frames((gpu_options){}, draw_500_passes);
    assert_int_equal(get_pass_metric("small").calls, 500 * FRAME_COUNT);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void passes_past_the_limit_are_dropped(void **)
{
    capture_frames((gpu_options){.max_passes = 64}, draw_100_passes);
    assert_int_equal(get_pass_metric("small").calls, 64 * FRAME_COUNT);
    assert_true(was_logged(PCLK_DIAG_GPU_SLOTS_FULL));
    assert_int_equal(count_logged_diagnostics(), 1);
}

static void nothing_is_timed_while_capture_is_off(void **)
{
    open_device((gpu_options){});
    run_frames(3, draw_nested);
    assert_command("start");
    run_frames(3, draw_nested);
    assert_command("stop");
    run_frames(3, draw_nested);
    assert_command("reset; start");
    run_frames(6, draw_nested);
    stop_capture();
    assert_int_equal(get_overview().frames, 6);
    assert_int_equal(get_pass_metric("post").calls, 6);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void draw_starting_capture(void)
{
    gpu->pass_begin("scene");
    assert_command("start");
    draw_pass("opaque", 1);
    gpu->pass_end();
}

static void draw_stopping_capture(void)
{
    gpu->pass_begin("scene");
    assert_command("stop; reset");
    draw_pass("opaque", 1);
    gpu->pass_end();
}

static void capture_may_start_and_stop_inside_a_pass(void **)
{
    open_device((gpu_options){});
    run_frames(1, draw_starting_capture);
    run_frames(1, draw_stopping_capture);
    run_frames(1, draw_starting_capture);
    run_frames(6, draw_nested);
    stop_capture();
    assert_int_equal(get_pass_metric("scene/opaque").calls, 6);
    assert_int_equal(get_pass_metric("opaque").calls, 0);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void draw_without_an_end(void)
{
    draw_pass("whole", 1);
    gpu->pass_begin("unended");
    gpu->draw(1);
}

static void draw_with_an_unmatched_end(void)
{
    gpu->pass_end();
    draw_pass("whole", 1);
}

static void a_missing_end_drops_only_its_own_pass(void **)
{
    capture_frames((gpu_options){}, draw_without_an_end);
    assert_int_equal(get_pass_metric("whole").calls, FRAME_COUNT);
    assert_int_equal(get_pass_metric("unended").calls, 0);
    assert_true(was_logged(PCLK_DIAG_GPU_UNBALANCED));
}

static void an_unmatched_end_is_reported_and_ignored(void **)
{
    capture_frames((gpu_options){}, draw_with_an_unmatched_end);
    assert_int_equal(get_pass_metric("whole").calls, FRAME_COUNT);
    assert_true(was_logged(PCLK_DIAG_GPU_UNBALANCED));
}

static void draw_too_deep(void)
{
    for (int i = 0; i < PCLK_MAX_PASS_DEPTH + 8; i++)
        gpu->pass_begin("n");
    for (int i = 0; i < PCLK_MAX_PASS_DEPTH + 8; i++)
        gpu->pass_end();
    draw_pass("after", 1);
}

static void a_pass_beyond_the_depth_limit_is_dropped(void **)
{
    capture_frames((gpu_options){}, draw_too_deep);
    assert_int_equal(get_pass_metric("n/n/n").calls, FRAME_COUNT);
    assert_int_equal(get_pass_metric("after").calls, FRAME_COUNT);
    assert_true(was_logged(PCLK_DIAG_GPU_UNTIMED));
    assert_int_equal(count_logged_diagnostics(), 1);
}

static void a_timer_outlives_shutdown(void **)
{
    open_device((gpu_options){});
    assert_command("start");
    run_frames(4, draw_nested);
    profiler_close();
    run_frames(3, draw_nested);
    profiler_open(gpu->time);
    assert_command("start");
    run_frames(6, draw_nested);
    stop_capture();
    assert_int_equal(get_pass_metric("post").calls, 6);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void the_device_info_reports_the_strategy(void **)
{
    capture_frames((gpu_options){.strategy = PCLK_STRATEGY_PLAIN}, draw_nested);
    const pclk_device_info info = get_device_info();
    assert_string_equal(info.strategy, "plain");
    assert_false(info.strategy_validated);
    assert_string_not_equal(info.gpu, "");
    assert_string_equal(info.unmeasured, "");
}

/* --- Against the wall clock --- */

static int64_t get_time_ns(void)
{
    return gpu->time ? gpu->time->now_ns : pclk_os_get_time_ns();
}

static void sleep_for(double ms)
{
    if (gpu->time)
        fake_sleep(gpu->time, ms);
    else
        pclk_os_sleep_ns(MS(ms));
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double compute_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

/* A clock that advances by the cost of GPU work from submit to completion. For a software driver
 * that is its threads' CPU time, which preemption does not lengthen. */
static int64_t read_work_clock_ns(bool is_software)
{
    return is_software ? pclk_os_get_other_threads_cpu_ns() : get_time_ns();
}

static double measure_work_ms(int units, bool is_software)
{
    if (gpu->begin)
        gpu->begin();
    const int64_t start_ns = read_work_clock_ns(is_software);
    gpu->draw(units);
    gpu->submit();
    gpu->wait_idle();
    return (double)(read_work_clock_ns(is_software) - start_ns) / 1e6;
}

/* With enough work, the timestamps and the round trip to the GPU are negligible. */
static int find_units_for_ms(double ms, bool is_software)
{
    int units = 1;
    while (fmin(measure_work_ms(units, is_software), measure_work_ms(units, is_software)) < ms)
        units += (units + 1) / 2;
    return units;
}

/* The same executions give two bounds that noise cannot break: the passes take no longer than the
 * wall time around them, and no less than the cost of their work. */
static void check_against_the_wall_clock(double sleep_ms)
{
    open_device((gpu_options){});
    const bool is_software = pclk_gpu_is_software(get_device_info().gpu);
    const int units = find_units_for_ms(3, is_software);
    double wall_times_ms[TIMED_FRAMES], work_times_ms[TIMED_FRAMES];
    assert_command("start");
    for (int frame = 0; frame < TIMED_FRAMES; frame++) {
        const int64_t wall_start_ns = get_time_ns(),
                      work_start_ns = read_work_clock_ns(is_software);
        begin_frame();
        draw_pass("light", units);
        draw_pass("heavy", 3 * units);
        end_frame();
        gpu->wait_idle();
        work_times_ms[frame] = (double)(read_work_clock_ns(is_software) - work_start_ns) / 1e6;
        wall_times_ms[frame] = (double)(get_time_ns() - wall_start_ns) / 1e6;
        sleep_for(sleep_ms);
    }
    stop_capture();

    const double wall_ms = compute_median(wall_times_ms, TIMED_FRAMES);
    const double work_ms = compute_median(work_times_ms, TIMED_FRAMES);
    const pclk_stats light = get_pass_metric("light").per_frame,
                     heavy = get_pass_metric("heavy").per_frame;
    const pclk_stats busy = get_overview().gpu_busy_ms;
    print_message("p50: light %.3f, heavy %.3f, busy %.3f, work %.3f, wall %.3f ms\n", light.p50,
                  heavy.p50, busy.p50, work_ms, wall_ms);
    assert_int_equal(light.n, TIMED_FRAMES);
    assert_int_equal(heavy.n, TIMED_FRAMES);
    assert_near(busy.mean, light.mean + heavy.mean, 0.001);
    assert_true(busy.p50 <= 1.01 * wall_ms);
    /* A wrong strategy misses most of the work, or charges it to the other pass. `validate` checks
     * the last few percent. */
    assert_true(busy.p50 > 0.8 * work_ms);
    assert_true(light.p50 > 0.6 * work_ms / 4);
    assert_true(heavy.p50 > 0.6 * work_ms * 3 / 4);
    if (gpu->time) {
        assert_near(busy.p50, wall_ms, 0.11);
        assert_near(heavy.p50, 3 * light.p50, 1e-6);
    }
}

static void passes_match_wall_time_uncapped(void **)
{
    check_against_the_wall_clock(0);
}

static void passes_match_wall_time_under_a_limiter(void **)
{
    check_against_the_wall_clock(30);
}

static void run_pass_to_completion(const char *name)
{
    draw_pass(name, 1);
    gpu->submit();
    gpu->wait_idle();
    if (gpu->begin)
        gpu->begin();
}

static void draw_with_a_sleep_between(void)
{
    run_pass_to_completion("before");
    sleep_for(GAP_MS);
    run_pass_to_completion("after");
}

static void a_sleep_between_passes_is_not_busy(void **)
{
    capture_frames((gpu_options){}, draw_with_a_sleep_between);
    const pclk_overview summary = get_overview();
    assert_true(summary.frame_ms.p50 >= GAP_MS);
    assert_near(summary.gpu_busy_ms.mean * FRAME_COUNT,
                get_pass_metric("before").total + get_pass_metric("after").total, 0.01);
    assert_true(summary.gpu_busy_ms.p50 <= summary.frame_ms.p50 - 0.99 * GAP_MS);
}

int run_gpu_suite(const gpu_driver *driver)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_nest_repeat_and_add_up),
        cmocka_unit_test(results_are_collected_automatically),
        cmocka_unit_test(names_are_copied),
        cmocka_unit_test(five_hundred_passes_fit_the_defaults),
        cmocka_unit_test(passes_past_the_limit_are_dropped),
        cmocka_unit_test(nothing_is_timed_while_capture_is_off),
        cmocka_unit_test(capture_may_start_and_stop_inside_a_pass),
        cmocka_unit_test(a_missing_end_drops_only_its_own_pass),
        cmocka_unit_test(an_unmatched_end_is_reported_and_ignored),
        cmocka_unit_test(a_pass_beyond_the_depth_limit_is_dropped),
        cmocka_unit_test(a_timer_outlives_shutdown),
        cmocka_unit_test(the_device_info_reports_the_strategy),
    };
    gpu = driver;
    enter_scratch_directory();
    return cmocka_run_group_tests_name(driver->name, tests, nullptr, nullptr);
}

int run_gpu_timing_suite(const gpu_driver *driver)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passes_match_wall_time_uncapped),
        cmocka_unit_test(passes_match_wall_time_under_a_limiter),
        cmocka_unit_test(a_sleep_between_passes_is_not_busy),
    };
    gpu = driver;
    enter_scratch_directory();
    return cmocka_run_group_tests_name(driver->name, tests, nullptr, nullptr);
}
