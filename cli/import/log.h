/* A log's frames, grouped by process and swap chain and buffered until a series is selected. */
#ifndef PCLK_CLI_IMPORT_LOG_H
#define PCLK_CLI_IMPORT_LOG_H

#include "cli/import/totals.h"
#include "util/array.h"
#include "util/hash_map.h"

constexpr int IMPORT_MAX_FRAMES = 20000000;
constexpr int IMPORT_MAX_SERIES = 10000;

typedef enum import_display_status {
    IMPORT_DISPLAY_UNKNOWN,
    IMPORT_DISPLAYED,
    IMPORT_NOT_DISPLAYED
} import_display_status;

/* A value that the log omits is NaN. */
typedef struct import_frame {
    double frame_ms;
    float gpu_ms;
    float present_ms;          /* in the present call that this row records */
    float app_start_ms;        /* from one start of the game's frame to the next */
    float display_latency_ms;  /* from the present call */
    float display_interval_ms; /* since the previous frame was displayed */
    uint8_t display_status;    /* an import_display_status */
    uint8_t present_mode;      /* a pclk_present_mode */
} import_frame;

typedef struct import_key {
    char app[128], process[24], swap_chain[40];
} import_key;

typedef struct import_series {
    import_key key;
    uint64_t rows, generated_rows;
    bool is_selected;         /* otherwise its rows are only counted */
    double last_displayed_ms; /* how long the latest displayed frame stayed on screen */
    PCLK_ARRAY(import_frame) frames;
    import_totals timestamps, frame_times; /* of `frames`, to recognise a total row */
} import_series;

/* Initialise as {.input = input}. */
typedef struct import_log {
    const cli_input *input;
    pclk_info info;
    bool between_presents;              /* a frame includes the previous row's present call */
    PCLK_ARRAY(import_series *) series; /* in order of first appearance */
    pclk_hash_map series_by_key;
    size_t frame_count;
    uint64_t total_row_count, first_total_line; /* of the spreadsheet totals */
} import_log;

/* Finds or adds a series. These return NULL or false after a message. */
import_series *import_log_get_series(import_log *log, const char *app, const char *process,
                                     const char *swap_chain);
/* Appends a frame whose values are all NaN. The pointer is valid until the next call. */
import_frame *import_log_add_frame(import_log *log, import_series *series);
/* Counts `row_count` rows from `line` on as totals. */
void import_log_count_total_rows(import_log *log, uint64_t line, uint64_t row_count);
/* Selects the series to report, prints the selection and emits its items. */
bool import_log_emit(import_log *log);
void import_log_free(import_log *log);

/* Copies into a character array, cutting what does not fit. */
#define IMPORT_COPY(array, text) pclk_copy_text((array), sizeof(array), (text))

#endif
