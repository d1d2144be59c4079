/* PresentMon's table in every version, which OCAT and CapFrameX also write. */
#include "cli/import/formats.h"

#include "cli/import/totals.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct presentmon {
    import_number_parser numbers;
    int app, process, swap_chain, runtime, sync_interval, frame_type;
    int frame_time, cpu_busy, app_start, in_present, gpu_busy, dropped, displayed;
    int until_displayed, display_change, displayed_time, start_to_display, start_to_present;
    int gpu, driver;
    int timestamp;
} presentmon;

static int find_first_column(const import_row *header, const char *const *names)
{
    int column = IMPORT_NO_COLUMN;
    while (*names && column == IMPORT_NO_COLUMN)
        column = import_find_column(header, *names++);
    return column;
}

/* A column's name differs between versions; the names are in order of preference. */
#define FIND_COLUMN(header, ...) find_first_column(header, (const char *[]){__VA_ARGS__, nullptr})

/* CapFrameX puts //Key=Value lines first. Its name fields are unreliable, so are not read. */
static void read_preamble(void *, import_log *log, const import_row *row)
{
    const char *text = import_get_cell(row, 0);
    const char *equals = strchr(text, '=');
    if (strncmp(text, "//", 2) != 0 || !equals)
        return;
    IMPORT_COPY(log->info.source, "CapFrameX");
    if (strstr(text, "//GPU=") == text)
        IMPORT_COPY(log->info.device.gpu, equals + 1);
    else if (strstr(text, "//Driver Package=") == text)
        IMPORT_COPY(log->info.device.driver, equals + 1);
}

static bool find_frame_time(presentmon *self, import_log *log, const import_row *header)
{
    const int cpu_wait = FIND_COLUMN(header, "cpuwait", "mscpuwait");
    self->cpu_busy = IMPORT_NO_COLUMN;
    self->app_start = FIND_COLUMN(header, "frametime", "msbetweenappstart");
    self->frame_time = import_find_column(header, "msbetweenpresents");
    log->between_presents = self->frame_time != IMPORT_NO_COLUMN;
    if (log->between_presents) {
        self->in_present = import_find_column(header, "msinpresentapi");
        return true;
    }
    self->in_present = cpu_wait;
    self->frame_time = self->app_start;
    if (self->frame_time != IMPORT_NO_COLUMN)
        return true;
    self->cpu_busy = FIND_COLUMN(header, "cpubusy", "mscpubusy");
    return (self->cpu_busy != IMPORT_NO_COLUMN && cpu_wait != IMPORT_NO_COLUMN) ||
           import_fail(log->input, "this PresentMon log has no frame time: it needs the column "
                                   "MsBetweenPresents or FrameTime, or CPUBusy and CPUWait");
}

static bool read_header(void *state, import_log *log, const import_row *header)
{
    presentmon *self = state;
    *self = (presentmon){
        .numbers = {.input = log->input},
        .app = import_find_column(header, "application"),
        .process = import_find_column(header, "processid"),
        .swap_chain = import_find_column(header, "swapchainaddress"),
        .runtime = FIND_COLUMN(header, "runtime", "presentruntime"),
        .sync_interval = import_find_column(header, "syncinterval"),
        .frame_type = import_find_column(header, "frametype"),
        .gpu_busy = FIND_COLUMN(header, "msgpubusy", "gpubusy", "msgpuactive"),
        .dropped = import_find_column(header, "dropped"),
        .displayed = FIND_COLUMN(header, "displayedtime", "msuntildisplayed"),
        .until_displayed = import_find_column(header, "msuntildisplayed"),
        .display_change = import_find_column(header, "msbetweendisplaychange"),
        .displayed_time = import_find_column(header, "displayedtime"),
        .start_to_display = import_find_column(header, "displaylatency"),
        .start_to_present = import_find_column(header, "cpubusy"),
        .timestamp =
            FIND_COLUMN(header, "timeinseconds", "timeinms", "cpustarttime", "cpustarttimeinms"),
        .gpu = import_find_column(header, "gpu"),
        .driver = import_find_column(header, "driverpackage"),
    };
    if (!log->info.source[0])
        IMPORT_COPY(log->info.source, import_find_column(header, "motherboard") != IMPORT_NO_COLUMN
                                          ? "OCAT"
                                          : "PresentMon");
    return find_frame_time(self, log, header);
}

static bool read_display_status(presentmon *self, const import_row *row, import_frame *frame)
{
    const bool has_flag = self->dropped != IMPORT_NO_COLUMN;
    if (!has_flag && self->displayed == IMPORT_NO_COLUMN)
        return true;
    double value = NAN;
    if (!import_parse_number(&self->numbers, row, has_flag ? self->dropped : self->displayed,
                             &value))
        return false;
    frame->display_status = (value > 0) == has_flag ? IMPORT_NOT_DISPLAYED : IMPORT_DISPLAYED;
    return true;
}

/* Versions 2.0 to 2.3.0 measure latency from the frame's start, and give the time for which a
 * frame stayed on screen, which is the next displayed frame's interval. */
static void read_display_times(const presentmon *self, const import_row *row, import_series *series,
                               import_frame *frame)
{
    if (frame->display_status != IMPORT_DISPLAYED)
        return;
    const double latency_ms = self->until_displayed != IMPORT_NO_COLUMN
                                  ? import_peek_number(row, self->until_displayed)
                                  : import_peek_number(row, self->start_to_display) -
                                        import_peek_number(row, self->start_to_present);
    const double interval_ms = self->display_change != IMPORT_NO_COLUMN
                                   ? import_peek_number(row, self->display_change)
                                   : series->last_displayed_ms;
    series->last_displayed_ms = import_peek_number(row, self->displayed_time);
    /* 0 stands for a value that was not tracked. */
    frame->display_latency_ms = latency_ms > 0 ? (float)latency_ms : NAN;
    frame->display_interval_ms = interval_ms > 0 ? (float)interval_ms : NAN;
}

/* PresentMon sees the interval only for Direct3D; it calls every other runtime "Other". */
static pclk_present_mode read_present_mode(const presentmon *self, const import_row *row)
{
    const double interval = import_peek_number(row, self->sync_interval);
    if (!(interval >= 0) || import_match_name(import_get_cell(row, self->runtime), "other"))
        return PCLK_PRESENT_UNKNOWN;
    return interval == 0 ? PCLK_PRESENT_IMMEDIATE : PCLK_PRESENT_VSYNC;
}

static bool is_generated(const char *frame_type)
{
    return *frame_type && !import_match_name(frame_type, "application") &&
           !import_match_name(frame_type, "na") && !import_match_name(frame_type, "notset") &&
           !import_match_name(frame_type, "unknown");
}

static bool read_frame(presentmon *self, const import_row *row, import_frame *frame)
{
    frame->present_mode = (uint8_t)read_present_mode(self, row);
    const bool is_sum = self->cpu_busy != IMPORT_NO_COLUMN;
    double first = NAN;
    double present = NAN;
    double app_start = NAN;
    double gpu = NAN;
    if (!import_parse_number(&self->numbers, row, is_sum ? self->cpu_busy : self->frame_time,
                             &first) ||
        !import_parse_number(&self->numbers, row, self->in_present, &present) ||
        !import_parse_number(&self->numbers, row, self->app_start, &app_start) ||
        !import_parse_number(&self->numbers, row, self->gpu_busy, &gpu))
        return false;
    frame->frame_ms = is_sum ? first + present : first;
    frame->present_ms = (float)present;
    frame->app_start_ms = (float)app_start;
    frame->gpu_ms = (float)gpu;
    return read_display_status(self, row, frame);
}

/* A spreadsheet cannot total a name or an address, so a total row usually lacks them. */
static bool is_total_row(const void *state, const import_row *row)
{
    const presentmon *self = state;
    const char *app = import_get_cell(row, self->app),
               *swap_chain = import_get_cell(row, self->swap_chain);
    if (strncmp(swap_chain, "0x", 2) == 0)
        return false;
    const bool is_truncated = row->unterminated && row->count <= self->process;
    const bool lacks_process = self->process != IMPORT_NO_COLUMN && !is_truncated &&
                               !isdigit((unsigned char)*import_get_cell(row, self->process));
    const bool is_app_name = *app && *app != '#' && isnan(import_peek_number(row, self->app)) &&
                             (strcasestr(app, ".exe") || !import_is_total_label(app));
    return lacks_process || !is_app_name || *swap_chain == '#'; /* as in #DIV/0! */
}

/* For a total row to which the game's name, process and swap chain were copied down. */
static bool is_total_of_series(const import_series *series, double timestamp, double frame_ms)
{
    constexpr size_t MIN_FRAME_COUNT = 4; /* with fewer, a real timestamp can equal the sum */
    const import_totals *timestamps = &series->timestamps;
    if (timestamps->count < MIN_FRAME_COUNT)
        return false;
    const unsigned aggregates = import_totals_match(&series->frame_times, frame_ms);
    if (isnan(timestamp))
        return aggregates != 0;
    /* A frame is in order, or nearly so. */
    const bool is_early = timestamp < timestamps->max - (timestamps->max - timestamps->min) / 4;
    return aggregates & import_totals_match(timestamps, timestamp) &
           (is_early ? IMPORT_MEAN | IMPORT_MIN : IMPORT_SUM);
}

static bool read_row(void *state, import_log *log, const import_row *row)
{
    presentmon *self = state;
    if (*import_get_cell(row, self->gpu)) {
        IMPORT_COPY(log->info.device.gpu, import_get_cell(row, self->gpu));
        IMPORT_COPY(log->info.device.driver, import_get_cell(row, self->driver));
    }
    const char *app = import_get_cell(row, self->app);
    import_series *series =
        import_log_get_series(log, *app ? app : "<unknown>", import_get_cell(row, self->process),
                              import_get_cell(row, self->swap_chain));
    if (!series)
        return false;
    series->rows++;
    if (!series->is_selected)
        return true;
    if (is_generated(import_get_cell(row, self->frame_type))) {
        series->generated_rows++;
        series->last_displayed_ms = import_peek_number(row, self->displayed_time);
        return true;
    }
    import_frame *frame = import_log_add_frame(log, series);
    if (!frame || !read_frame(self, row, frame))
        return false;
    read_display_times(self, row, series, frame);
    const double timestamp = import_peek_number(row, self->timestamp);
    if (is_total_of_series(series, timestamp, frame->frame_ms)) {
        import_log_count_total_rows(log, row->line, 1);
        series->frames.count--;
        series->rows--;
    } else {
        import_totals_add(&series->timestamps, timestamp);
        import_totals_add(&series->frame_times, frame->frame_ms);
    }
    return true;
}

const import_csv_format import_presentmon = {
    .state_size = sizeof(presentmon),
    .read_preamble = read_preamble,
    .read_header = read_header,
    .is_total_row = is_total_row,
    .read_row = read_row,
};
