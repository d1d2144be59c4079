/* Frames, phases, tags, segments and the ring. */
#include "tests/core/fixture.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void nothing_is_recorded_until_started(void **)
{
    restart_session((pclk_desc){}, false);
    assert_false(pclk_is_active());
    run_plain_frames(10, 5);
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 0);
    assert_true(isnan(query_overview(PCLK_OVER_HISTORY).fps));
    assert_command("start");
    run_plain_frames(10, 5);
    assert_command("stop");
    run_plain_frames(10, 5);
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 10);
}

static void a_sleep_after_frame_end_is_part_of_the_frame(void **)
{
    for (int i = 0; i < 10; i++) {
        run_plain_frames(1, 4);
        simulate_sleep(12);
    }
    const char *summary = assert_command("stop; summary");
    const pclk_overview all = query_overview(PCLK_OVER_HISTORY);
    assert_near(all.frame_ms.min, 16, EXACT);
    assert_near(all.cpu_busy_ms.max, 4, EXACT);
    assert_near(all.cpu_share, 0.25, EXACT);
    assert_near(read_table_cell(summary, "to frame end", "mean"), 4, EXACT);
    assert_int_equal(all.gpu_busy_ms.n, 0);
}

static void time_outside_phases_is_unattributed(void **)
{
    for (int i = 0; i < 4; i++) {
        pclk_frame_begin();
        run_phase(PCLK_PHASE_SCENE, 4, 0);
        simulate_work(10);
        run_phase(PCLK_PHASE_PRESENT, 2, 0);
        pclk_frame_end();
    }
    const char *summary = assert_command("stop; summary");
    assert_near(read_table_cell(summary, "unattributed", "mean"), 10, EXACT);
    assert_near(read_table_cell(summary, "unattributed", "share"), 62.5, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "scene").share, 0.25, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "present").per_frame.max, 2, EXACT);
}

static void phases_nest_and_repeat(void **)
{
    const pclk_phase sort = pclk_phase_register("sort");
    assert_int_equal(pclk_phase_register("sort"), sort);
    assert_int_equal(pclk_phase_register("scene"), PCLK_PHASE_SCENE);
    pclk_frame_begin();
    pclk_phase_begin(PCLK_PHASE_SCENE);
    simulate_work(1);
    run_phase(sort, 2, 0);
    pclk_phase_begin(sort);
    run_phase(PCLK_PHASE_SCENE, 4, 0); /* scene inside itself is not counted twice */
    simulate_work(8);
    pclk_phase_end(sort);
    pclk_phase_end(PCLK_PHASE_SCENE);
    assert_command("stop");

    const pclk_figure scene = query_metric(PCLK_OVER_HISTORY, "scene");
    const pclk_figure sort_metrics = query_metric(PCLK_OVER_HISTORY, "sort");
    assert_near(scene.total, 15, EXACT);
    assert_near(scene.own, 5, EXACT);
    assert_near(sort_metrics.total, 14, EXACT);
    assert_near(sort_metrics.own, 10, EXACT);
    assert_int_equal(sort_metrics.calls, 2);
    assert_int_equal(sort_metrics.per_frame.n, 1);
}

static void a_phase_open_across_frames_is_split_between_them(void **)
{
    pclk_frame_begin();
    pclk_phase_begin(PCLK_PHASE_WAIT);
    simulate_sleep(3);
    pclk_frame_begin();
    simulate_sleep(5);
    pclk_phase_end(PCLK_PHASE_WAIT);
    assert_command("stop");
    assert_near(query_metric(PCLK_OVER_HISTORY, "wait").per_frame.min, 3, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "wait").per_frame.max, 5, EXACT);
    assert_int_equal(log_counts[PCLK_DIAG_UNBALANCED_END], 0);
}

static void spin_waits_and_unmarked_sleeps_are_not_cpu_busy(void **)
{
    for (int i = 0; i < 10; i++) {
        pclk_frame_begin();
        run_phase(PCLK_PHASE_SCENE, 3, 5);
        run_phase(PCLK_PHASE_WAIT, 8, 0);
    }
    assert_command("stop");
    assert_near(query_overview(PCLK_OVER_HISTORY).cpu_busy_ms.min, 3, EXACT);
    assert_near(query_overview(PCLK_OVER_HISTORY).cpu_busy_ms.max, 3, EXACT);
}

static unsigned cpu_clock_reads;

static int64_t read_and_count_cpu_clock(void *time)
{
    cpu_clock_reads++;
    return ((const fake_time *)time)->cpu_ns;
}

static void a_burst_of_short_waits_shares_reads_of_the_cpu_clock(void **)
{
    constexpr int FRAMES = 5;
    constexpr int WAITS = 200;
    pclk_desc desc = {.time = make_fake_time_source(&clocks)};
    desc.time.thread_cpu_ns = read_and_count_cpu_clock;
    restart_session(desc, false);
    assert_command("start");
    cpu_clock_reads = 0;
    for (int i = 0; i < FRAMES; i++) {
        pclk_frame_begin();
        run_phase(PCLK_PHASE_SCENE, 3, 5);
        for (int wait = 0; wait < WAITS; wait++) {
            simulate_work(0.001);
            run_phase(PCLK_PHASE_WAIT, 0.001, 0);
        }
        run_phase(PCLK_PHASE_WAIT, 0, 4);
    }
    assert_command("stop");
    assert_near(query_overview(PCLK_OVER_HISTORY).cpu_busy_ms.min, 3.2, EXACT);
    assert_near(query_overview(PCLK_OVER_HISTORY).cpu_busy_ms.max, 3.2, EXACT);
    assert_in_range(cpu_clock_reads, FRAMES, FRAMES * WAITS / 4);
}

static void fps_is_frame_count_over_total_time(void **)
{
    run_plain_frames(500, 10);
    run_plain_frames(1, 100);
    run_plain_frames(490, 10);
    run_plain_frames(9, 20);
    assert_command("stop");
    const pclk_overview all = query_overview(PCLK_OVER_HISTORY);
    assert_near(all.fps, 98.23, 0.005);
    assert_near(all.frame_ms.p99, 10, EXACT);
    assert_near(all.frame_ms.max, 100, EXACT);
    assert_near(all.low_1_percent_fps, 35.7, 0.05);
}

static void totals_include_frames_evicted_from_the_ring(void **)
{
    restart_session((pclk_desc){.history_frames = 50}, false);
    assert_command("start");
    run_plain_frames(150, 20);
    run_plain_frames(50, 10);
    const char *status = assert_command("stop; status");
    assert_contains(status, "200 frames in 3.500 s, 57.14 fps");
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 50);
    assert_near(query_overview(PCLK_OVER_HISTORY).frame_ms.max, 10, EXACT);
    assert_near(query_overview(PCLK_OVER_CAPTURE).frame_ms.max, 20, EXACT);
}

static void the_default_ring_holds_1024_frames(void **)
{
    run_plain_frames(3000, 1);
    assert_command("stop");
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 1024);
}

static void time_while_stopped_is_excluded(void **)
{
    run_plain_frames(5, 10);
    assert_command("stop");
    simulate_sleep(60000);
    assert_command("start");
    run_plain_frames(5, 10);
    assert_contains(assert_command("stop; status"), "10 frames in 0.100 s");
}

static void reset_discards_the_open_frame(void **)
{
    run_plain_frames(5, 10);
    assert_command("reset");
    run_plain_frames(3, 2);
    assert_command("stop");
    assert_int_equal(query_overview(PCLK_OVER_CAPTURE).frames, 3);
    assert_near(query_overview(PCLK_OVER_HISTORY).frame_ms.max, 2, EXACT);
}

static void each_tag_is_summarised_separately(void **)
{
    for (int i = 0; i < 30; i++) {
        pclk_tag(i % 3 ? "interior" : "exterior"); /* between frames, so for the next one */
        pclk_frame_begin();
        run_phase(PCLK_PHASE_SCENE, i % 3 ? 4 : 10, 0);
        pclk_frame_end();
    }
    const char *summary = assert_command("stop; summary");
    assert_near(read_table_cell(find_section(summary, "== all frames"), "frame", "mean"), 6, EXACT);
    assert_contains(find_section(summary, "== tag interior"), "20 in 0.08 s, 250.00 fps");
    assert_near(read_table_cell(find_section(summary, "== tag interior"), "scene", "max"), 4,
                EXACT);
    assert_near(read_table_cell(find_section(summary, "== tag exterior"), "scene", "min"), 10,
                EXACT);
}

static void a_change_of_conditions_starts_a_segment(void **)
{
    run_plain_frames(20, 5);
    pclk_set_resolution(1280, 720); /* a first resolution does not start a segment */
    run_plain_frames(20, 5);
    pclk_set_frame_cap(30);
    run_plain_frames(30, 33);
    pclk_set_resolution(1920, 1080);
    run_plain_frames(12, 34);
    pclk_set_present_mode(PCLK_PRESENT_VSYNC, 60);
    run_plain_frames(1, 34);
    pclk_set_present_mode(PCLK_PRESENT_IMMEDIATE, 60);
    run_plain_frames(11, 35);
    const char *summary = assert_command("stop; summary");
    assert_contains(summary, "2 of 4, with 30 of 94 frames");
    assert_contains(find_section(summary, "== all frames"), "1280x720, cap 30 Hz");
    assert_near(read_table_cell(find_section(summary, "== all frames"), "frame", "min"), 33, EXACT);
    assert_near(read_table_cell(find_section(summary, "== segment 1, frames 0-39"), "frame", "max"),
                5, EXACT);
    assert_contains(find_section(summary, "== segment 3, frames 70-82"),
                    "1920x1080, vsync at 60 Hz");
    assert_int_equal(query_overview(PCLK_OVER_WINDOW).frames, 11);
}

static void resizing_does_not_evict_the_longest_segment(void **)
{
    for (int width = 300; width < 900; width++) {
        pclk_set_resolution(width, 480);
        run_plain_frames(1, 5);
    }
    run_plain_frames(99, 5);
    assert_contains(find_section(assert_command("stop; summary"), "== all frames"),
                    "100 in 0.50 s");
}

static void the_worst_five_seconds_are_found(void **)
{
    run_plain_frames(400, 20);
    run_plain_frames(20, 50);
    run_plain_frames(600, 20);
    /* 20 slow frames are under 2% of all, but 9% of the 220 in the five seconds around them. */
    const char *summary = assert_command("stop; summary");
    assert_near(query_overview(PCLK_OVER_HISTORY).frame_ms.p95, 20, EXACT);
    assert_contains(summary, "p95 50.00 ms, p99 50.00 ms");
}

static void teardown_is_not_part_of_the_last_frame(void **)
{
    assert_command("autodump last.txt");
    for (int i = 0; i < 5; i++) {
        run_plain_frames(1, 4);
        simulate_sleep(6);
    }
    simulate_work(900);
    pclk_shutdown();
    char *dump = read_whole_file("last.txt");
    assert_contains(dump, "5 frames in 0.050 s");
    free(dump);
}

static void *use_a_phase(void *unused)
{
    run_phase(PCLK_PHASE_SCENE, 0, 1);
    return unused;
}

static void misused_phases_are_reported_once_and_not_counted(void **)
{
    pclk_frame_begin();
    pthread_t other;
    pthread_create(&other, nullptr, use_a_phase, nullptr);
    pthread_join(other, nullptr);
    pclk_phase_end(PCLK_PHASE_PRESENT);
    pclk_phase_end(PCLK_PHASE_PRESENT);
    pclk_phase_begin(60000);
    const char *status = assert_command("stop; status");
    assert_int_equal(log_counts[PCLK_DIAG_WRONG_THREAD], 1);
    assert_int_equal(log_counts[PCLK_DIAG_UNBALANCED_END], 1);
    assert_int_equal(log_counts[PCLK_DIAG_BAD_HANDLE], 1);
    assert_contains(status, "2 x [11] an end has no matching begin");
    assert_int_equal(pclk_query(PCLK_OVER_HISTORY, "scene", nullptr, 0), 0);
}

static void a_clock_that_goes_backwards_gives_no_negative_time(void **)
{
    run_plain_frames(3, 5);
    pclk_frame_begin();
    pclk_scope_begin_named("rewound");
    simulate_sleep(-50);
    pclk_scope_end();
    run_plain_frames(3, 5);
    assert_command("stop");
    assert_int_equal(log_counts[PCLK_DIAG_CLOCK_BACKWARDS], 1);
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 6);
    assert_near(query_overview(PCLK_OVER_HISTORY).frame_ms.min, 5, EXACT);
    assert_int_equal(pclk_query(PCLK_OVER_HISTORY, "rewound", nullptr, 0), 0);
}

static double read_clock_seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void measured_time_matches_the_system_clock(void **)
{
    restart_session((pclk_desc){}, true);
    assert_command("start");
    double inside_s = 0;
    const double begin_s = read_clock_seconds(CLOCK_MONOTONIC);
    for (int i = 0; i < 20; i++) {
        pclk_frame_begin();
        PCLK_SCOPE_BEGIN("sleep");
        inside_s -= read_clock_seconds(CLOCK_MONOTONIC);
        usleep(5000);
        inside_s += read_clock_seconds(CLOCK_MONOTONIC);
        PCLK_SCOPE_END();
    }
    assert_command("stop");
    const double outside_s = read_clock_seconds(CLOCK_MONOTONIC) - begin_s;
    const double measured_s = query_metric(PCLK_OVER_HISTORY, "sleep").total / 1000;
    assert_true(measured_s >= inside_s * 0.995 && measured_s <= outside_s * 1.005);
    const double busy_ms = query_overview(PCLK_OVER_HISTORY).cpu_busy_ms.p50;
#ifdef _WIN32
    if (isnan(busy_ms)) /* Wine has no thread clock that is fine enough */
        return;
#endif
    assert_true(busy_ms < 2.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(nothing_is_recorded_until_started),
        SESSION_TEST(a_sleep_after_frame_end_is_part_of_the_frame),
        SESSION_TEST(time_outside_phases_is_unattributed),
        SESSION_TEST(phases_nest_and_repeat),
        SESSION_TEST(a_phase_open_across_frames_is_split_between_them),
        SESSION_TEST(spin_waits_and_unmarked_sleeps_are_not_cpu_busy),
        SESSION_TEST(a_burst_of_short_waits_shares_reads_of_the_cpu_clock),
        SESSION_TEST(fps_is_frame_count_over_total_time),
        SESSION_TEST(totals_include_frames_evicted_from_the_ring),
        SESSION_TEST(the_default_ring_holds_1024_frames),
        SESSION_TEST(time_while_stopped_is_excluded),
        SESSION_TEST(reset_discards_the_open_frame),
        SESSION_TEST(each_tag_is_summarised_separately),
        SESSION_TEST(a_change_of_conditions_starts_a_segment),
        SESSION_TEST(resizing_does_not_evict_the_longest_segment),
        SESSION_TEST(the_worst_five_seconds_are_found),
        SESSION_TEST(teardown_is_not_part_of_the_last_frame),
        SESSION_TEST(misused_phases_are_reported_once_and_not_counted),
        SESSION_TEST(a_clock_that_goes_backwards_gives_no_negative_time),
        SESSION_TEST(measured_time_matches_the_system_clock),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
