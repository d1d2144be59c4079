/* Real programs under the layer. */
#include "tests/layer/harness.h"

#include <stdlib.h>

static const char *require_vkcube(void)
{
    const char *name = getenv("WAYLAND_DISPLAY") ? "vkcube-wayland" : "vkcube";
    require_program(name);
    return name;
}

static void vkcube_is_timed_without_a_validation_error(void **)
{
    require_layer("VK_LAYER_KHRONOS_validation");
    /* Old versions of vkcube reuse a present's semaphore too early, with or without the layer. */
    assert_not_contains(
        expect_status(0,
                      VALIDATED_EXCEPT(",VUID-vkQueueSubmit-pSignalSemaphores-00067") RUN
                      "--overlay -o run.jsonl -- %s --c 31",
                      require_vkcube()),
        "Validation");
    const pclk_summary *summary = read_capture("run.jsonl");
    assert_int_equal(summary->frames, 30);
    assert_int_equal(summary->all->pacing.present_mode, PCLK_PRESENT_VSYNC);
    assert_false(summary->info.device.timeline_approximate);
    assert_passes(summary, PASSES("swapchain"));
}

static void gl_on_vulkan_is_counted_once(void **)
{
    /* The system's zink creates no context on the lavapipe of run-current-mesa. */
    if (!getenv("SAMPLE_GL_PLAIN") || getenv("WAYLAND_DISPLAY") ||
        getenv("PASSCLOCK_TEST_CURRENT_MESA"))
        skip();
#define ZINK "LIBGL_ALWAYS_SOFTWARE=1 MESA_LOADER_DRIVER_OVERRIDE=zink GALLIUM_DRIVER=zink "
#define SAMPLE "\"$SAMPLE_GL_PLAIN\" --size 160x100 --vsync off --frames 20"
    if (run_shell(nullptr, "ASAN_OPTIONS=detect_leaks=0 " ZINK SAMPLE " >/dev/null 2>&1") != 0)
        skip_for_missing_dependency("Mesa's zink driver");
    expect_status(0, ZINK RUN "-o run.jsonl -- " SAMPLE);
    const pclk_summary *summary = read_capture("run.jsonl");
    assert_contains(summary->info.device.gpu, "zink");
    assert_contains(summary->info.device.api, "GL");
    assert_int_equal(summary->frames, 20);
    assert_in_range(find_entry(summary, PCLK_LIST_PASSES, "shadow")->calls, 16, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(vkcube_is_timed_without_a_validation_error),
        TEST(gl_on_vulkan_is_counted_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
