/* Assigns spans to rows. Trace viewers require strict nesting within a row, so partially
 * overlapping spans are moved to extra rows. */
#ifndef PCLK_CLI_REPORT_TRACE_LAYOUT_H
#define PCLK_CLI_REPORT_TRACE_LAYOUT_H

#include "model/nodes.h"

constexpr uint16_t TRACE_MAX_ROWS = 64;

typedef struct trace_slice {
    int64_t begin_ns, end_ns;
    uint32_t track;
    pclk_node_id node;

    /* Set by the layout. */
    uint16_t row;         /* TRACE_MAX_ROWS: omitted, all rows are occupied */
    int64_t shown_end_ns; /* a few nanoseconds early, since viewers round */
    const struct trace_slice *parent;
} trace_slice;

/* Sorts by track and time, and assigns each slice a row. */
void trace_assign_rows(trace_slice *slices, size_t count, const pclk_nodes *nodes);

#endif
