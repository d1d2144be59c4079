/* llvmpipe must not free a fence that its rasteriser thread is still signalling. */
#include "tests/gl/fence_probe.h"
#include "tests/support/support.h"

#include <stdlib.h>

static int run_game(const char *command, const char *scenario)
{
    const int status = run_shell(nullptr, "%s %s >/dev/null", command, scenario);
    if (status == FENCE_PROBE_UNSUPPORTED)
        skip_for_missing_dependency("llvmpipe with a rasteriser thread");
    return status;
}

/* `command` records to game.jsonl. */
static void assert_timed_without_early_free(const char *command, const char *scenario)
{
    remove("game.jsonl");
    assert_int_equal(run_game(command, scenario), 0);
    char *report = nullptr;
    assert_int_equal(run_shell(&report, "\"$PASSCLOCK_CLI\" report game.jsonl"), 0);
    assert_contains(report, "strategy    flush");
    assert_contains(report, "GPU passes");
    assert_not_contains(report, "\nfault");
    free(report);
}

static void the_probe_detects_the_race_without_passclock(void **)
{
    assert_int_equal(run_game("\"$PLAIN_GAME\"", "flushes"), FENCE_PROBE_USE_AFTER_FREE);
}

static const char linked_command[] = "PASSCLOCK='start; record game.jsonl' \"$LINKED_GAME\"";
static const char injected_command[] = "\"$PASSCLOCK_CLI\" run -o game.jsonl \"$PLAIN_GAME\"";

static void reusing_a_query_frees_no_fence_early(void **)
{
    assert_timed_without_early_free(linked_command, "one-pass");
}

static void the_fences_of_the_games_own_flushes_are_kept(void **)
{
    assert_timed_without_early_free(linked_command, "flushes");
}

static void an_injected_game_frees_no_fence_early(void **)
{
    assert_timed_without_early_free(injected_command, "one-pass");
    assert_timed_without_early_free(injected_command, "flushes");
}

int main(void)
{
    enter_scratch_directory();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_probe_detects_the_race_without_passclock),
        cmocka_unit_test(reusing_a_query_frees_no_fence_early),
        cmocka_unit_test(the_fences_of_the_games_own_flushes_are_kept),
        cmocka_unit_test(an_injected_game_frees_no_fence_early)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
