/* Bars, histograms and the frame-time graph. */
#include "os/os.h"
#include "overlay/widgets.h"
#include "util/string_buffer.h"

/* Returns `fraction` of `length`, clamped to [0, length]. NaN gives 0. */
static int scale_fraction(double fraction, int length)
{
    return fraction >= 1 ? length : fraction > 0 ? (int)(fraction * length + 0.5) : 0;
}

void pclk_draw_bar(pclk_layout_cursor *cursor, pclk_cells cells, double share, double busy_share,
                   pclk_colour colour)
{
    const pclk_rect track = pclk_get_bar_rect(cursor, cells);
    const int filled = PCLK_MAX(scale_fraction(share, track.width), share > 0);
    const int busy = busy_share < share ? scale_fraction(busy_share, track.width) : filled;
    pclk_draw_rect(cursor, (pclk_rect){track.x, track.y, busy, track.height}, colour);
    pclk_draw_rect(cursor, (pclk_rect){track.x + busy, track.y, filled - busy, track.height},
                   PCLK_COLOUR_IDLE);
    pclk_draw_rect(cursor,
                   (pclk_rect){track.x + filled, track.y, track.width - filled, track.height},
                   PCLK_COLOUR_GRID);
}

static void draw_baseline(pclk_layout_cursor *cursor, pclk_rect area)
{
    pclk_draw_rect(
        cursor,
        (pclk_rect){area.x, area.y + area.height - cursor->stroke, area.width, cursor->stroke},
        PCLK_COLOUR_GRID);
}

void pclk_draw_bins(pclk_layout_cursor *cursor, pclk_rect area, const pclk_series *series,
                    pclk_colour colour)
{
    uint32_t max_count = 0;
    for (int i = 0; i < PCLK_HISTOGRAM_BINS; i++)
        max_count = PCLK_MAX(max_count, series->bins[i]);
    draw_baseline(cursor, area);
    const int gap = area.width >= 3 * cursor->stroke * PCLK_HISTOGRAM_BINS ? cursor->stroke : 0;
    for (int i = 0; i < PCLK_HISTOGRAM_BINS; i++) {
        if (!series->bins[i])
            continue;
        /* The minimum height keeps a bin with one frame visible. */
        const int height = PCLK_MAX(
            scale_fraction((double)series->bins[i] / max_count, area.height), 2 * cursor->stroke);
        const int left = i * area.width / PCLK_HISTOGRAM_BINS;
        const int right = (i + 1) * area.width / PCLK_HISTOGRAM_BINS - gap;
        pclk_draw_rect(
            cursor, (pclk_rect){area.x + left, area.y + area.height - height, right - left, height},
            colour);
    }
}

double pclk_get_graph_max_ms(const pclk_summary *summary)
{
    /* Quantised, so that small changes in frame time do not rescale the graph. */
    static const double steps[] = {0.5, 1,  2,  3,   5,   8,   12,  18,   25,
                                   35,  50, 75, 100, 150, 250, 500, 1000, 2500};
    const pclk_stats *frame = &summary->all->frame.stats;
    const double required_ms = PCLK_MAX(frame->p50 * 1.4, frame->p95 * 1.1);
    size_t i = 0;
    while (i + 1 < PCLK_LENGTH(steps) && steps[i] < required_ms)
        i++;
    return steps[i];
}

/* A stepped line, drawn a point at a time. */
typedef struct step_line {
    pclk_rect area;
    double max_ms;
    int last_y; /* 0: the line has a gap before this point */
} step_line;

static int get_line_y(const pclk_layout_cursor *cursor, const step_line *line, double ms)
{
    const int range = line->area.height - cursor->stroke;
    return line->area.y + range - scale_fraction(ms / line->max_ms, range);
}

static void draw_line_point(pclk_layout_cursor *cursor, step_line *line, pclk_rect column,
                            double ms, pclk_colour colour)
{
    if (!(ms >= 0)) {
        line->last_y = 0;
        return;
    }
    const int y = get_line_y(cursor, line, ms);
    if (line->last_y && line->last_y != y) {
        const int top = PCLK_MIN(y, line->last_y);
        const int height = PCLK_MAX(y, line->last_y) - top + cursor->stroke;
        pclk_draw_rect(cursor,
                       (pclk_rect){column.x, top, PCLK_MIN(cursor->stroke, column.width), height},
                       colour);
    }
    pclk_draw_rect(cursor, (pclk_rect){column.x, y, column.width, cursor->stroke}, colour);
    line->last_y = y;
}

void pclk_draw_graph(pclk_layout_cursor *cursor, pclk_rect area, const pclk_summary *summary,
                     bool with_busy)
{
    /* The frames fill the width when there are at least 30. */
    const int count = PCLK_MIN((int)summary->recent_count, area.width);
    const int slots = PCLK_MAX(count, 30);
    const pclk_recent_frame *recent = &summary->recent[(int)summary->recent_count - count];
    step_line frame = {area, pclk_get_graph_max_ms(summary), 0};
    step_line cpu = frame;
    step_line gpu = frame;

    pclk_draw_rect(cursor, (pclk_rect){area.x, area.y, area.width, cursor->stroke},
                   PCLK_COLOUR_GRID);
    draw_baseline(cursor, area);
    for (int slot = slots - count; slot < slots; slot++, recent++) {
        const int left = slot * area.width / slots;
        const int right = (slot + 1) * area.width / slots;
        const int y = get_line_y(cursor, &frame, recent->frame_ms);
        const pclk_rect column = {area.x + left, y, right - left, area.y + area.height - y};
        if (recent->frame_ms > frame.max_ms) {
            pclk_draw_rect(cursor, column, PCLK_COLOUR_WARNING);
            frame.last_y = cpu.last_y = gpu.last_y = 0;
            continue;
        }
        pclk_draw_rect(cursor, column, PCLK_COLOUR_FRAME_FILL);
        if (with_busy) {
            draw_line_point(cursor, &cpu, column, recent->cpu_busy_ms, PCLK_COLOUR_CPU);
            draw_line_point(cursor, &gpu, column, recent->gpu_busy_ms, PCLK_COLOUR_GPU);
        }
        draw_line_point(cursor, &frame, column, recent->frame_ms, PCLK_COLOUR_FRAME);
    }
}

/* Each marker's flag has a different height, so coincident markers stay distinguishable. */
static void draw_percentiles(pclk_layout_cursor *cursor, pclk_cells cells, pclk_rect chart,
                             const pclk_series *series)
{
    const struct {
        const char *name;
        double ms;
        pclk_colour colour;
    } markers[] = {{"p50", series->stats.p50, PCLK_COLOUR_TEXT},
                   {"p95", series->stats.p95, PCLK_COLOUR_P95},
                   {"p99", series->stats.p99, PCLK_COLOUR_WARNING}};
    const int flag_size = 3 * cursor->stroke;
    const int pitch = (cells.count + 1) / 3;
    for (int i = 0; i < 3; i++) {
        const double fraction = markers[i].ms / (series->bin_width * PCLK_HISTOGRAM_BINS);
        const int x = chart.x + scale_fraction(fraction, chart.width - flag_size);
        const int y = chart.y + i * flag_size;
        pclk_draw_rect(cursor, (pclk_rect){x, y, cursor->stroke, chart.y + chart.height - y},
                       markers[i].colour);
        pclk_draw_rect(cursor, (pclk_rect){x, y, flag_size, flag_size}, markers[i].colour);

        pclk_cells label = {cells.first + i * pitch, pitch};
        pclk_layout_cursor value_cursor = *cursor;
        pclk_draw_text(cursor, label, markers[i].colour, markers[i].name);
        if (pitch >= 9)
            label = pclk_skip_cells(label, 4);
        else
            value_cursor.y += cursor->line;
        const double ms = markers[i].ms;
        pclk_draw_text(&value_cursor, label, PCLK_COLOUR_TEXT,
                       pclk_format_metric(ms, pclk_choose_decimals(ms)).text);
    }
}

static void draw_histogram(pclk_layout_cursor cursor, pclk_cells cells, const char *title,
                           const pclk_series *series, pclk_colour colour, pclk_colour bar_colour)
{
    const int cell_count = pclk_draw_text(&cursor, cells, colour, title);
    if (!series->stats.n) {
        cursor.y += cursor.line;
        pclk_draw_text(&cursor, cells, PCLK_COLOUR_LABEL, PCLK_DASH " unmeasured");
        return;
    }
    char range[24];
    const double top_ms = series->bin_width * PCLK_HISTOGRAM_BINS;
    pclk_format(range, sizeof range, "0" PCLK_DASH "%s ms",
                pclk_format_metric(top_ms, top_ms < 10).text);
    pclk_draw_text_right(&cursor, pclk_skip_cells(cells, cell_count + 1), PCLK_COLOUR_LABEL, range);
    cursor.y += cursor.line;

    const pclk_rect chart = pclk_get_cell_rect(&cursor, cells, 2 * cursor.line - cursor.stroke);
    const int top_margin = cursor.line / 3;
    pclk_draw_bins(
        &cursor, (pclk_rect){chart.x, chart.y + top_margin, chart.width, chart.height - top_margin},
        series, bar_colour);
    cursor.y += 2 * cursor.line;
    draw_percentiles(&cursor, cells, chart, series);
}

void pclk_draw_histograms(pclk_layout_cursor *cursor, const pclk_group *group)
{
    const int width = (cursor->columns - 6) / 3;
    draw_histogram(*cursor, (pclk_cells){0, width}, "Frame", &group->frame, PCLK_COLOUR_TEXT,
                   PCLK_COLOUR_LABEL);
    draw_histogram(*cursor, (pclk_cells){width + 3, width}, "CPU busy", &group->cpu_busy,
                   PCLK_COLOUR_CPU, PCLK_COLOUR_CPU);
    draw_histogram(*cursor, (pclk_cells){2 * width + 6, width}, "GPU busy", &group->gpu_busy,
                   PCLK_COLOUR_GPU, PCLK_COLOUR_GPU);
    cursor->y += (width >= 26 ? 4 : 5) * cursor->line;
}

/* The CPU or the GPU column of the shares widget. */
typedef struct share_column {
    pclk_cells cells;
    int rows;
    double busy_share; /* upper bound on the busy part of each bar */
    pclk_colour colour;
} share_column;

static void draw_share(pclk_layout_cursor *cursor, const share_column *column, const char *name,
                       double share, bool is_idle)
{
    const pclk_cells cells = column->cells;
    const int name_width = cells.count * 2 / 5;
    const pclk_colour text = is_idle ? PCLK_COLOUR_LABEL : PCLK_COLOUR_TEXT;
    pclk_draw_text(cursor, (pclk_cells){cells.first, name_width - 1}, text, name);
    pclk_draw_bar(cursor, (pclk_cells){cells.first + name_width, cells.count - name_width - 5},
                  share, is_idle ? 0 : column->busy_share, column->colour);
    pclk_draw_text_right(cursor, cells, text, pclk_format_percent(share).text);
    cursor->y += cursor->line;
}

static void draw_share_title(pclk_layout_cursor *cursor, const share_column *column,
                             const char *title)
{
    char text[32];
    pclk_draw_text(cursor, column->cells, column->colour, title);
    pclk_format(text, sizeof text, "busy %s", pclk_format_percent(column->busy_share).text);
    pclk_draw_text_right(cursor, column->cells, PCLK_COLOUR_LABEL, text);
    cursor->y += cursor->line;
}

/* Uses own times, so that the rows sum to the frame time. */
static void draw_phase_shares(pclk_layout_cursor *cursor, const share_column *column,
                              const pclk_group *group)
{
    const pclk_entries *phases = &group->lists[PCLK_LIST_PHASES];
    const pclk_entry *selected[PCLK_MAX_ROWS];
    int active_count = 0;
    double other_share = 0;
    for (uint32_t i = 0; i < phases->count; i++) {
        active_count += phases->items[i].calls != 0;
        other_share += phases->items[i].calls ? phases->items[i].own_share : 0;
    }
    const bool is_truncated = active_count >= column->rows;
    const int count =
        pclk_select_entries(phases, 0, is_truncated ? column->rows - 2 : active_count, selected);

    draw_share_title(cursor, column, "CPU phases");
    for (int i = 0; i < count; i++) {
        const pclk_entry *phase = selected[i];
        const bool is_idle = phase->node == PCLK_PHASE_WAIT ||
                             (phase->node == PCLK_PHASE_PRESENT && group->verdict.present_is_idle);
        draw_share(cursor, column, phase->name, phase->own_share, is_idle);
        other_share -= phase->own_share;
    }
    if (is_truncated)
        draw_share(cursor, column, "other phases", PCLK_MAX(other_share, 0), false);
    draw_share(cursor, column, "unattributed", group->unattributed_share, false);
}

static void draw_pass_shares(pclk_layout_cursor *cursor, const share_column *column,
                             const pclk_group *group)
{
    const pclk_entry *selected[PCLK_MAX_ROWS];
    const int count =
        pclk_select_entries(&group->lists[PCLK_LIST_PASSES], 0, column->rows - 1, selected);
    draw_share_title(cursor, column, "GPU passes");
    for (int i = 0; i < count; i++)
        draw_share(cursor, column, selected[i]->name, selected[i]->calls ? selected[i]->share : NAN,
                   false);
    draw_share(cursor, column, "idle", column->busy_share > 1 ? 0 : 1 - column->busy_share, true);
}

void pclk_draw_shares(pclk_layout_cursor *cursor, const pclk_group *group, int max_rows)
{
    const int width = (cursor->columns - 4) / 2;
    const share_column cpu = {{0, width},
                              max_rows,
                              pclk_mask_unmeasured(&group->cpu_busy.stats, group->cpu_share),
                              PCLK_COLOUR_CPU};
    const share_column gpu = {{cursor->columns - width, width},
                              max_rows,
                              pclk_mask_unmeasured(&group->gpu_busy.stats, group->gpu_share),
                              PCLK_COLOUR_GPU};
    pclk_layout_cursor right = *cursor;
    draw_phase_shares(cursor, &cpu, group);
    draw_pass_shares(&right, &gpu, group);
    cursor->y = PCLK_MAX(cursor->y, right.y);
}
