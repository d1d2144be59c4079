/* A running game, reached through its live region. */
#ifndef PCLK_CLI_LIVE_GAME_H
#define PCLK_CLI_LIVE_GAME_H

#include "export/live_region.h"
#include "os/os.h"
#include "util/string_buffer.h"

typedef struct cli_game {
    long pid;
    char app[sizeof((pclk_live_region *)0)->app];
    pclk_shared_memory shared;
    pclk_live_region *region;
} cli_game;

/* If `pid` is NULL, opens the only running game. Prints an error and returns false on failure. */
bool cli_game_open(cli_game *game, const char *pid);
void cli_game_close(cli_game *game);

/* False once it has exited, been killed or shut passclock down. */
bool cli_game_is_alive(const cli_game *game);

/* Runs `commands` and appends the reply, escaped for a terminal. On a timeout the request is
 * cancelled and `reply` gets the error. Returns true if the commands succeeded. */
bool cli_game_run_commands(const cli_game *game, const char *commands, pclk_text *reply);

#endif
