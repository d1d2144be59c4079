/* Detects rows of totals, such as SUM or AVERAGE, that were added in a spreadsheet. */
#ifndef PCLK_CLI_IMPORT_TOTALS_H
#define PCLK_CLI_IMPORT_TOTALS_H

#include "cli/import/csv_reader.h"

typedef enum import_aggregate {
    IMPORT_SUM = 1,
    IMPORT_MEAN = 2,
    IMPORT_MIN = 4,
    IMPORT_MAX = 8
} import_aggregate;

/* Of one column's values so far. Zero-initialised means empty. */
typedef struct import_totals {
    size_t count;
    double sum, min, max;
} import_totals;

/* Ignores NaN. */
void import_totals_add(import_totals *totals, double value);

/* The import_aggregate bits that `value` equals, allowing for a spreadsheet's rounding. 0 for NaN,
 * and for a column of under two values. */
unsigned import_totals_match(const import_totals *totals, double value);

/* Whether the cell has a word such as "Total" or "avg", or is a formula. */
bool import_is_total_label(const char *cell);
bool import_row_has_total_label(const import_row *row);

#endif
