/* Every allocation fails in turn. Either that is reported, once, or nothing is missing. */
#include "tests/core/fixture.h"
#include "tests/faults/allocation_fault_injector.h"
#include "tests/faults/child.h"

#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>

constexpr int FRAME_COUNT = 40;
constexpr int STATUS_NO_FAILURE_INJECTED = 7;

static _Atomic int report_counts[PCLK_DIAG_COUNT];
static int failed_command_count;

static void count_report(void *, pclk_diag code, [[maybe_unused]] const char *message)
{
    report_counts[code]++;
}

static bool init_session(void)
{
    for (int code = 0; code < PCLK_DIAG_COUNT; code++)
        report_counts[code] = 0;
    failed_command_count = 0;
    return pclk_init(&(pclk_desc){.log = count_report, .time = make_fake_time_source(&clocks)}) ==
           PCLK_OK;
}

static bool was_reported(void)
{
    int total = failed_command_count;
    for (int code = 0; code < PCLK_DIAG_COUNT; code++) {
        assert_in_range(report_counts[code], 0, 1);
        total += report_counts[code];
    }
    return total > 0;
}

/* The reply contains `expected`, or the command fails and names the cause. */
static void check_command(const char *command, const char *expected)
{
    static char reply[1 << 16];
    if (pclk_command(command, reply, sizeof reply) == PCLK_OK) {
        if (!was_reported())
            assert_contains(reply, expected);
        return;
    }
    if (!was_reported())
        assert_contains(reply, "memory");
    failed_command_count++;
}

static void run_frames(int count)
{
    for (int i = 0; i < count; i++) {
        pclk_frame_begin();
        run_scope("update", i == 15 ? 200 : 5);
        pclk_count("draws", 3);
        pclk_note("step %d", i);
        pclk_event("key");
        pclk_frame_end();
    }
}

static void run_session(void)
{
    init_session();
    check_command("start; autodump last.txt; overlay full", "the overlay is full");
    check_command("record run.jsonl; trace 3", "tracing");
    check_command("log frames all frames.log", "logging");
    check_command("log events events.log", "logging");
    check_command("range begin level", "began");
    run_frames(FRAME_COUNT / 2);
    check_command("range end level", "ended");
    check_command("checkpoint town", "stored");
    check_command("range begin unfinished", "began");
    run_frames(FRAME_COUNT / 2);
    check_command("stop", "off");
    check_command("", "update");
    check_command("summary", "unfinished");
    check_command("query capture update", "update");
    check_command("hitch 1", "step 15");
    check_command("dump now.txt", "wrote");
    pclk_figure update;
    const bool found = pclk_query(PCLK_OVER_CAPTURE, "update", &update, 1) == 1;
    assert_true(was_reported() || (found && update.calls == FRAME_COUNT));
    pclk_shutdown();
}

static void assert_outputs_are_complete(void)
{
    assert_complete_recording("run.jsonl", FRAME_COUNT);
    assert_int_equal(count_in_file("run.jsonl", "\"type\":\"range\""), 2);
    assert_int_equal(count_in_file("run.jsonl", "\"type\":\"checkpoint\""), 1);
    assert_int_equal(count_in_file("frames.log", "step "), FRAME_COUNT);
    assert_int_equal(count_in_file("events.log", "key"), FRAME_COUNT);
    assert_int_equal(count_in_file("now.txt", "captured    40 frames"), 1);
    assert_int_equal(count_in_file("last.txt", "captured    40 frames"), 1);
}

static void remove_files(void)
{
    static const char *const files[] = {"run.jsonl", "frames.log", "events.log", "now.txt",
                                        "last.txt"};
    for (size_t i = 0; i < PCLK_LENGTH(files); i++)
        remove(files[i]);
}

static long failing_index;

static void fail_the_first_init(void)
{
    fault_injector_start(failing_index, false);
    const bool succeeded = init_session();
    if (!fault_injector_stop())
        _Exit(STATUS_NO_FAILURE_INJECTED);
    assert_int_equal(
        report_counts[succeeded ? PCLK_DIAG_NO_SHARED_MEMORY : PCLK_DIAG_OUT_OF_MEMORY], 1);
    run_frames(3);
    pclk_shutdown();

    remove_files();
    run_session();
    assert_false(was_reported());
    assert_outputs_are_complete();
}

/* It runs first, because only a process's first init allocates the process-wide state. */
static void a_failed_first_init_can_be_retried(void **)
{
    enter_scratch_directory();
    int status = 0;
    for (failing_index = 1; status == 0; failing_index++)
        status = child_wait(child_start(fail_the_first_init));
    assert_int_equal(status, STATUS_NO_FAILURE_INJECTED);
    assert_true(failing_index > 8);
}

static void fail_each_allocation(bool is_persistent)
{
    enter_scratch_directory();
    run_session();
    const long live_allocation_count = count_live_allocations();
    const int descriptor_count = count_directory_entries("/proc/self/fd");
    bool has_failed = true;
    for (failing_index = 1; has_failed; failing_index++) {
        remove_files();
        fault_injector_start(failing_index, is_persistent);
        run_session();
        has_failed = fault_injector_stop();
        if (!was_reported())
            assert_outputs_are_complete();
        assert_int_equal(count_live_allocations(), live_allocation_count);
        assert_int_equal(count_directory_entries("/proc/self/fd"), descriptor_count);
    }
    print_message("%ld allocations\n", failing_index - 2);
    assert_true(failing_index > 50);
}

static void one_allocation_fails(void **)
{
    fail_each_allocation(false);
}

static void every_later_allocation_fails(void **)
{
    fail_each_allocation(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_first_init_can_be_retried),
        cmocka_unit_test(one_allocation_fails),
        cmocka_unit_test(every_later_allocation_fails),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
