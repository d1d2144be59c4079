#include "export/table.h"

#include "export/labels.h"
#include "export/row_order.h"
#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int CELL_WIDTH = 9;
constexpr int MIN_NAME_WIDTH = 16;
constexpr int MAX_INDENT = 32;
constexpr int SPARKLINE_WIDTH = PCLK_HISTOGRAM_BINS / 2;
constexpr int HISTOGRAM_ROWS = 4;
constexpr int BAR_LEVELS = 8;

/* In the order shown. */
typedef enum column {
    END,
    FRAMES,
    CALLS,
    TOTAL,
    LEVEL,
    PER_FRAME,
    MIN,
    MEAN,
    P50,
    P95,
    P99,
    MAX,
    LAST,
    PER_CALL,
    OWN,
    SHARE,
    OWN_SHARE,
    HISTOGRAM,
    COLUMN_COUNT
} column;

static const char *const headings[COLUMN_COUNT] = {
    [FRAMES] = "frames",
    [CALLS] = "calls",
    [TOTAL] = "total",
    [LEVEL] = "now",
    [PER_FRAME] = "/frame",
    [MIN] = "min",
    [MEAN] = "mean",
    [P50] = "p50",
    [P95] = "p95",
    [P99] = "p99",
    [MAX] = "max",
    [LAST] = "last",
    [PER_CALL] = "/call",
    [OWN] = "own",
    [SHARE] = "share",
    [OWN_SHARE] = "own%",
    [HISTOGRAM] = "histogram",
};

/* In order of priority: a narrow table omits the last ones. */
static const column column_priorities[][COLUMN_COUNT] = {
    [PCLK_TABLE_FRAME] = {MEAN, P99, MAX, SHARE, P50, P95, MIN, HISTOGRAM, FRAMES},
    [PCLK_TABLE_TIMES] = {MEAN, SHARE, MAX, P99, OWN, CALLS, HISTOGRAM, P50, P95, MIN, OWN_SHARE,
                          TOTAL, PER_CALL, LAST, FRAMES},
    [PCLK_TABLE_COUNTS] = {TOTAL, PER_FRAME, MAX, LAST, P99, MIN, HISTOGRAM, P50, P95, FRAMES},
    [PCLK_TABLE_LEVELS] = {LEVEL, MAX, MIN, MEAN},
    [PCLK_TABLE_PERIOD_TIMES] = {TOTAL, CALLS, SHARE, PER_FRAME, MAX, OWN, PER_CALL, OWN_SHARE},
    [PCLK_TABLE_PERIOD_COUNTS] = {TOTAL, PER_FRAME, MAX},
    [PCLK_TABLE_PERIOD_LEVELS] = {LEVEL, MAX},
};

typedef struct table_layout {
    const pclk_table *table;
    const pclk_text_style *style;
    size_t name_width, cell_width;
    bool is_visible[COLUMN_COUNT];
} table_layout;

static bool has_time_values(pclk_table_kind kind)
{
    return kind == PCLK_TABLE_FRAME || kind == PCLK_TABLE_TIMES || kind == PCLK_TABLE_PERIOD_TIMES;
}

/* Like the mean, own time is per frame in which the entry ran. In a period it is a total. */
static double get_cell_value(const pclk_entry *entry, column column_id, pclk_table_kind kind)
{
    const pclk_stats *stats = &entry->series.stats;
    const double mean = stats->n ? stats->mean : entry->per_frame;
    const double own_mean = entry->total > 0 ? mean * entry->own / entry->total : entry->own;
    const double values[COLUMN_COUNT] = {
        [FRAMES] = stats->n ? (double)stats->n : NAN,
        [CALLS] = entry->calls ? (double)entry->calls : NAN,
        [TOTAL] = entry->total,
        [LEVEL] = entry->total,
        [PER_FRAME] = entry->per_frame,
        [MIN] = stats->min,
        [MEAN] = mean,
        [P50] = stats->p50,
        [P95] = stats->p95,
        [P99] = stats->p99,
        [MAX] = stats->max,
        [LAST] = entry->last,
        [PER_CALL] = entry->calls ? entry->total / (double)entry->calls : NAN,
        [OWN] = kind == PCLK_TABLE_PERIOD_TIMES ? entry->own : own_mean,
        [SHARE] = entry->share,
        [OWN_SHARE] = entry->own_share};
    return values[column_id];
}

static bool is_shown_in_mib(const table_layout *layout, const pclk_entry *entry)
{
    return layout->style->layout != PCLK_LAYOUT_RAW && !has_time_values(layout->table->kind) &&
           pclk_is_large_byte_count(entry);
}

static void format_cell(char cell[32], const table_layout *layout, const pclk_entry *entry,
                        column column_id)
{
    const pclk_table_kind kind = layout->table->kind;
    const double value = get_cell_value(entry, column_id, kind), size = fabs(value);
    const bool is_ms = has_time_values(kind) && column_id != FRAMES && column_id != CALLS;
    if (!isfinite(value))
        pclk_format(cell, 32, "-");
    else if (size >= 1e19)
        pclk_format(cell, 32, "%.3g", value);
    else if (column_id == SHARE || column_id == OWN_SHARE)
        pclk_format(cell, 32, "%.1f%%", 100 * value);
    else if (column_id != FRAMES && is_shown_in_mib(layout, entry))
        pclk_format(cell, 32, "%.1f", value / PCLK_BYTES_PER_MIB);
    else if (is_ms)
        pclk_format(cell, 32, "%.*f", size > 0 && size < 0.001 ? 6 : size < 1e4 ? 3 : 0, value);
    else
        pclk_format(cell, 32, "%.*f", value != floor(value) && size < 1e5, value);
}

static void add_bar(pclk_text *text, int level, const pclk_text_style *style)
{
    static const char *const blocks[BAR_LEVELS + 1] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char ascii[BAR_LEVELS + 2] = " ..::||##";
    if (style->unicode)
        pclk_text_add(text, blocks[level]);
    else
        pclk_text_append(text, &ascii[level], 1);
}

/* Rounded up, so that a count of 1 is visible. */
static int compute_bar_height(double count, double max_count, int levels)
{
    return max_count > 0 ? (int)ceil(levels * count / max_count) : 0;
}

static void add_sparkline(pclk_text *text, const pclk_series *series, double unit,
                          const pclk_text_style *style)
{
    double counts[SPARKLINE_WIDTH], max_count = 0;
    for (size_t i = 0; i < SPARKLINE_WIDTH; i++) {
        counts[i] = (double)series->bins[2 * i] + series->bins[2 * i + 1];
        max_count = PCLK_MAX(max_count, counts[i]);
    }
    pclk_text_add(text, "0[");
    for (size_t i = 0; i < SPARKLINE_WIDTH; i++)
        add_bar(text, compute_bar_height(counts[i], max_count, BAR_LEVELS), style);
    pclk_text_printf(text, "]%s",
                     pclk_format_number(series->bin_width * PCLK_HISTOGRAM_BINS / unit).text);
}

void pclk_write_histogram(pclk_text *text, const pclk_series *series, const pclk_text_style *style)
{
    double max_count = 0;
    for (size_t i = 0; i < PCLK_HISTOGRAM_BINS; i++)
        max_count = PCLK_MAX(max_count, series->bins[i]);
    for (int row = HISTOGRAM_ROWS; row-- > 0;) {
        pclk_text_add(text, "  |");
        for (size_t i = 0; i < PCLK_HISTOGRAM_BINS; i++) {
            const int level =
                compute_bar_height(series->bins[i], max_count, HISTOGRAM_ROWS * BAR_LEVELS) -
                row * BAR_LEVELS;
            add_bar(text, PCLK_MAX(0, PCLK_MIN(level, BAR_LEVELS)), style);
        }
        pclk_text_add(text, "|\n");
    }
    pclk_text_add(text, "  ");
    for (int bin = 0; bin < PCLK_HISTOGRAM_BINS; bin += PCLK_HISTOGRAM_BINS / 4)
        pclk_text_printf(text, "%-*s", PCLK_HISTOGRAM_BINS / 4,
                         pclk_format_number(bin * series->bin_width).text);
    pclk_text_printf(text, "%s+ ms a frame\n",
                     pclk_format_number(PCLK_HISTOGRAM_BINS * series->bin_width).text);
}

static const pclk_entry *get_row(const table_layout *layout, uint32_t index)
{
    const pclk_table *table = layout->table;
    const pclk_entry *entry = index < table->count ? &table->entries[index] : table->footer;
    return entry && pclk_pattern_matches(layout->style->pattern, entry->path) ? entry : nullptr;
}

static const char *format_row_name(const table_layout *layout, const pclk_entry *entry, char *name,
                                   size_t size)
{
    const bool flat = layout->table->shows_paths || layout->style->pattern;
    const bool labelled = entry->label && entry->label[0] && (flat || entry->depth == 0);
    pclk_format(name, size, "%*s%s%s%s%s%s", flat ? 2 : 2 + PCLK_MIN(2 * entry->depth, MAX_INDENT),
                "", flat ? entry->path : entry->name, labelled ? " [" : "",
                labelled ? entry->label : "", labelled ? "]" : "",
                is_shown_in_mib(layout, entry) ? ", MiB" : "");
    return name;
}

/* False when the table has no rows. */
static bool compute_layout(table_layout *layout)
{
    const pclk_table_kind kind = layout->table->kind;
    const size_t columns = pclk_get_column_count(layout->style);
    bool has_rows = false;
    layout->name_width = PCLK_MAX(MIN_NAME_WIDTH, strlen(layout->table->title));
    layout->cell_width = CELL_WIDTH;
    for (uint32_t index = 0; index <= layout->table->count; index++) {
        const pclk_entry *entry = get_row(layout, index);
        if (!entry)
            continue;
        has_rows = true;
        char name[1024], cell[32];
        const size_t width =
            pclk_get_escaped_width(format_row_name(layout, entry, name, sizeof name));
        layout->name_width = PCLK_MAX(layout->name_width, PCLK_MIN(width, columns * 2 / 5));
        format_cell(cell, layout, entry, has_time_values(kind) ? CALLS : TOTAL);
        layout->cell_width = PCLK_MAX(layout->cell_width, strlen(cell) + 2);
    }
    size_t used = layout->name_width;
    for (const column *column_id = column_priorities[kind]; *column_id != END; column_id++) {
        const size_t width = *column_id == HISTOGRAM ? SPARKLINE_WIDTH + 13 : layout->cell_width;
        if (used + width <= columns || column_id == column_priorities[kind]) {
            layout->is_visible[*column_id] = true;
            used += width;
        }
    }
    return has_rows;
}

static const char *get_annotation(const pclk_entry *entry)
{
    if (pclk_is_upper_bound(entry))
        return "upper bound: includes the CPU feeding it";
    return entry->at_noise_floor ? "at the noise floor" : nullptr;
}

static void write_row(pclk_text *text, const table_layout *layout, const pclk_entry *entry)
{
    char name[1024], cell[32];
    pclk_text_add_escaped(text, format_row_name(layout, entry, name, sizeof name),
                          layout->name_width);
    if (pclk_get_escaped_width(name) > layout->name_width)
        pclk_text_printf(text, "\n%*s", (int)layout->name_width, "");
    if (isnan(entry->total) && isnan(entry->per_frame)) {
        pclk_text_printf(text, "%*s unmeasured\n", (int)layout->cell_width, "-");
        return;
    }
    for (column column_id = FRAMES; column_id < HISTOGRAM; column_id++) {
        if (!layout->is_visible[column_id])
            continue;
        format_cell(cell, layout, entry, column_id);
        pclk_text_printf(text, " %*s", (int)layout->cell_width - 1, cell);
    }
    const char *annotation = get_annotation(entry);
    if (annotation && layout->is_visible[HISTOGRAM] &&
        (layout->style->layout == PCLK_LAYOUT_RAW || strlen(annotation) <= SPARKLINE_WIDTH)) {
        pclk_text_printf(text, "  %s", annotation);
    } else if (annotation) {
        pclk_text_printf(text, "\n%*s  (%s)", (int)layout->name_width, "", annotation);
    } else if (layout->is_visible[HISTOGRAM] && entry->series.bin_width > 0) {
        pclk_text_add(text, "  ");
        add_sparkline(text, &entry->series, is_shown_in_mib(layout, entry) ? PCLK_BYTES_PER_MIB : 1,
                      layout->style);
    }
    pclk_text_add(text, "\n");
}

static void write_rows(pclk_text *text, const pclk_table *table, const pclk_text_style *style)
{
    table_layout layout = {.table = table, .style = style};
    if (!compute_layout(&layout))
        return;
    pclk_text_add(text, "\n");
    pclk_write_bold(text, true, style);
    pclk_text_add_escaped(text, table->title, layout.name_width);
    for (column column_id = FRAMES; column_id < HISTOGRAM; column_id++) {
        if (layout.is_visible[column_id])
            pclk_text_printf(text, "%*s", (int)layout.cell_width, headings[column_id]);
    }
    if (layout.is_visible[HISTOGRAM])
        pclk_text_printf(text, "  %s", headings[HISTOGRAM]);
    pclk_write_bold(text, false, style);
    pclk_text_add(text, "\n");
    for (uint32_t index = 0; index <= table->count; index++) {
        const pclk_entry *entry = get_row(&layout, index);
        if (entry)
            write_row(text, &layout, entry);
    }
}

static pclk_folded_rows fold_rows(const pclk_table *table, pclk_entries *rows)
{
    if (has_time_values(table->kind))
        return pclk_fold_rows(rows, table->is_ranked);
    /* Counts have different units, so none is known to be small. */
    rows->count = PCLK_MIN(table->count, PCLK_MAX_UNFOLDED_ROWS);
    return (pclk_folded_rows){.count = table->count - rows->count, .own_share = NAN};
}

void pclk_write_table(pclk_text *text, const pclk_table *table, const pclk_text_style *style)
{
    if (style->layout == PCLK_LAYOUT_RAW || table->kind == PCLK_TABLE_FRAME || !table->count) {
        write_rows(text, table, style);
        return;
    }
    pclk_entries rows = {calloc(table->count, sizeof *rows.items), table->count};
    const bool keeps_order = table->is_ranked || !has_time_values(table->kind);
    if (rows.items && keeps_order)
        memcpy(rows.items, table->entries, table->count * sizeof *rows.items);
    if (!rows.items || !(keeps_order || pclk_sort_rows(table->entries, table->count, rows.items))) {
        text->failed = true;
        free(rows.items);
        return;
    }
    const pclk_folded_rows folded = style->layout == PCLK_LAYOUT_FOLDED && !style->pattern
                                        ? fold_rows(table, &rows)
                                        : (pclk_folded_rows){};
    pclk_table shown = *table;
    shown.entries = rows.items;
    shown.count = rows.count;
    write_rows(text, &shown, style);
    free(rows.items);
    if (!folded.count)
        return;
    pclk_text_printf(text, "  and %u more", folded.count);
    if (!isnan(folded.own_share))
        pclk_text_printf(text, ", %.1f%% in total", 100 * folded.own_share);
    pclk_text_add(text, "; --all lists them\n");
}
