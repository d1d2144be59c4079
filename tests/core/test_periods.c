/* Ranges, checkpoints and capture that stops by itself. */
#include "tests/core/fixture.h"

#include <stdio.h>

static void overlapping_ranges_have_their_own_totals(void **)
{
    for (int i = 0; i < 30; i++) {
        if (i == 5)
            assert_int_equal(pclk_range_begin("level"), PCLK_OK);
        if (i == 10)
            assert_command("range begin boss fight");
        if (i == 15)
            assert_int_equal(pclk_range_end("level"), PCLK_OK);
        pclk_frame_begin();
        run_scope("ai", i < 10 ? 1 : 3);
        PCLK_COUNT("spawned", 2);
        pclk_frame_end();
    }
    const char *summary = assert_command("stop; summary");
    assert_near(read_table_cell(find_section(summary, "== range level"), "ai", "total"), 20, EXACT);
    assert_near(read_table_cell(find_section(summary, "== range level"), "spawned", "total"), 20,
                EXACT);
    assert_contains(find_section(summary, "== range level"), "10, 500.00 fps");
    assert_near(read_table_cell(find_section(summary, "== range boss fight"), "ai", "calls"), 20,
                EXACT);
    assert_contains(find_section(summary, "== range boss fight"), "still open");
}

static void a_range_needs_no_frames(void **)
{
    run_scope("read", 7);
    pclk_range_begin("load");
    run_scope("read", 30);
    simulate_sleep(70);
    pclk_range_end("load");
    run_scope("read", 9);
    const char *summary = assert_command("summary");
    assert_near(read_table_cell(find_section(summary, "== range load"), "read", "total"), 30,
                EXACT);
    assert_near(read_table_cell(find_section(summary, "== range load"), "read", "share"), 30,
                EXACT);
    assert_near(read_table_cell(assert_command("query read"), "read", "total"), 46, EXACT);
}

static void a_range_within_a_frame_counts_only_its_own_calls(void **)
{
    pclk_frame_begin();
    run_scope("step", 1);
    pclk_range_begin("part");
    run_scope("step", 2);
    pclk_range_end("part");
    run_scope("step", 4);
    assert_near(read_table_cell(find_section(assert_command("stop; summary"), "== range part"),
                                "step", "total"),
                2, EXACT);
}

static void ending_a_range_that_is_not_open_is_an_error(void **)
{
    char reply[128];
    assert_int_equal(pclk_command("range end nowhere", reply, sizeof reply), PCLK_ERROR_INVALID);
    assert_contains(reply, "'nowhere' is not open");
}

static void checkpoints_show_a_leak_between_visits(void **)
{
    for (int visit = 1; visit <= 2; visit++) {
        pclk_gauge("textures", 1000 + 64 * visit);
        run_plain_frames(10 * visit, 5 * visit);
        assert_command(visit == 1 ? "checkpoint town" : "checkpoint town again");
    }
    const char *summary = assert_command("stop; summary");
    assert_near(read_table_cell(find_section(summary, "== checkpoint town =="), "textures", "now"),
                1064, 0);
    assert_contains(find_section(summary, "== checkpoint town =="), "10, 200.00 fps");
    assert_near(
        read_table_cell(find_section(summary, "== checkpoint town again"), "textures", "now"), 1128,
        0);
    assert_contains(find_section(summary, "== checkpoint town again"), "20, 100.00 fps");
    assert_contains(find_section(summary, "== checkpoint town again"), "resident memory");
}

static void capture_stops_after_the_requested_frame_count(void **)
{
    assert_command("stop; capture 25");
    run_plain_frames(100, 2);
    assert_false(pclk_is_active());
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 25);
    assert_near(query_overview(PCLK_OVER_HISTORY).frame_ms.min, 2, EXACT);
}

static void capture_runs_for_a_named_range(void **)
{
    assert_command("stop; capture range boss");
    pclk_range_begin("other");
    run_plain_frames(10, 1);
    pclk_range_end("other");
    pclk_range_begin("boss");
    run_plain_frames(7, 3);
    pclk_range_end("boss");
    run_plain_frames(10, 1);
    assert_false(pclk_is_active());
    assert_int_equal(query_overview(PCLK_OVER_HISTORY).frames, 7);
    assert_contains(find_section(assert_command("summary"), "== range boss"), "21.000 ms");
    assert_not_contains(assert_command("summary"), "range other");
}

static void ranges_beyond_the_limits_are_rejected_or_dropped_and_counted(void **)
{
    char name[32];
    for (int i = 0; i < 1030; i++) {
        snprintf(name, sizeof name, "short %d", i);
        assert_int_equal(pclk_range_begin(name), PCLK_OK);
        assert_int_equal(pclk_range_end(name), PCLK_OK);
    }
    assert_contains(assert_command("status"), "6 x [17] too many ranges");
    for (int i = 0; i < 256; i++)
        assert_int_equal(pclk_range_begin("long"), PCLK_OK);
    assert_int_equal(pclk_range_begin("one more"), PCLK_ERROR_RESOURCES);
    assert_command("checkpoint still works");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(overlapping_ranges_have_their_own_totals),
        SESSION_TEST(a_range_needs_no_frames),
        SESSION_TEST(a_range_within_a_frame_counts_only_its_own_calls),
        SESSION_TEST(ending_a_range_that_is_not_open_is_an_error),
        SESSION_TEST(checkpoints_show_a_leak_between_visits),
        SESSION_TEST(capture_stops_after_the_requested_frame_count),
        SESSION_TEST(capture_runs_for_a_named_range),
        SESSION_TEST(ranges_beyond_the_limits_are_rejected_or_dropped_and_counted),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
