/* Reads part of an input: some of its frames, and the items that belong to them. */
#ifndef PCLK_CLI_REPORT_SELECTION_H
#define PCLK_CLI_REPORT_SELECTION_H

#include "analysis/summary.h"
#include "cli/input.h"

/* A frame must meet every condition. All zeros selects everything. */
typedef struct cli_selection {
    const char *tag;
    const char *range; /* every range of this name, or the checkpoint */
    uint32_t segment;  /* as numbered in the report, from 1 */
    /* The frame begins in [from, to), in seconds from the input's first frame. `to` 0: no end. */
    double from, to;
    /* Unless NULL, gets the begin of the input's first frame before any frame is forwarded. */
    int64_t *origin_ns;
} cli_selection;

/* The value of --segment. False after a message. */
bool cli_parse_segment(const char *text, uint32_t *segment);

/* Like cli_read_input. Notes, hitches and timelines are selected with their frames, and a range or
 * checkpoint when all its frames are. An empty selection is an error that lists the alternatives.
 */
bool cli_read_selected(const cli_input *input, const cli_selection *selection);

/* Adds `frame` without its samples, which suffices for segments and verdicts and uses far less
 * memory. Prints an error and returns false when out of memory. */
bool cli_analyse_frame_times(pclk_analyser *analyser, const pclk_frame *frame);

#endif
