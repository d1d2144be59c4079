/* The verdict on a real multithreaded program under `passclock run`. */
#include "tests/layer/harness.h"

/* A verdict on another thread uses its runnable time, so a busy host does not change it. */
static const pclk_group *run_game(const char *mode, pclk_bound expected)
{
    const char *output = expect_status(0, RUN "--frames 20 -o run.jsonl --" GAME "%s", mode);
    const pclk_group *all = read_capture("run.jsonl")->all;
    if (all->verdict.bound != expected)
        fail_msg("the verdict for %s is not %s:\n%.3000s", mode, pclk_bound_name(expected), output);
    return all;
}

static void assert_thread_sets_the_pace(const char *mode, const char *name)
{
    const pclk_group *all = run_game(mode, PCLK_BOUND_CPU);
    assert_non_null(all->verdict.thread);
    assert_string_equal(all->verdict.thread, name);
    assert_string_equal(all->lists[PCLK_LIST_THREADS].items[0].name, name);
    assert_true(all->verdict.headroom < 0.5);
}

static void a_logic_thread_sets_the_pace(void **)
{
    assert_thread_sets_the_pace("logic", "game-logic");
}

static void a_joined_worker_sets_the_pace(void **)
{
    assert_thread_sets_the_pace("worker", "game-worker");
}

static void a_steady_read_is_waiting(void **)
{
    assert_null(run_game("read", PCLK_BOUND_WAITING)->verdict.thread);
}

static void a_timed_sleep_is_a_limiter(void **)
{
    assert_true(run_game("sleep", PCLK_BOUND_LIMITER)->verdict.headroom > 0.5);
}

static void a_spinning_decoy_is_listed_but_is_not_the_limit(void **)
{
    const pclk_group *all = run_game("sleep+decoy", PCLK_BOUND_LIMITER);
    assert_string_equal(all->lists[PCLK_LIST_THREADS].items[0].name, "game-decoy");
    assert_true(all->verdict.headroom > 0.5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_logic_thread_sets_the_pace), TEST(a_joined_worker_sets_the_pace),
        TEST(a_steady_read_is_waiting), TEST(a_timed_sleep_is_a_limiter),
        TEST(a_spinning_decoy_is_listed_but_is_not_the_limit)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
