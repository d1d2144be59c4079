/* Behaviour at each documented limit. The node table is never emptied, so it is filled last. */
#include "tests/core/fixture.h"

#include "cpu/threads.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void sizes_above_the_maximum_are_rejected(void **)
{
    pclk_shutdown();
    assert_int_equal(pclk_init(&(pclk_desc){.history_frames = UINT32_MAX, .log = log_diagnostic}),
                     PCLK_ERROR_INVALID);
    assert_contains(last_log_message, "history_frames is 4294967295; the maximum is 1048576");
    assert_int_equal(pclk_init(&(pclk_desc){.history_frames = 1}), PCLK_OK);
    assert_command("start");
    run_plain_frames(3, 0);
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 1);
}

static void calls_beyond_the_depth_limit_are_counted_and_others_stay_correct(void **)
{
    pclk_frame_begin();
    for (int i = 0; i < PCLK_MAX_DEPTH + 44; i++)
        pclk_scope_begin_named("r");
    simulate_work(5);
    for (int i = 0; i < PCLK_MAX_DEPTH + 44; i++)
        pclk_scope_end();
    run_scope("next", 1);
    assert_contains(assert_command("stop; status"), "44 x [10] nesting is too deep");
    assert_near(query_metric(PCLK_OVER_HISTORY, "r").total, 5, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "next").total, 1, EXACT);
    assert_int_equal(log_counts[PCLK_DIAG_UNBALANCED_END], 0);
}

static void a_long_name_is_truncated_at_a_character_boundary(void **)
{
    char name[401] = "";
    for (size_t i = 0; i < 400; i += 2)
        memcpy(name + i, "é", sizeof "é");
    pclk_frame_begin();
    run_scope(name, 1);
    assert_command("stop");
    assert_int_equal(strlen(query_metric(PCLK_OVER_HISTORY, "é*").path), 254);
}

static pthread_barrier_t slots_claimed_barrier;

static void *claim_slot_and_wait(void *unused)
{
    run_scope("worker", 0);
    pthread_barrier_wait(&slots_claimed_barrier);
    return unused;
}

static void threads_beyond_the_limit_are_omitted_and_counted(void **)
{
    pthread_t threads[PCLK_MAX_THREADS + 4];
    pclk_frame_begin();
    pthread_barrier_init(&slots_claimed_barrier, nullptr, PCLK_LENGTH(threads));
    for (size_t i = 0; i < PCLK_LENGTH(threads); i++)
        assert_int_equal(pthread_create(&threads[i], nullptr, claim_slot_and_wait, nullptr), 0);
    for (size_t i = 0; i < PCLK_LENGTH(threads); i++)
        pthread_join(threads[i], nullptr);
    assert_command("stop");
    assert_int_equal(query_metric(PCLK_OVER_HISTORY, "worker").calls, PCLK_MAX_THREADS - 1);
    assert_int_equal(log_counts[PCLK_DIAG_THREADS_FULL], 1);
}

static void run_numbered_scopes(int count)
{
    for (int i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "site %d", i);
        run_scope(name, 0.001);
    }
}

static void sample_eviction_keeps_frame_times_and_is_reported(void **)
{
    for (int i = 0; i < 100; i++) {
        pclk_frame_begin();
        run_numbered_scopes(2000);
    }
    assert_contains(assert_command("stop; summary"), "scopes cover 24 of these frames");
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 100);
    assert_near(query_metric(PCLK_OVER_HISTORY, "site 7").share, 0.0005, EXACT);
    assert_int_equal(query_metric(PCLK_OVER_CAPTURE, "site 7").calls, 100);
}

static void a_hitch_whose_baseline_was_evicted_has_no_cause(void **)
{
    restart_session((pclk_desc){.history_frames = 64}, false);
    assert_command("start");
    for (int i = 0; i < 23; i++) {
        pclk_frame_begin();
        run_scope("constant", 20);
        run_numbered_scopes(i < 20 ? 0 : 12000);
        simulate_sleep(i == 22 ? 30 : 0);
    }
    const char *hitches = assert_command("stop; hitch");
    assert_contains(hitches, "frame 22: 62 ms");
    assert_not_contains(hitches, "constant");
}

static void a_full_table_is_reported_and_existing_names_still_work(void **)
{
    pclk_frame_begin();
    run_scope("known", 1);
    run_numbered_scopes(PCLK_MAX_NODES + 100);
    pclk_frame_begin();
    pclk_scope_begin_named("no room");
    run_scope("known", 1); /* must not be attributed to the top-level scope */
    pclk_scope_end();
    run_scope("known", 2);
    assert_contains(assert_command("stop; status"), "table is full");
    assert_near(query_metric(PCLK_OVER_CAPTURE, "known").total, 3, EXACT);
    assert_near(query_metric(PCLK_OVER_LAST_FRAME, "known").total, 2, EXACT);
    assert_int_equal(pclk_phase_register("no room either"), 0);
    assert_int_equal(log_counts[PCLK_DIAG_UNBALANCED_END], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(sizes_above_the_maximum_are_rejected),
        SESSION_TEST(calls_beyond_the_depth_limit_are_counted_and_others_stay_correct),
        SESSION_TEST(a_long_name_is_truncated_at_a_character_boundary),
        SESSION_TEST(threads_beyond_the_limit_are_omitted_and_counted),
        SESSION_TEST(sample_eviction_keeps_frame_times_and_is_reported),
        SESSION_TEST(a_hitch_whose_baseline_was_evicted_has_no_cause),
        SESSION_TEST(a_full_table_is_reported_and_existing_names_still_work),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
