/* File access for reports. The path "-" is standard input or output. A function that fails has
 * printed an error. */
#ifndef PCLK_CLI_REPORT_FILES_H
#define PCLK_CLI_REPORT_FILES_H

#include <stdio.h>

FILE *cli_open_input(const char *path);
/* Returns a seekable stream: a pipe is first copied to a temporary file. */
FILE *cli_open_seekable(const char *path);

/* Creates an unlinked file in TMPDIR. */
FILE *cli_open_temporary(void);
/* Makes a temporary file ready to read. False if any write to it failed. */
bool cli_rewind_temporary(FILE *file);

/* Whether both paths resolve to the same regular file. */
bool cli_would_overwrite(const char *input, const char *output);
/* Fails if `path` is a capture or is being written. Call it before generating the output. */
bool cli_check_output(const char *path);
/* Atomically replaces `path` with the contents of `temporary`. */
bool cli_save_output(FILE *temporary, const char *path);

#endif
