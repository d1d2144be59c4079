/* `passclock top` and `ctl` against a real process. */
#include "tests/support/support.h"

#include "cli/live/game.h"
#include "cli/live/view.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIVE_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

static pid_t game;
static char *output;

static pid_t start_game(void)
{
    int ready[2];
    assert_int_equal(pipe(ready), 0);
    const pid_t child = fork();
    if (child == 0) {
        dup2(ready[1], STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", "exec \"$LIVE_GAME\"", (char *)nullptr);
        _exit(127);
    }
    close(ready[1]);
    char line[8];
    assert_true(read(ready[0], line, sizeof line) > 0);
    close(ready[0]);
    return child;
}

static void kill_game(pid_t *pid)
{
    if (*pid) {
        kill(*pid, SIGKILL);
        waitpid(*pid, nullptr, 0);
    }
    *pid = 0;
}

static int set_up(void **)
{
    enter_scratch_directory();
    game = start_game();
    return 0;
}

static int tear_down(void **)
{
    kill_game(&game);
    free(output);
    output = nullptr;
    return 0;
}

static int run_passclock(const char *subcommand, pid_t pid, const char *extra_arguments)
{
    char number[16] = "";
    if (pid)
        snprintf(number, sizeof number, "%d", pid);
    free(output);
    return run_shell(&output, "\"$PASSCLOCK_CLI\" %s %s %s 2>&1", subcommand, number,
                     extra_arguments);
}

static void open_game(cli_game *connection)
{
    char number[16];
    snprintf(number, sizeof number, "%d", game);
    assert_true(cli_game_open(connection, number));
}

static void ctl_starts_capture_and_top_shows_it(void **)
{
    assert_int_equal(run_passclock("top", game, ""), 0);
    assert_contains(output, "little\\x1b[2Jgame");
    assert_contains(output, "is running; capture is off");
    assert_int_equal(run_passclock("ctl", game, "start"), 0);
    assert_string_equal(output, "capture is on\n");
    assert_int_equal(run_passclock("top", game, ""), 0);
    assert_contains(output, "cpu: CPU-limited");
    assert_not_contains(output, "headroom");
    assert_contains(output, "100.00 fps");
    assert_contains(strstr(output, "think"), "40.0%");
    assert_int_equal(run_passclock("ctl", game, "'stop; dump' from-afar.txt"), 0);
    assert_int_equal(access("from-afar.txt", R_OK), 0);
}

static void bad_requests_exit_2_with_the_cause(void **)
{
    assert_int_equal(run_passclock("ctl", game, "explode"), 2);
    assert_contains(output, "unknown command 'explode'");
    assert_int_equal(run_passclock("ctl", getpid(), "start"), 2);
    assert_contains(output, "is not running passclock");
    assert_int_equal(run_passclock("top", 0, "banana"), 2);
    assert_contains(output, "'banana' is not a process id");
}

static void top_selects_a_single_game_and_lists_several(void **)
{
    char expected_text[32];
    snprintf(expected_text, sizeof expected_text, "%d", game);
    /* If other games are running, the list of games must include this one. */
    run_passclock("top", 0, "");
    assert_contains(output, expected_text);
    pid_t second = start_game();
    const int status = run_passclock("top", 0, "");
    snprintf(expected_text, sizeof expected_text, "%d (little", second);
    kill_game(&second);
    assert_int_equal(status, 2);
    assert_contains(output, "several games");
    assert_contains(output, expected_text);
}

static void a_paused_game_still_replies(void **)
{
    assert_int_equal(run_passclock("ctl", game, "start"), 0);
    kill(game, SIGUSR1);
    assert_int_equal(run_passclock("ctl", game, "status"), 0);
    assert_int_equal(run_passclock("top", game, ""), 0);
    assert_contains(output, "is paused; capture is on");
}

static void a_command_that_a_stopped_game_missed_never_runs(void **)
{
    kill(game, SIGSTOP);
    assert_int_equal(run_passclock("top", game, ""), 0);
    assert_contains(output, "paused, and not answering");
    assert_int_equal(run_passclock("ctl", game, "start"), 2);
    assert_contains(output, "nothing was done");
    kill(game, SIGCONT);
    assert_int_equal(run_passclock("ctl", game, "status"), 0);
    assert_contains(output, "capture     off");
}

static void a_killed_game_leaves_no_shared_memory(void **)
{
    cli_game connection;
    open_game(&connection);
    struct stat status;
    assert_int_equal(fstat((int)connection.shared.handle, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    assert_int_equal(status.st_nlink, 0); /* no name in any file system */
    assert_true(cli_game_is_alive(&connection));
    const pid_t pid = game;
    kill_game(&game);
    assert_false(cli_game_is_alive(&connection));
    cli_game_close(&connection);
    assert_int_equal(run_passclock("top", pid, ""), 2);
    assert_contains(output, "there is no process");
}

static void a_faulty_reader_cannot_stop_the_game(void **)
{
    assert_int_equal(run_passclock("ctl", game, "start"), 0);
    cli_game connection;
    open_game(&connection);
    assert_int_equal(ftruncate((int)connection.shared.handle, 0), -1);
    assert_int_equal(errno, EPERM);
    uint64_t seed = 5;
    unsigned char *bytes = connection.shared.memory;
    for (size_t i = offsetof(pclk_live_region, frame_heartbeat); i < connection.shared.size; i++)
        bytes[i] = (unsigned char)(0x80 + random_below(&seed, 0x80));
    connection.region->mailbox = PCLK_MAILBOX_REQUESTED;
    usleep(300000);
    cli_game_close(&connection);
    assert_int_equal(run_passclock("top", game, ""), 0);
    assert_contains(output, "100.00 fps");
}

static void a_faulty_game_cannot_crash_the_reader(void **)
{
    static pclk_live_region region;
    static pclk_live_metrics figures;
    for (uint64_t first_seed = 1; first_seed <= 30; first_seed++) {
        uint64_t seed = first_seed;
        for (size_t i = 0; i < PCLK_LENGTH(region.metrics); i++)
            region.metrics[i] = random_below(&seed, random_below(&seed, 2) ? UINT32_MAX : 10);
        region.sequence = 2;
        assert_true(cli_live_read(&region, &figures));
        pclk_text text = {};
        cli_live_write(&text, &figures, &(pclk_text_style){.columns = 200});
        assert_not_contains(text.bytes, "\033");
        pclk_text_free(&text);
    }
    region.sequence = 3; /* the writer terminated during an update */
    assert_false(cli_live_read(&region, &figures));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LIVE_TEST(ctl_starts_capture_and_top_shows_it),
        LIVE_TEST(bad_requests_exit_2_with_the_cause),
        LIVE_TEST(top_selects_a_single_game_and_lists_several),
        LIVE_TEST(a_paused_game_still_replies),
        LIVE_TEST(a_command_that_a_stopped_game_missed_never_runs),
        LIVE_TEST(a_killed_game_leaves_no_shared_memory),
        LIVE_TEST(a_faulty_reader_cannot_stop_the_game),
        LIVE_TEST(a_faulty_game_cannot_crash_the_reader),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
