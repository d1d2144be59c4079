/* Data within a documented limit is stored, and data beyond it is counted, in the summary, the
 * dump, the recording and its report. The node table is never cleared, so the test that fills it
 * runs last. */
#include "tests/capture/capture_support.h"

#include "model/nodes.h"

#include <stdlib.h>
#include <string.h>

constexpr int TAG_COUNT = 600;

static fake_time clocks;

static void ignore_diagnostic(void *, pclk_diag, const char *)
{
}

static int start_recording(void **)
{
    const pclk_desc desc = {.time = make_fake_time_source(&clocks), .log = ignore_diagnostic};
    remove("run.jsonl");
    assert_int_equal(pclk_init(&desc), PCLK_OK);
    assert_command("start; record run.jsonl");
    return 0;
}

/* Leaves run.jsonl, dump.txt, report.txt and report.json. */
static void write_outputs(void)
{
    assert_command("stop; dump dump.txt");
    pclk_shutdown();
    run_expecting_status(0, REPORT "run.jsonl --all >report.txt && " REPORT
                                   "run.jsonl --json >report.json");
}

static void assert_dump_and_report_contain(const char *expected)
{
    static const char *const paths[] = {"dump.txt", "report.txt"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        char *text = read_whole_file(paths[i]);
        if (!strstr(text, expected))
            fail_msg("%s lacks '%s'", paths[i], expected);
        free(text);
    }
}

static void time_numbered_scope(int number, double ms)
{
    char name[32];
    snprintf(name, sizeof name, "s%d", number);
    pclk_scope_begin_named(name);
    fake_work(&clocks, ms);
    pclk_scope_end();
}

static void every_tag_is_summarised(void **)
{
    for (int frame = 0; frame < 2 * TAG_COUNT; frame++) {
        const int number = frame % TAG_COUNT;
        char tag[32];
        snprintf(tag, sizeof tag, "room %d", number);
        pclk_frame_begin();
        pclk_tag(tag);
        time_numbered_scope(number % 7, 1);
        time_numbered_scope(7, 1 + number / 1000.0);
        pclk_frame_end();
    }
    write_outputs();
    assert_dump_and_report_contain("== tag room 599 ==");
    assert_jq("report.json", "[(.tags | length), (.tags | map(.frames) | unique)]", "[600,[2]]");
    assert_jq("report.json", ".tags[500] | [.name, (.cpu.scopes | map([.name, .total_ms]) | sort)]",
              "[\"room 500\",[[\"s3\",2],[\"s7\",3]]]");
    assert_jq("report.json", ".cpu.scopes[] | select(.name == \"s7\") | [.calls, .total_ms]",
              "[1200,1559.4]");
}

static void segments_past_the_limit_are_counted(void **)
{
    for (int frame = 0; frame < 600; frame++) {
        pclk_frame_begin();
        pclk_set_resolution(100 + frame / 2, 100);
        fake_work(&clocks, 1);
        pclk_frame_end();
    }
    write_outputs();
    assert_dump_and_report_contain("88 frames in the 44 shortest segments");
    assert_jq("report.json", "[(.segments | length), .omitted_segments, .omitted_segment_frames]",
              "[256,44,88]");
}

static void truncated_names_and_notes_are_counted(void **)
{
    char text[257] = "";
    memset(text, 'x', 256);
    pclk_frame_begin();
    for (size_t excess = 0; excess <= 1; excess++) {
        pclk_count(text + 1 - excess, 1);
        pclk_range_begin(text + 1 - excess);
        pclk_note("%.*s", (int)(111 + excess), text);
        pclk_thread_name(text + 256 - 31 - excess);
    }
    pclk_thread_name("");
    write_outputs();
    assert_dump_and_report_contain("was truncated");
    assert_jq("report.json", ".diagnostics", "{\"TEXT_TRUNCATED\":4}");
}

static void long_paths_and_many_notes_are_written_whole(void **)
{
    constexpr int DEPTH = 30;
    char name[200] = "";
    memset(name, 'n', sizeof name - 1);
    remove("frames.log");
    assert_command("log frames frames.log");
    pclk_frame_begin();
    for (int i = 0; i < DEPTH; i++)
        pclk_scope_begin_named(name);
    time_numbered_scope(0, 1);
    for (int i = 0; i < DEPTH; i++)
        pclk_scope_end();
    for (int i = 0; i < 100; i++)
        pclk_note("%0100d", i);
    write_outputs();
    assert_jq("report.json", ".cpu.scopes[-1].path | length", "6002");
    assert_contains(run_expecting_status(0, "cat frames.log"), "nnn/s0 1.000");
    const char *table = run_expecting_status(0, REPORT "run.jsonl --csv");
    assert_contains(table, "nnn/s0\"");
    assert_contains(table, "00099\"");
}

static void a_frame_keeps_every_node_and_counts_the_rest(void **)
{
    for (int frame = 0; frame < 2; frame++) {
        pclk_frame_begin();
        for (int number = 0; number < PCLK_MAX_NODES; number++)
            time_numbered_scope(number, 0.001);
    }
    const size_t stored_count = pclk_query(PCLK_OVER_LAST_FRAME, "s*", nullptr, 0);
    assert_in_range(stored_count, PCLK_MAX_NODES - TAG_COUNT - 100, PCLK_MAX_NODES - TAG_COUNT);
    write_outputs();
    assert_dump_and_report_contain("\n  s15000 ");
    assert_dump_and_report_contain("table is full");

    char expected[64];
    snprintf(expected, sizeof expected, "[2,%zu,%zu]", stored_count,
             2 * (PCLK_MAX_NODES - stored_count));
    assert_jq("report.json",
              "[.frames_with_detail, (.cpu.scopes | map(select(.calls == 2)) | length), "
              "(.diagnostics | add)]",
              expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(every_tag_is_summarised, start_recording),
        cmocka_unit_test_setup(segments_past_the_limit_are_counted, start_recording),
        cmocka_unit_test_setup(truncated_names_and_notes_are_counted, start_recording),
        cmocka_unit_test_setup(long_paths_and_many_notes_are_written_whole, start_recording),
        cmocka_unit_test_setup(a_frame_keeps_every_node_and_counts_the_rest, start_recording),
    };
    return cmocka_run_group_tests(tests, set_up_scratch_directory, nullptr);
}
