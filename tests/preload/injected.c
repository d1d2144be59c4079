#include "tests/preload/injected.h"

#include <stdio.h>
#include <stdlib.h>

const char *run_injected(const char *launcher, const char *arguments)
{
    static char *output;
    free(output);
    remove("run.jsonl");
    const int status = run_shell(
        &output, "%s timeout 60 \"$PASSCLOCK_CLI\" run -o run.jsonl %s 2>&1", launcher, arguments);
    if (status != 0)
        fail_msg("the run exited with %d:\n%s", status, output);
    assert_int_equal(run_shell(nullptr, "\"$PASSCLOCK_CLI\" report run.jsonl --json >report.json"),
                     0);
    return output;
}

const char *get_pass_names(void)
{
    return query_report_text("[.gpu.passes[] | .path // .name] | sort | join(\",\")");
}

void require_program(const char *name)
{
    if (run_shell(nullptr, "command -v %s >/dev/null", name) != 0)
        skip_for_missing_dependency(name);
}
