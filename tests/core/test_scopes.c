/* Scopes, counters, gauges, plugin slots and faults. */
#include "tests/core/fixture.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void run_physics(void)
{
    PCLK_SCOPE("physics");
    simulate_work(2);
}

static void scopes_form_a_tree_with_own_times(void **)
{
    for (int i = 0; i < 10; i++) {
        pclk_frame_begin();
        PCLK_SCOPE_BEGIN("update");
        simulate_work(1);
        run_physics();
        run_physics();
        PCLK_SCOPE_END();
        run_physics();
        simulate_sleep(3);
    }
    assert_command("stop");
    const pclk_figure update = query_metric(PCLK_OVER_HISTORY, "update");
    assert_near(update.total, 50, EXACT);
    assert_near(update.own, 10, EXACT);
    assert_near(update.share, 0.5, EXACT);
    assert_int_equal(query_metric(PCLK_OVER_HISTORY, "update/physics").calls, 20);
    assert_near(query_metric(PCLK_OVER_HISTORY, "update/physics").per_frame.max, 4, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "physics").per_frame.mean, 2, EXACT);
}

static void a_name_made_at_run_time_is_copied(void **)
{
    char name[16];
    pclk_frame_begin();
    for (int i = 0; i < 4; i++) {
        snprintf(name, sizeof name, "zone %d", i % 2);
        run_scope(name, 1 + i);
    }
    memset(name, 'x', sizeof name);
    assert_command("stop");
    assert_near(query_metric(PCLK_OVER_HISTORY, "zone 0").total, 4, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "zone 1").total, 6, EXACT);
}

static void last_frame_window_and_capture_differ(void **)
{
    restart_session((pclk_desc){.history_frames = 8}, false);
    assert_command("start; window 4");
    for (int i = 1; i <= 20; i++) {
        pclk_frame_begin();
        run_scope("grow", i);
    }
    assert_command("stop");
    assert_near(query_metric(PCLK_OVER_LAST_FRAME, "grow").total, 20, EXACT);
    assert_near(query_metric(PCLK_OVER_WINDOW, "grow").total, 17 + 18 + 19 + 20, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "grow").per_frame.min, 13, EXACT);
    assert_near(query_metric(PCLK_OVER_CAPTURE, "grow").total, 210, EXACT);
    assert_near(query_metric(PCLK_OVER_CAPTURE, "grow").per_frame.mean, 10.5, EXACT);
    assert_near(query_metric(PCLK_OVER_CAPTURE, "grow").per_frame.max, 20, EXACT);
    assert_near(read_table_cell(assert_command("query gr?w"), "grow", "mean"), 18.5, EXACT);
    assert_near(read_table_cell(assert_command("query last g*"), "grow", "mean"), 20, EXACT);
    assert_near(read_table_cell(assert_command("query capture *ow"), "grow", "total"), 210, EXACT);
    assert_contains(assert_command("query shrink"), "nothing matches 'shrink'");
    assert_command("window 0.039s");
    assert_int_equal(query_overview(PCLK_OVER_WINDOW).frames, 2);
}

static void *run_job(void *number)
{
    char name[32];
    snprintf(name, sizeof name, "worker %d", *(const int *)number);
    pclk_thread_name(name);
    run_scope("job", 1);
    return nullptr;
}

static void exited_threads_release_their_slots(void **)
{
    pclk_frame_begin();
    for (int i = 0; i < 2000; i++) {
        pthread_t worker;
        assert_int_equal(pthread_create(&worker, nullptr, run_job, &i), 0);
        pthread_join(worker, nullptr);
    }
    assert_contains(assert_command("stop; summary"), "job [worker]");
    assert_int_equal(query_metric(PCLK_OVER_HISTORY, "job").calls, 2000);
    assert_near(query_metric(PCLK_OVER_HISTORY, "job").total, 2000, EXACT);
    assert_int_equal(log_counts[PCLK_DIAG_THREADS_FULL], 0);
}

static void counters_add_into_their_parents(void **)
{
    for (int i = 0; i < 6; i++) {
        pclk_frame_begin();
        PCLK_COUNT("render/draws", 10);
        PCLK_COUNT("render/draws", i);
        pclk_count("render/shadow/casters", 3);
        PCLK_COUNT("render", 1);
        PCLK_COUNT("debt", -INT64_C(5000000000));
    }
    assert_command("stop");
    assert_near(query_metric(PCLK_OVER_HISTORY, "render/draws").total, 75, 0);
    assert_near(query_metric(PCLK_OVER_HISTORY, "render/draws").per_frame.max, 15, 0);
    assert_near(query_metric(PCLK_OVER_HISTORY, "render/shadow").total, 18, 0);
    assert_near(query_metric(PCLK_OVER_CAPTURE, "render").total, 99, 0);
    assert_near(query_metric(PCLK_OVER_CAPTURE, "render").own, 6, 0);
    assert_near(query_metric(PCLK_OVER_HISTORY, "debt").total, -3e10, 0);
}

static void arguments_are_not_evaluated_while_off(void **)
{
    int evaluated = 0;
    assert_command("stop");
    PCLK_COUNT("unseen", ++evaluated);
    pclk_note("%d", ++evaluated);
    assert_int_equal(evaluated, 0);
}

static void gauges_retain_their_value(void **)
{
    pclk_gauge("pool/meshes", 100);
    pclk_gauge("pool/textures", 50);
    run_plain_frames(3, 1);
    pclk_frame_begin();
    pclk_gauge("pool/meshes", 10);
    run_plain_frames(1, 1);
    assert_command("stop");
    const pclk_figure pool = query_metric(PCLK_OVER_HISTORY, "pool");
    assert_near(pool.total, 60, 0);
    assert_near(pool.per_frame.max, 150, 0);
    assert_near(pool.per_frame.mean, (3 * 150 + 2 * 60) / 5.0, EXACT);
    assert_true(query_metric(PCLK_OVER_HISTORY, "resident memory").total > 100000);
}

static void allocations_give_bytes_per_frame_and_a_peak(void **)
{
    pclk_frame_begin();
    pclk_track_alloc(1000);
    pclk_track_alloc(7000);
    pclk_track_free(7000); /* the peak lies inside the frame */
    pclk_frame_begin();
    pclk_track_alloc(500);
    assert_command("stop");
    assert_near(query_metric(PCLK_OVER_HISTORY, "bytes allocated").per_frame.max, 8000, 0);
    assert_near(query_metric(PCLK_OVER_HISTORY, "bytes allocated").per_frame.min, 500, 0);
    assert_near(query_metric(PCLK_OVER_HISTORY, "heap").total, 1500, 0);
    assert_near(query_metric(PCLK_OVER_HISTORY, "heap peak").total, 8000, 0);
}

static void a_plugin_is_timed_and_an_idle_one_is_unmeasured(void **)
{
    char name[] = "weather";
    const pclk_plugin weather = pclk_plugin_register(name, "script");
    memset(name, 0, sizeof name);
    assert_int_equal(pclk_plugin_register("weather", "script"), weather);
    pclk_plugin_register("asleep", "native");
    for (int i = 1; i <= 4; i++) {
        pclk_frame_begin();
        pclk_plugin_begin(weather);
        run_scope("clouds", i);
        pclk_plugin_begin(weather); /* a callback into itself */
        simulate_work(1);
        pclk_plugin_end(weather);
        pclk_plugin_end(weather);
        simulate_sleep(9 - i);
    }
    const char *summary = assert_command("stop; summary");
    const pclk_figure cost = query_metric(PCLK_OVER_HISTORY, "weather");
    assert_near(cost.total, 14, EXACT);
    assert_near(cost.per_frame.max, 5, EXACT);
    assert_near(cost.share, 0.35, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "weather/clouds").total, 10, EXACT);
    assert_int_equal(query_metric(PCLK_OVER_HISTORY, "asleep").calls, 0);
    assert_true(isnan(query_metric(PCLK_OVER_HISTORY, "asleep").total));
    assert_contains(strstr(summary, "asleep [native]"), " unmeasured\n");
}

static void a_tick_can_be_the_frame_source(void **)
{
    const pclk_plugin tick = pclk_plugin_register("world", "tick");
    pclk_plugin_set_frame_source(tick);
    for (int i = 0; i < 20; i++) {
        pclk_plugin_begin(tick);
        simulate_work(10);
        pclk_plugin_end(tick);
        simulate_sleep(40);
    }
    assert_command("stop");
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 20);
    assert_near(query_overview(PCLK_OVER_HISTORY).fps, 20, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "world").share, 0.2, EXACT);
}

static void an_unbalanced_plugin_does_not_corrupt_host_scopes(void **)
{
    const pclk_plugin faulty = pclk_plugin_register("faulty", "script");
    pclk_frame_begin();
    PCLK_SCOPE_BEGIN("host");
    pclk_plugin_begin(faulty);
    PCLK_SCOPE_END();
    PCLK_SCOPE_BEGIN("left open");
    simulate_work(1);
    pclk_plugin_end(faulty);
    simulate_work(2);
    PCLK_SCOPE_END();
    assert_contains(assert_command("stop; status"), "2 x [11]");
    assert_near(query_metric(PCLK_OVER_HISTORY, "host").total, 3, EXACT);
}

static int64_t read_and_advance_clock(void *time)
{
    return atomic_fetch_add(&((fake_time *)time)->now_ns, 50);
}

static void the_overhead_is_published_and_never_subtracted(void **)
{
    restart_session((pclk_desc){.time = {.now_ns = read_and_advance_clock, .user = &clocks}},
                    false);
    assert_contains(assert_command("start; status"), "100.1 ns a scope");
    pclk_frame_begin();
    run_scope("tiny", 0.0002);
    run_scope("small", 0.0003);
    assert_contains(assert_command("stop; query tiny"), "at the noise floor");
    assert_near(query_metric(PCLK_OVER_HISTORY, "tiny").total, 0.00025, EXACT);
    assert_true(query_metric(PCLK_OVER_HISTORY, "tiny").at_noise_floor);
    assert_false(query_metric(PCLK_OVER_HISTORY, "small").at_noise_floor);
}

static void starting_or_stopping_inside_a_scope_is_not_an_error(void **)
{
    PCLK_SCOPE_BEGIN("cut short");
    assert_command("stop");
    PCLK_SCOPE_END();
    PCLK_SCOPE_BEGIN("joined late");
    assert_command("start");
    PCLK_SCOPE_END();
    pclk_frame_begin();
    run_scope("after", 1);
    assert_command("stop");
    assert_near(query_metric(PCLK_OVER_HISTORY, "after").total, 1, EXACT);
    assert_int_equal(log_counts[PCLK_DIAG_UNBALANCED_END], 0);
}

static void many_faults_turn_capture_off_until_start(void **)
{
    for (int i = 0; i < 1000; i++) {
        run_plain_frames(1, 1);
        PCLK_SCOPE_END();
    }
    assert_false(pclk_is_active());
    assert_int_equal(log_counts[PCLK_DIAG_CAPTURE_HALTED], 1);
    assert_int_equal(query_overview(PCLK_OVER_CAPTURE).frames, 257);
    assert_contains(assert_command("status"), "too many faults: an end has no matching begin");
    assert_not_contains(assert_command("start; status"), "too many faults");
    run_plain_frames(2, 1);
    assert_true(pclk_is_active());
}

static void a_scope_that_is_never_ended_is_reported(void **)
{
    for (int i = 0; i < 20; i++) {
        pclk_frame_begin();
        PCLK_SCOPE_BEGIN("leaked");
    }
    assert_contains(last_log_message, "never ended");
}

static void a_scope_may_span_many_frames(void **)
{
    pclk_frame_begin();
    PCLK_SCOPE_BEGIN("loading screen");
    run_plain_frames(50, 2);
    PCLK_SCOPE_END();
    assert_command("stop");
    assert_near(query_metric(PCLK_OVER_HISTORY, "loading screen").total, 100, EXACT);
    assert_int_equal(log_counts[PCLK_DIAG_UNBALANCED_END], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(scopes_form_a_tree_with_own_times),
        SESSION_TEST(a_name_made_at_run_time_is_copied),
        SESSION_TEST(last_frame_window_and_capture_differ),
        SESSION_TEST(exited_threads_release_their_slots),
        SESSION_TEST(counters_add_into_their_parents),
        SESSION_TEST(arguments_are_not_evaluated_while_off),
        SESSION_TEST(gauges_retain_their_value),
        SESSION_TEST(allocations_give_bytes_per_frame_and_a_peak),
        SESSION_TEST(a_plugin_is_timed_and_an_idle_one_is_unmeasured),
        SESSION_TEST(a_tick_can_be_the_frame_source),
        SESSION_TEST(an_unbalanced_plugin_does_not_corrupt_host_scopes),
        SESSION_TEST(the_overhead_is_published_and_never_subtracted),
        SESSION_TEST(starting_or_stopping_inside_a_scope_is_not_an_error),
        SESSION_TEST(many_faults_turn_capture_off_until_start),
        SESSION_TEST(a_scope_that_is_never_ended_is_reported),
        SESSION_TEST(a_scope_may_span_many_frames),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
