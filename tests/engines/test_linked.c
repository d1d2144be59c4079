/* Threads and fibers in a game that links passclock. */
#include "tests/core/fixture.h"

#include "os/os.h"

#include <pthread.h>
#include <stdlib.h>
#include <ucontext.h>

constexpr int FIBER_STACK_BYTES = 256 << 10;
constexpr int64_t TIMEOUT_NS = 60'000'000'000;

static atomic_bool should_stop;

static void *compute_until_stopped(void *)
{
    pclk_thread_name("a name longer than a system's");
    while (!should_stop) {
    }
    return nullptr;
}

static void a_thread_has_the_name_that_the_game_set(void **)
{
    restart_session((pclk_desc){}, true);
    assert_command("start");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, compute_until_stopped, nullptr), 0);
    pclk_figure figure = {};
    for (const int64_t end_ns = pclk_os_get_time_ns() + TIMEOUT_NS;
         figure.calls < 5 && pclk_os_get_time_ns() < end_ns;) {
        pclk_frame_begin();
        pclk_os_sleep_ns(MS(10));
        pclk_query(PCLK_OVER_CAPTURE, "a name longer than a system's", &figure, 1);
    }
    should_stop = true;
    pthread_join(thread, nullptr);
    assert_int_equal(figure.list, PCLK_LIST_THREADS);
    assert_true(figure.share > 0 && figure.share <= 1);
}

/* --- Fibers, which two threads run in turn --- */

typedef struct fiber {
    ucontext_t context, caller;
    char stack[FIBER_STACK_BYTES];
} fiber;

static fiber *current_fiber;
static pthread_barrier_t turn_barrier;

static void yield_fiber(void)
{
    swapcontext(&current_fiber->context, &current_fiber->caller);
}

static void resume_fiber(fiber *self)
{
    current_fiber = self;
    swapcontext(&self->caller, &self->context);
}

/* Each job takes two turns, and only its first scope spans the yield between them. */
[[noreturn]] static void run_jobs(void)
{
    for (;;) {
        pclk_scope_begin_named("job");
        simulate_work(2);
        yield_fiber();
        simulate_work(2);
        pclk_scope_end();
        run_scope("after", 1);
        yield_fiber();
    }
}

static fiber *create_fiber(void)
{
    fiber *volatile self = calloc(1, sizeof *self);
    assert_non_null(self);
    getcontext(&self->context);
    self->context.uc_stack = (stack_t){.ss_sp = self->stack, .ss_size = sizeof self->stack};
    makecontext(&self->context, run_jobs, 0);
    return self;
}

static void *resume_on_request(void *)
{
    while (pthread_barrier_wait(&turn_barrier), current_fiber) {
        resume_fiber(current_fiber);
        pthread_barrier_wait(&turn_barrier);
    }
    return nullptr;
}

/* In `turns`, a and b resume two fibers on this thread, and A and B on another. */
static void run_turns(const char *turns)
{
    fiber *fibers[] = {create_fiber(), create_fiber()};
    pthread_t thread;
    pthread_barrier_init(&turn_barrier, nullptr, 2);
    assert_int_equal(pthread_create(&thread, nullptr, resume_on_request, nullptr), 0);
    for (int frame = 0; frame < 10; frame++) {
        pclk_frame_begin();
        for (const char *turn = turns; *turn; turn++) {
            current_fiber = fibers[*turn == 'b' || *turn == 'B'];
            if (*turn >= 'a') {
                resume_fiber(current_fiber);
            } else {
                pthread_barrier_wait(&turn_barrier);
                pthread_barrier_wait(&turn_barrier);
            }
        }
        simulate_sleep(16);
    }
    current_fiber = nullptr;
    pthread_barrier_wait(&turn_barrier);
    pthread_join(thread, nullptr);
    pthread_barrier_destroy(&turn_barrier);
    free(fibers[0]);
    free(fibers[1]);
    assert_command("stop");
}

static void a_fiber_that_moves_between_scopes_is_timed(void **)
{
    run_turns("aaAA");
    assert_near(query_metric(PCLK_OVER_CAPTURE, "job").total, 20 * 4, EXACT);
    assert_int_equal(log_counts[PCLK_DIAG_SCOPE_MOVED], 0);
}

static void a_scope_that_moves_is_a_fault_and_is_not_timed(void **)
{
    static const char *const schedules[] = {"aAAa", "aAaA", "aBAb"};
    for (size_t i = 0; i < PCLK_LENGTH(schedules); i++) {
        restart_session((pclk_desc){}, false);
        assert_command("start");
        log_counts[PCLK_DIAG_SCOPE_MOVED] = 0;
        run_turns(schedules[i]);
        assert_int_equal(log_counts[PCLK_DIAG_SCOPE_MOVED], 1);
        pclk_figure figures[16];
        const size_t count = pclk_query(PCLK_OVER_CAPTURE, "*job", figures, PCLK_LENGTH(figures));
        assert_in_range(count, 0, PCLK_LENGTH(figures));
        for (size_t row = 0; row < count; row++)
            assert_int_equal(figures[row].calls, 0);
        assert_int_equal(log_counts[PCLK_DIAG_UNBALANCED_END], 0);
    }
}

[[gnu::noinline]] static void begin_scope_deep_in_the_stack(void)
{
    volatile char *padding = __builtin_alloca(100'000);
    padding[0] = 1;
    pclk_scope_begin_named("deep");
    simulate_work(padding[0]);
}

static void a_scope_may_end_far_from_its_begin_on_one_stack(void **)
{
    pclk_frame_begin();
    begin_scope_deep_in_the_stack();
    pclk_scope_end();
    assert_near(query_metric(PCLK_OVER_CAPTURE, "deep").total, 1, EXACT);

    pclk_scope_begin_named("outer");
    begin_scope_deep_in_the_stack();
    pclk_scope_end();
    pclk_scope_end();
    assert_near(query_metric(PCLK_OVER_CAPTURE, "outer/deep").total, 1, EXACT);
    assert_int_equal(log_counts[PCLK_DIAG_SCOPE_MOVED], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(a_thread_has_the_name_that_the_game_set),
        SESSION_TEST(a_fiber_that_moves_between_scopes_is_timed),
        SESSION_TEST(a_scope_that_moves_is_a_fault_and_is_not_timed),
        SESSION_TEST(a_scope_may_end_far_from_its_begin_on_one_stack),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
