/* Frames wait for every result source. The GPU timer registry, with no timers, is the first. */
#include "tests/core/fixture.h"

#include "api/instance.h"
#include "session/capture.h"

#include <stdio.h>

constexpr int64_t SPAN_NS = 250000;

/* Delivers one pass for each frame. Its duration in milliseconds is the frame's index plus 1. */
typedef struct fake_source {
    uint64_t first_serial;
    _Atomic uint64_t delivered_frame_count;
    _Atomic uint64_t collected_frame_count;
    pclk_sample sample;
} fake_source;

static bool has_pending_results(void *context, uint64_t serial)
{
    const fake_source *source = context;
    return serial - source->first_serial >= source->delivered_frame_count;
}

static pclk_late_results collect_results(void *context, uint64_t serial, pclk_frame *frame,
                                         pclk_span *spans)
{
    fake_source *source = context;
    source->collected_frame_count++;
    if (has_pending_results(context, serial))
        return (pclk_late_results){};
    source->sample.value = MS(1) * (int64_t)(frame->index + 1);
    const int64_t begin_ns = frame->begin_ns + pclk_process.frames.origin_ns;
    spans[0] = (pclk_span){
        .begin_ns = begin_ns, .end_ns = begin_ns + SPAN_NS, .node = source->sample.node};
    return (pclk_late_results){.samples = &source->sample, .sample_count = 1, .span_count = 1};
}

/* The source is static because the session uses it until teardown. */
static fake_source *add_source(const char *name, uint32_t timeout_frames)
{
    static fake_source sources[PCLK_MAX_RESULT_SOURCES + 1];
    pclk_history *history = pclk_session_lock_history(&pclk_default_session);
    fake_source *source = &sources[history->source_count];
    *source = (fake_source){
        .first_serial = pclk_process.frames.last_serial + 1,
        .sample = {.node = pclk_node_intern(pclk_instance_get_nodes(), PCLK_NODE_PASS, 0, name),
                   .calls = 1}};
    const bool was_added = pclk_history_add_source(
        history,
        (pclk_result_source){source, timeout_frames, has_pending_results, collect_results});
    pclk_mutex_unlock(&history->lock);
    return was_added ? source : nullptr;
}

static uint64_t count_stored_frames(void)
{
    return query_overview(PCLK_OVER_HISTORY).frames;
}

static void a_frame_waits_for_the_slowest_source(void **)
{
    fake_source *fast = add_source("fast", 16), *slow = add_source("slow", 16);
    run_plain_frames(11, 20);
    assert_int_equal(count_stored_frames(), 0);
    fast->delivered_frame_count = 8;
    slow->delivered_frame_count = 3;
    assert_int_equal(count_stored_frames(), 3);
    assert_int_equal(fast->collected_frame_count, 3);
    slow->delivered_frame_count = 10;
    assert_int_equal(count_stored_frames(), 8);
    assert_near(query_metric(PCLK_OVER_LAST_FRAME, "fast").total, 8, EXACT);
    assert_near(query_metric(PCLK_OVER_HISTORY, "slow").total, 36, EXACT);
    assert_near(query_metric(PCLK_OVER_CAPTURE, "slow").total, 36, EXACT);
}

static void each_source_has_its_own_timeout(void **)
{
    fake_source *stalled = add_source("stalled", 4), *delayed = add_source("delayed", 16);
    run_plain_frames(13, 20);
    delayed->delivered_frame_count = 5;
    assert_int_equal(count_stored_frames(), 5);
    delayed->delivered_frame_count = 12;
    assert_int_equal(count_stored_frames(), 12 - 4);
    assert_int_equal(stalled->collected_frame_count, 12 - 4);
    assert_int_equal(pclk_query(PCLK_OVER_HISTORY, "stalled", nullptr, 0), 0);
}

static void stopping_capture_stores_pending_frames_without_their_results(void **)
{
    add_source("late", 16)->delivered_frame_count = 2;
    run_plain_frames(6, 20);
    assert_command("stop");
    assert_int_equal(count_stored_frames(), 6);
    assert_int_equal(query_metric(PCLK_OVER_HISTORY, "late").calls, 2);
}

static void spans_of_every_source_reach_a_hitch_timeline(void **)
{
    add_source("first", 16)->delivered_frame_count = 100;
    add_source("second", 16)->delivered_frame_count = 100;
    run_plain_frames(20, 50);
    run_plain_frames(1, 500);
    run_plain_frames(3, 50);
    const char *timeline = assert_command("hitch 1");
    assert_contains(timeline, "     0.000      0.250    first\n");
    assert_contains(timeline, "     0.000      0.250      second\n");
}

static void frames_with_many_samples_are_not_lost_while_pending(void **)
{
    constexpr int FRAME_COUNT = PCLK_MAX_PENDING_FRAMES + 4;
    add_source("stalled", PCLK_MAX_PENDING_FRAMES);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        for (int i = 0; i < 12000; i++) {
            char name[32];
            snprintf(name, sizeof name, "site %d", i);
            run_scope(name, 0.001);
        }
    }
    assert_command("stop");
    assert_int_equal(log_counts[PCLK_DIAG_FRAME_LOST], 0);
    assert_int_equal(query_metric(PCLK_OVER_CAPTURE, "site 11999").per_frame.n, FRAME_COUNT);
}

static void a_source_beyond_the_maximum_is_rejected(void **)
{
    /* The GPU and the thread monitor are the first two. */
    for (int i = 2; i < PCLK_MAX_RESULT_SOURCES; i++)
        assert_non_null(add_source("accepted", 1));
    assert_null(add_source("rejected", 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_frame_waits_for_the_slowest_source),
        SESSION_TEST(each_source_has_its_own_timeout),
        SESSION_TEST(stopping_capture_stores_pending_frames_without_their_results),
        SESSION_TEST(spans_of_every_source_reach_a_hitch_timeline),
        SESSION_TEST(frames_with_many_samples_are_not_lost_while_pending),
        SESSION_TEST(a_source_beyond_the_maximum_is_rejected),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
