/* The hitch recorder. */
#include "analysis/summary.h"
#include "os/os.h"
#include "tests/core/fixture.h"

#include <stdlib.h>
#include <string.h>

static void run_frame_with_load(double load_ms)
{
    pclk_frame_begin();
    pclk_phase_begin(PCLK_PHASE_SCENE);
    PCLK_SCOPE_BEGIN("update");
    run_scope("ai", 2);
    run_scope("load", load_ms);
    PCLK_SCOPE_END();
    simulate_work(8);
    pclk_phase_end(PCLK_PHASE_SCENE);
    pclk_frame_end();
}

static void run_normal_frames(int count)
{
    for (int i = 0; i < count; i++)
        run_frame_with_load(1);
}

static void the_summary_names_the_scope_that_increased(void **)
{
    run_normal_frames(250);
    run_frame_with_load(121);
    pclk_note("subtree rebuilt: %d nodes", 61);
    run_normal_frames(2000); /* evicts the hitch frame from the ring */
    assert_contains(assert_command("stop; summary"),
                    "frame 250: 131 ms, update/load +120 ms (subtree rebuilt: 61 nodes)");
}

static void the_timeline_includes_both_adjacent_frames(void **)
{
    run_normal_frames(20);
    run_frame_with_load(121);
    pclk_note("cache miss");
    run_normal_frames(20);
    const char *timeline = assert_command("hitch 1");
    assert_contains(timeline, "   -11.000     11.000    scene\n");
    assert_contains(timeline, "     2.000    121.000        load\n");
    assert_contains(timeline, "   131.000      2.000        ai\n");
    assert_contains(timeline, "   131.000       note  cache miss\n");
    assert_not_contains(timeline, "-22.000");
    assert_not_contains(timeline, "142.000");
}

static void notes_past_the_limit_are_counted_in_the_timeline(void **)
{
    run_normal_frames(20);
    run_frame_with_load(121);
    for (int i = 1; i <= 20; i++)
        pclk_note("chunk %d", i);
    run_normal_frames(3);
    const char *timeline = assert_command("hitch 1");
    assert_contains(timeline, "chunk 8\n");
    assert_contains(timeline, "(12 more notes omitted)\n");
}

static void many_short_scopes_do_not_evict_the_cause(void **)
{
    run_normal_frames(20);
    pclk_frame_begin();
    run_scope("stall", 90);
    for (int i = 0; i < 50000; i++)
        run_scope("particle", 0.00001);
    run_normal_frames(3);
    const char *timeline = assert_command("hitch 1");
    assert_contains(timeline, "stall +90 ms; some short calls did not fit");
    assert_contains(timeline, "     0.000     90.000    stall\n");
}

static void the_longest_hitches_are_stored_and_all_are_counted(void **)
{
    for (int i = 0; i < 40; i++) {
        run_normal_frames(10);
        run_frame_with_load(50 + i * 7 % 40);
    }
    const char *list = assert_command("stop; hitch");
    assert_contains(list, " 1. frame 197: 99 ms");
    assert_contains(strstr(list, "16. "), ": 84 ms");
    assert_contains(list, "and 24 shorter");
}

static void without_scopes_the_phase_is_named(void **)
{
    for (int i = 0; i < 30; i++) {
        pclk_frame_begin();
        run_phase(PCLK_PHASE_SCENE, 4, 0);
        run_phase(PCLK_PHASE_PRESENT, 0, i == 20 ? 66 : 6);
    }
    assert_contains(assert_command("hitch"), "frame 20: 70 ms, present +60 ms");
}

static void time_outside_every_scope_is_not_attributed_to_one(void **)
{
    run_normal_frames(20);
    run_frame_with_load(1.5);
    simulate_sleep(100);
    run_normal_frames(2);
    assert_contains(assert_command("hitch"), "frame 20: 112 ms\n");
}

static void a_budget_makes_a_small_overrun_a_hitch(void **)
{
    run_normal_frames(20);
    run_frame_with_load(7);
    run_normal_frames(2);
    assert_contains(assert_command("hitch"), "no hitches");
    assert_command("budget 16.6");
    run_frame_with_load(7);
    run_normal_frames(2);
    assert_contains(assert_command("hitch"), "frame 23: 17.0 ms, update/load +6.0 ms");
}

static void a_lower_cap_is_not_a_hitch(void **)
{
    run_plain_frames(50, 2);
    pclk_set_frame_cap(30);
    run_plain_frames(50, 33);
    assert_contains(assert_command("hitch"), "no hitches");
}

static void long_initial_frames_are_loading(void **)
{
    run_plain_frames(1, 900);
    run_plain_frames(1, 60);
    run_plain_frames(20, 30);
    const char *list = assert_command("stop; hitch");
    assert_contains(list, " 1. frame 0: 900 ms");
    assert_not_contains(list, " 2. ");
}

static void a_change_of_level_is_one_entry_and_evicts_no_hitch(void **)
{
    run_plain_frames(20, 5);
    run_plain_frames(1, 20);
    run_plain_frames(20, 5);
    run_plain_frames(30, 40);
    run_plain_frames(1, 200);
    run_plain_frames(2, 40);
    const char *list = assert_command("stop; hitch");
    assert_contains(list, " 1. frame 71: 200 ms");
    assert_contains(list, " 2. frame 41: 40");
    assert_contains(list, " 3. frame 20: 20");
    assert_not_contains(list, " 4. ");
    assert_not_contains(list, "shorter");
}

static void a_short_burst_is_no_change_of_level(void **)
{
    run_plain_frames(31, 5);
    run_plain_frames(6, 40);
    run_plain_frames(5, 5);
    const char *list = assert_command("stop; hitch");
    assert_contains(list, " 6. frame 36: 40");
    assert_not_contains(list, " 7. ");
}

static void add_item(pclk_analyser *analyser, pclk_item_kind kind, const void *record)
{
    assert_true(pclk_analyser_add(analyser, &(pclk_item){.kind = kind, .head = record}));
}

/* SuperTuxKart goes from its loading screen into a race. A negative time has a hitch record. */
static void an_earlier_capture_gets_loading_and_level_marks(void **)
{
    static const int frame_ms[] = {
        1793, 1088, 31,    73,   39,   36,   136,  33,   39,    70,   51,    51,   40,   62,
        49,   87,   60,    40,   47,   38,   -149, -307, 95,    50,   -4014, -559, -601, -577,
        -561, -560, -563,  -481, -565, -490, -533, -530, -1046, -991, -582,  739,  526,  660,
        1264, 556,  -2116, 601,  583,  570,  583,  597,  682,   615,  549,   582,  -2598};
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    pclk_analyser *analyser = pclk_analyser_create(nodes);
    for (size_t i = 0; i < PCLK_LENGTH(frame_ms); i++) {
        const pclk_frame frame = pclk_frame_make(i, 0, MS(PCLK_MAX(frame_ms[i], -frame_ms[i])));
        add_item(analyser, PCLK_ITEM_FRAME, &frame);
        if (frame_ms[i] < 0)
            add_item(analyser, PCLK_ITEM_HITCH,
                     &(pclk_hitch){.frame = i, .frame_ns = frame.frame_ns});
    }
    pclk_summary *summary = pclk_analyser_finish(analyser, PCLK_MAIN_LONGEST);
    static const uint64_t expected_frames[] = {24, 54, 44, 0, 1, 25, 21, 20, 6};
    assert_int_equal(summary->total_hitch_count, PCLK_LENGTH(expected_frames));
    for (size_t i = 0; i < PCLK_LENGTH(expected_frames); i++) {
        const pclk_hitch *hitch = &summary->hitches[i].hitch;
        assert_int_equal(hitch->frame, expected_frames[i]);
        assert_int_equal(hitch->is_loading, hitch->frame < 25);
        assert_int_equal(hitch->new_level_ns, hitch->frame == 25 ? MS(561) : 0);
    }
    assert_int_equal(summary->stutter.loading.hitch_count, 6);
    assert_int_equal(summary->stutter.level_change_count, 1);
    assert_int_equal(summary->stutter.by_cause[PCLK_CAUSE_UNKNOWN].excess_ns, MS(2116 + 2598));
    pclk_summary_destroy(summary);
    pclk_nodes_destroy(nodes);
}

/* While a window is dragged between two sizes, one frame at a third size takes long. */
static void segments_with_equal_conditions_are_rejoined(void **)
{
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    const pclk_sample samples[] = {
        {.node = pclk_node_intern(nodes, PCLK_NODE_SCOPE, 0, "even"), .calls = 1, .value = MS(1)},
        {.node = pclk_node_intern(nodes, PCLK_NODE_SCOPE, 0, "odd"), .calls = 1, .value = MS(2)}};
    pclk_analyser *analyser = pclk_analyser_create(nodes);
    for (uint64_t i = 0; i < 4999; i++) {
        pclk_frame frame = pclk_frame_make(i, 0, MS(i == 251 ? 100 : 10));
        frame.pacing =
            (pclk_pacing){.width = (uint16_t)(i == 251 ? 9 : 640 + i % 2), .height = 480};
        frame.sample_count = 1;
        assert_true(pclk_analyser_add(
            analyser,
            &(pclk_item){.kind = PCLK_ITEM_FRAME, .frame = &frame, .samples = &samples[i % 2]}));
        /* More hitches than the analyser keeps details for; the longest are in the middle. */
        const pclk_hitch hitch = {.frame = i,
                                  .frame_ns = MS(3000) - MS(abs((int)i - 2500)),
                                  .frame_cause = {.text = "rebuild"}};
        add_item(analyser, PCLK_ITEM_HITCH, &hitch);
    }
    pclk_summary *summary = pclk_analyser_finish(analyser, PCLK_MAIN_LONGEST);
    assert_int_equal(summary->segment_count, 3);
    assert_int_equal(summary->all->frames, 2500);
    assert_int_equal(summary->all->lists[PCLK_LIST_SCOPES].count, 1);
    assert_int_equal(
        pclk_entries_find(&summary->all->lists[PCLK_LIST_SCOPES], samples[0].node)->calls, 2500);
    assert_int_equal(
        pclk_summary_find_segment(summary, 301, &(pclk_pacing){.width = 641, .height = 480}), 2);
    assert_int_equal(summary->total_hitch_count, 4999);
    assert_int_equal(summary->hitches[0].hitch.frame, 2500);
    assert_string_equal(summary->hitches[PCLK_MAX_HITCHES - 1].hitch.frame_cause.text, "rebuild");
    pclk_summary_destroy(summary);
    pclk_nodes_destroy(nodes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(the_summary_names_the_scope_that_increased),
        SESSION_TEST(the_timeline_includes_both_adjacent_frames),
        SESSION_TEST(notes_past_the_limit_are_counted_in_the_timeline),
        SESSION_TEST(many_short_scopes_do_not_evict_the_cause),
        SESSION_TEST(the_longest_hitches_are_stored_and_all_are_counted),
        SESSION_TEST(without_scopes_the_phase_is_named),
        SESSION_TEST(time_outside_every_scope_is_not_attributed_to_one),
        SESSION_TEST(a_budget_makes_a_small_overrun_a_hitch),
        SESSION_TEST(a_lower_cap_is_not_a_hitch),
        SESSION_TEST(long_initial_frames_are_loading),
        SESSION_TEST(a_change_of_level_is_one_entry_and_evicts_no_hitch),
        SESSION_TEST(a_short_burst_is_no_change_of_level),
        cmocka_unit_test(an_earlier_capture_gets_loading_and_level_marks),
        cmocka_unit_test(segments_with_equal_conditions_are_rejoined),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
