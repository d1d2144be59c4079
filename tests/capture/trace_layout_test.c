#include "cli/report/trace.h"
#include "cli/report/trace_layout.h"
#include "tests/capture/capture_support.h"

constexpr int SLICE_COUNT = 150;

/* Rounds as a trace viewer does when it stores microseconds in a double. */
static int64_t round_through_double(int64_t ns)
{
    const double microseconds = (double)ns / 1000;
    return (int64_t)(microseconds * 1000);
}

static int64_t get_rounded_end(const trace_slice *slice)
{
    return round_through_double(slice->begin_ns) +
           round_through_double(slice->shown_end_ns - slice->begin_ns);
}

static void slices_on_a_row_nest_even_after_a_viewer_rounds(void **)
{
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    int nested = 0;
    for (uint64_t round = 1; round <= 100; round++) {
        /* On a coarse grid, so that many share a begin or an end. */
        uint64_t seed = round;
        const int64_t origin = random_below(&seed, 1 << 30), step = 1000 + random_below(&seed, 999);
        trace_slice slices[SLICE_COUNT];
        for (trace_slice *slice = slices; slice < slices + SLICE_COUNT; slice++) {
            *slice = (trace_slice){.begin_ns = origin + step * random_below(&seed, 60),
                                   .track = random_below(&seed, 2),
                                   .node = PCLK_PHASE_SCENE};
            slice->end_ns = slice->begin_ns + step * random_below(&seed, 12);
        }
        trace_assign_rows(slices, SLICE_COUNT, nodes);

        for (const trace_slice *a = slices; a < slices + SLICE_COUNT; a++) {
            assert_true(a->row < TRACE_MAX_ROWS);
            assert_in_range(a->shown_end_ns, a->begin_ns, a->end_ns);
            assert_true(a->end_ns - a->shown_end_ns < 50);
            for (const trace_slice *b = a + 1; b < slices + SLICE_COUNT; b++) {
                if (a->track != b->track || a->row != b->row ||
                    round_through_double(b->begin_ns) >= get_rounded_end(a))
                    continue;
                assert_true(b->begin_ns >= a->begin_ns && get_rounded_end(b) <= get_rounded_end(a));
                nested++;
            }
        }
    }
    assert_true(nested > 1000);
    pclk_nodes_destroy(nodes);
}

static void a_pass_nests_only_in_its_parent(void **)
{
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    const pclk_node_id post = pclk_node_intern(nodes, PCLK_NODE_PASS, 0, "post");
    trace_slice slices[] = {
        {.begin_ns = 0, .end_ns = 900, .node = post},
        {.begin_ns = 0,
         .end_ns = 300,
         .node = pclk_node_intern(nodes, PCLK_NODE_PASS, post, "bloom")},
        {.begin_ns = 400, .end_ns = 500, .node = pclk_node_intern(nodes, PCLK_NODE_PASS, 0, "ui")},
    };
    trace_assign_rows(slices, 3, nodes);
    assert_int_equal(slices[1].row, 0);
    assert_int_equal(slices[2].row, 1);
    pclk_nodes_destroy(nodes);
}

/* The period precedes the first frame, and the hitch has states on two threads of one name. */
static void causes_get_rows_and_times_count_from_the_first_frame(void **)
{
    constexpr int64_t MS = 1000000;
    static const pclk_hitch hitch = {
        .begin_ns = 2000 * MS,
        .frame_ns = 300 * MS,
        .frame_cause = {290 * MS, .kind = PCLK_CAUSE_LOCK, .text = "join", .stack_depth = 2,
                        .stack = {"join", "main"}},
        .span_count = 4,
        .spans = {
            {2005 * MS, 2295 * MS, PCLK_CAUSE_LOCK, .thread = "game", .text = "join"},
            {2000 * MS, 2200 * MS, PCLK_CAUSE_CPU, .thread_index = 1, .thread = "job"},
            {2100 * MS, 2250 * MS, PCLK_CAUSE_IO, .thread_index = 2, .thread = "job"},
            {1990 * MS, 2210 * MS, PCLK_CAUSE_COMPILE, PCLK_OPERATION_COMPILE, 1, "job", "water"}}};
    const pclk_period period = {.kind = PCLK_PERIOD_RANGE, .name = "load", .end_ns = 1500 * MS};
    const pclk_frame frame = pclk_frame_make(0, hitch.begin_ns, hitch.frame_ns);
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    FILE *file = fopen("causes.json", "w");
    int64_t origin_ns = 0;
    cli_trace *trace = cli_trace_create(nodes, file, &origin_ns);
    assert_true(cli_trace_add(trace, &(pclk_item){.kind = PCLK_ITEM_PERIOD, .period = &period}));
    origin_ns = frame.begin_ns;
    assert_true(cli_trace_add(trace, &(pclk_item){.kind = PCLK_ITEM_FRAME, .frame = &frame}));
    assert_true(cli_trace_add(trace, &(pclk_item){.kind = PCLK_ITEM_HITCH, .hitch = &hitch}));
    assert_true(cli_trace_finish(trace));
    cli_trace_destroy(trace);
    pclk_nodes_destroy(nodes);
    assert_true(file && fclose(file) == 0);

    assert_jq("causes.json",
              "[.traceEvents[] | select(.cat == \"cause\") | [.name, .ts, (.dur | round)]]",
              "[[\"lock: join\",5000,290000],[\"CPU\",0,200000],[\"I/O\",100000,150000],"
              "[\"shader compile: water\",0,210000]]");
    assert_jq("causes.json",
              "[.traceEvents[] | select(.cat == \"cause\") | .tid] | unique | length", "4");
    assert_jq("causes.json",
              ".traceEvents[] | select(.cat == \"hitch\").args | [.cause_kind, .stack]",
              "[\"lock\",\"join < main\"]");
    assert_jq("causes.json", "[.traceEvents[] | select(.name == \"load\") | .ts, .args.ms]",
              "[0,1500,0,null]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices_on_a_row_nest_even_after_a_viewer_rounds),
        cmocka_unit_test(a_pass_nests_only_in_its_parent),
        cmocka_unit_test(causes_get_rows_and_times_count_from_the_first_frame),
    };
    return cmocka_run_group_tests(tests, set_up_scratch_directory, nullptr);
}
