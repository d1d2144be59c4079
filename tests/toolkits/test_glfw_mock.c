/* glfw.h on a mock GLFW, for what Xvfb lacks: several monitors, Wayland and GLX_EXT_swap_control.
 * It also covers chains of key callbacks. */
#include "api/instance.h"
#include "tests/support/support.h"

#include <passclock/glfw.h>

struct GLFWmonitor {
    int x;
    GLFWvidmode mode;
};
struct GLFWwindow {
    GLFWkeyfun key_callback;
    GLFWmonitor *monitor;
    int x;
};

static GLFWmonitor monitors[2];
static GLFWwindow main_window;
static bool is_wayland, has_swap_control;
static int glx_interval;

/* clang-format off */
GLFWwindow *glfwGetCurrentContext(void) { return &main_window; }
GLFWmonitor *glfwGetWindowMonitor(GLFWwindow *window) { return window->monitor; }
const GLFWvidmode *glfwGetVideoMode(GLFWmonitor *monitor) { return &monitor->mode; }
void glfwGetMonitorPos(GLFWmonitor *monitor, int *xpos, int *ypos) { *xpos = monitor->x; *ypos = 0; }
void glfwGetWindowSize(GLFWwindow *, int *width, int *height) { *width = *height = 400; }
const char *glfwGetKeyName(int, int) { return nullptr; }
void glfwSwapInterval(int interval) { glx_interval = interval; }
int glfwExtensionSupported(const char *) { return has_swap_control; }
#ifdef GLFW_PLATFORM_WAYLAND
int glfwGetPlatform(void) { return is_wayland ? GLFW_PLATFORM_WAYLAND : GLFW_PLATFORM_X11; }
#else
const char *glfwGetVersionString(void) { return is_wayland ? "3.3.8 Wayland EGL" : "3.3.8 X11 GLX"; }
#endif
static void *get_glx_display(void) { return &main_window; }
static unsigned long get_glx_drawable(void) { return 7; }
/* clang-format on */

void glfwGetWindowPos(GLFWwindow *window, int *xpos, int *ypos)
{
    assert_false(is_wayland);
    *xpos = window->x;
    *ypos = 0;
}

GLFWmonitor **glfwGetMonitors(int *count)
{
    static GLFWmonitor *pointers[] = {&monitors[0], &monitors[1]};
    *count = 2;
    return pointers;
}

GLFWkeyfun glfwSetKeyCallback(GLFWwindow *window, GLFWkeyfun callback)
{
    const GLFWkeyfun previous = window->key_callback;
    window->key_callback = callback;
    return previous;
}

/* GLX_SWAP_INTERVAL_EXT is the absolute value, and GLX_LATE_SWAPS_TEAR_EXT the sign. */
static void query_glx_drawable(void *, unsigned long drawable, int attribute, unsigned *value)
{
    assert_true(has_swap_control && drawable == 7 && (attribute == 0x20F1 || attribute == 0x20F3));
    *value = attribute == 0x20F1 ? (unsigned)(glx_interval < 0 ? -glx_interval : glx_interval)
                                 : glx_interval < 0;
}

GLFWglproc glfwGetProcAddress(const char *procname)
{
    return strcmp(procname, "glXGetCurrentDisplay") == 0    ? (GLFWglproc)get_glx_display
           : strcmp(procname, "glXGetCurrentDrawable") == 0 ? (GLFWglproc)get_glx_drawable
           : strcmp(procname, "glXQueryDrawable") == 0      ? (GLFWglproc)query_glx_drawable
                                                            : nullptr;
}

static int game_call_count, library_call_count;
static GLFWkeyfun library_previous_callback;

static void handle_game_key(GLFWwindow *, int, int, int, int)
{
    game_call_count++;
}

/* It chains like Dear ImGui's. */
static void handle_library_key(GLFWwindow *window, int key, int scancode, int action, int mods)
{
    library_call_count++;
    library_previous_callback(window, key, scancode, action, mods);
}

static int set_up(void **)
{
    memset(&pclk_glfw_, 0, sizeof pclk_glfw_);
    monitors[0] = (GLFWmonitor){0, {.width = 1920, .height = 1080, .refreshRate = 60}};
    monitors[1] = (GLFWmonitor){1920, {.width = 2560, .height = 1440, .refreshRate = 144}};
    main_window = (GLFWwindow){.key_callback = handle_game_key};
    is_wayland = has_swap_control = false;
    return (int)pclk_glfw_attach(&main_window);
}

static void assert_f8(GLFWwindow *target, pclk_overlay_mode mode, int game_calls, int library_calls)
{
    assert_command("overlay off");
    game_call_count = library_call_count = 0;
    target->key_callback(target, GLFW_KEY_F8, 74, GLFW_PRESS, 0);
    assert_int_equal(pclk_default_session.overlay.mode, mode);
    assert_int_equal(game_call_count, game_calls);
    assert_int_equal(library_call_count, library_calls);
}

static void a_library_can_chain_and_restore_the_callback(void **)
{
    library_previous_callback = glfwSetKeyCallback(&main_window, handle_library_key);
    assert_f8(&main_window, PCLK_OVERLAY_COMPACT, 1, 1);
    pclk_glfw_attach(&main_window);
    assert_f8(&main_window, PCLK_OVERLAY_COMPACT, 1, 1);
    pclk_glfw_detach(&main_window);
    assert_true(main_window.key_callback == handle_library_key);
    assert_f8(&main_window, PCLK_OVERLAY_OFF, 1, 1);
    pclk_glfw_attach(&main_window);
    glfwSetKeyCallback(&main_window, library_previous_callback);
    assert_f8(&main_window, PCLK_OVERLAY_COMPACT, 1, 0);
}

static void each_window_keeps_its_own_callback(void **)
{
    GLFWwindow other = {};
    for (int i = 0; i < 100; i++) {
        other.key_callback = nullptr;
        assert_int_equal(pclk_glfw_attach(&other), PCLK_OK);
    }
    assert_f8(&other, PCLK_OVERLAY_COMPACT, 0, 0);
    assert_f8(&main_window, PCLK_OVERLAY_COMPACT, 1, 0);
    assert_int_equal(pclk_glfw_attach(nullptr), PCLK_ERROR_INVALID);
}

static void a_callback_beyond_the_limit_is_left_in_place(void **)
{
    pclk_glfw_.callback_count = PCLK_GLFW_MAX_CALLBACKS;
    main_window.key_callback = handle_library_key;
    assert_int_equal(pclk_glfw_attach(&main_window), PCLK_ERROR_RESOURCES);
    assert_true(main_window.key_callback == handle_library_key);
}

static void assert_display(pclk_present_mode expected_mode, double expected_hz)
{
    pclk_present_mode mode = PCLK_PRESENT_UNKNOWN;
    double refresh_hz = 0;
    const pclk_display_probe probe = pclk_process.display_probe;
    probe(&mode, &refresh_hz);
    assert_int_equal(mode, expected_mode);
    assert_near(refresh_hz, expected_hz, 0);
}

static void the_monitor_under_the_centre_sets_the_rate(void **)
{
    main_window.x = 1719;
    assert_display(PCLK_PRESENT_UNKNOWN, 60);
    main_window.x = 1720;
    assert_display(PCLK_PRESENT_UNKNOWN, 144);
    main_window.monitor = &monitors[0];
    assert_display(PCLK_PRESENT_UNKNOWN, 60);
}

static void wayland_has_a_rate_only_if_it_is_unambiguous(void **)
{
    is_wayland = true;
    assert_display(PCLK_PRESENT_UNKNOWN, 0);
    main_window.monitor = &monitors[1];
    assert_display(PCLK_PRESENT_UNKNOWN, 144);
    main_window.monitor = nullptr;
    monitors[1].mode.refreshRate = 60;
    pclk_glfw_set_swap_interval(1);
    assert_display(PCLK_PRESENT_VSYNC, 60);
}

static void glx_reports_the_interval_that_the_game_set_directly(void **)
{
    has_swap_control = true;
    glfwSwapInterval(2);
    assert_display(PCLK_PRESENT_VSYNC, 60);
    glfwSwapInterval(-1);
    assert_display(PCLK_PRESENT_ADAPTIVE, 60);
    glfwSwapInterval(0);
    assert_display(PCLK_PRESENT_IMMEDIATE, 60);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_library_can_chain_and_restore_the_callback, set_up),
        cmocka_unit_test_setup(each_window_keeps_its_own_callback, set_up),
        cmocka_unit_test_setup(a_callback_beyond_the_limit_is_left_in_place, set_up),
        cmocka_unit_test_setup(the_monitor_under_the_centre_sets_the_rate, set_up),
        cmocka_unit_test_setup(wayland_has_a_rate_only_if_it_is_unambiguous, set_up),
        cmocka_unit_test_setup(glx_reports_the_interval_that_the_game_set_directly, set_up)};
    enter_scratch_directory();
    pclk_init(nullptr);
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
