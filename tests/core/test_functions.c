/* Function-level timing in a position-independent program, through the shared libraries. */
#include "instrumented.h"

#include <passclock/passclock.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static int64_t read_game_clock([[maybe_unused]] void *user)
{
    return game_now_ns;
}

static void run_ten_frames(void (*frame_prologue)(void))
{
    pclk_shutdown();
    assert_int_equal(pclk_init(&(pclk_desc){.time.now_ns = read_game_clock}), PCLK_OK);
    game_tick(); /* while off */
    pclk_command("start", nullptr, 0);
    for (int i = 0; i < 10; i++) {
        pclk_frame_begin();
        if (frame_prologue)
            frame_prologue();
        game_tick();
    }
    pclk_command("stop", nullptr, 0);
}

static void assert_function_times(pclk_list list, const char *path, uint64_t calls, int total_ms,
                                  int own_ms)
{
    pclk_figure figures[4];
    for (size_t i = pclk_query(PCLK_OVER_HISTORY, path, figures, 4); i-- > 0;) {
        if (figures[i].list != list)
            continue;
        assert_int_equal(figures[i].calls, calls);
        assert_float_equal((float)figures[i].total, (float)total_ms, 0);
        assert_float_equal((float)figures[i].own, (float)own_ms, 0);
        return;
    }
    fail_msg("no function '%s'", path);
}

static void the_tree_names_static_functions(void **)
{
    run_ten_frames(nullptr);
    assert_function_times(PCLK_LIST_FUNCTION_TREE, "game_tick", 10, 80, 10);
    assert_function_times(PCLK_LIST_FUNCTION_TREE, "game_tick/leaf", 10, 20, 20);
    assert_function_times(PCLK_LIST_FUNCTION_TREE, "game_tick/descend/descend", 10, 40, 10);
    assert_function_times(PCLK_LIST_SCOPES, "a scope too", 20, 40, 40);
    assert_int_equal(pclk_query(PCLK_OVER_HISTORY, "*pclk_*", nullptr, 0), 0);
}

static void the_flat_list_counts_recursion_once(void **)
{
    run_ten_frames(nullptr);
    assert_function_times(PCLK_LIST_FUNCTIONS, "leaf", 20, 40, 40);
    assert_function_times(PCLK_LIST_FUNCTIONS, "descend", 30, 50, 30);
}

static void longjmp_does_not_corrupt_the_call_tree(void **)
{
    run_ten_frames(game_longjmp);
    assert_function_times(PCLK_LIST_FUNCTION_TREE, "game_tick", 10, 80, 10);
    char status[1024];
    pclk_command("status", status, sizeof status);
    assert_null(strstr(status, "fault"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tree_names_static_functions),
        cmocka_unit_test(the_flat_list_counts_recursion_once),
        cmocka_unit_test(longjmp_does_not_corrupt_the_call_tree),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
