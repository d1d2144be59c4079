/* Shared test support: cmocka, a fake clock, seeded random numbers, scratch files and a shell. */
#ifndef PCLK_TESTS_SUPPORT_H
#define PCLK_TESTS_SUPPORT_H

#include <passclock/passclock.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include <cmocka.h>

#define MS(milliseconds) ((int64_t)((milliseconds) * 1e6 + 0.5))

/* Fails on NaN too. */
#define assert_near(actual, expected, tolerance) \
    check_near((double)(actual), (double)(expected), (tolerance), #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains((text), (part), true, __FILE__, __LINE__)
#define assert_not_contains(text, part) check_contains((text), (part), false, __FILE__, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *expression,
                const char *file, int line);
void check_contains(const char *text, const char *part, bool is_expected, const char *file,
                    int line);

/* Skips the test, or fails it when the CI variable is set. */
void skip_for_missing_dependency(const char *dependency);

/* Whether the test runs in the suite `long`, where it uses more frames or rounds. */
bool is_long_run(void);

/* All zeros is a clock at time 0. */
typedef struct fake_time {
    _Atomic int64_t now_ns, cpu_ns;
} fake_time;

pclk_time_source make_fake_time_source(fake_time *time);
void fake_work(fake_time *time, double ms);
void fake_sleep(fake_time *time, double ms);

/* Every seed value is valid. */
uint32_t random_below(uint64_t *seed, uint32_t limit);
double random_unit(uint64_t *seed);

/* Moves into a new empty directory, removed at exit, which is also the cache directory. */
void enter_scratch_directory(void);
/* The caller frees the text. Both fail the test if it cannot be read. */
char *read_stream(FILE *stream);
char *read_whole_file(const char *path);
void write_whole_file(const char *path, const void *bytes, size_t size);

/* Runs a shell command and returns its exit status. `output`, unless NULL, gets its stdout, which
 * the caller frees. Skips the test on Windows. */
PCLK_PRINTF(2, 3) int run_shell(char **output, const char *format, ...);

/* Runs `commands` and asserts success. The reply is valid until the next call. */
const char *assert_command(const char *commands);

#ifdef _WIN32
int setenv(const char *name, const char *value, int overwrite);
int unsetenv(const char *name);
#endif

#endif
