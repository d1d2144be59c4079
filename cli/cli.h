/* Functions shared by the subcommands of `passclock`. */
#ifndef PCLK_CLI_CLI_H
#define PCLK_CLI_CLI_H

#include "export/summary_text.h"

constexpr int CLI_EXIT_OK = 0;
constexpr int CLI_EXIT_CHECK_FAILED = 1;
constexpr int CLI_EXIT_BAD_INPUT = 2;

/* argv[0] is the subcommand's name. Each handles --help and returns the exit status. */
int cli_run(int argc, char **argv);
int cli_report(int argc, char **argv);
int cli_compare(int argc, char **argv);
int cli_top(int argc, char **argv);
int cli_ctl(int argc, char **argv);
int cli_validate(int argc, char **argv);

/* Equivalent to `passclock report PATH`. */
void cli_print_summary(const char *path);

/* "passclock: MESSAGE" on stderr, with control characters escaped. cli_fail returns
 * CLI_EXIT_BAD_INPUT. */
PCLK_PRINTF(1, 2) void cli_notice(const char *format, ...);
PCLK_PRINTF(1, 2) int cli_fail(const char *format, ...);

/* Prints like cli_notice, and evaluates to false. */
#define cli_error(...) (cli_notice(__VA_ARGS__), false)

static inline bool cli_out_of_memory(void)
{
    return cli_error("out of memory");
}

/* Parses all of `text` as a number in [min, max], or prints an error that names `option`. */
bool cli_parse_number(const char *option, const char *text, double min, double max, double *value);

/* Returns stdout's width, UTF-8 support and colour support (a terminal, without NO_COLOR). */
pclk_text_style cli_get_stdout_style(void);

/* False, after a message, when stdout is redirected into a capture or a recording in progress. */
bool cli_check_stdout(void);

/* Writes `text` to stdout and clears it. Prints an error and returns false on failure. */
bool cli_print(pclk_text *text);

/* Shows "LABEL 42%" on stderr after the first second. A `fraction` of 1 clears it. */
void cli_show_progress(const char *label, double fraction);

#endif
