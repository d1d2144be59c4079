#include "cli/cli.h"
#include "os/os.h"
#include "tests/capture/capture_support.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void a_truncated_capture_reports_its_complete_frames(void **)
{
    /* In the middle of a line, at its end, and with the zeros that a power cut leaves. */
    static const char *const tails[] = {
        "printf '{\"type\":\"frame\",\"frame\":103,\"begin_ns\":10'", "true",
        "head -c 4096 /dev/zero"};
    for (size_t i = 0; i < PCLK_LENGTH(tails); i++) {
        char command[512];
        snprintf(command, sizeof command,
                 "{ sed '/\"frame\":102/q' " FORMAT_1_CAPTURE "; %s; } >cut.jsonl; " REPORT
                 "cut.jsonl --json 2>&1 >cut.json",
                 tails[i]);
        assert_contains(run_expecting_status(0, command), "truncated");
        assert_jq("cut.json", "[.frames, .truncated, .app]", "[3,true,\"kept\"]");
    }
    run_expecting_status(0, "head -n 1 " FORMAT_1_CAPTURE "| " REPORT
                            "- --json 2>/dev/null >cut.json");
    assert_jq("cut.json", "[.frames, .fps, .frame_ms, .truncated]", "[0,null,null,true]");
}

static void each_invalid_input_has_a_specific_error(void **)
{
    static const char *const cases[][2] = {
        {"true", "empty"},
        {"echo hello", "capture"},
        {"echo '{\"traceEvents\":[]}'", "capture"},
        {"head -c 40", "inside its header"},
        {"sed 1d", "line 1: this is not the header"},
        {"sed '1s/\"format\":1/\"format\":2/'", "format 2"},
        {"sed '1s/,/,\\n/g'", "jq, use -c"},
        {"cat - " FORMAT_1_CAPTURE, "a second capture"},
        {"sed '5s/:/;/'", "line 5: invalid JSON"},
        {"sed '5s/$/{}/'", "line 5: a line must be one JSON object"},
        {"sed '5s/$/ 7/'", "line 5: a line must be one JSON object"},
        {"sed '5s/\"type\"/\"sort\"/'", "no \"type\""},
        {"sed 's/\"frame_ns\":96/\"frame_ns\":-96/'",
         "\"frame_ns\" is -96000000; the range is 0 to"},
        {"sed 's/\"frame_ns\":96000000/\"frame_ns\":9e18/'",
         "\"frame_ns\" is 9000000000000000000; the range"},
        {"sed 's/\"frame_ns\":96000000/\"frame_ns\":1e999/'", "must be an integer"},
        {"sed 's/\"frame_ns\":96000000/\"frame_ns\":\"96\"/'", "must be an integer"},
        {"sed 's/\"frame_ns\":96000000,//'", "\"frame_ns\" is missing"},
        {"sed 's/\"shadow\":1000000/\"shadow\":-1/'", "\"shadow\" is -1; the range is 0 to"},
        {"sed 's/\"width\":1280/\"width\":65536/'", "\"width\" is 65536; the range is 0 to 65535"},
        {"sed 's/\"frame\":104/\"frame\":103/'", "frame 103 is out of order"},
        {"sed 's/\"begin_ns\":1016000000/\"begin_ns\":5/'", "frame 101 is out of order"},
        {"sed '/\"key\":\"shadow\"/d'", "defines the pass \"shadow\""},
        {"sed 's/\"parent\":8/\"parent\":9/'", "defines node 9"},
        {"sed 's/\"parent\":8/\"parent\":3/'", "a scope cannot be under a pass"},
        {"sed 's/\"node\":4,/\"node\":3,/'", "defined twice"},
        {"sed 's/\"key\":\"main\"/\"key\":\"shadow\"/'", "same key"},
        {"sed 's/\\(\\[11,1,[0-9,]*\\)/\\1,78/'", "defines node 78"},
        {"sed 's/\\[11,1,/[77,1,/'", "defines node 77"},
        {"{ head -n 1; tr '\\0' x </dev/zero; }", "longer than 32 MiB"},
        {"{ head -n 1; printf '{\"a\":%0999d\\n' 0 | tr 0 '['; }", "more than 32 levels"},
        {"{ head -n 1; printf '{\"a\":1%0999d}\\n' 0; }", "longer than 63 characters"},
        {"{ head -n 1; printf '{\"a\":[%02000000d\\n' 0 | sed 's/0/0,/g'; }",
         "more than 1048576 values"},
        {"{ head -n 1; seq 20000 | sed 's/.*/{\"type\":\"node\",\"node\":&,\"kind\":\"scope\","
         "\"name\":\"&\",\"key\":\"&\"}/'; }",
         "too many names"},
    };
    for (size_t i = 0; i < PCLK_LENGTH(cases); i++) {
        char command[512];
        snprintf(command, sizeof command, "%s <" FORMAT_1_CAPTURE "| " REPORT "- 2>&1",
                 cases[i][0]);
        assert_contains(run_expecting_status(2, command), cases[i][1]);
    }
    assert_contains(run_expecting_status(2, REPORT "absent.jsonl 2>&1"),
                    "absent.jsonl: No such file");
    assert_contains(run_expecting_status(2, REPORT ". 2>&1"), "directory");
}

/* Mostly replaces numbers with extreme values, which pass the parser and reach the later stages. */
static void mutate_capture(const char *original, uint64_t *seed, pclk_text *mutated)
{
    static const char *const numbers[] = {"0",
                                          "1",
                                          "-1",
                                          "7",
                                          "65535",
                                          "4294967295",
                                          "1152921504606846976",
                                          "-1152921504606846976",
                                          "9223372036854775807",
                                          "1e-300",
                                          "null",
                                          "[]",
                                          "{}"};
    const uint32_t mutation_interval = 50U << random_below(seed, 4);
    for (const char *cursor = original; *cursor; cursor++) {
        if (isdigit((unsigned char)*cursor) && strchr(":,[", cursor[-1]) &&
            !random_below(seed, mutation_interval)) {
            pclk_text_add(mutated, numbers[random_below(seed, PCLK_LENGTH(numbers))]);
            cursor += strspn(cursor, "0123456789.") - 1;
        } else if (*cursor == '\n' && cursor[1] && !random_below(seed, mutation_interval)) {
            cursor = strchr(cursor + 1, '\n') - 1;
        } else {
            const unsigned char byte = random_below(seed, 50000)
                                           ? (unsigned char)*cursor
                                           : (unsigned char)random_below(seed, 256);
            pclk_text_append(mutated, (const char *)&byte, 1);
        }
    }
}

static int report_quietly(const char *format, const char *selection)
{
    char arguments[4][32] = {"report", "mutated.jsonl"};
    snprintf(arguments[2], sizeof arguments[2], "%s", format);
    snprintf(arguments[3], sizeof arguments[3], "%s", selection);
    /* Replaces the streams instead of the descriptors, so that sanitizer reports stay visible. */
    FILE *const saved[] = {stdout, stderr};
    stdout = stderr = fopen("/dev/null", "w");
    optind = 0;
    const int status =
        cli_report(4, (char *[]){arguments[0], arguments[1], arguments[2], arguments[3], nullptr});
    fclose(stdout);
    stdout = saved[0];
    stderr = saved[1];
    return status;
}

static void mutated_captures_never_crash_a_report(void **)
{
    static const char *const formats[] = {"--match=*", "--json", "--csv", "--trace=out",
                                          "--html=out"};
    static const char *const selections[] = {"--from=0",      "--from=0",    "--to=0.1",
                                             "--range=fight", "--tag=level", "--segment=1"};
    char *original = read_whole_file(getenv("FORMAT_1_CAPTURE"));
    int outcomes[CLI_EXIT_BAD_INPUT + 1] = {};
    uint64_t seed = 1;
    for (size_t round = 0; round < 600; round++) {
        pclk_text mutated = {};
        mutate_capture(original, &seed, &mutated);
        write_whole_file("mutated.jsonl", mutated.bytes, mutated.length);
        pclk_text_free(&mutated);
        const int status = report_quietly(formats[round % PCLK_LENGTH(formats)],
                                          selections[round % PCLK_LENGTH(selections)]);
        assert_true(status == CLI_EXIT_OK || status == CLI_EXIT_BAD_INPUT);
        outcomes[status]++;
    }
    free(original);
    assert_true(outcomes[CLI_EXIT_OK] > 50 && outcomes[CLI_EXIT_BAD_INPUT] > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_truncated_capture_reports_its_complete_frames),
        cmocka_unit_test(each_invalid_input_has_a_specific_error),
        cmocka_unit_test(mutated_captures_never_crash_a_report),
    };
    return cmocka_run_group_tests(tests, set_up_scratch_directory, nullptr);
}
