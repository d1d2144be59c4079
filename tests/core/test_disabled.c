/* Built with PCLK_DISABLE and not linked to passclock, so a successful link is part of the test. */
#include <passclock/passclock.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void every_call_compiles_to_nothing(void **)
{
    int evaluation_count = 0;
    char reply[8] = "stale";
    assert_int_equal(pclk_init(&(pclk_desc){}), PCLK_OK);
    pclk_command("start", reply, sizeof reply);
    pclk_frame_begin();
    pclk_phase_begin(pclk_phase_register("sort"));
    PCLK_SCOPE("block");
    PCLK_SCOPE_BEGIN("pair");
    PCLK_COUNT("count", evaluation_count++); /* NOLINT(bugprone-sizeof-expression) */
    pclk_note("%d", evaluation_count++);
    PCLK_SCOPE_END();
    pclk_plugin_begin(pclk_plugin_register("mod", "script"));
    pclk_tag("tag");
    pclk_frame_end();
    pclk_shutdown();
    assert_false(pclk_is_active());
    assert_string_equal(reply, "");
    assert_int_equal(evaluation_count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_compiles_to_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
