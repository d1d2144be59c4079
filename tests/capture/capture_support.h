/* Helpers for the capture tests. jq is the independent reader of all output. */
#ifndef PCLK_TESTS_CAPTURE_SUPPORT_H
#define PCLK_TESTS_CAPTURE_SUPPORT_H

#include "tests/support/support.h"

/* For shell commands. */
#define REPORT "\"$PASSCLOCK_CLI\" report "
#define FORMAT_1_CAPTURE "\"$FORMAT_1_CAPTURE\" "

/* A group set-up. */
int set_up_scratch_directory(void **state);

/* Runs a shell command that must exit with `status`. Returns its stdout without the final newline,
 * valid until the next call. */
const char *run_expecting_status(int status, const char *command);

/* Returns the output of `jq -c FILTER FILE`, like run_expecting_status. `filter` must not contain a
 * single quote. */
const char *run_jq(const char *filter, const char *file);
#define assert_jq(file, filter, expected) assert_string_equal(run_jq(filter, file), expected)

#endif
