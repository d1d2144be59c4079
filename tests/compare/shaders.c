/* Captures with detailed frames in passclock compare and passclock report. */
#include "export/capture.h"
#include "tests/compare/fixture.h"

#include <stdlib.h>

constexpr int SHADER_COUNT = 3;

typedef struct shader_cost {
    const char *node_name;
    double ms;
} shader_cost;

/* 400 GPU-bound frames of one pass. One in `interval` is detailed, and takes three times as long.
 */
static void write_shader_capture(const char *path, const shader_cost shaders[SHADER_COUNT],
                                 uint32_t interval)
{
    uint64_t seed = (uint64_t)path[0];
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    pclk_capture_writer *writer = pclk_capture_writer_create(nodes);
    pclk_text text = {};
    const pclk_node_id pass = pclk_node_intern(nodes, PCLK_NODE_PASS, 0, "window");
    int64_t begin_ns = 0;
    for (uint32_t index = 0; index < 400; index++) {
        pclk_sample samples[1 + SHADER_COUNT] = {{.node = pass, .calls = 1}};
        for (int i = 0; i < SHADER_COUNT; i++) {
            samples[1 + i] = (pclk_sample){
                .node = pclk_node_intern(nodes, PCLK_NODE_SHADER, pass, shaders[i].node_name),
                .calls = 12,
                .value = MS(shaders[i].ms * (0.99 + 0.02 * random_unit(&seed)))};
            samples[0].value += samples[1 + i].value;
        }
        const bool is_detailed = index % interval == interval - 1;
        pclk_frame frame =
            pclk_frame_make(index, begin_ns, samples[0].value * (is_detailed ? 3 : 1));
        frame.gpu_ns = samples[0].value;
        frame.work_ns = MS(1);
        frame.flags = is_detailed ? PCLK_FRAME_DETAILED : 0;
        frame.sample_count = is_detailed ? 1 + SHADER_COUNT : 1;
        begin_ns += frame.frame_ns;
        pclk_capture_write(
            writer, &(pclk_item){.kind = PCLK_ITEM_FRAME, .frame = &frame, .samples = samples},
            &text);
    }
    pclk_capture_write_end(writer, &text);
    write_whole_file(path, text.bytes, text.length);
    pclk_text_free(&text);
    pclk_capture_writer_destroy(writer);
    pclk_nodes_destroy(nodes);
}

static const shader_cost original[SHADER_COUNT] = {
    {"9f3c01d2 water", 4}, {"0000000a grass", 5}, {"0000000b", 1}};

static void check_cause(const shader_cost edited[SHADER_COUNT], const char *expected_cause,
                        double expected_a_ms)
{
    write_shader_capture("a", original, 17);
    write_shader_capture("b", edited, 17);
    assert_int_equal(run_compare("a b --fail-above 10"), 1);
    assert_contains(output, expected_cause);
    run_compare("a b --json");
    yajl_val cost = get_element(json, "costs", 0);
    if (strcmp(get_string(cost, "kind"), "pass") == 0)
        cost = get_element(json, "costs", 1);
    assert_near(get_number(cost, "a_ms"), expected_a_ms, 0.03);
}

static void an_edited_shader_is_paired_by_its_name(void **)
{
    check_cause((shader_cost[]){{"11111111 water", 6}, {"22222222 grass", 5}, original[2]},
                "Largest cause: shader window/water +", 4);
}

static void an_edited_shader_without_a_name_is_paired_by_its_pass(void **)
{
    check_cause((shader_cost[]){original[0], original[1], {"0000000c", 3}},
                "Largest cause: shader window/0000000c +", 1);
}

static void a_shader_with_another_name_is_new(void **)
{
    check_cause((shader_cost[]){original[0], original[1], {"0000000c fog", 4}},
                "Largest cause: shader window/fog +", 0);
}

static void detailed_frames_do_not_change_the_totals(void **)
{
    write_shader_capture("a", original, 1000);
    write_shader_capture("b", original, 5);
    assert_int_equal(run_compare("a b --fail-above 2"), 0);
    assert_contains(output, "There is no detectable change.");
}

static void the_report_has_the_rows_of_a_capture(void **)
{
    char *report;
    write_shader_capture("a", original, 17);
    assert_int_equal(run_shell(&report, "\"$PASSCLOCK_CLI\" report a --json"), 0);
    assert_contains(report,
                    "{\"pass\":\"window\",\"name\":\"water\",\"hash\":\"9f3c01d2\",\"draws\":12,"
                    "\"ms\":{\"n\":23,");
    free(report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edited_shader_is_paired_by_its_name),
        cmocka_unit_test(an_edited_shader_without_a_name_is_paired_by_its_pass),
        cmocka_unit_test(a_shader_with_another_name_is_new),
        cmocka_unit_test(detailed_frames_do_not_change_the_totals),
        cmocka_unit_test(the_report_has_the_rows_of_a_capture),
    };
    enter_scratch_directory();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
