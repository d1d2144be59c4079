#include "cli/cli.h"
#include "cli/live/game.h"

#include <stdio.h>
#include <string.h>

static const char usage[] =
    "usage: passclock ctl PID [COMMANDS]\n"
    "\n"
    "Runs commands in a running game and prints the reply. 'help' lists them, and with none it\n"
    "shows the last 60 frames. The game writes any files, so a relative path starts from its\n"
    "directory.\n";

int cli_ctl(int argc, char **argv)
{
    if (argc < 2)
        return cli_fail("ctl needs a process id; try 'passclock ctl --help'");
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        fputs(usage, stdout);
        return CLI_EXIT_OK;
    }
    cli_game game;
    if (!cli_game_open(&game, argv[1]))
        return CLI_EXIT_BAD_INPUT;
    pclk_text commands = {}, reply = {};
    for (int i = 2; i < argc; i++)
        pclk_text_printf(&commands, "%s%s", i > 2 ? " " : "", argv[i]);
    bool succeeded = cli_game_run_commands(&game, pclk_text_get_string(&commands), &reply);
    if (succeeded)
        succeeded = cli_print(&reply);
    else
        fprintf(stderr, "passclock: %s", pclk_text_get_string(&reply));
    pclk_text_free(&commands);
    pclk_text_free(&reply);
    cli_game_close(&game);
    return succeeded ? CLI_EXIT_OK : CLI_EXIT_BAD_INPUT;
}
