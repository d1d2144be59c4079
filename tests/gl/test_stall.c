/* test-gl-stall stall|glthread: real programs whose waits must not be misattributed. */
#include "tests/samples/sample_run.h"

#include <stdlib.h>
#include <string.h>

static void write_report(void)
{
    assert_int_equal(run_shell(nullptr, "\"$PASSCLOCK_CLI\" report run.jsonl --json >report.json"),
                     0);
}

/* `command` records to run.jsonl. Preemption only adds time, so the minima are compared. */
static void assert_stall_is_excluded(const char *command)
{
    static const char prefix[] = "reference_ms=";
    char *output = nullptr;
    assert_int_equal(run_shell(&output, "LD_PRELOAD=\"$RUNNABLE_CLOCK\" %s", command), 0);
    assert_contains(output, prefix);
    const double reference_ms = strtod(strstr(output, prefix) + strlen(prefix), nullptr);
    free(output);
    write_report();
    const double measured_ms = query_report_number(".gpu.passes[0].ms.min");
    print_message("the pass reads %.2f ms, and its draws take %.2f ms\n", measured_ms,
                  reference_ms);
    assert_true(measured_ms > reference_ms / 3 && measured_ms < 2 * reference_ms + 5);
    assert_near(query_report_number(".gpu.passes[0].cpu_fed_frames // 0"), 0, 0);
    assert_string_equal(query_report_text(".verdict.bound"), "cpu");
}

static void a_stall_in_a_linked_game_is_cpu_time(void **)
{
    assert_stall_is_excluded("PASSCLOCK='start; record run.jsonl' \"$LINKED_GAME\"");
}

static void a_stall_in_an_injected_game_is_cpu_time(void **)
{
    assert_stall_is_excluded("\"$PASSCLOCK_CLI\" run -o run.jsonl \"$PLAIN_GAME\"");
}

static void the_vsync_wait_of_a_threaded_driver_is_present_time(void **)
{
    if (run_shell(nullptr, "command -v es2gears_wayland >/dev/null") != 0)
        skip_for_missing_dependency("es2gears_wayland");
    assert_int_equal(run_shell(nullptr, "mesa_glthread=true timeout 60 \"$PASSCLOCK_CLI\" run "
                                        "--frames 40 -o run.jsonl es2gears_wayland"),
                     0);
    write_report();
    assert_string_equal(query_report_text(".verdict.bound"), "vsync");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest stall_tests[] = {
        cmocka_unit_test_setup(a_stall_in_a_linked_game_is_cpu_time, set_up_working_directory),
        cmocka_unit_test_setup(a_stall_in_an_injected_game_is_cpu_time, set_up_working_directory)};
    const struct CMUnitTest glthread_tests[] = {cmocka_unit_test_setup(
        the_vsync_wait_of_a_threaded_driver_is_present_time, set_up_working_directory)};
    enter_scratch_directory();
    if (argc > 1 && strcmp(argv[1], "glthread") == 0)
        return cmocka_run_group_tests(glthread_tests, nullptr, nullptr);
    return cmocka_run_group_tests(stall_tests, nullptr, nullptr);
}
