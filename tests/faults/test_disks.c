/* Disks that are full, read-only or unresponsive, and a system with no shared memory. */
#include "tests/core/fixture.h"
#include "tests/faults/child.h"

#include "api/instance.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

constexpr int NOBODY_UID = 65534;
constexpr int FRAMES_TO_FILL_A_PIPE = 8000;

static const char earlier_dump[] = "an earlier dump\n";

static const char *expect_io_error(const char *command)
{
    static char reply[512];
    assert_int_equal(pclk_command(command, reply, sizeof reply), PCLK_ERROR_IO);
    return reply;
}

static void set_limit(unsigned resource, rlim_t value)
{
    struct rlimit limit;
    assert_int_equal(getrlimit(resource, &limit), 0);
    limit.rlim_cur = PCLK_MIN(value, limit.rlim_max);
    assert_int_equal(setrlimit(resource, &limit), 0);
}

/* The test's own output may be a file, so nothing is checked while the limit holds. */
static pclk_status run_with_file_size_limit(const char *command, char *reply, size_t size)
{
    set_limit(RLIMIT_FSIZE, 256);
    const pclk_status status = pclk_command(command, reply, size);
    set_limit(RLIMIT_FSIZE, RLIM_INFINITY);
    return status;
}

static void assert_only_earlier_dump_exists(void)
{
    char *text = read_whole_file("dump.txt");
    assert_string_equal(text, earlier_dump);
    free(text);
    assert_int_equal(count_directory_entries("."), 1);
}

static void a_failed_dump_keeps_the_earlier_file_and_leaves_no_partial_file(void **)
{
    write_whole_file("dump.txt", earlier_dump, strlen(earlier_dump));
    run_plain_frames(100, 5);
    static const char *const commands[] = {"dump dump.txt", "dump new.txt", "dump"};
    for (size_t i = 0; i < PCLK_LENGTH(commands); i++) {
        char reply[256];
        assert_int_equal(run_with_file_size_limit(commands[i], reply, sizeof reply), PCLK_ERROR_IO);
        assert_contains(reply, "File too large");
        assert_only_earlier_dump_exists();
    }
    assert_contains(expect_io_error("dump /dev/full"), "No space left");
    assert_command("stop; dump dump.txt");
    assert_int_equal(count_in_file("dump.txt", "captured    100 frames"), 1);
    assert_int_equal(count_directory_entries("."), 1);
}

static void an_autodump_that_does_not_fit_is_reported(void **)
{
    write_whole_file("dump.txt", earlier_dump, strlen(earlier_dump));
    assert_command("autodump dump.txt");
    run_plain_frames(100, 5);
    set_limit(RLIMIT_FSIZE, 256);
    pclk_shutdown();
    set_limit(RLIMIT_FSIZE, RLIM_INFINITY);
    assert_int_equal(log_counts[PCLK_DIAG_WRITE_FAILED], 1);
    assert_contains(last_log_message, "dump.txt: File too large");
    assert_only_earlier_dump_exists();
}

static void a_dump_keeps_permissions_and_links(void **)
{
    write_whole_file("private.txt", "", 0);
    write_whole_file("target.txt", "", 0);
    write_whole_file("twin.txt", "", 0);
    assert_int_equal(chmod("private.txt", 0600), 0);
    assert_int_equal(symlink("target.txt", "soft.txt"), 0);
    assert_int_equal(link("twin.txt", "hard.txt"), 0);
    assert_command("dump private.txt; dump soft.txt; dump hard.txt");
    struct stat status;
    assert_int_equal(stat("private.txt", &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(count_in_file("private.txt", "captured"), 1);
    assert_int_equal(count_in_file("target.txt", "captured"), 1);
    assert_int_equal(count_in_file("twin.txt", "captured"), 1);
}

static void a_failed_dump_through_a_link_leaves_the_earlier_one(void **)
{
    write_whole_file("dump.txt", earlier_dump, strlen(earlier_dump));
    run_plain_frames(100, 5);
    int (*const create_link[])(const char *, const char *) = {symlink, link};
    for (size_t i = 0; i < PCLK_LENGTH(create_link); i++) {
        assert_int_equal(create_link[i]("dump.txt", "link.txt"), 0);
        assert_int_equal(run_with_file_size_limit("dump link.txt", nullptr, 0), PCLK_ERROR_IO);
        assert_int_equal(remove("link.txt"), 0);
        assert_only_earlier_dump_exists();
    }
}

/* 0: a large empty disk. Otherwise a disk of this size that holds only the file in question. */
static _Atomic uint64_t disk_bytes;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int fstatvfs(int fd, struct statvfs *disk)
{
    const uint64_t total_bytes = disk_bytes ? disk_bytes : UINT64_C(1) << 40;
    const uint64_t used_bytes = (uint64_t)pclk_file_get_size((pclk_file){fd});
    *disk = (struct statvfs){
        .f_frsize = 1, .f_blocks = total_bytes, .f_bavail = total_bytes - used_bytes};
    return 0;
}

static void a_recording_stops_before_the_disk_is_full(void **)
{
    constexpr int DISK_BYTES = 512 << 10;
    constexpr int FRAME_COUNT = 10000;
    disk_bytes = DISK_BYTES;
    assert_command("record run.jsonl");
    run_plain_frames(FRAME_COUNT, 5);
    pclk_shutdown();
    disk_bytes = 0;
    assert_int_equal(log_counts[PCLK_DIAG_DISK_ALMOST_FULL], 1);
    assert_contains(last_log_message, "32 KiB are reserved: run.jsonl");
    char *capture = read_whole_file("run.jsonl");
    const size_t size = strlen(capture);
    assert_in_range(size, DISK_BYTES / 2, DISK_BYTES - DISK_BYTES / 16);
    assert_int_equal(capture[size - 1], '\n');
    assert_not_contains(capture, RECORDED_END);
    free(capture);
}

static void logs_on_a_full_disk_are_reported_once(void **)
{
    assert_command("log frames all /dev/full; log events /dev/full");
    for (int i = 0; i < 200; i++) {
        run_plain_frames(1, 5);
        pclk_event("key");
    }
    assert_command("stop");
    assert_int_equal(query_overview(PCLK_OVER_CAPTURE).frames, 200);
    pclk_shutdown();
    assert_int_equal(log_counts[PCLK_DIAG_WRITE_FAILED], 1);
    assert_contains(last_log_message, "No space left");
}

static void write_in_a_read_only_directory(void)
{
    if (geteuid() == 0)
        assert_int_equal(setuid(NOBODY_UID), 0);
    restart_session((pclk_desc){}, false);
    assert_command("start; autodump");
    static const char *const commands[] = {"dump",   "dump dump.txt", "autodump a.txt",
                                           "record", "trace 5",       "log events e.log"};
    for (size_t i = 0; i < PCLK_LENGTH(commands); i++)
        assert_contains(expect_io_error(commands[i]), "Permission denied");
    assert_command("dump open.txt");
    assert_true(pclk_key_pressed("F8", PCLK_KEY_SHIFT));
    assert_true(pclk_key_pressed("F8", PCLK_KEY_SHIFT));
    run_plain_frames(10, 5);
    assert_command("stop");
    assert_int_equal(log_counts[PCLK_DIAG_BAD_COMMAND], 1);
    assert_contains(last_log_message, "Permission denied");
    assert_int_equal(query_overview(PCLK_OVER_CAPTURE).frames, 10);
    pclk_shutdown();
    assert_int_equal(log_counts[PCLK_DIAG_WRITE_FAILED], 1);
}

static void a_read_only_directory_is_named_as_the_cause(void **)
{
    enter_scratch_directory();
    write_whole_file("dump.txt", earlier_dump, strlen(earlier_dump));
    write_whole_file("open.txt", "", 0);
    assert_int_equal(chmod("dump.txt", 0444) | chmod("open.txt", 0666) | chmod(".", 0555), 0);
    const int status = child_wait(child_start(write_in_a_read_only_directory));
    assert_int_equal(chmod(".", 0700), 0);
    assert_int_equal(status, 0);
    assert_int_equal(count_in_file("open.txt", "captured"), 1);
    assert_int_equal(remove("open.txt"), 0);
    assert_only_earlier_dump_exists();
}

static void init_under_limit(unsigned resource, const char *cause)
{
    struct rlimit previous_limit;
    assert_int_equal(getrlimit(resource, &previous_limit), 0);
    pclk_shutdown();
    set_limit(resource, 0);
    restart_session((pclk_desc){}, false);
    set_limit(resource, previous_limit.rlim_cur);
    assert_command("record run.jsonl; overlay full");
    run_plain_frames(10, 5);
    assert_int_equal(log_counts[PCLK_DIAG_NO_SHARED_MEMORY], 1);
    assert_contains(last_log_message, cause);
    pclk_shutdown();
    assert_complete_recording("run.jsonl", 10);
}

static void capture_works_without_shared_memory(void **)
{
    init_under_limit(RLIMIT_NOFILE, "Too many open files");
    init_under_limit(RLIMIT_FSIZE, "File too large");
}

/* --- A pipe that is not read simulates an unresponsive disk. --- */

static void *dump_to_the_pipe(void *unused)
{
    assert_command("dump pipe");
    return unused;
}

/* Returns the pipe's reading end once the dump is being written. */
static int start_blocked_dump(pthread_t *dump_thread)
{
    restart_session((pclk_desc){.history_frames = FRAMES_TO_FILL_A_PIPE}, false);
    assert_command("start");
    run_plain_frames(FRAMES_TO_FILL_A_PIPE, 5);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    struct pollfd reader = {.fd = open("pipe", O_RDONLY | O_NONBLOCK), .events = POLLIN};
    assert_int_equal(pthread_create(dump_thread, nullptr, dump_to_the_pipe, nullptr), 0);
    assert_int_equal(poll(&reader, 1, -1), 1);
    return reader.fd;
}

static void run_frames_during_blocked_dump(void)
{
    pthread_t dump_thread;
    const int reader = start_blocked_dump(&dump_thread);
    assert_false(pclk_key_pressed("W", 0));
    assert_true(pclk_key_pressed("F8", 0));
    assert_int_equal(pclk_default_session.overlay.mode, PCLK_OVERLAY_COMPACT);
    assert_true(pclk_key_pressed("F8", PCLK_KEY_SHIFT));
    assert_int_equal(pclk_range_begin("level"), PCLK_OK);
    run_plain_frames(10, 5);
    assert_int_equal(pclk_range_end("level"), PCLK_OK);
    assert_int_equal(query_overview(PCLK_OVER_CAPTURE).frames, FRAMES_TO_FILL_A_PIPE + 9);

    assert_int_equal(pthread_tryjoin_np(dump_thread, nullptr), EBUSY);
    fcntl(reader, F_SETFL, 0);
    for (char bytes[4096]; read(reader, bytes, sizeof bytes) > 0;) {
    }
    pthread_join(dump_thread, nullptr);
    /* The deferred key press is handled now. */
    while (access("passclock-1.jsonl", F_OK) != 0)
        pclk_os_sleep_ns(MS(5));
}

static void keys_ranges_and_queries_do_not_wait_for_a_blocked_dump(void **)
{
    enter_scratch_directory();
    assert_child_succeeds(run_frames_during_blocked_dump);
}

static void exit_with_report_status(void)
{
    _exit(log_counts[PCLK_DIAG_WRITE_FAILED] == 1 ? 0 : 1);
}

static void exit_during_blocked_dump(void)
{
    pthread_t dump_thread;
    atexit(exit_with_report_status);
    start_blocked_dump(&dump_thread);
    exit(2);
}

/* It runs before any init, so that the test's exit handler runs after passclock's. */
static void exit_times_out_on_a_blocked_dump(void **)
{
    enter_scratch_directory();
    assert_child_succeeds(exit_during_blocked_dump);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exit_times_out_on_a_blocked_dump),
        cmocka_unit_test(keys_ranges_and_queries_do_not_wait_for_a_blocked_dump),
        cmocka_unit_test(a_read_only_directory_is_named_as_the_cause),
        SESSION_TEST(a_failed_dump_keeps_the_earlier_file_and_leaves_no_partial_file),
        SESSION_TEST(an_autodump_that_does_not_fit_is_reported),
        SESSION_TEST(a_dump_keeps_permissions_and_links),
        SESSION_TEST(a_failed_dump_through_a_link_leaves_the_earlier_one),
        SESSION_TEST(a_recording_stops_before_the_disk_is_full),
        SESSION_TEST(logs_on_a_full_disk_are_reported_once),
        SESSION_TEST(capture_works_without_shared_memory),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
