/* The input is a capture or another tool's log. Its size picks the command that reads it. */
#include "tests/faults/fuzzers/fuzzer.h"
#include "tests/support/support.h"

#include "cli/cli.h"
#include "os/os.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_ARGUMENTS = 8;

static int run_subcommand(int (*command)(int argc, char **argv), const char *first_option,
                          const char *second_option)
{
    char line[128], *argv[MAX_ARGUMENTS] = {};
    pclk_format(line, sizeof line, "passclock input %s %s", first_option, second_option);
    int argc = 0;
    for (char *argument = strtok(line, " "); argument; argument = strtok(nullptr, " "))
        argv[argc++] = argument;
    optind = 0;
    return command(argc, argv);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const output_formats[] = {
        "", "--json", "--csv", "--csv --checkpoints", "--trace=output", "--html=output"};
    static const char *const selections[] = {"", "--to=0.1", "--range=fight", "--tag=level",
                                             "--segment=1"};
    static bool has_directory;
    if (!has_directory)
        enter_scratch_directory();
    has_directory = true;
    write_whole_file("input", data, size);

    const size_t format_index = size % (PCLK_LENGTH(output_formats) + 1);
    const int status = format_index < PCLK_LENGTH(output_formats)
                           ? run_subcommand(cli_report, output_formats[format_index],
                                            selections[size % PCLK_LENGTH(selections)])
                           : run_subcommand(cli_compare, "input", size % 2 ? "--json" : "");
    /* A comparison of a file with itself never reports a regression. */
    if (status != CLI_EXIT_OK && status != CLI_EXIT_BAD_INPUT)
        abort();
    return 0;
}
