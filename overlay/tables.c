/* The tables of the full view, and the allocation of rows among them. */
#include "export/labels.h"
#include "os/os.h"
#include "overlay/widgets.h"
#include "util/string_buffer.h"

#include <inttypes.h>
#include <string.h>

constexpr int METRIC_COLUMNS = 6;
constexpr int HISTOGRAM_COLUMNS = 8;
constexpr int MAX_METRICS = 8;
constexpr int PERIOD_NAME_COLUMNS = 20;

/* Indices into `sections`. The first seven are lists of entries. */
enum {
    SECTION_RANGES = 7,
    SECTION_CHECKPOINTS,
    SECTION_HITCHES,
    SECTION_DIAGNOSTICS,
    SECTION_COUNT
};

typedef struct section {
    const char *title;
    pclk_colour colour;
    pclk_list list; /* for the sections before SECTION_RANGES */
} section;

static bool is_larger(const pclk_entry *a, const pclk_entry *b)
{
    return a->calls && (!b->calls || a->total > b->total);
}

int pclk_select_entries(const pclk_entries *entries, int max_depth, int max_count,
                        const pclk_entry *selected[PCLK_MAX_ROWS])
{
    int count = 0;
    int smallest = 0;
    for (uint32_t i = 0; i < entries->count && max_count > 0; i++) {
        const pclk_entry *entry = &entries->items[i];
        if (entry->depth > max_depth ||
            (count == max_count && !is_larger(entry, selected[smallest])))
            continue;
        if (count == max_count)
            for (count--; smallest < count; smallest++)
                selected[smallest] = selected[smallest + 1];
        selected[count++] = entry;
        /* On a tie the later entry is evicted, so a child is evicted before its parent. */
        smallest = 0;
        for (int j = 1; j < count; j++)
            smallest = is_larger(selected[j], selected[smallest]) ? smallest : j;
    }
    return count;
}

/* --- Lists of entries --- */

/* A narrow panel omits the calls and own time columns. */
static int get_first_metric(const pclk_layout_cursor *cursor)
{
    return cursor->columns < 78 ? 2 : 0;
}

static pclk_cells get_metric_cells(const pclk_layout_cursor *cursor, int index)
{
    return (pclk_cells){cursor->columns - (MAX_METRICS - index) * METRIC_COLUMNS, METRIC_COLUMNS};
}

static pclk_cells get_name_cells(const pclk_layout_cursor *cursor)
{
    return (pclk_cells){0, get_metric_cells(cursor, get_first_metric(cursor)).first -
                               HISTOGRAM_COLUMNS - 1};
}

static void draw_metrics(pclk_layout_cursor *cursor, const pclk_number_text metrics[MAX_METRICS],
                         bool is_title)
{
    for (int i = get_first_metric(cursor); i < MAX_METRICS; i++) {
        const bool is_highlighted = !is_title && i >= 2 && i <= 5;
        pclk_draw_text_right(cursor, get_metric_cells(cursor, i),
                             is_highlighted ? PCLK_COLOUR_TEXT : PCLK_COLOUR_LABEL,
                             metrics[i].text);
    }
}

static void draw_name(pclk_layout_cursor *cursor, const pclk_entry *entry, const char *unit)
{
    pclk_cells cells = pclk_skip_cells(get_name_cells(cursor), PCLK_MIN(entry->depth, 8));
    /* A label that changes the meaning of the values is never displaced by a long name. */
    const char *qualifier = pclk_is_upper_bound(entry) ? "at most" : unit;
    const int reserved = qualifier[0] ? (int)strlen(qualifier) + 1 : 0;
    const pclk_cells name_cells = {cells.first, PCLK_MAX(cells.count - reserved, 2)};
    cells = pclk_skip_cells(cells,
                            pclk_draw_text(cursor, name_cells, PCLK_COLOUR_TEXT, entry->name) + 1);
    if (qualifier[0])
        pclk_draw_text(cursor, cells, qualifier == unit ? PCLK_COLOUR_LABEL : PCLK_COLOUR_WARNING,
                       qualifier);
    else if (entry->depth == 0 && cells.count >= 4)
        pclk_draw_text(cursor, cells, PCLK_COLOUR_LABEL, entry->label);
}

static void draw_entry(pclk_layout_cursor *cursor, const section *self, const pclk_summary *summary,
                       const pclk_entry *entry)
{
    const pclk_cells value_cells =
        pclk_skip_cells(pclk_get_row_cells(cursor), get_name_cells(cursor).count + 1);
    const bool is_time = pclk_list_is_time(self->list);
    const bool is_mib = !is_time && pclk_is_large_byte_count(entry);
    const double unit = is_mib ? PCLK_BYTES_PER_MIB : 1;
    draw_name(cursor, entry, is_mib ? "MiB" : "");
    const pclk_entry *capture_entry =
        summary->capture ? pclk_entries_find(&summary->capture->lists[self->list], entry->node)
                         : nullptr;
    if (!entry->calls && !(capture_entry && capture_entry->calls)) {
        pclk_draw_text(cursor, value_cells, PCLK_COLOUR_LABEL,
                       PCLK_DASH " unmeasured: it never ran");
        return;
    }
    if (entry->at_noise_floor) {
        pclk_draw_text(cursor, value_cells, PCLK_COLOUR_LABEL, "at the noise floor");
        return;
    }

    const pclk_stats *window = &entry->series.stats;
    const int decimals = !is_time ? is_mib : window->mean < 0.1 ? 3 : 2;
    const pclk_stats capture = capture_entry ? capture_entry->series.stats : (pclk_stats){};
    const double frames = pclk_mask_unmeasured(window, (double)window->n);
    const pclk_number_text blank = {""};
    const bool has_total = self->list == PCLK_LIST_COUNTERS;
    const pclk_number_text metrics[MAX_METRICS] = {
        is_time ? pclk_format_metric((double)entry->calls / frames, 0) : blank,
        is_time ? pclk_format_metric(entry->own / frames, decimals) : blank,
        is_time ? pclk_format_percent(pclk_mask_unmeasured(window, entry->share)) : blank,
        pclk_format_metric(pclk_mask_unmeasured(window, window->mean) / unit, decimals),
        pclk_format_metric(pclk_mask_unmeasured(window, window->p99) / unit, decimals),
        pclk_format_metric(entry->last / unit, decimals),
        self->list == PCLK_LIST_GAUGES
            ? blank
            : pclk_format_metric(pclk_mask_unmeasured(&capture, capture_entry && has_total
                                                                    ? capture_entry->total
                                                                    : capture.mean) /
                                     unit,
                                 decimals),
        pclk_format_metric(pclk_mask_unmeasured(&capture, capture.max) / unit, decimals)};
    draw_metrics(cursor, metrics, false);
    if (window->n)
        pclk_draw_bins(
            cursor, pclk_get_bar_rect(cursor, (pclk_cells){value_cells.first, HISTOGRAM_COLUMNS}),
            &entry->series, self->colour);
}

static void draw_entries(pclk_layout_cursor *cursor, const section *self,
                         const pclk_summary *summary, int rows)
{
    pclk_number_text titles[MAX_METRICS] = {{"calls"}, {"own"},  {"share"}, {"mean"},
                                            {"p99"},   {"last"}, {"mean"},  {"max"}};
    if (!pclk_list_is_time(self->list))
        titles[0] = titles[1] = titles[2] = (pclk_number_text){""};
    if (self->list == PCLK_LIST_COUNTERS)
        titles[6] = (pclk_number_text){"total"};
    if (self->list == PCLK_LIST_GAUGES)
        titles[6] = (pclk_number_text){""};
    draw_metrics(cursor, titles, true);

    /* The flat list of functions is sorted already, by own time. */
    pclk_entries entries = summary->all->lists[self->list];
    if (self->list == PCLK_LIST_FUNCTIONS)
        entries.count = (uint32_t)rows;
    const pclk_entry *selected[PCLK_MAX_ROWS];
    const int count = pclk_select_entries(&entries, UINT16_MAX, rows, selected);
    for (int i = 0; i < count; i++) {
        cursor->y += cursor->line;
        draw_entry(cursor, self, summary, selected[i]);
    }
}

/* Labels the columns that cover the window, the last frame and the whole capture. */
static void draw_column_groups(pclk_layout_cursor *cursor)
{
    const struct {
        const char *name;
        int first, last;
    } groups[] = {{"window", get_first_metric(cursor), 4}, {"frame", 5, 5}, {"capture", 6, 7}};
    for (size_t i = 0; i < PCLK_LENGTH(groups); i++) {
        const pclk_cells cells = {get_metric_cells(cursor, groups[i].first).first + 1,
                                  (groups[i].last - groups[i].first + 1) * METRIC_COLUMNS - 1};
        pclk_rect underline = pclk_get_cell_rect(cursor, cells, cursor->stroke);
        underline.y += cursor->line;
        pclk_draw_text_right(cursor, cells, PCLK_COLOUR_LABEL, groups[i].name);
        pclk_draw_rect(cursor, underline, PCLK_COLOUR_IDLE);
    }
    cursor->y += cursor->line + 2 * cursor->stroke;
}

/* --- The most recent ranges and checkpoints --- */

static void draw_period(pclk_layout_cursor *cursor, const pclk_period_summary *period)
{
    char text[PCLK_LABEL_SIZE];
    pclk_cells cells = pclk_skip_cells(pclk_get_row_cells(cursor), PERIOD_NAME_COLUMNS);
    pclk_draw_text(cursor, (pclk_cells){0, cells.first - 1}, PCLK_COLOUR_TEXT, period->period.name);
    const char *length = period->period.open ? "s so far" : "s";
    const pclk_number_text seconds = pclk_format_metric(period->ms / 1000, 2);
    if (period->frame.n)
        pclk_format(text, sizeof text, "%s %s, %s fps, max %s ms", seconds.text, length,
                    pclk_format_metric(period->fps, 1).text,
                    pclk_format_metric(period->frame.max, 1).text);
    else
        pclk_format(text, sizeof text, "%s %s, no frames", seconds.text, length);
    cells = pclk_skip_cells(cells, pclk_draw_text(cursor, cells, PCLK_COLOUR_TEXT, text) + 2);

    const pclk_entries *gauges = &period->lists[PCLK_LIST_GAUGES];
    for (uint32_t i = 0; i < gauges->count; i++) {
        const pclk_entry *gauge = &gauges->items[i];
        const bool is_mib = pclk_is_large_byte_count(gauge);
        if (pclk_format(
                text, sizeof text, "%s %s%s", gauge->path,
                pclk_format_metric(gauge->total / (is_mib ? PCLK_BYTES_PER_MIB : 1), 0).text,
                is_mib ? " MiB" : "") > cells.count)
            break;
        cells = pclk_skip_cells(cells, pclk_draw_text(cursor, cells, PCLK_COLOUR_LABEL, text) + 2);
    }
}

static void draw_periods(pclk_layout_cursor *cursor, const pclk_period_summary *end, int rows)
{
    for (const pclk_period_summary *period = end - rows; period < end; period++) {
        cursor->y += cursor->line;
        draw_period(cursor, period);
    }
}

/* --- Hitches and diagnostics --- */

static void draw_hitches(pclk_layout_cursor *cursor, const pclk_summary *summary, int rows)
{
    char text[PCLK_LABEL_SIZE];
    const pclk_cells row = pclk_get_row_cells(cursor);
    pclk_draw_text_right(cursor, pclk_skip_cells(row, (int)sizeof "Hitches  +15 more "),
                         PCLK_COLOUR_LABEL,
                         pclk_format_stutter(&summary->stutter, text, sizeof text));
    for (int i = 0; i < rows; i++) {
        const pclk_hitch_summary *hitch = &summary->hitches[i];
        cursor->y += cursor->line;
        const int cell_count = pclk_draw_text(cursor, row, PCLK_COLOUR_TEXT,
                                              pclk_format_hitch(hitch, text, sizeof text));
        pclk_draw_text(cursor, pclk_skip_cells(row, cell_count + 2), PCLK_COLOUR_LABEL,
                       hitch->hitch.note);
    }
}

static uint32_t count_diagnostics(const pclk_summary *summary)
{
    uint32_t count = 0;
    for (int code = PCLK_DIAG_NONE + 1; code < PCLK_DIAG_COUNT; code++)
        count += summary->info.diagnostics[code] != 0;
    return count;
}

static void draw_diagnostics(pclk_layout_cursor *cursor, const pclk_summary *summary, int rows)
{
    for (int code = PCLK_DIAG_NONE + 1; code < PCLK_DIAG_COUNT && rows; code++) {
        const uint64_t count = summary->info.diagnostics[code];
        if (!count)
            continue;
        char text[PCLK_LABEL_SIZE];
        pclk_format(text, sizeof text, "%s (%" PRIu64 ")", pclk_diag_get_text((pclk_diag)code),
                    count);
        cursor->y += cursor->line;
        pclk_draw_text(cursor, pclk_get_row_cells(cursor), PCLK_COLOUR_TEXT, text);
        rows--;
    }
}

/* --- Row allocation --- */

static const section sections[SECTION_COUNT] = {
    {"Passes, ms", PCLK_COLOUR_GPU, PCLK_LIST_PASSES},
    {"Threads, CPU ms", PCLK_COLOUR_CPU, PCLK_LIST_THREADS},
    {"Scopes, ms", PCLK_COLOUR_CPU, PCLK_LIST_SCOPES},
    {"Plugins, ms", PCLK_COLOUR_CPU, PCLK_LIST_PLUGINS},
    {"Functions, ms", PCLK_COLOUR_CPU, PCLK_LIST_FUNCTIONS},
    {"Counters", PCLK_COLOUR_FRAME, PCLK_LIST_COUNTERS},
    {"Gauges", PCLK_COLOUR_FRAME, PCLK_LIST_GAUGES},
    {"Ranges", PCLK_COLOUR_FRAME, PCLK_LIST_COUNT},
    {"Checkpoints", PCLK_COLOUR_FRAME, PCLK_LIST_COUNT},
    {"Hitches", PCLK_COLOUR_WARNING, PCLK_LIST_COUNT},
    {"Faults", PCLK_COLOUR_WARNING, PCLK_LIST_COUNT}};

/* Weighted round-robin order, as indices into `sections`. Passes and scopes have the highest
 * weight, and diagnostics, hitches and threads precede the other lists. Every section appears. */
static const uint8_t row_schedule[] = {0, 0, 0, 10, 9, 1, 2, 2, 1, 9, 0, 2, 5, 3, 4, 6, 7, 8};

static int get_section_gap(const pclk_layout_cursor *cursor)
{
    return cursor->line / 4;
}

/* Returns whether every non-empty section received a row. */
static bool allocate_rows(const pclk_layout_cursor *cursor, int pixels,
                          const uint32_t requested[SECTION_COUNT], int rows[SECTION_COUNT])
{
    memset(rows, 0, SECTION_COUNT * sizeof *rows);
    for (int previous_pixels = pixels + 1; previous_pixels != pixels;) {
        previous_pixels = pixels;
        for (size_t step = 0; step < PCLK_LENGTH(row_schedule); step++) {
            const int i = row_schedule[step];
            const int cost = rows[i] ? cursor->line : 2 * cursor->line + get_section_gap(cursor);
            if ((uint32_t)rows[i] < requested[i] && cost <= pixels) {
                rows[i]++;
                pixels -= cost;
            }
        }
    }
    bool all_shown = true;
    for (int i = 0; i < SECTION_COUNT; i++)
        all_shown &= rows[i] || !requested[i];
    return all_shown;
}

static void draw_title(pclk_layout_cursor *cursor, const section *self, uint32_t hidden)
{
    const pclk_cells row = pclk_get_row_cells(cursor);
    const int cell_count = pclk_draw_text(cursor, row, self->colour, self->title);
    if (!hidden)
        return;
    char text[24];
    pclk_format(text, sizeof text, "+%" PRIu32 " more", hidden);
    pclk_draw_text(cursor, pclk_skip_cells(row, cell_count + 2), PCLK_COLOUR_LABEL, text);
}

static void draw_omitted_sections(pclk_layout_cursor *cursor,
                                  const uint32_t requested[SECTION_COUNT],
                                  const int rows[SECTION_COUNT])
{
    char text[PCLK_LABEL_SIZE] = "No room for:";
    for (int i = 0; i < SECTION_COUNT; i++) {
        const size_t length = strlen(text);
        const char *title = sections[i].title;
        if (requested[i] && !rows[i])
            pclk_format(text + length, sizeof text - length, " %.*s", (int)strcspn(title, ","),
                        title);
    }
    pclk_draw_paragraph(cursor, PCLK_COLOUR_LABEL, text, 1);
}

void pclk_draw_tables(pclk_layout_cursor *cursor, const pclk_summary *summary)
{
    uint32_t requested[SECTION_COUNT] = {[SECTION_RANGES] = summary->range_count,
                                         [SECTION_CHECKPOINTS] = summary->checkpoint_count,
                                         [SECTION_HITCHES] = summary->hitch_count,
                                         [SECTION_DIAGNOSTICS] = count_diagnostics(summary)};
    bool has_any = false, has_metrics = false;
    for (int i = 0; i < SECTION_COUNT; i++) {
        if (i < SECTION_RANGES && (requested[i] = summary->all->lists[sections[i].list].count))
            has_metrics = true;
        has_any |= requested[i] != 0;
    }
    if (!has_any)
        return;

    pclk_draw_separator(cursor);
    if (has_metrics)
        draw_column_groups(cursor);
    cursor->y -= get_section_gap(cursor);
    int rows[SECTION_COUNT];
    const bool all_shown = allocate_rows(cursor, cursor->bottom - cursor->y, requested, rows);
    if (!all_shown)
        allocate_rows(cursor, cursor->bottom - cursor->y - cursor->line - get_section_gap(cursor),
                      requested, rows);

    for (int i = 0; i < SECTION_COUNT; i++) {
        if (!rows[i])
            continue;
        cursor->y += get_section_gap(cursor);
        draw_title(cursor, &sections[i], requested[i] - (uint32_t)rows[i]);
        if (i == SECTION_RANGES)
            draw_periods(cursor, summary->ranges + requested[i], rows[i]);
        else if (i == SECTION_CHECKPOINTS)
            draw_periods(cursor, summary->checkpoints + requested[i], rows[i]);
        else if (i == SECTION_HITCHES)
            draw_hitches(cursor, summary, rows[i]);
        else if (i == SECTION_DIAGNOSTICS)
            draw_diagnostics(cursor, summary, rows[i]);
        else
            draw_entries(cursor, &sections[i], summary, rows[i]);
        cursor->y += cursor->line;
    }
    if (!all_shown) {
        cursor->y += get_section_gap(cursor);
        draw_omitted_sections(cursor, requested, rows);
    }
}
