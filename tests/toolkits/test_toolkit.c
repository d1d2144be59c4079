/* Sends real key presses to a toolkit's window, and reads its display state. It runs under
 * with-display x11. */
#include "api/instance.h"
#include "os/os.h"
#include "tests/support/support.h"
#include "tests/toolkits/toolkit.h"

#include <passclock/snapshot.h>
#include <pthread.h>

constexpr int TIMEOUT_SECONDS = 30;

key_event_counts game_key_events;
static pclk_gl *gl;

static void wait_for_count(const int *count, int expected)
{
    for (const int64_t start_ns = pclk_os_get_time_ns(); *count < expected; poll_events()) {
        if (pclk_os_get_time_ns() - start_ns > MS(1000 * TIMEOUT_SECONDS))
            fail_msg("timeout: the game received %d key events; expected %d", *count, expected);
        pclk_os_sleep_ns(MS(2));
    }
}

/* Runs xdotool, and waits until the game has received `key_count` presses and releases. */
static void send_keys(const char *action, int key_count)
{
    game_key_events = (key_event_counts){};
    assert_int_equal(run_shell(nullptr, "xdotool %s", action), 0);
    wait_for_count(&game_key_events.releases, key_count);
    assert_int_equal(game_key_events.presses, key_count);
}

#define assert_overlay_mode(expected) assert_int_equal(pclk_default_session.overlay.mode, expected)

/* Xvfb's own mode has no refresh rate. This one's is 36 MHz / (800 * 600) = 75 Hz. */
static int start_game(void **)
{
    pclk_gl_desc desc = {};
    enter_scratch_directory();
    if (run_shell(nullptr, "xrandr --newmode test 36 640 656 720 800 480 490 492 600 && "
                           "xrandr --addmode screen test && xrandr --output screen --mode test") ||
        pclk_init(nullptr) != PCLK_OK || !open_window(&desc) || !(gl = pclk_gl_create(&desc)))
        return -1;
    return run_shell(nullptr, "xdotool search --sync --name '^toolkit$' windowfocus --sync");
}

static int stop_game(void **)
{
    pclk_gl_destroy(gl);
    pclk_shutdown();
    close_window();
    return 0;
}

static int set_up(void **)
{
    attach_toolkit();
    assert_command("overlay off; key overlay F8");
    return 0;
}

static void f8_cycles_the_overlay_and_reaches_the_game(void **)
{
    attach_toolkit(); /* a second time */
    send_keys("key --delay 0 F8", 1);
    assert_overlay_mode(PCLK_OVERLAY_COMPACT);
    send_keys("key --delay 0 F8", 1);
    assert_overlay_mode(PCLK_OVERLAY_FULL);
    detach_toolkit();
    send_keys("key F8", 1);
    assert_overlay_mode(PCLK_OVERLAY_FULL);
}

static void a_held_key_counts_once(void **)
{
    game_key_events = (key_event_counts){};
    assert_int_equal(run_shell(nullptr, "xdotool keydown F8"), 0);
    wait_for_count(&game_key_events.repeats, 1);
    assert_overlay_mode(PCLK_OVERLAY_COMPACT);
    assert_int_equal(run_shell(nullptr, "xdotool keyup F8"), 0);
    wait_for_count(&game_key_events.releases, 1);
    assert_overlay_mode(PCLK_OVERLAY_COMPACT);
}

static void assert_hotkey(const char *binding, const char *action, int key_count)
{
    char text[128];
    pclk_format(text, sizeof text, "overlay off; key overlay %s", binding);
    assert_command(text);
    pclk_format(text, sizeof text, "key --delay 0 %s", action);
    send_keys(text, key_count);
    if (pclk_default_session.overlay.mode != PCLK_OVERLAY_COMPACT)
        fail_msg("\"xdotool %s\" did not trigger the binding %s once", text, binding);
}

static void every_named_key_can_be_bound(void **)
{
    static const struct {
        const char *binding, *keysym;
    } keys[] = {{"Space", "space"},
                {"Tab", "Tab"},
                {"Return", "Return"},
                {"Escape", "Escape"},
                {"Backspace", "BackSpace"},
                {"Insert", "Insert"},
                {"Delete", "Delete"},
                {"Home", "Home"},
                {"End", "End"},
                {"PageUp", "Prior"},
                {"PageDown", "Next"},
                {"Up", "Up"},
                {"Down", "Down"},
                {"Left", "Left"},
                {"Right", "Right"},
                {"Pause", "Pause"},
                {"ScrollLock", "Scroll_Lock"},
                {"PrintScreen", "Print"},
                {"F9", "F9"},
                {"F10", "F10"},
                {"F12", "F12"},
                {"P", "p"},
                {"7", "7"},
                {"/", "slash"},
                {"`", "grave"}};
    for (size_t i = 0; i < PCLK_LENGTH(keys); i++)
        assert_hotkey(keys[i].binding, keys[i].keysym, 1);
}

static void modifiers_must_match(void **)
{
    send_keys("key ctrl+F8", 2);
    assert_overlay_mode(PCLK_OVERLAY_OFF);
    assert_hotkey("Ctrl+P", "ctrl+p", 2);
    assert_hotkey("Alt+P", "alt+p", 2);
    assert_hotkey("Shift+P", "shift+p", 2);
}

/* Keycode 29 is Y in the US layout and Z in the German one; keycode 33 is P in the US layout. */
static void letters_follow_the_layout_or_else_the_us_position(void **)
{
    assert_int_equal(run_shell(nullptr, "setxkbmap de"), 0);
    send_keys("key space", 1); /* the toolkit reloads the layout by then */
    assert_hotkey("Z", "29", 1);
    assert_int_equal(run_shell(nullptr, "setxkbmap ru"), 0);
    send_keys("key space", 1);
    assert_hotkey("P", "33", 1);
}

/* Runs frames on the calling thread, and makes the first one probe the display. */
static void *render_frames(void *)
{
    set_context_current(true);
    pclk_process.next_probe_ns = 0;
    for (int i = 0; i < 4; i++) {
        pclk_frame_begin();
        pclk_gl_draw_overlay(gl, 64, 64);
    }
    return nullptr;
}

static void assert_conditions(const char *expected)
{
    assert_command("stop");
    const pclk_snapshot *snapshot = pclk_snapshot_create(PCLK_OVER_LAST_FRAME);
    assert_contains(snapshot->conditions, expected);
    pclk_snapshot_destroy(snapshot);
}

static void *render_and_release_context(void *)
{
    render_frames(nullptr);
    set_context_current(false);
    return nullptr;
}

static void a_render_thread_gets_the_refresh_rate(void **)
{
    assert_command("start");
    set_context_current(false);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, nullptr, render_and_release_context, nullptr), 0);
    pthread_join(thread, nullptr);
    set_context_current(true);
    assert_conditions("75 Hz");
}

static void the_swap_interval_is_reported(void **)
{
    assert_command("start");
    const bool has_vsync = set_swap_interval(1);
    print_message("the toolkit %s swap interval 1\n", has_vsync ? "accepted" : "rejected");
    render_frames(nullptr);
    assert_conditions(has_vsync ? "vsync at 75 Hz" : "immediate at 75 Hz");
    assert_command("start");
    set_swap_interval(0);
    render_frames(nullptr);
    assert_conditions("immediate at 75 Hz");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_render_thread_gets_the_refresh_rate, set_up),
        cmocka_unit_test_setup(the_swap_interval_is_reported, set_up),
        cmocka_unit_test_setup(f8_cycles_the_overlay_and_reaches_the_game, set_up),
        cmocka_unit_test_setup(a_held_key_counts_once, set_up),
        cmocka_unit_test_setup(every_named_key_can_be_bound, set_up),
        cmocka_unit_test_setup(modifiers_must_match, set_up),
        cmocka_unit_test_setup(letters_follow_the_layout_or_else_the_us_position, set_up)};
    return cmocka_run_group_tests(tests, start_game, stop_game);
}
