#include "tests/faults/child.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int CHILD_TIMEOUT_S = 60;

static bool is_forked_child;

/* LeakSanitizer's hook. A forked child inherits the heap but only one thread, so every block that
 * another thread was using is unreachable there. The parent's own check covers those blocks. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return is_forked_child;
}

pid_t child_start(void (*body)(void))
{
    fflush(nullptr);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child > 0)
        return child;
    is_forked_child = true;
    /* Otherwise cmocka would run the remaining tests in the child too. */
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    static const int caught_by_cmocka[] = {SIGFPE, SIGILL, SIGSEGV, SIGBUS, SIGSYS};
    for (size_t i = 0; i < sizeof caught_by_cmocka / sizeof *caught_by_cmocka; i++)
        signal(caught_by_cmocka[i], SIG_DFL);
    alarm(CHILD_TIMEOUT_S);
    body();
    _exit(0);
}

int child_wait(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int count_directory_entries(const char *directory)
{
    DIR *entries = opendir(directory);
    int count = 0;
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        count += entry->d_name[0] != '.';
    assert_true(entries && closedir(entries) == 0);
    return count;
}

int count_in_file(const char *path, const char *substring)
{
    if (access(path, F_OK) != 0)
        return 0;
    char *text = read_whole_file(path);
    int count = 0;
    for (const char *match = text; match && (match = strstr(match, substring)); match++)
        count++;
    free(text);
    return count;
}
