#include "tests/samples/sample_run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *sample_api;

bool parse_sample_api(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s gl|vulkan\n", argv[0]);
        return false;
    }
    sample_api = argv[1];
    return true;
}

int set_up_working_directory(void **)
{
    enter_scratch_directory();
    return 0;
}

const char *record_sample(const char *video_driver, const char *flags)
{
    static char *output;
    free(output);
    remove("run.jsonl");
    const int status = run_shell(&output,
                                 "SDL_VIDEODRIVER=%s PASSCLOCK='record run.jsonl' "
                                 "\"$SAMPLES\"/sample-%s %s 2>&1",
                                 video_driver, sample_api, flags);
    if (status != 0) {
        fputs(output, stderr);
        fail_msg("the sample exited with %d", status);
    }
    assert_int_equal(run_shell(nullptr, "\"$PASSCLOCK_CLI\" report run.jsonl --json >report.json"),
                     0);
    return output;
}

const char *query_report_text(const char *filter)
{
    static char *text;
    free(text);
    if (run_shell(&text, "jq --exit-status --join-output '%s' report.json", filter) != 0)
        fail_msg("the report has no %s", filter);
    return text;
}

double query_report_number(const char *filter)
{
    const char *text = query_report_text(filter);
    char *end;
    const double number = strtod(text, &end);
    if (end == text || *end)
        fail_msg("%s is '%s', not a number", filter, text);
    return number;
}
