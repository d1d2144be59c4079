/* A sparse column of per-frame values, stored in the text encoding that columns.js decodes.
 *
 * A number is a base64 VLQ, as in source maps. A cell starts with |total| * 2, plus 1 if a mask of
 * CELL_ bits (column.c) follows; the fields that the mask names come after it. */
#ifndef PCLK_CLI_HTML_COLUMN_H
#define PCLK_CLI_HTML_COLUMN_H

#include "export/json.h"
#include "util/array.h"

/* The values of one row. They are integers, held as doubles so that a sum cannot overflow. */
typedef struct html_cell {
    uint64_t row;
    uint64_t count, calls, flagged_count; /* `count` values, of which `flagged_count` had a flag */
    double total, min, max;
} html_cell;

/* Zero-initialised means empty. */
typedef struct html_column {
    pclk_text text;
    uint64_t cell_count, next_row;
} html_column;

/* The position of each row's first frame, ascending from 0. Empty means a row for each frame. */
typedef PCLK_ARRAY(uint64_t) html_rows;

/* Appends one value. `row` must not be below an earlier one. Returns false when out of memory. */
bool html_column_add(html_column *column, uint64_t row, int64_t value, uint32_t calls,
                     bool is_flagged);
/* Writes [cell count, text], with the cells in each of `rows` merged. */
void html_column_write(const html_column *column, const html_rows *rows, pclk_json *json,
                       const char *key);

#endif
