/* Tests `passclock run` as a wrapper: arguments, files, launchers, exit status and signals. */
#include "tests/layer/harness.h"

#include <string.h>

#define WAIT_FOR_CAPTURE "for _ in $(seq 1200); do [ -s run.jsonl ] && break; sleep 0.05; done; "

static void assert_files(const char *expected)
{
    assert_string_equal(expect_status(0, "LC_ALL=C ls -A"), expected);
}

static void invalid_options_are_rejected_before_the_game_starts(void **)
{
    static const char *const cases[][2] = {
        {"--frames 0", "--frames"},
        {"--frames 2.5", "whole number"},
        {"--seconds soon", "--seconds"},
        {"--frames 5 --seconds 1", "not both"},
        {"--fast", "unknown option '--fast'"},
        {"--exec 'start; overlya full'", "--exec: unknown command 'overlya'"},
        {"--exec 'tag \"open'", "quote is never closed"},
        {"-o missing/run.jsonl", "'missing/run.jsonl': No such file"},
        {"-o .", "Is a directory"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_contains(expect_status(2, RUN "%s -- touch started", cases[i][0]), cases[i][1]);
    assert_contains(expect_status(2, RUN "--frames"), "--frames needs a value");
    assert_contains(expect_status(2, RUN "--overlay"), "name a game");
    assert_contains(expect_status(2, RUN "-- ./no-such-game"), "cannot run './no-such-game'");
    assert_contains(expect_status(0, RUN "--help"), "%command%");
    assert_files("");
}

static void a_program_that_never_draws_writes_nothing(void **)
{
    write_whole_file("old.jsonl", "kept", 4);
    const char *output = expect_status(0, "TMPDIR=$PWD " RUN "-o old.jsonl -- sh -c 'ls; ls'");
    assert_contains(output, "never presented");
    assert_contains(output, "no use of OpenGL or Vulkan");
    assert_string_equal(expect_status(0, "cat old.jsonl"), "kept");
    assert_contains(expect_status(0, RUN "--" GAME "plain presents=0"), "it used Vulkan");
    assert_contains(expect_status(3, RUN "-- sh -c 'exit 3'"), "failed with status 3");
    assert_files("old.jsonl\n");
}

static void arguments_and_standard_streams_are_forwarded(void **)
{
    assert_string_equal(expect_status(0,
                                      "echo in | " RUN
                                      "sh -c 'cat; echo \"$1|$2\"' - --frames 'a b' 2>/dev/null"),
                        "in\n--frames|a b\n");
}

static void the_environment_is_preserved(void **)
{
    const char *output =
        expect_status(0, "LD_PRELOAD=libm.so.6 VK_INSTANCE_LAYERS=theirs XDG_DATA_DIRS= "
                         "ASAN_OPTIONS=verify_asan_link_order=0 " RUN "-- env");
    assert_contains(output, "inject.so:libm.so.6\n");
    assert_contains(output, "\nVK_INSTANCE_LAYERS=theirs\n");
    assert_contains(output, ":/usr/local/share:/usr/share\n");
}

static void frames_are_counted_exactly(void **)
{
    const char *output = expect_status(0, RUN "--frames 37 -o 'a \"b\\;c.jsonl' --" GAME "plain");
    assert_contains(output, "swapchain");
    assert_contains(output, "/a \"b\\;c.jsonl\n");
    const pclk_summary *summary = read_capture("a \"b\\;c.jsonl");
    assert_int_equal(summary->frames, 37);
    assert_int_equal(summary->all->gpu_busy.stats.n, 37);

    expect_status(0, RUN "--frames 1 -o one.jsonl --" GAME "plain");
    assert_int_equal(read_capture("one.jsonl")->frames, 1);

    /* A frame is the interval between two presents, so startup and teardown are not frames. */
    expect_status(0, RUN "--frames 37 -o short.jsonl --" GAME "plain presents=21");
    assert_int_equal(read_capture("short.jsonl")->frames, 20);
}

static void the_seconds_option_ends_the_run(void **)
{
    expect_status(0, RUN "--seconds 0.4 -o run.jsonl --" GAME "nothing sleep_ms=5");
    const pclk_group *all = read_capture("run.jsonl")->all;
    assert_true(all->seconds > 0.35);
    assert_true(all->seconds - all->frame.stats.max / 1000 < 0.41);
}

static void commands_run_before_the_first_frame(void **)
{
    expect_status(0, RUN "--frames 5 -o run.jsonl --exec 'autodump dump.txt' --" GAME "plain");
    assert_contains(expect_status(0, "cat dump.txt"), "swapchain");
    assert_contains(
        expect_status(0, RUN "--frames 5 -o run.jsonl --exec 'budget x' --" GAME "plain"),
        "usage: budget");
    assert_int_equal(read_capture("run.jsonl")->frames, 5);
}

static void default_names_never_overwrite(void **)
{
    expect_status(0,
                  "mkdir away; " RUN "--frames 3 -- sh -c 'cd away;" GAME "plain;" GAME "plain'");
    assert_string_equal(expect_status(0, "ls passclock-*-layer-game*.jsonl | wc -l"), "2\n");
}

static void two_processes_that_draw_never_share_a_file(void **)
{
    const char *output = expect_status(0, RUN "-o run.jsonl -- sh -c '" GAME
                                              "plain presents=11;" GAME "plain presents=41; true'");
    assert_contains(output, "/run.jsonl\n");
    assert_non_null(strstr(strstr(output, "the capture is"), "/run-layer-game.jsonl\n"));
    assert_files("run-layer-game.jsonl\nrun.jsonl\n");
    assert_int_equal(read_capture("run.jsonl")->frames, 10);
    assert_int_equal(read_capture("run-layer-game.jsonl")->frames, 40);
}

static void a_launcher_may_exit_before_the_game(void **)
{
    expect_status(5, RUN "-o run.jsonl -- sh -c '(sleep 0.3; exec" GAME
                         "plain presents=9 status=5) &'");
    assert_int_equal(read_capture("run.jsonl")->frames, 8);
}

static void a_game_may_exit_without_destroying_its_objects(void **)
{
    expect_status(42, RUN "--overlay -o run.jsonl --" GAME "plain presents=31 status=42");
    assert_int_equal(read_capture("run.jsonl")->frames, 30);
}

static void a_forked_child_does_not_write_the_capture(void **)
{
    expect_status(0, "ASAN_OPTIONS=detect_leaks=0 " RUN "-o run.jsonl --" GAME
                     "plain presents=31 fork=9");
    assert_files("run.jsonl\n");
    assert_int_equal(read_capture("run.jsonl")->frames, 30);
}

static void a_killed_game_keeps_its_frames_and_reports_the_signal(void **)
{
    const char *output = expect_status(128 + 9, RUN "-o run.jsonl -- sh -c 'echo $$ >pid; exec" GAME
                                                    "nothing sleep_ms=5' & " WAIT_FOR_CAPTURE
                                                    "kill -KILL $(cat pid); wait $!");
    assert_contains(output, "signal 9");
    assert_contains(output, "the capture is");
    assert_contains(output, "cut short");
    assert_true(read_capture("run.jsonl")->frames > 0);
}

static void a_signal_reaches_a_game_started_by_a_script(void **)
{
    const char *output = expect_status(128 + 15, RUN "-o run.jsonl -- sh -c '" GAME
                                                     "nothing sleep_ms=5; true' & " WAIT_FOR_CAPTURE
                                                     "kill $!; wait $!");
    assert_contains(output, "signal 15");
    assert_false(read_capture("run.jsonl")->info.truncated);
    assert_contains(
        expect_status(
            7, "rm run.jsonl; " RUN "-- sh -c 'trap \"echo caught; exit 7\" USR1; echo >run.jsonl; "
               "while sleep 0.05; do :; done' & " WAIT_FOR_CAPTURE "kill -USR1 $!; wait $!"),
        "caught");
}

static void a_full_disk_does_not_stop_the_game(void **)
{
    assert_contains(expect_status(6, RUN "-o /dev/full --" GAME "plain presents=20 status=6"),
                    "No space left");
}

static void a_game_that_links_passclock_is_counted_once(void **)
{
    static const char *const games[] = {"\"$GAME_SHARED\" plain", "\"$GAME_STATIC\" plain",
                                        "\"$GAME_SHARED\" plain init=5",
                                        "\"$GAME_STATIC\" plain init=5"};
    for (size_t i = 0; i < sizeof games / sizeof games[0]; i++) {
        expect_status(0, RUN "--frames 20 -o run.jsonl -- %s", games[i]);
        assert_files("run.jsonl\n");
        const pclk_summary *summary = read_capture("run.jsonl");
        assert_int_equal(summary->frames, 20);
        assert_int_equal(find_entry(summary, PCLK_LIST_SCOPES, "the game's own scope")->calls, 20);
        assert_int_equal(summary->all->lists[PCLK_LIST_PASSES].count, 0);
    }
}

static void the_layer_is_inactive_without_its_enable_variable(void **)
{
    assert_string_equal(expect_status(0, RUN
                                      "-- env -u PASSCLOCK_RUN PASSCLOCK='record own.jsonl'" GAME
                                      "plain presents=5 2>/dev/null"),
                        "");
    assert_files("");
}

static void an_installed_copy_can_be_moved(void **)
{
    require_program("meson");
    expect_status(0,
                  "meson install -C \"$BUILD_ROOT\" --no-rebuild --destdir \"$PWD/root\" && "
                  "mv \"root$PREFIX\" 'my tools' && "
                  "\"my tools/$BINDIR/passclock\" run --frames 9 -o run.jsonl --" GAME "nothing");
    assert_passes(read_capture("run.jsonl"), PASSES("swapchain"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(invalid_options_are_rejected_before_the_game_starts),
        TEST(a_program_that_never_draws_writes_nothing),
        TEST(arguments_and_standard_streams_are_forwarded),
        TEST(the_environment_is_preserved),
        TEST(frames_are_counted_exactly),
        TEST(the_seconds_option_ends_the_run),
        TEST(commands_run_before_the_first_frame),
        TEST(default_names_never_overwrite),
        TEST(two_processes_that_draw_never_share_a_file),
        TEST(a_launcher_may_exit_before_the_game),
        TEST(a_game_may_exit_without_destroying_its_objects),
        TEST(a_forked_child_does_not_write_the_capture),
        TEST(a_killed_game_keeps_its_frames_and_reports_the_signal),
        TEST(a_signal_reaches_a_game_started_by_a_script),
        TEST(a_full_disk_does_not_stop_the_game),
        TEST(a_game_that_links_passclock_is_counted_once),
        TEST(the_layer_is_inactive_without_its_enable_variable),
        TEST(an_installed_copy_can_be_moved),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
