/* The command line of passclock compare. */
#ifndef PCLK_CLI_COMPARE_OPTIONS_H
#define PCLK_CLI_COMPARE_OPTIONS_H

#include "analysis/compare_run.h"
#include "cli/report/selection.h"

#include <string.h>

typedef enum compare_format {
    COMPARE_FORMAT_TEXT,
    COMPARE_FORMAT_JSON,
    COMPARE_FORMAT_MARKDOWN
} compare_format;

typedef struct compare_side_options {
    const char *paths[PCLK_COMPARE_MAX_RUNS];
    size_t path_count;
    const char *app;
    cli_selection selection;
    bool has_from; /* --from replaces the detection of loading */
} compare_side_options;

typedef struct compare_options {
    compare_side_options sides[2];
    compare_format format; /* of stdout */
    const char *html_path;
    double limit_percent; /* NaN without --fail-above */
    bool shows_help;
} compare_options;

extern const char compare_usage[];

/* Returns false, after a message, for bad usage. */
bool compare_parse_options(int argc, char **argv, compare_options *options);

static inline bool compare_has_html_on_stdout(const compare_options *options)
{
    return options->html_path && strcmp(options->html_path, "-") == 0;
}

#endif
