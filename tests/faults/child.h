/* Child processes, for tests that exit, hang or cannot be undone, and checks on their files. */
#ifndef PCLK_TESTS_FAULTS_CHILD_H
#define PCLK_TESTS_FAULTS_CHILD_H

#include "tests/support/support.h"

#include <sys/types.h>

/* The child exits with 0 when `body` returns, aborts on a failed assertion, and is killed if it
 * takes a minute. */
pid_t child_start(void (*body)(void));
/* Its exit status, or 128 plus the signal that killed it. */
int child_wait(pid_t child);
#define assert_child_succeeds(body) assert_int_equal(child_wait(child_start(body)), 0)

/* In a directory such as /proc/self/fd. */
int count_directory_entries(const char *directory);
/* The occurrences of `substring` in the file; 0 when there is no file. */
int count_in_file(const char *path, const char *substring);

/* Requires that many frames, and the end line once. */
#define assert_complete_recording(path, frames)                        \
    do {                                                               \
        assert_int_equal(count_in_file(path, RECORDED_FRAME), frames); \
        assert_int_equal(count_in_file(path, RECORDED_END), 1);        \
    } while (0)
#define RECORDED_FRAME "\"type\":\"frame\""
#define RECORDED_END "\"type\":\"end\""

#endif
