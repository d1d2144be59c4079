/* Items as Chrome trace JSON, which Perfetto opens. Described in docs/report.md. */
#ifndef PCLK_CLI_REPORT_TRACE_H
#define PCLK_CLI_REPORT_TRACE_H

#include "model/records.h"

#include <stdio.h>

/* A function that fails has printed an error. Write errors only set the stream's error flag. */
typedef struct cli_trace cli_trace;

/* `*origin_ns` becomes time 0. It is read from the first frame on. */
cli_trace *cli_trace_create(pclk_nodes *nodes, FILE *file, const int64_t *origin_ns);
void cli_trace_destroy(cli_trace *trace);
bool cli_trace_add(cli_trace *trace, const pclk_item *item);
bool cli_trace_finish(cli_trace *trace);

#endif
