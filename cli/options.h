/* Table-driven option parsing for the subcommands. */
#ifndef PCLK_CLI_OPTIONS_H
#define PCLK_CLI_OPTIONS_H

#include "cli/cli.h"

constexpr int CLI_MAX_OPTIONS = 16;
constexpr int CLI_OPTIONS_PARSED = -1;

/* Exactly one destination pointer is set. Only a `flag` option takes no value. */
typedef struct cli_option {
    const char *name; /* with the leading "--" */
    char short_name;  /* must also be in the `short_options` string */
    bool *flag;
    const char **text;
    pclk_text *commands; /* repeated values are joined with "; " */
    double *number, min, max;
} cli_option;

/* Returns CLI_OPTIONS_PARSED, with `optind` at the first operand; or the exit status, after
 * printing `usage` for --help or an error. `short_options` is getopt's, and must contain ":h". */
int cli_parse_options(int argc, char **argv, const char *usage, const char *short_options,
                      const cli_option options[static CLI_MAX_OPTIONS]);

#endif
