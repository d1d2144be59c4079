#include "cli/live/game.h"

#include "cli/cli.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

constexpr int POLL_NS = 5000000;
constexpr int ACCEPT_TIMEOUT_POLLS = 600;  /* 3 s */
constexpr int REPLY_TIMEOUT_POLLS = 12000; /* a minute */
constexpr int MAX_PID = 1 << 30;

static int attach_game(cli_game *game, long pid)
{
    *game = (cli_game){.pid = pid};
    int error = pclk_shared_memory_open(&game->shared, pid, sizeof *game->region);
    if (error)
        return error;
    game->region = game->shared.memory;
    if (game->region->magic != PCLK_LIVE_MAGIC)
        error = ENOENT;
    else if (game->region->version != PCLK_LIVE_VERSION)
        error = EPROTO;
    else
        memcpy(game->app, game->region->app, sizeof game->app - 1);
    if (error)
        cli_game_close(game);
    return error;
}

static bool open_by_pid(cli_game *game, const char *text)
{
    char *end;
    const long pid = strtol(text, &end, 10);
    if (end == text || *end || pid < 1 || pid > MAX_PID)
        return cli_error("'%s' is not a process id", text);
    const int error = attach_game(game, pid);
    if (error == ESRCH)
        cli_notice("there is no process %ld", pid);
    else if (error == ENOENT)
        cli_notice("process %ld is not running passclock", pid);
    else if (error == EPROTO)
        cli_notice("process %ld runs a passclock with an incompatible live region version", pid);
    else if (error)
        cli_notice("cannot open the live region of process %ld: %s", pid, strerror(error));
    return error == 0;
}

static bool open_only_game(cli_game *game)
{
    DIR *processes = opendir("/proc");
    pclk_text found = {};
    unsigned count = 0;
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        const long pid = strtol(entry->d_name, nullptr, 10);
        cli_game candidate;
        if (pid < 1 || attach_game(&candidate, pid) != 0)
            continue;
        pclk_text_printf(&found, "%s%ld (%s)", count ? ", " : "", pid, candidate.app);
        if (count++ == 0)
            *game = candidate;
        else
            cli_game_close(&candidate);
    }
    if (processes)
        closedir(processes);
    if (count == 0) {
        cli_notice(
            "none of this user's processes is running passclock; start one with 'passclock run'");
    } else if (count > 1) {
        cli_notice("several games are running; name one: %s", pclk_text_get_string(&found));
        cli_game_close(game);
    }
    pclk_text_free(&found);
    return count == 1;
}

bool cli_game_open(cli_game *game, const char *pid)
{
    return pid ? open_by_pid(game, pid) : open_only_game(game);
}

void cli_game_close(cli_game *game)
{
    pclk_shared_memory_close(&game->shared);
    game->region = nullptr;
}

bool cli_game_is_alive(const cli_game *game)
{
    /* The mapping remains valid after the game exits, so test whether it can be opened again. */
    cli_game probe;
    if (game->region->magic != PCLK_LIVE_MAGIC || attach_game(&probe, game->pid) != 0)
        return false;
    cli_game_close(&probe);
    return true;
}

/* True when the mailbox has left `state`. */
static bool wait_for_state_change(const cli_game *game, pclk_mailbox_state state, int polls)
{
    for (; game->region->mailbox == state; polls--) {
        if (polls == 0 || !cli_game_is_alive(game))
            return game->region->mailbox != state;
        game->region->update_requested = 1;
        pclk_os_sleep_ns(POLL_NS);
    }
    return true;
}

static void add_reply(const pclk_live_region *region, pclk_text *reply)
{
    char *copy = strndup(region->reply, sizeof region->reply);
    if (!copy) {
        reply->failed = true;
        return;
    }
    const bool is_truncated = strlen(copy) + 4 >= sizeof region->reply;
    for (char *rest = copy; rest && *rest;) {
        pclk_text_add_escaped(reply, strsep(&rest, "\n"), 0);
        pclk_text_add(reply, "\n");
    }
    if (is_truncated)
        pclk_text_add(reply, "(cut at 1 MiB; 'dump' has it all)\n");
    free(copy);
}

/* Returns an error message, or NULL if the game replied. */
static const char *send_request(const cli_game *game, const char *commands)
{
    pclk_live_region *region = game->region;
    /* Cancel any request that a killed client left in the mailbox. */
    uint32_t expected = PCLK_MAILBOX_REQUESTED;
    atomic_compare_exchange_strong(&region->mailbox, &expected, PCLK_MAILBOX_IDLE);
    if (!wait_for_state_change(game, PCLK_MAILBOX_RUNNING, ACCEPT_TIMEOUT_POLLS))
        return "the game is still busy with an earlier command";

    pclk_copy_text(region->request, sizeof region->request, commands);
    region->mailbox = expected = PCLK_MAILBOX_REQUESTED;
    if (!wait_for_state_change(game, PCLK_MAILBOX_REQUESTED, ACCEPT_TIMEOUT_POLLS) &&
        atomic_compare_exchange_strong(&region->mailbox, &expected, PCLK_MAILBOX_IDLE))
        return "the game did not answer, so nothing was done; is it paused?";
    return wait_for_state_change(game, PCLK_MAILBOX_RUNNING, REPLY_TIMEOUT_POLLS)
               ? nullptr
               : "the game accepted the command but did not finish it within 60 s";
}

bool cli_game_run_commands(const cli_game *game, const char *commands, pclk_text *reply)
{
    if (strlen(commands) >= PCLK_LIVE_REQUEST_BYTES) {
        pclk_text_printf(reply, "commands are limited to %d bytes\n", PCLK_LIVE_REQUEST_BYTES - 1);
        return false;
    }
    /* Serialises clients. The game never takes this lock. */
    flock((int)game->shared.handle, LOCK_EX);
    const char *error = send_request(game, commands);
    const bool succeeded = !error && game->region->reply_status == PCLK_OK;
    if (error)
        pclk_text_printf(reply, "%s\n", cli_game_is_alive(game) ? error : "the game is gone");
    else
        add_reply(game->region, reply);
    flock((int)game->shared.handle, LOCK_UN);
    return succeeded;
}
