/* MangoHud's log. It declares neither its time unit nor whether each row is one frame. */
#include "cli/import/formats.h"

#include "cli/import/totals.h"
#include "os/os.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <string.h>

enum {
    MILLISECONDS, /* from 0.6.9 */
    MICROSECONDS,
    UNIT_COUNT
};

/* More consecutive non-frame rows than this indicate a corrupt log, not a block of totals. */
constexpr size_t MAX_TRAILING_TOTALS = 16;

static const double ns_per_unit[UNIT_COUNT] = {1e6, 1e3};

/* The number of rows that are consistent with a time unit. */
typedef struct unit_votes {
    size_t rate_count; /* fps times frametime is about a second */
    size_t step_count; /* `elapsed` moved by about the frame time */
} unit_votes;

/* NaN for a cell without a number. */
typedef struct row_values {
    double fps, frame_time, elapsed;
} row_values;

/* Statistics of a prefix of the rows. */
typedef struct row_statistics {
    unit_votes units[UNIT_COUNT];
    size_t rates, steps, backward_steps, row_count;
    double first_elapsed, last_elapsed, last_frame_time;
    import_totals fps, frame_time, elapsed;
} row_statistics;

typedef struct mangohud {
    import_number_parser numbers;
    import_series *series;
    bool system_row_is_next;
    int gpu, ram, driver;
    int fps, frame_time, elapsed;
    row_statistics all_rows;
    row_statistics confirmed_rows; /* up to the last confirmed frame */
    uint64_t first_unconfirmed_line;
} mangohud;

static void read_preamble(void *state, import_log *log, const import_row *row)
{
    mangohud *self = state;
    /* The values are not quoted, so a comma in a name shifts them; `ram` is then no number. */
    if (self->system_row_is_next && isdigit((unsigned char)import_get_cell(row, self->ram)[0]) &&
        !strchr(import_get_cell(row, self->ram), ')')) {
        IMPORT_COPY(log->info.device.gpu, import_get_cell(row, self->gpu));
        IMPORT_COPY(log->info.device.driver, import_get_cell(row, self->driver));
    }
    self->gpu = import_find_column(row, "gpu");
    self->ram = import_find_column(row, "ram");
    self->driver = import_find_column(row, "driver");
    self->system_row_is_next = import_find_column(row, "kernel") != IMPORT_NO_COLUMN;
}

/* Only the file name identifies the game: GAME_2024-05-17_20-15-09.csv. */
static void parse_app_name(char *app, size_t size, const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    for (const char *position = strchr(name, '_'); position; position = strchr(position + 1, '_')) {
        if (fnmatch("_[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]_*", position, 0) == 0) {
            const size_t length = (size_t)(position - name);
            pclk_copy_text(app, length < size ? length + 1 : size, name);
            return;
        }
    }
}

static void reset_rows(mangohud *self)
{
    self->all_rows = self->confirmed_rows =
        (row_statistics){.first_elapsed = NAN, .last_elapsed = NAN};
    self->series->frames.count = 0;
}

static bool read_header(void *state, import_log *log, const import_row *header)
{
    mangohud *self = state;
    self->numbers.input = log->input;
    self->fps = import_find_column(header, "fps");
    self->frame_time = import_find_column(header, "frametime");
    self->elapsed = import_find_column(header, "elapsed");
    IMPORT_COPY(log->info.source, "MangoHud");
    parse_app_name(log->info.app, sizeof log->info.app, log->input->path);
    if (self->fps == IMPORT_NO_COLUMN)
        return import_fail(log->input, "without its fps column, a MangoHud log's frametime could "
                                       "be in milliseconds or microseconds");
    self->series = import_log_get_series(log, "", "", "");
    if (self->series)
        reset_rows(self);
    return self->series != nullptr;
}

/* A spreadsheet rounds `elapsed` to six digits, and versions differ in which row a step is on. */
static bool step_matches(const row_statistics *previous, const row_values *row, int unit)
{
    const double step = row->elapsed - previous->last_elapsed, unit_ns = ns_per_unit[unit];
    const double error = fmin(fabs(step - row->frame_time * unit_ns),
                              fabs(step - previous->last_frame_time * unit_ns));
    return error <= 0.2 * row->frame_time * unit_ns + 1e-5 * row->elapsed;
}

/* fps times frametime, which is 1 for a frame in that unit. */
static double get_rate_product(const row_values *row, int unit)
{
    return row->fps * row->frame_time * ns_per_unit[unit] / 1e9;
}

/* Old versions smooth fps, so the tolerance is wide. */
static bool rate_matches(const row_values *row, int unit)
{
    return get_rate_product(row, unit) > 0.2 && get_rate_product(row, unit) < 5;
}

/* Returns the unit that matches most rows; on a tie, milliseconds. */
static int choose_unit(const row_statistics *rows)
{
    return rows->units[MICROSECONDS].rate_count > rows->rates / 2 ? MICROSECONDS : MILLISECONDS;
}

static void add_row(row_statistics *rows, const row_values *row)
{
    const bool has_step = isfinite(row->elapsed - rows->last_elapsed);
    rows->rates += row->fps * row->frame_time > 0;
    rows->steps += has_step;
    rows->backward_steps += row->elapsed < rows->last_elapsed;
    for (int unit = 0; unit < UNIT_COUNT; unit++) {
        rows->units[unit].rate_count += rate_matches(row, unit);
        rows->units[unit].step_count += has_step && step_matches(rows, row, unit);
    }
    if (rows->row_count++ == 0)
        rows->first_elapsed = row->elapsed;
    rows->last_elapsed = row->elapsed;
    rows->last_frame_time = row->frame_time;
    import_totals_add(&rows->fps, row->fps);
    import_totals_add(&rows->frame_time, row->frame_time);
    import_totals_add(&rows->elapsed, row->elapsed);
}

/* --- Spreadsheet totals. A frame time alone is inconclusive: a real one can equal any total. ---
 */

static bool is_blank_or_sum(const import_totals *totals, double value)
{
    return isnan(value) || (import_totals_match(totals, value) & IMPORT_SUM);
}

static bool is_next_in_time(const row_statistics *previous, const row_values *row)
{
    return row->elapsed >= previous->last_elapsed &&
           step_matches(previous, row, choose_unit(previous));
}

static bool is_total_row(const void *state, const import_row *row)
{
    const mangohud *self = state;
    const row_statistics *previous = &self->confirmed_rows;
    const row_values values = {.fps = import_peek_number(row, self->fps),
                               .frame_time = import_peek_number(row, self->frame_time),
                               .elapsed = import_peek_number(row, self->elapsed)};
    if ((import_totals_match(&previous->frame_time, values.frame_time) & IMPORT_SUM) &&
        is_blank_or_sum(&previous->fps, values.fps) &&
        is_blank_or_sum(&previous->elapsed, values.elapsed))
        return true;
    /* A label on a frame is an annotation, such as "max" beside the slowest. */
    const bool is_frame = values.elapsed != previous->last_elapsed &&
                          (previous->row_count == 0 ? rate_matches(&values, MILLISECONDS) ||
                                                          rate_matches(&values, MICROSECONDS)
                                                    : is_next_in_time(previous, &values));
    const bool has_only_frame_time = !isnan(values.frame_time) &&
                                     !*import_get_cell(row, self->fps) &&
                                     !*import_get_cell(row, self->elapsed);
    return has_only_frame_time || (!is_frame && import_row_has_total_label(row));
}

/* Returns false for a row that counts as a total unless a confirmed frame follows it. */
static bool is_confirmed_frame(const mangohud *self, const row_values *row)
{
    const row_statistics *previous = &self->confirmed_rows;
    if (previous->row_count == 0)
        return true;
    const int unit = choose_unit(previous);
    const unsigned aggregates = import_totals_match(&previous->fps, row->fps) &
                                import_totals_match(&previous->frame_time, row->frame_time);
    /* Each frame's fps is the reciprocal of its time, which is not so of two means or maxima. */
    const bool is_reciprocal = fabs(get_rate_product(row, unit) - 1) < 1e-3;
    if (isnan(row->elapsed))
        return rate_matches(row, unit) &&
               (!aggregates || (self->elapsed == IMPORT_NO_COLUMN && is_reciprocal));
    if (row->elapsed == previous->last_elapsed) /* rounded by a spreadsheet, or the maximum */
        return is_reciprocal || !(aggregates & IMPORT_MAX);
    return is_next_in_time(&self->all_rows, row) ||
           (!(row->elapsed < previous->last_elapsed) && rate_matches(row, unit));
}

/* The first row is a total if `elapsed` decreases in the next row by other than one frame time. A
 * decrease of one frame time indicates a log sorted in reverse. */
static bool is_first_row_a_total(const mangohud *self, const row_values *next_row)
{
    const row_statistics *rows = &self->all_rows;
    if (rows->row_count != 1 || !(next_row->elapsed < rows->first_elapsed))
        return false;
    row_values mirrored = *next_row;
    mirrored.elapsed = 2 * rows->first_elapsed - next_row->elapsed;
    return !step_matches(rows, &mirrored, MILLISECONDS) &&
           !step_matches(rows, &mirrored, MICROSECONDS);
}

static void drop_trailing_totals(mangohud *self, import_log *log)
{
    const size_t count = self->all_rows.row_count - self->confirmed_rows.row_count;
    if (count == 0 || count > PCLK_MIN(self->confirmed_rows.row_count, MAX_TRAILING_TOTALS))
        return;
    import_log_count_total_rows(log, self->first_unconfirmed_line, count);
    self->series->frames.count -= count;
    self->all_rows = self->confirmed_rows;
}

/* --- Frames --- */

static bool read_row(void *state, import_log *log, const import_row *row)
{
    mangohud *self = state;
    row_values values;
    if (!import_parse_number(&self->numbers, row, self->fps, &values.fps) ||
        !import_parse_number(&self->numbers, row, self->frame_time, &values.frame_time) ||
        !import_parse_number(&self->numbers, row, self->elapsed, &values.elapsed))
        return false;
    if (is_first_row_a_total(self, &values)) {
        import_log_count_total_rows(log, self->first_unconfirmed_line, 1);
        reset_rows(self);
    }
    import_frame *frame = import_log_add_frame(log, self->series);
    if (!frame)
        return false;
    frame->frame_ms = values.frame_time;

    const bool is_confirmed = is_confirmed_frame(self, &values);
    if (self->all_rows.row_count == self->confirmed_rows.row_count)
        self->first_unconfirmed_line = row->line;
    add_row(&self->all_rows, &values);
    if (is_confirmed)
        self->confirmed_rows = self->all_rows;
    return true;
}

static bool finish_import(void *state, import_log *log)
{
    mangohud *self = state;
    import_series *series = self->series;
    if (series->frames.count == 0)
        return true;
    drop_trailing_totals(self, log);
    const row_statistics *rows = &self->all_rows;
    const int unit = choose_unit(rows);
    if (rows->units[unit].rate_count <= rows->rates / 2)
        return import_fail(log->input, "its frametime column matches its fps column neither in "
                                       "milliseconds nor in microseconds");
    const bool is_continuous = rows->units[unit].step_count * 2 >= rows->steps;
    if (!is_continuous && rows->backward_steps * 4 > rows->steps)
        return import_fail(log->input, "its rows are not in time order; sort them by elapsed");
    if (!is_continuous)
        return import_fail(log->input,
                           "this MangoHud log is sampled: it has a row every %.0f ms, not one for "
                           "each frame, so spikes are missing; record with log_interval=0",
                           (rows->last_elapsed - rows->first_elapsed) / (double)rows->steps / 1e6);
    for (size_t row = 0; row < series->frames.count; row++)
        series->frames.items[row].frame_ms *= ns_per_unit[unit] / 1e6;

    /* MangoHud times the first frame from system boot. */
    if (series->frames.items[0].frame_ms > rows->first_elapsed / 1e6 + 1000)
        series->frames.items[0].frame_ms = NAN;
    return true;
}

const import_csv_format import_mangohud = {
    .state_size = sizeof(mangohud),
    .read_preamble = read_preamble,
    .read_header = read_header,
    .is_total_row = is_total_row,
    .read_row = read_row,
    .finish = finish_import,
};
