/* A report as CSV, with a column for each node that ran. Described in docs/report.md. */
#ifndef PCLK_CLI_REPORT_CSV_WRITER_H
#define PCLK_CLI_REPORT_CSV_WRITER_H

#include "analysis/summary.h"

/* The columns are known only after the last frame, so the frames are spooled to a temporary file. A
 * function that fails has printed an error. */
typedef struct cli_csv cli_csv;

cli_csv *cli_csv_create(pclk_nodes *nodes);
void cli_csv_destroy(cli_csv *csv);
bool cli_csv_add(cli_csv *csv, const pclk_item *item);

/* These print to stdout. `summary` covers the same items; times are relative to `origin_ns`. */
bool cli_csv_print_frames(cli_csv *csv, const pclk_summary *summary, int64_t origin_ns);
bool cli_csv_print_checkpoints(pclk_nodes *nodes, const pclk_summary *summary, int64_t origin_ns);

#endif
