/* Real programs, which reach GL by linking it, by dlsym and by GetProcAddress. */
#include "tests/preload/injected.h"

#include <stdlib.h>

static void assert_frames_have_passes(int frames)
{
    assert_near(query_report_number(".frames"), frames, 0);
    assert_near(query_report_number(".gpu.busy_ms.n"), frames, 0);
    assert_true(query_report_number(".gpu.busy_ms.min") > 0);
}

static void glxgears_has_one_pass(void **)
{
    require_program("glxgears");
    run_injected("", "--frames 10 --overlay -- glxgears");
    assert_frames_have_passes(10);
    assert_string_equal(get_pass_names(), "window");
}

static void glmark2_has_a_depth_pass_on_glx_and_egl(void **)
{
    require_program("glmark2");
    require_program("glmark2-es2");
    run_injected("", "--frames 10 -- glmark2 -s 64x64 -b shadow");
    assert_frames_have_passes(10);
    assert_contains(get_pass_names(), "depth only (128x128),window");
    run_injected("", "--frames 10 -- glmark2-es2 -s 64x64 -b shadow");
    assert_frames_have_passes(10);
    assert_contains(get_pass_names(), "depth only,window"); /* GLES cannot query the size */
}

static void glmark2_validation_results_are_unchanged(void **)
{
    require_program("glmark2");
    static const char command[] = "glmark2 --validate -b build -b texture -b desktop -b effect2d";
    char *reference = nullptr, *injected = nullptr;
    run_shell(&reference, "%s | grep Validation", command);
    run_shell(&injected, "\"$PASSCLOCK_CLI\" run -- %s 2>/dev/null | grep Validation", command);
    assert_contains(reference, "Success");
    assert_string_equal(injected, reference);
    free(reference);
    free(injected);
}

/* MangoHud's limiter extends frames to 100 ms. Without it they take a few milliseconds. It sleeps
 * less after a slow frame, so only the mean has a lower bound on a busy host. */
static void assert_mangohud_limits_frames(const char *launcher, const char *arguments)
{
    run_injected(launcher, arguments);
    assert_frames_have_passes(5);
    assert_true(query_report_number(".frame_ms.mean") > 50);
}

static void mangohud_keeps_working(void **)
{
    require_program("mangohud");
    require_program("glxgears");
    require_program("glmark2");
    setenv("MANGOHUD_CONFIG", "fps_limit=10", 1);
    /* Here MangoHud is preloaded into the passclock command too, which may be a sanitized build. */
    assert_mangohud_limits_frames("ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 mangohud",
                                  "--frames 5 -- glxgears");
    if (getenv("IS_SANITIZED")) /* MangoHud's dlsym always crashes under ASan */
        return;
    assert_mangohud_limits_frames("", "--frames 5 -- mangohud --dlsym glmark2 -s 64x64 -b build");
    assert_mangohud_limits_frames("", "--frames 5 -- mangohud sh -c "
                                      "'LD_PRELOAD=libMangoHud.so:$LD_PRELOAD exec glxgears'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {ISOLATED_TEST(glxgears_has_one_pass),
                                       ISOLATED_TEST(glmark2_has_a_depth_pass_on_glx_and_egl),
                                       ISOLATED_TEST(glmark2_validation_results_are_unchanged),
                                       ISOLATED_TEST(mangohud_keeps_working)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
