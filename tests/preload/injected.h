/* Runs a program under `passclock run`, and reads its report with query_report_text or
 * query_report_number. */
#ifndef PCLK_TESTS_PRELOAD_INJECTED_H
#define PCLK_TESTS_PRELOAD_INJECTED_H

#include "tests/samples/sample_run.h"

/* Runs `launcher passclock run arguments`, which must succeed. Returns the output, which is
 * valid until the next call. */
const char *run_injected(const char *launcher, const char *arguments);

/* The names of the last run's passes, sorted and separated by commas. */
const char *get_pass_names(void);

void require_program(const char *name);

#define ISOLATED_TEST(test) cmocka_unit_test_setup(test, set_up_working_directory)

#endif
