#include "tests/support/support.h"

#include <windows.h>

#include <stdlib.h>

int setenv(const char *name, const char *value, int overwrite)
{
    return overwrite || !getenv(name) ? _putenv_s(name, value) : 0;
}

int unsetenv(const char *name)
{
    return _putenv_s(name, "");
}

/* The directories remain in TEMP, which tests/ports/run cleans. */
void enter_scratch_directory(void)
{
    static unsigned count;
    char temp[MAX_PATH], path[2 * MAX_PATH];
    assert_true(GetTempPathA(sizeof temp, temp));
    do
        snprintf(path, sizeof path, "%spassclock-test-%lu-%u", temp, GetCurrentProcessId(),
                 count++);
    while (!CreateDirectoryA(path, nullptr) && GetLastError() == ERROR_ALREADY_EXISTS);
    assert_true(SetCurrentDirectoryA(path));
    setenv("LOCALAPPDATA", path, 1);
}

int run_shell([[maybe_unused]] char **output, [[maybe_unused]] const char *format, ...)
{
    print_message("skipped: needs a POSIX shell\n");
    skip();
    abort();
}
