/* test-window default|rebound GAME ARGS...: sends key presses to a game's window, and reads the
 * overlay's state from the screen. It runs under with-display.
 *
 * Each run starts only one game, because after these focus changes Weston 10 sometimes crashes
 * when the game's window closes. */
#include "os/os.h"
#include "overlay/layout_cursor.h"
#include "tests/support/support.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int TIMEOUT_SECONDS = 30;

static char **game_command;
static const char *cycle_key = "key F8";
static pid_t game_pid;
static Display *display;
static Window game_window;

typedef struct screen_state {
    pclk_overlay_mode mode;
    bool recording;
} screen_state;

/* The panel's width distinguishes the compact mode from the full one. */
static screen_state read_screen(void)
{
    const int width = DisplayWidth(display, 0);
    const int height = DisplayHeight(display, 0);
    XImage *image = XGetImage(display, DefaultRootWindow(display), 0, 0, (unsigned)width,
                              (unsigned)height, AllPlanes, ZPixmap);
    assert_non_null(image);
    screen_state state = {};
    int max_run_length = 0;
    for (int y = 0; y < height; y++) {
        const uint32_t *row =
            (const uint32_t *)(image->data + (ptrdiff_t)y * image->bytes_per_line);
        for (int x = 1, run_length = 0; x < width; x++) {
            const pclk_colour colour = row[x] & 0xffffff;
            run_length = colour == PCLK_COLOUR_PANEL ? run_length + 1 : 0;
            max_run_length = PCLK_MAX(max_run_length, run_length);
            state.recording |= colour == PCLK_COLOUR_RECORDING;
        }
    }
    XDestroyImage(image);
    state.mode = max_run_length > 400   ? PCLK_OVERLAY_FULL
                 : max_run_length > 150 ? PCLK_OVERLAY_COMPACT
                                        : PCLK_OVERLAY_OFF;
    return state;
}

#define WAIT_UNTIL(condition)                                                           \
    for (const int64_t start = pclk_os_get_time_ns(); !(condition);) {                  \
        if (pclk_os_get_time_ns() - start > MS(1000 * TIMEOUT_SECONDS))                 \
            fail_msg("timeout after %d s waiting for %s", TIMEOUT_SECONDS, #condition); \
        pclk_os_sleep_ns(MS(40));                                                       \
    }

/* Waits for `mode`, which must then persist for `duration_ms`. A screenshot may capture an
 * incomplete present, so a single mismatch is tolerated. */
static void expect_mode(pclk_overlay_mode mode, double duration_ms)
{
    WAIT_UNTIL(read_screen().mode == mode);
    for (const int64_t end = pclk_os_get_time_ns() + MS(duration_ms);
         pclk_os_get_time_ns() < end;) {
        const bool is_unchanged = read_screen().mode == mode;
        pclk_os_sleep_ns(MS(60));
        assert_true(is_unchanged || read_screen().mode == mode);
    }
}

static void send_keys(const char *action)
{
    assert_int_equal(run_shell(nullptr, "xdotool %s", action), 0);
}

static void set_focus(Window window)
{
    XSetInputFocus(display, window, RevertToNone, CurrentTime);
    XSync(display, False);
    pclk_os_sleep_ns(MS(300));
}

/* Weston may not restore the game's keyboard focus after an X focus change, but a click does.
 * Weston updates the pointer position only on motion. */
static void focus_game(void)
{
    set_focus(game_window);
    assert_int_equal(
        run_shell(nullptr,
                  "xdotool mousemove 9 99 sleep 0.1 mousemove %d %d sleep 0.1 click 1 sleep 0.3",
                  DisplayWidth(display, 0) / 2, DisplayHeight(display, 0) / 2),
        0);
}

/* The game starts in the full overlay mode, whose appearance signals that it is ready. */
static int start_game(void **)
{
    display = XOpenDisplay(nullptr);
    if (!display ||
        posix_spawnp(&game_pid, game_command[0], nullptr, nullptr, game_command, environ))
        return -1;
    WAIT_UNTIL(read_screen().mode == PCLK_OVERLAY_FULL);
    /* There is no window manager to give the focus. */
    const Window root = DefaultRootWindow(display);
    int x, y;
    XTranslateCoordinates(display, root, root, DisplayWidth(display, 0) / 2,
                          DisplayHeight(display, 0) / 2, &x, &y, &game_window);
    focus_game();
    send_keys(cycle_key);
    WAIT_UNTIL(read_screen().mode == PCLK_OVERLAY_OFF);
    return 0;
}

static int stop_game(void **)
{
    int status;
    const bool is_running = waitpid(game_pid, &status, WNOHANG) == 0;
    if (is_running) {
        kill(game_pid, SIGTERM);
        waitpid(game_pid, &status, 0);
    }
    XCloseDisplay(display);
    return is_running ? 0 : -1;
}

/* Each test starts and ends with the overlay off. */
static void f8_cycles_the_modes_with_zero_length_presses(void **)
{
    expect_mode(PCLK_OVERLAY_OFF, 0);
    send_keys("key --delay 0 F8");
    expect_mode(PCLK_OVERLAY_COMPACT, 200);
    send_keys("key --delay 0 F8");
    expect_mode(PCLK_OVERLAY_FULL, 200);
    send_keys("key --delay 0 F8");
    expect_mode(PCLK_OVERLAY_OFF, 200);
}

static void turn_off_from_compact(void)
{
    send_keys("key F8");
    expect_mode(PCLK_OVERLAY_FULL, 0);
    send_keys("key F8");
    expect_mode(PCLK_OVERLAY_OFF, 0);
}

static void a_held_key_counts_once(void **)
{
    send_keys("keydown F8");
    expect_mode(PCLK_OVERLAY_COMPACT, 1200);
    send_keys("keyup F8");
    turn_off_from_compact();
}

static void keys_are_ignored_without_the_focus(void **)
{
    const Window other =
        XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 4, 4, 0, 0, 0);
    XMapWindow(display, other);
    set_focus(other);
    send_keys("key F8");
    expect_mode(PCLK_OVERLAY_OFF, 700);
    focus_game();
    send_keys("key F8");
    expect_mode(PCLK_OVERLAY_COMPACT, 200);
    turn_off_from_compact();
}

static void shift_f8_toggles_recording(void **)
{
    send_keys("key F8");
    expect_mode(PCLK_OVERLAY_COMPACT, 200);
    const bool was_recording = read_screen().recording;
    send_keys("key shift+F8");
    WAIT_UNTIL(read_screen().recording != was_recording);
    expect_mode(PCLK_OVERLAY_COMPACT, 0);
    send_keys("key shift+F8");
    WAIT_UNTIL(read_screen().recording == was_recording);
    turn_off_from_compact();
}

static void a_rebound_letter_works_in_a_russian_layout(void **)
{
    send_keys("key F8");
    expect_mode(PCLK_OVERLAY_OFF, 500);
    send_keys("key ctrl+p");
    expect_mode(PCLK_OVERLAY_COMPACT, 200);
    assert_int_equal(run_shell(nullptr, "setxkbmap ru"), 0);
    send_keys("keydown ctrl key 33 keyup ctrl"); /* keycode 33 is P in the US layout */
    expect_mode(PCLK_OVERLAY_FULL, 200);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return EXIT_FAILURE;
    game_command = &argv[2];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(f8_cycles_the_modes_with_zero_length_presses),
        cmocka_unit_test(a_held_key_counts_once),
        cmocka_unit_test(keys_are_ignored_without_the_focus),
        cmocka_unit_test(shift_f8_toggles_recording)};
    const struct CMUnitTest rebound[] = {
        cmocka_unit_test(a_rebound_letter_works_in_a_russian_layout)};
    enter_scratch_directory();
    if (strcmp(argv[1], "rebound") == 0) {
        setenv("PASSCLOCK", "overlay full; key overlay ctrl+P", 1);
        cycle_key = "key ctrl+p";
        return cmocka_run_group_tests(rebound, start_game, stop_game);
    }
    setenv("PASSCLOCK", "overlay full", 1);
    return cmocka_run_group_tests(tests, start_game, stop_game);
}
