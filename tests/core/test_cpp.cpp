// The public API from C++, through the shared library.
#include <passclock/passclock.h>

#include <csetjmp>
#include <cstdarg>
#include <stdexcept>

extern "C" {
#include <cmocka.h>
}

static void throw_inside_scope()
{
    PCLK_SCOPE("thrower");
    throw std::runtime_error("expected");
}

static void a_block_scope_ends_when_an_exception_leaves_it(void **)
{
    assert_int_equal(pclk_init(nullptr), PCLK_OK);
    pclk_command("start", nullptr, 0);
    pclk_frame_begin();
    try {
        throw_inside_scope();
    } catch (const std::runtime_error &) {
        PCLK_SCOPE("handler");
        PCLK_COUNT("caught", 1);
    }
    pclk_command("stop", nullptr, 0);
    for (const char *path : {"thrower", "handler", "caught"}) {
        pclk_figure figure;
        assert_int_equal(pclk_query(PCLK_OVER_HISTORY, path, &figure, 1), 1);
        assert_int_equal(figure.calls, 1);
    }
    pclk_shutdown();
}

int main()
{
    const CMUnitTest tests[] = {cmocka_unit_test(a_block_scope_ends_when_an_exception_leaves_it)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
