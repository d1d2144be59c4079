/* The `passclock` command: dispatches to a subcommand. */
#include "cli/cli.h"
#include "os/os.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *description;
} subcommands[] = {
    {"run", cli_run, "profile an unmodified game"},
    {"report", cli_report, "summarise a capture or another tool's log"},
    {"compare", cli_compare, "show what changed between two captures"},
    {"top", cli_top, "watch a running game"},
    {"ctl", cli_ctl, "send commands to a running game"},
    {"validate", cli_validate, "check that GPU timings are true on this driver"},
};

static void print_usage(FILE *out)
{
    fputs("usage: passclock COMMAND [ARGUMENTS]\n\n", out);
    for (size_t i = 0; i < PCLK_LENGTH(subcommands); i++)
        fprintf(out, "  %-9s %s\n", subcommands[i].name, subcommands[i].description);
    fputs("\n'passclock COMMAND --help' describes one; 'passclock --version' gives the version.\n",
          out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return CLI_EXIT_BAD_INPUT;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return CLI_EXIT_OK;
    }
    if (strcmp(name, "--version") == 0) {
        puts("passclock " PCLK_VERSION);
        return CLI_EXIT_OK;
    }
    for (size_t i = 0; i < PCLK_LENGTH(subcommands); i++) {
        if (strcmp(name, subcommands[i].name) == 0)
            return subcommands[i].run(argc - 1, argv + 1);
    }
    return cli_fail("unknown command '%s'; try 'passclock --help'", name);
}
