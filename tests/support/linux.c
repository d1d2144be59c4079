#include "tests/support/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char scratch_root[] = "/tmp/passclock-test-XXXXXX";
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *, [[maybe_unused]] int type,
                        struct FTW *)
{
    return remove(path);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void enter_scratch_directory(void)
{
    if (!scratch_owner) {
        assert_non_null(mkdtemp(scratch_root));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    char path[sizeof scratch_root + 8];
    snprintf(path, sizeof path, "%s/XXXXXX", scratch_root);
    assert_non_null(mkdtemp(path));
    assert_int_equal(chdir(path), 0);
    setenv("XDG_CACHE_HOME", path, 1);
}

int run_shell(char **output, const char *format, ...)
{
    char command[8192];
    va_list args;
    va_start(args, format);
    const int length = vsnprintf(command, sizeof command, format, args);
    va_end(args);
    assert_in_range(length, 1, sizeof command - 1);

    FILE *pipe = popen(command, "r");
    if (!pipe) {
        fail_msg("cannot run %s", command);
        abort();
    }
    char *text = read_stream(pipe);
    const int status = pclose(pipe);
    if (output)
        *output = text;
    else
        free(text);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
