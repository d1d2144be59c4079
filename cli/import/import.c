/* Detects a log's format, and passes the rows of a CSV log to that format's callbacks. */
#include "cli/import/import.h"

#include "cli/import/formats.h"
#include "os/file_kind.h"
#include "os/os.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct csv_import {
    import_log *log;
    const import_csv_format *format;
    void *state;
    bool is_summary;
    uint64_t header_line;
    int header_cells, previous_cells;
} csv_import;

static bool has_column(const void *row, const char *name)
{
    return import_find_column(row, name) != IMPORT_NO_COLUMN;
}

static bool detect_header(void *user, const import_row *row)
{
    csv_import *csv = user;
    const pclk_log_format format = pclk_detect_log_format(has_column, row);
    if (format != PCLK_LOG_FORMAT_NONE)
        csv->format = format == PCLK_LOG_FORMAT_MANGOHUD ? &import_mangohud : &import_presentmon;
    csv->is_summary |= has_column(row, "averagefps") || has_column(row, "averagefpsapplication");
    csv->header_line = row->line;
    return !csv->format;
}

static bool on_row(void *user, const import_row *row)
{
    csv_import *csv = user;
    const cli_input *input = csv->log->input;
    if (row->line < csv->header_line) {
        csv->format->read_preamble(csv->state, csv->log, row);
        return true;
    }
    if (row->line == csv->header_line) {
        csv->header_cells = csv->previous_cells = row->count;
        return csv->format->read_header(csv->state, csv->log, row);
    }
    if (csv->format->is_total_row(csv->state, row)) {
        import_log_count_total_rows(csv->log, row->line, 1);
        return true;
    }
    if (row->count > csv->header_cells)
        return import_fail(input,
                           "line %" PRIu64 " has %d cells under a header of %d, so its columns are "
                           "ambiguous; decimal commas do that: record with LC_NUMERIC=C",
                           row->line, row->count, csv->header_cells);
    if (row->unterminated && row->count < csv->previous_cells) {
        csv->log->info.truncated = true;
        import_notice(input, "it is truncated in line %" PRIu64 "; reading the rows before it",
                      row->line);
        return true;
    }
    csv->previous_cells = row->count;
    return csv->format->read_row(csv->state, csv->log, row);
}

static bool read_csv(import_source *source, csv_import *csv, char separator)
{
    const import_csv_format *format = csv->format;
    csv->state = calloc(1, format->state_size);
    if (!csv->state)
        return import_fail(source->input, "out of memory");
    const bool ok = import_csv_read(source, separator, on_row, csv) &&
                    (!format->finish || format->finish(csv->state, csv->log));
    free(csv->state);
    return ok;
}

static bool read_log(import_source *source, import_log *log)
{
    size_t start = 0;
    while (start < source->size && isspace((unsigned char)source->text[start]))
        start++;
    if (start == source->size)
        return import_fail(log->input, "it is empty");
    if (source->text[start] == '{')
        return import_read_capframex(source, log);

    csv_import csv = {.log = log};
    for (const char *separator = ",;\t"; *separator; separator++) {
        import_csv_peek(source, *separator, detect_header, &csv);
        if (csv.format)
            return read_csv(source, &csv, *separator);
    }
    if (csv.is_summary)
        return import_fail(log->input, "this is a summary of a run, without its frames; give the "
                                       "frame log that was written beside it");
    if (memchr(source->text, '\0', source->size))
        return import_fail(log->input, "it is not text: unpack an archive, save a workbook as CSV, "
                                       "or give UTF-16 its byte-order mark");
    return import_fail(log->input,
                       "it is neither a passclock capture nor a MangoHud, PresentMon, "
                       "OCAT or CapFrameX log: it has no header row in any of those formats");
}

bool cli_import(const cli_input *input, import_source *source)
{
    import_log log = {.input = input};
    const bool ok = read_log(source, &log) && import_log_emit(&log);
    import_log_free(&log);
    return ok;
}
