/* One reader for each tool's format. A function that returns false has printed an error. */
#ifndef PCLK_CLI_IMPORT_FORMATS_H
#define PCLK_CLI_IMPORT_FORMATS_H

#include "cli/import/csv_reader.h"
#include "cli/import/log.h"

/* Callbacks for a CSV format. They share `state_size` bytes of zero-initialised state. */
typedef struct import_csv_format {
    size_t state_size;
    void (*read_preamble)(void *state, import_log *log, const import_row *row);
    bool (*read_header)(void *state, import_log *log, const import_row *row);
    /* Whether the row is a spreadsheet total. Has no side effects; read_row gets the other rows. */
    bool (*is_total_row)(const void *state, const import_row *row);
    bool (*read_row)(void *state, import_log *log, const import_row *row);
    bool (*finish)(void *state, import_log *log); /* may be NULL */
} import_csv_format;

extern const import_csv_format import_mangohud;
extern const import_csv_format import_presentmon; /* also OCAT, and CapFrameX's CSV */

bool import_read_capframex(import_source *source, import_log *log);

#endif
