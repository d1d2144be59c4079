/* A new session on a fake clock, with capture on, in an empty directory. */
#ifndef PCLK_TESTS_CORE_FIXTURE_H
#define PCLK_TESTS_CORE_FIXTURE_H

#include "tests/support/support.h"

constexpr double EXACT = 1e-9;
#define SESSION_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

extern fake_time clocks;
/* The number of calls to the log callback for each diagnostic, and its last message. */
extern _Atomic unsigned log_counts[PCLK_DIAG_COUNT];
extern char last_log_message[512];

void log_diagnostic(void *user, pclk_diag code, const char *message);

int set_up(void **state);
int tear_down(void **state);

/* Replaces the session. Its log and, unless `uses_real_clock`, its time source are filled in. */
void restart_session(pclk_desc desc, bool uses_real_clock);

void simulate_work(double ms);
void simulate_sleep(double ms);
void run_phase(pclk_phase phase_id, double work_ms, double idle_ms);
void run_scope(const char *name, double ms);
void run_plain_frames(int count, double ms);

pclk_overview query_overview(pclk_over over);
/* Fails the test unless exactly one metric matches. */
pclk_figure query_metric(pclk_over over, const char *pattern);

/* The part of `text` from `heading` to the next "== ". It is valid until the next call. */
const char *find_section(const char *text, const char *heading);
/* The cell in the row named `row`, under the nearest heading `column` above it. */
double read_table_cell(const char *text, const char *row, const char *column);

#endif
