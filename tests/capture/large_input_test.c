/* Captures that span many parser batches, or have many ranges and names. */
#include "analysis/summary.h"
#include "os/os.h"
#include "tests/capture/capture_support.h"

#include <stdio.h>

/* About 2 MB, which is twice what the parser's workers hold together. */
constexpr int FRAME_COUNT = 20000;

/* Frame N is on line N + 3, and its scope takes N us. */
static int write_capture(void **state)
{
    set_up_scratch_directory(state);
    FILE *file = fopen("run.jsonl", "w");
    if (!file)
        return -1;
    fputs("{\"type\":\"header\",\"tool\":\"passclock\",\"format\":1}\n"
          "{\"type\":\"node\",\"node\":9,\"kind\":\"scope\",\"name\":\"a/b\",\"key\":\"a/b\"}\n",
          file);
    for (long long frame = 0; frame < FRAME_COUNT; frame++)
        fprintf(file,
                "{\"type\":\"frame\",\"frame\":%lld,\"begin_ns\":%lld,\"frame_ns\":20000000,"
                "\"scope_ns\":{\"a\\/b\":%lld}}\n",
                frame, frame * 20000000, frame * 1000);
    fputs("{\"type\":\"end\"}\n", file);
    return fclose(file);
}

static const char *report_filtered_capture(int status, const char *filter)
{
    char command[512];
    snprintf(command, sizeof command, "%s <run.jsonl | " REPORT "- --json 2>&1 >report.json",
             filter);
    return run_expecting_status(status, command);
}

static void every_file_variant_has_all_frames(void **)
{
    static const char *const filters[] = {
        "cat",
        "sed 's/$/\\r\\n/'",
        "iconv -t UTF-16",
        "head -c -1",
        /* A line that exceeds a worker's batch. */
        "awk 'NR == 15000 { for (s = \" \"; length(s) < 600000;) s = s s; $0 = s $0 } 1'",
    };
    for (size_t i = 0; i < PCLK_LENGTH(filters); i++) {
        assert_string_equal(report_filtered_capture(0, filters[i]), "");
        assert_jq("report.json", "[.frames, .cpu.scopes[0].total_ms]", "[20000,199990]");
    }
    assert_contains(report_filtered_capture(0, "head -c -20"), "truncated");
    assert_jq("report.json", "[.frames, .truncated]", "[19999,true]");
}

static void only_the_first_error_is_reported_with_its_line_number(void **)
{
    static const char *const cases[][2] = {
        {"sed '15000s/:/;/; 17000s/:/;/'", "line 15000: invalid JSON"},
        {"sed '15000s/type/sort/; 15001s/:/;/'", "line 15000: the line has no \"type\""},
        {"sed '15000s/}$//'", "line 15000: the line is not a complete JSON object"},
        {"sed '$s/:/;/'", "line 20003: invalid JSON"},
        {"sed '15000s/:/;/; G'", "line 29999: invalid JSON"},
        {"cat - /dev/zero", "line 20004: the line is longer than 32 MiB"},
        {"{ sed '19000s/:/;/'; cat /dev/zero; }", "line 19000: invalid JSON"},
        {"{ sed '19000s/:/;/' | iconv -t UTF-16; printf '\\334\\334'; }",
         "line 19000: invalid JSON"},
    };
    for (size_t i = 0; i < PCLK_LENGTH(cases); i++) {
        const char *message = report_filtered_capture(2, cases[i][0]);
        assert_contains(message, cases[i][1]);
        assert_null(strchr(message, '\n'));
    }
}

/* Returns the CPU time to summarise ranges that each have one of `name_count` scopes. */
static int64_t measure_range_summary_ns(int name_count)
{
    constexpr int RANGE_COUNT = 10000;
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    pclk_analyser *analyser = pclk_analyser_create(nodes);
    const pclk_node_id parent = pclk_node_intern(nodes, PCLK_NODE_SCOPE, 0, "parent");
    char name[32];
    for (int i = 0; i < RANGE_COUNT; i++) {
        snprintf(name, sizeof name, "s%d", i % name_count);
        const pclk_period range = {.kind = PCLK_PERIOD_RANGE, .total_count = 1};
        const pclk_total total = {.node = pclk_node_intern(nodes, PCLK_NODE_SCOPE, parent, name),
                                  .calls = 1};
        assert_true(pclk_analyser_add(
            analyser, &(pclk_item){.kind = PCLK_ITEM_PERIOD, .period = &range, .totals = &total}));
    }
    const int64_t start_ns = pclk_os_get_thread_cpu_ns();
    pclk_summary *summary = pclk_analyser_finish(analyser, PCLK_MAIN_LONGEST);
    const int64_t elapsed_ns = pclk_os_get_thread_cpu_ns() - start_ns;
    for (int i = 0; i < RANGE_COUNT; i++) {
        const pclk_entries *scopes = &summary->ranges[i].lists[PCLK_LIST_SCOPES];
        snprintf(name, sizeof name, "parent/s%d", i % name_count);
        assert_int_equal(scopes->count, 2);
        assert_string_equal(scopes->items[1].path, name);
    }
    pclk_summary_destroy(summary);
    pclk_nodes_destroy(nodes);
    return elapsed_ns;
}

static void the_time_for_a_range_is_independent_of_the_name_count(void **)
{
    const int64_t few_names_ns = measure_range_summary_ns(10);
    const int64_t many_names_ns = measure_range_summary_ns(10000);
    print_message("10,000 names take %.1f times as long as 10\n",
                  (double)many_names_ns / (double)few_names_ns);
    assert_in_range(many_names_ns, 0, 6 * few_names_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_variant_has_all_frames),
        cmocka_unit_test(only_the_first_error_is_reported_with_its_line_number),
        cmocka_unit_test(the_time_for_a_range_is_independent_of_the_name_count),
    };
    return cmocka_run_group_tests(tests, write_capture, nullptr);
}
