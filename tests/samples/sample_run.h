/* Runs the sample under test, as a user would, and reads its report. */
#ifndef PCLK_TESTS_SAMPLE_RUN_H
#define PCLK_TESTS_SAMPLE_RUN_H

#include "tests/support/support.h"

/* "gl" or "vulkan". */
extern const char *sample_api;

/* Takes the API from the test's command line. */
bool parse_sample_api(int argc, char **argv);

/* A cmocka set-up: moves into an empty directory. */
int set_up_working_directory(void **state);

/* Runs and records the sample on SDL's "x11" or "wayland" driver, and asserts success. Returns its
 * output, which is valid until the next run. */
const char *record_sample(const char *video_driver, const char *flags);

/* Apply a jq filter to the JSON report of the last run. The text lasts until the next call. */
const char *query_report_text(const char *filter);
double query_report_number(const char *filter);

#endif
