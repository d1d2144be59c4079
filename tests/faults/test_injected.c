/* Each allocation call site in the layer and the preload fails in turn, under a sample. */
#include "tests/faults/child.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int FRAME_COUNT = 4;

/* Returns whether a failure was injected. */
static bool run_sample(int failing_call_site)
{
    char *output;
    remove("run.jsonl");
    const int status =
        run_shell(&output,
                  "FAILING_CALL_SITE=%d LD_PRELOAD=\"$FAULT_INJECTOR\" \"$PASSCLOCK_CLI\" run "
                  "--overlay -o run.jsonl -- \"$SAMPLE\" --size 64x64 --frames %d 2>&1",
                  failing_call_site, FRAME_COUNT);
    if (status != (count_in_file("run.jsonl", RECORDED_END) == 1 ? 0 : 1))
        fail_msg("call site %d: the status is %d:\n%s", failing_call_site, status, output);
    assert_contains(output, "drew 4 frames");
    const bool has_injected_failure =
        strstr(output, "an allocation failed by injection") != nullptr;
    const bool is_complete = count_in_file("run.jsonl", RECORDED_FRAME) == FRAME_COUNT &&
                             count_in_file("run.jsonl", "\"pass_ns\"") >= FRAME_COUNT - 1;
    const bool is_explained = strstr(output, "passclock: [") || strstr(output, "out of memory");
    if (!is_complete && !(has_injected_failure && is_explained))
        fail_msg("call site %d: metrics are missing and no cause is given:\n%s", failing_call_site,
                 output);
    free(output);
    return has_injected_failure;
}

static void the_game_survives_a_failure_at_each_call_site(void **)
{
    enter_scratch_directory();
    int call_site = 1;
    while (run_sample(call_site))
        call_site++;
    print_message("%d call sites\n", call_site - 1);
    assert_true(call_site > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_game_survives_a_failure_at_each_call_site)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
