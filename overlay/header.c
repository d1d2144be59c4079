/* The header and footer: frame rate, busy times, verdict, warnings and device. */
#include "export/labels.h"
#include "overlay/widgets.h"
#include "util/string_buffer.h"

static const pclk_cells header_cells = {0, PCLK_COMPACT_COLUMNS};

static void draw_state(pclk_layout_cursor *cursor, pclk_cells cells, const pclk_overlay_view *view)
{
    if (view->recording)
        pclk_draw_text_right(cursor, cells, PCLK_COLOUR_RECORDING, PCLK_DOT " REC");
    else if (!view->capturing)
        pclk_draw_text_right(cursor, cells, PCLK_COLOUR_WARNING, "stopped");
}

/* Returns the column after `number`. */
static int draw_rate(pclk_layout_cursor *cursor, int column, const char *number, const char *unit)
{
    pclk_layout_cursor unit_cursor = *cursor;
    unit_cursor.left += cursor->cell / 2;
    unit_cursor.y += cursor->line - cursor->line / 3;
    column += pclk_draw_large_text(cursor, column, PCLK_COLOUR_TEXT, number);
    pclk_draw_text(&unit_cursor, (pclk_cells){column, 3}, PCLK_COLOUR_LABEL, unit);
    return column;
}

static void draw_rates(pclk_layout_cursor *cursor, const pclk_group *group)
{
    const double ms = pclk_mask_unmeasured(&group->frame.stats, group->frame.stats.mean);
    const int column =
        draw_rate(cursor, 0, pclk_format_metric(group->fps, group->fps < 99.95).text, "fps");
    draw_rate(cursor, column + 5, pclk_format_metric(ms, pclk_choose_decimals(ms)).text, "ms");
}

static void draw_busy(pclk_layout_cursor *cursor, const char *name, const pclk_series *busy,
                      double share, pclk_colour colour)
{
    pclk_draw_text(cursor, header_cells, colour, name);
    const pclk_cells number = {PCLK_COMPACT_COLUMNS - 8, 5};
    if (busy->stats.n) {
        pclk_draw_bar(cursor, (pclk_cells){4, number.first - 5}, share, share, colour);
        pclk_draw_text_right(cursor, number, PCLK_COLOUR_TEXT,
                             pclk_format_metric(busy->stats.mean, 2).text);
        pclk_draw_text_right(cursor, header_cells, PCLK_COLOUR_LABEL, "ms");
    } else {
        pclk_draw_text(cursor, pclk_skip_cells(header_cells, 4), PCLK_COLOUR_LABEL,
                       PCLK_DASH " unmeasured");
    }
    cursor->y += cursor->line;
}

static void draw_busy_bars(pclk_layout_cursor *cursor, const pclk_group *group)
{
    draw_busy(cursor, "CPU", &group->cpu_busy, group->cpu_share, PCLK_COLOUR_CPU);
    draw_busy(cursor, "GPU", &group->gpu_busy, group->gpu_share, PCLK_COLOUR_GPU);
}

static void draw_verdict(pclk_layout_cursor *cursor, const pclk_group *group)
{
    char phrase[PCLK_LABEL_SIZE];
    pclk_draw_paragraph(cursor, PCLK_COLOUR_TEXT,
                        pclk_format_verdict(&group->verdict, phrase, sizeof phrase), 2);
}

static void draw_display(pclk_layout_cursor *cursor, const pclk_summary *summary)
{
    char metrics[PCLK_LABEL_SIZE], phrase[PCLK_LABEL_SIZE];
    if (!pclk_has_display_metrics(summary->all))
        return;
    pclk_format(phrase, sizeof phrase, "display: %s",
                pclk_format_display(&summary->info, summary->all, metrics, sizeof metrics));
    pclk_draw_paragraph(cursor, PCLK_COLOUR_LABEL, phrase, 2);
}

static void draw_halted(pclk_layout_cursor *cursor, const pclk_summary *summary, int max_rows)
{
    if (!summary->info.halted[0])
        return;
    char phrase[PCLK_LABEL_SIZE];
    pclk_format(phrase, sizeof phrase, "capture halted: %s", summary->info.halted);
    pclk_draw_paragraph(cursor, PCLK_COLOUR_WARNING, phrase, max_rows);
}

static void draw_warnings(pclk_layout_cursor *cursor, const pclk_summary *summary, int max_rows)
{
    const pclk_group *group = summary->all;
    char phrase[PCLK_LABEL_SIZE];
    if (group->gpu_busy.stats.n) {
        pclk_gpu_warnings warnings = group->gpu_warnings;
        if (!pclk_is_frequent(warnings.cpu_fed_frames, group->frames))
            warnings.cpu_fed_frames = 0;
        pclk_format_gpu_warnings(&warnings, phrase, sizeof phrase);
        pclk_draw_paragraph(cursor, PCLK_COLOUR_WARNING, phrase, max_rows);
    } else {
        pclk_format(phrase, sizeof phrase, "GPU: %s",
                    pclk_get_gpu_unmeasured_reason(&summary->info, group));
        pclk_draw_paragraph(cursor, PCLK_COLOUR_LABEL, phrase, max_rows);
    }
    draw_halted(cursor, summary, max_rows);
}

static void draw_graph_scale(pclk_layout_cursor *cursor, pclk_cells cells,
                             const pclk_summary *summary)
{
    char text[16];
    const double ms = pclk_get_graph_max_ms(summary);
    if (ms < 1000)
        pclk_format(text, sizeof text, "%s ms", pclk_format_metric(ms, ms < 2).text);
    else
        pclk_format(text, sizeof text, "%s s", pclk_format_metric(ms / 1000, 1).text);
    pclk_draw_text_right(cursor, cells, PCLK_COLOUR_LABEL, text);
}

void pclk_draw_compact(pclk_layout_cursor *cursor, const pclk_overlay_view *view,
                       const pclk_summary *summary)
{
    const pclk_cells corner = pclk_skip_cells(header_cells, PCLK_COMPACT_COLUMNS - 7);
    draw_rates(cursor, summary->all);
    draw_state(cursor, corner, view);
    cursor->y += cursor->line;
    draw_graph_scale(cursor, corner, summary);
    cursor->y += cursor->line;
    const pclk_rect graph = pclk_get_cell_rect(cursor, header_cells, cursor->line * 5 / 2);
    pclk_draw_graph(cursor, graph, summary, false);
    cursor->y += graph.height + cursor->line / 3;
    draw_busy_bars(cursor, summary->all);
    draw_verdict(cursor, summary->all);
    draw_warnings(cursor, summary, 3);
}

void pclk_draw_header(pclk_layout_cursor *cursor, const pclk_overlay_view *view,
                      const pclk_summary *summary)
{
    const pclk_group *group = summary->all;
    const pclk_cells right = pclk_skip_cells(pclk_get_row_cells(cursor), PCLK_COMPACT_COLUMNS + 3);
    char text[PCLK_LABEL_SIZE];
    pclk_format(text, sizeof text, "1%% low %s fps over %s s",
                pclk_format_metric(group->low_1_percent_fps, 1).text,
                pclk_format_metric(group->seconds, 1).text);
    pclk_draw_text(cursor, (pclk_cells){right.first, right.count - 8}, PCLK_COLOUR_LABEL, text);
    draw_graph_scale(cursor, right, summary);
    pclk_rect graph = pclk_get_cell_rect(cursor, right, 3 * cursor->line - cursor->line / 5);
    graph.y += cursor->line;
    pclk_draw_graph(cursor, graph, summary, true);

    draw_rates(cursor, group);
    draw_state(cursor, header_cells, view);
    cursor->y += 2 * cursor->line;
    draw_busy_bars(cursor, group);
    draw_verdict(cursor, group);
    draw_display(cursor, summary);
    draw_warnings(cursor, summary, 2);
}

void pclk_draw_placeholder(pclk_layout_cursor *cursor, const pclk_overlay_view *view,
                           const pclk_summary *summary)
{
    pclk_draw_text(cursor, header_cells, PCLK_COLOUR_TEXT, "passclock");
    draw_state(cursor, pclk_get_row_cells(cursor), view);
    cursor->y += cursor->line;
    pclk_draw_paragraph(cursor, PCLK_COLOUR_LABEL,
                        view->capturing ? "waiting for frames" : "no frames: capture is off", 1);
    if (summary)
        draw_halted(cursor, summary, 3);
}

/* Draws `right` in full, and truncates `left` to the rest of the row. */
static void draw_pair(pclk_layout_cursor *cursor, const char *left, const char *right)
{
    const int cell_count =
        pclk_draw_text_right(cursor, pclk_get_row_cells(cursor), PCLK_COLOUR_LABEL, right);
    pclk_draw_text(cursor, (pclk_cells){0, cursor->columns - cell_count - 2}, PCLK_COLOUR_LABEL,
                   left);
    cursor->y += cursor->line;
}

void pclk_draw_footer(pclk_layout_cursor *cursor, const pclk_summary *summary)
{
    const pclk_device_info *device = &summary->info.device;
    char left[PCLK_LABEL_SIZE];
    char right[PCLK_LABEL_SIZE] = "";
    if (summary->info.scope_overhead_ns > 0)
        pclk_format(right, sizeof right, "empty scope %.0f ns", summary->info.scope_overhead_ns);
    draw_pair(cursor, pclk_format_pacing(&summary->all->pacing, left, sizeof left), right);

    right[0] = '\0';
    if (device->strategy[0])
        pclk_format(right, sizeof right, "strategy %s, %s", device->strategy,
                    device->strategy_validated ? "validated" : "not validated");
    draw_pair(cursor, device->gpu, right);
}
