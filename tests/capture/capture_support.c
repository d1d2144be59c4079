#include "tests/capture/capture_support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int set_up_scratch_directory(void **)
{
    enter_scratch_directory();
    return 0;
}

const char *run_expecting_status(int status, const char *command)
{
    static char *output;
    free(output);
    output = nullptr;
    const int actual = run_shell(&output, "%s", command);
    if (actual != status)
        fail_msg("exit status %d, not %d, from: %s\n%.2000s", actual, status, command, output);
    const size_t length = strlen(output);
    if (length > 0 && output[length - 1] == '\n')
        output[length - 1] = '\0';
    return output;
}

const char *run_jq(const char *filter, const char *file)
{
    static bool found;
    if (!found && !(found = run_shell(nullptr, "command -v jq >/dev/null") == 0))
        skip_for_missing_dependency("jq");
    char command[2048];
    snprintf(command, sizeof command, "jq -c '%s' %s", filter, file);
    return run_expecting_status(0, command);
}
