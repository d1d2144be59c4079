/* Writes captures of a synthetic workload and runs passclock compare on them. */
#ifndef PCLK_TESTS_COMPARE_FIXTURE_H
#define PCLK_TESTS_COMPARE_FIXTURE_H

#include "tests/compare/workload.h"
#include "tests/support/support.h"

#include <yajl/yajl_tree.h>

/* 400 frames, GPU-bound at 10 ms. */
extern const workload base;

/* Writes `count` consecutive workloads. The seed depends on the first two characters of `path`. */
void write_capture(const char *path, const workload *parts, size_t count);
/* Writes the files "a" and "b". */
void write_capture_pair(const workload *a, const workload *b);

/* Returns the exit status. `output` gets stdout and stderr with a space for each line break,
 * because sentences wrap. `json` gets the parsed output, or NULL if that is not JSON. */
int run_compare(const char *arguments);
extern char *output;
extern yajl_val json;

/* These fail the test if the value is missing. */
yajl_val get_member(yajl_val object, const char *key);
double get_number(yajl_val object, const char *key);
const char *get_string(yajl_val object, const char *key);
yajl_val get_element(yajl_val object, const char *key, size_t index);

#endif
