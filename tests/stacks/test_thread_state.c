#include "os/os.h"
#include "os/thread_state.h"
#include "tests/support/support.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct blocked_thread {
    pclk_wait_kind kind;
    _Atomic int32_t tid;
    int pipe_fds[2];
    sem_t semaphore;
} blocked_thread;

static void *block_thread(void *argument)
{
    blocked_thread *state = argument;
    char byte;
    state->tid = gettid();
    if (state->kind == PCLK_WAIT_SLEEP)
        sleep(600);
    else if (state->kind == PCLK_WAIT_FUTEX)
        sem_wait(&state->semaphore);
    else if (state->kind == PCLK_WAIT_POLL)
        poll(&(struct pollfd){.fd = state->pipe_fds[0], .events = POLLIN}, 1, -1);
    else if (read(state->pipe_fds[0], &byte, 1) < 0)
        return state;
    return nullptr;
}

static void count_matching_thread(void *context, int32_t tid)
{
    int32_t *search = context;
    search[1] += tid == search[0];
}

static void test_real_waits_are_identified(void **)
{
    static const pclk_wait_kind kinds[] = {PCLK_WAIT_SLEEP, PCLK_WAIT_FUTEX, PCLK_WAIT_POLL,
                                           PCLK_WAIT_IO};
    for (size_t i = 0; i < PCLK_LENGTH(kinds); i++) {
        blocked_thread state = {.kind = kinds[i]};
        pthread_t thread;
        assert_int_equal(pipe(state.pipe_fds), 0);
        sem_init(&state.semaphore, 0, 0);
        assert_int_equal(pthread_create(&thread, nullptr, block_thread, &state), 0);
        pthread_setname_np(thread, "a) R (b");
        pclk_thread_wait wait = {};
        for (const int64_t deadline_ns = pclk_os_get_time_ns() + MS(20'000);
             wait.kind != kinds[i] && pclk_os_get_time_ns() < deadline_ns; pclk_os_sleep_ns(MS(1)))
            pclk_thread_read_wait((pclk_thread_id){0, state.tid}, sizeof(void *), &wait);
        assert_int_equal(wait.kind, kinds[i]);

        pclk_thread_status status;
        pclk_thread_details details;
        const pclk_thread_id id = {getpid(), state.tid};
        assert_int_equal(pclk_thread_read_status(id, &status), 0);
        assert_string_equal(status.name, "a) R (b");
        assert_int_equal(pclk_thread_read_details(id, &details), 0);
        assert_int_equal(details.namespace_tid, state.tid);
        int32_t search[] = {state.tid, 0};
        assert_int_equal(pclk_thread_enumerate(0, count_matching_thread, search), 0);
        assert_int_equal(search[1], 1);

        pthread_cancel(thread);
        pthread_join(thread, nullptr);
        close(state.pipe_fds[0]);
        close(state.pipe_fds[1]);
    }
}

static void test_running_time_matches_the_cpu_clock(void **)
{
    pclk_thread_times times;
    const int64_t before_ns = pclk_os_get_thread_cpu_ns();
    assert_int_equal(pclk_thread_read_times((pclk_thread_id){0, gettid()}, &times), 0);
    assert_in_range(times.running_ns, before_ns, pclk_os_get_thread_cpu_ns());
    assert_int_equal(pclk_thread_read_times((pclk_thread_id){0, INT32_MAX}, &times), ENOENT);
}

static void test_status_is_parsed(void **)
{
    static const char text[] = "7 (x) S (y) D 1 7 7 0 -1 4194560 120 9 3 9 50 20 0 0 20 0";
    pclk_thread_status status;
    assert_true(pclk_thread_parse_status(text, &status));
    assert_string_equal(status.name, "x) S (y");
    assert_int_equal(status.state, PCLK_RUN_STATE_UNINTERRUPTIBLE);
    assert_int_equal(status.minor_fault_count, 120);
    assert_int_equal(status.major_fault_count, 3);
    assert_int_equal(status.kernel_ns, MS(200));
    assert_false(pclk_thread_parse_status("7 (x) S 1 7", &status));
    assert_false(pclk_thread_parse_status(") (", &status));
}

static void test_system_calls_are_parsed(void **)
{
    pclk_thread_wait wait;
    assert_true(pclk_thread_parse_syscall("running\n", 8, &wait));
    assert_int_equal(wait.kind, PCLK_WAIT_NONE);
    assert_true(pclk_thread_parse_syscall("-1 0x7ffc10 0x4010\n", 8, &wait));
    assert_int_equal(wait.kind, PCLK_WAIT_PAGE_FAULT);
    assert_int_equal(wait.stack_pointer, 0x7ffc10);
    assert_int_equal(wait.program_counter, 0x4010);
    assert_false(pclk_thread_parse_syscall("202 0x1 0x2\n", 8, &wait));
#if defined(__x86_64__) || defined(__i386__)
    assert_true(pclk_thread_parse_syscall("240 0x50 0x80 0x2 0x0 0x0 0x0 0x70 0x40\n", 4, &wait));
    assert_int_equal(wait.kind, PCLK_WAIT_FUTEX);
    assert_int_equal(wait.futex_address, 0x50);
    assert_int_equal(wait.futex_expected_value, 2);
    /* poll() without descriptors, then ioctl(). */
    assert_true(pclk_thread_parse_syscall("168 0x0 0x0 0x5 0x0 0x0 0x0 0x70 0x40\n", 4, &wait));
    assert_int_equal(wait.kind, PCLK_WAIT_SLEEP);
    assert_true(pclk_thread_parse_syscall("54 0x3 0x1 0x5 0x0 0x0 0x0 0x70 0x40\n", 4, &wait));
    assert_int_equal(wait.kind, PCLK_WAIT_OTHER);
#endif
    assert_int_equal(pclk_thread_classify_wait_channel("hrtimer_nanosleep"), PCLK_WAIT_SLEEP);
    assert_int_equal(pclk_thread_classify_wait_channel("0"), PCLK_WAIT_OTHER);
}

static void test_mutated_text_is_parsed_safely(void **)
{
    static const char alphabet[] = "() -0x19RS\n";
    uint64_t seed = 1;
    for (int i = 0; i < 20'000; i++) {
        char *text = strdup(i % 2 ? "7 (a-long-name-of-a-thread) S 1 7 7 0 -1 4 120 9 3 9 50 20"
                                  : "202 0x50 0x80 0x2 0x0 0x0 0x0 0x70 0x40");
        assert_non_null(text);
        for (int j = 0; j < 3 && text[0]; j++)
            text[random_below(&seed, (uint32_t)strlen(text))] =
                alphabet[random_below(&seed, sizeof alphabet)];
        pclk_thread_status status;
        pclk_thread_wait wait;
        if (pclk_thread_parse_status(text, &status))
            assert_non_null(memchr(status.name, '\0', sizeof status.name));
        if (pclk_thread_parse_syscall(text, 8, &wait))
            assert_in_range(wait.kind, PCLK_WAIT_SLEEP, PCLK_WAIT_OTHER);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_real_waits_are_identified),
        cmocka_unit_test(test_running_time_matches_the_cpu_clock),
        cmocka_unit_test(test_status_is_parsed),
        cmocka_unit_test(test_system_calls_are_parsed),
        cmocka_unit_test(test_mutated_text_is_parsed_safely),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
