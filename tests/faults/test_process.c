/* Process lifecycle events: fork, exec, exit, signals, stops and sessions. */
#include "tests/core/fixture.h"
#include "tests/faults/child.h"

#include "api/graphics.h"
#include "os/os.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int FRAME_COUNT = 4;
constexpr int EXIT_STATUS = 42;

static void run_on_another_thread(void *(*run)(void *))
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, run, nullptr), 0);
    assert_int_equal(pthread_join(thread, nullptr), 0);
}

/* --- Events under a lock. The linker redirects each unlock here, with the lock still held. --- */

static thread_local void (*before_unlock)(void);

int __real_pthread_mutex_unlock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (before_unlock)
        before_unlock();
    return __real_pthread_mutex_unlock(mutex);
}

static void take_every_lock(void (*while_held)(void))
{
    restart_session((pclk_desc){}, false);
    assert_command("record run.jsonl; overlay full; autodump dump.txt");
    static pclk_canvas *canvas;
    canvas = canvas ? canvas : pclk_canvas_create();
    before_unlock = while_held;
    pclk_range_begin("level");
    run_plain_frames(FRAME_COUNT, 5);
    pclk_instance_update_canvas(canvas, 640, 360);
    pclk_range_end("level");
    pclk_key_pressed("F8", 0);
    assert_command("status");
    before_unlock = nullptr;
}

static void run_child_session(void)
{
    run_plain_frames(3, 5);
    assert_false(pclk_is_active());
    assert_int_equal(pclk_command("status", nullptr, 0), PCLK_ERROR_STATE);
    pclk_shutdown();
    restart_session((pclk_desc){}, false);
    assert_command("record child.jsonl; overlay full");
    run_plain_frames(7, 5);
    pclk_shutdown();
    assert_complete_recording("child.jsonl", 7);
    assert_int_equal(count_in_file("child.jsonl", "the parent's"), 0);
}

static int fork_count, failed_fork_count;

static void *fork_and_wait(void *unused)
{
    fork_count++;
    failed_fork_count += !failed_fork_count && child_wait(child_start(run_child_session)) != 0;
    return unused;
}

static void fork_from_another_thread(void)
{
    run_on_another_thread(fork_and_wait);
}

static void a_child_forked_under_any_lock_can_open_a_session(void **)
{
    take_every_lock(fork_from_another_thread);
    pclk_shutdown();
    assert_true(fork_count > 20);
    assert_int_equal(failed_fork_count, 0);
    assert_complete_recording("run.jsonl", FRAME_COUNT);
}

static int unlocks_until_signal;

static void exit_now([[maybe_unused]] int signal)
{
    exit(EXIT_STATUS); /* NOLINT(bugprone-signal-handler): games do this */
}

static void count_down_to_signal(void)
{
    if (--unlocks_until_signal == 0)
        raise(SIGTERM);
}

static void raise_signal_under_lock(void)
{
    signal(SIGTERM, exit_now);
    take_every_lock(count_down_to_signal);
}

static void a_signal_handler_can_exit_under_any_lock(void **)
{
    int status = EXIT_STATUS;
    for (unlocks_until_signal = 1; status == EXIT_STATUS; unlocks_until_signal++)
        status = child_wait(child_start(raise_signal_under_lock));
    assert_int_equal(status, 0);
    assert_true(unlocks_until_signal > 20);
}

/* --- Exits --- */

static void raise_signal_between_frames(void)
{
    signal(SIGTERM, exit_now);
    take_every_lock(nullptr);
    raise(SIGTERM);
}

static void a_signal_handlers_exit_completes_the_files(void **)
{
    assert_int_equal(child_wait(child_start(raise_signal_between_frames)), EXIT_STATUS);
    assert_complete_recording("run.jsonl", FRAME_COUNT);
    assert_int_equal(count_in_file("dump.txt", "captured    4 frames"), 1);
}

constexpr int FRAMES_BEFORE_EXIT = 100;
static int unlocks_until_exit;
static sem_t exit_requested, exit_began;

static void report_exit_began(void)
{
    sem_post(&exit_began);
}

static void *exit_on_request(void *)
{
    sem_wait(&exit_requested);
    exit(EXIT_STATUS);
}

/* Holds a lock of the frame thread until the other thread is inside exit. */
static void count_down_to_exit(void)
{
    if (--unlocks_until_exit != 0)
        return;
    sem_post(&exit_requested);
    sem_wait(&exit_began);
}

static void run_frames_until_another_thread_exits(void)
{
    restart_session((pclk_desc){}, true);
    assert_command("record run.jsonl; overlay full; autodump dump.txt");
    pthread_t thread;
    sem_init(&exit_requested, 0, 0);
    sem_init(&exit_began, 0, 0);
    atexit(report_exit_began);
    assert_int_equal(pthread_create(&thread, nullptr, exit_on_request, nullptr), 0);
    for (uint64_t frame = 0;; frame++) {
        if (frame == FRAMES_BEFORE_EXIT)
            before_unlock = count_down_to_exit;
        pclk_frame_begin();
        pclk_range_begin("frame");
        run_scope("update", 0);
        pclk_key_pressed("F8", 0);
        pclk_query(PCLK_OVER_LAST_FRAME, "*", nullptr, 0);
        pclk_range_end("frame");
        pclk_frame_end();
    }
}

static void another_thread_can_exit_while_frames_run(void **)
{
    constexpr int UNLOCK_COUNT = 12; /* more than one frame has */
    for (int unlock_index = 1; unlock_index <= UNLOCK_COUNT; unlock_index++) {
        unlocks_until_exit = unlock_index;
        assert_int_equal(child_wait(child_start(run_frames_until_another_thread_exits)),
                         EXIT_STATUS);
        const int frames = count_in_file("run.jsonl", RECORDED_FRAME);
        assert_true(frames >= FRAMES_BEFORE_EXIT - 1);
        assert_int_equal(count_in_file("run.jsonl", RECORDED_END), 1);
        char captured[64];
        snprintf(captured, sizeof captured, "captured    %d frames", frames);
        assert_int_equal(count_in_file("dump.txt", captured), 1);
    }
}

static void exit_normally(void)
{
    exit(0);
}

static void exit_in_a_child_does_not_affect_the_parents_files(void **)
{
    take_every_lock(nullptr);
    assert_child_succeeds(exit_normally);
    assert_int_equal(access("dump.txt", F_OK), -1);
    run_plain_frames(3, 5);
    pclk_shutdown();
    assert_complete_recording("run.jsonl", FRAME_COUNT + 3);
}

static void a_child_inherits_no_frame_limit_or_note(void **)
{
    restart_session((pclk_desc){}, false);
    assert_command("capture 2");
    pclk_frame_begin();
    pclk_note("the parent's");
    assert_child_succeeds(run_child_session);
}

static void an_executed_program_inherits_nothing(void **)
{
    static const char inherited[] = "ls /proc/self/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status";
    char *before, *after;
    assert_int_equal(run_shell(&before, inherited), 0);
    take_every_lock(nullptr);
    assert_command("log events; log frames frames.log; dump dump.txt");
    assert_int_equal(run_shell(&after, inherited), 0);
    assert_string_equal(after, before);
    free(before);
    free(after);
}

/* --- Stops --- */

static void run_frames_with_pause(void (*pause)(void))
{
    restart_session((pclk_desc){}, true);
    assert_command("record run.jsonl; overlay full");
    for (int i = 0; i < 60; i++) {
        pclk_frame_begin();
        if (i == 30)
            pause();
        pclk_os_sleep_ns(MS(1));
    }
    assert_command("stop");
    assert_true(query_overview(PCLK_OVER_CAPTURE).frame_ms.max >= 500);
    pclk_shutdown();
    assert_complete_recording("run.jsonl", 60);
    assert_int_equal(count_in_file("run.jsonl", "\"type\":\"hitch\",\"frame\":30,"), 1);
    for (int code = 0; code < PCLK_DIAG_COUNT; code++)
        assert_int_equal(log_counts[code], 0);
}

static void stop_self(void)
{
    raise(SIGSTOP);
}

static void run_frames_with_sigstop(void)
{
    run_frames_with_pause(stop_self);
}

static void sigstop_gives_one_long_frame(void **)
{
    const pid_t child = child_start(run_frames_with_sigstop);
    assert_int_equal(waitpid(child, nullptr, WUNTRACED), child);
    pclk_os_sleep_ns(MS(600));
    kill(child, SIGCONT);
    assert_int_equal(child_wait(child), 0);
}

static void attach_debugger(void)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    char *output;
    run_shell(&output,
              "gdb -nx -batch --readnever -p %ld -ex 'info threads' -ex 'shell sleep 0.6' 2>&1",
              (long)getpid());
    assert_contains(output, "\"passclock-write\"");
    free(output);
}

static void run_frames_with_debugger(void)
{
    run_frames_with_pause(attach_debugger);
}

static void a_debugger_can_attach_and_detach(void **)
{
    if (run_shell(nullptr, "gdb -nx -batch -ex run true 2>&1 | grep -q 'exited normally'") != 0)
        skip_for_missing_dependency("gdb, and permission to trace a process");
    assert_child_succeeds(run_frames_with_debugger);
}

/* --- Sessions --- */

static void *run_short_job(void *unused)
{
    run_scope("job", 1);
    return unused;
}

static void run_sessions(int count)
{
    for (int i = 0; i < count; i++) {
        take_every_lock(nullptr);
        assert_command("log frames all /dev/null; checkpoint town");
        run_on_another_thread(run_short_job);
        pclk_shutdown();
        pclk_shutdown();
        assert_complete_recording("run.jsonl", FRAME_COUNT);
    }
}

static void sessions_leak_no_memory_thread_or_descriptor(void **)
{
    const int descriptor_count = count_directory_entries("/proc/self/fd");
    run_sessions(20);
    const int64_t resident_bytes = pclk_os_get_resident_bytes();
    run_sessions(300);
    assert_int_equal(count_directory_entries("/proc/self/fd"), descriptor_count);
    /* The kernel lists a thread for a moment after it has been joined. */
    for (int waited_ms = 0; count_directory_entries("/proc/self/task") > 1; waited_ms++) {
        assert_true(waited_ms < 10000);
        pclk_os_sleep_ns(MS(1));
    }
#ifdef __SANITIZE_ADDRESS__
    (void)resident_bytes; /* freed memory is quarantined, and leaks are found at exit */
#else
    assert_true(pclk_os_get_resident_bytes() - resident_bytes < 512 << 10);
#endif
}

static int start_outside_a_session(void **)
{
    enter_scratch_directory();
    return 0;
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, start_outside_a_session, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_child_forked_under_any_lock_can_open_a_session),
        TEST(a_signal_handler_can_exit_under_any_lock),
        TEST(a_signal_handlers_exit_completes_the_files),
        TEST(another_thread_can_exit_while_frames_run),
        TEST(exit_in_a_child_does_not_affect_the_parents_files),
        TEST(a_child_inherits_no_frame_limit_or_note),
        TEST(an_executed_program_inherits_nothing),
        TEST(sigstop_gives_one_long_frame),
        TEST(a_debugger_can_attach_and_detach),
        TEST(sessions_leak_no_memory_thread_or_descriptor),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
