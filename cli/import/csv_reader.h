/* Rows, column names and numbers of a CSV file, as a tool or a spreadsheet wrote it. */
#ifndef PCLK_CLI_IMPORT_CSV_READER_H
#define PCLK_CLI_IMPORT_CSV_READER_H

#include "cli/import/source.h"

constexpr int IMPORT_MAX_COLUMNS = 1024;
constexpr int IMPORT_NO_COLUMN = -1;

/* Never empty: blank rows are skipped, and empty cells at the end are not counted. */
typedef struct import_row {
    uint64_t line;
    bool unterminated; /* the file ends without a line end */
    int count;
    const char *bytes;
    uint32_t offsets[IMPORT_MAX_COLUMNS];
} import_row;

/* Returns false to stop reading. */
typedef bool (*import_row_fn)(void *user, const import_row *row);

/* Reads from the current chunk to the end. False when stopped, or after a message. */
bool import_csv_read(import_source *source, char separator, import_row_fn on_row, void *user);
/* Passes the current chunk's rows to `on_row` without consuming the chunk. */
void import_csv_peek(const import_source *source, char separator, import_row_fn on_row, void *user);

/* "" for a column that the row lacks. */
const char *import_get_cell(const import_row *row, int column);
/* Compares only letters, digits and #, in any case. `name` is in lower case. */
bool import_match_name(const char *text, const char *name);
/* The first cell with that name, or IMPORT_NO_COLUMN. */
int import_find_column(const import_row *header, const char *name);

/* Parser state for the numbers of one file, which must all use the same decimal separator. */
typedef struct import_number_parser {
    const cli_input *input;
    char decimal_separator; /* 0 until one is seen */
    uint64_t separator_line;
} import_number_parser;

/* Stores NaN for a missing value such as "NA". Prints an error and returns false for other text. */
bool import_parse_number(import_number_parser *numbers, const import_row *row, int column,
                         double *value);
/* NaN for a cell that is not a number, with no message. */
double import_peek_number(const import_row *row, int column);

#endif
