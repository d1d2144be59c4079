/* The panel's widgets. Each starts at the cursor's row and advances the cursor past itself, unless
 * it takes an `area`. */
#ifndef PCLK_OVERLAY_WIDGETS_H
#define PCLK_OVERLAY_WIDGETS_H

#include "overlay/layout_cursor.h"

#include <math.h>

constexpr int PCLK_COMPACT_COLUMNS = 32;
constexpr int PCLK_MAX_ROWS = 48;

/* `value`, or NaN when `stats` is unmeasured. */
static inline double pclk_mask_unmeasured(const pclk_stats *stats, double value)
{
    return stats->n ? value : NAN;
}

/* Returns the number of decimals that gives `ms` three significant digits. */
static inline int pclk_choose_decimals(double ms)
{
    return (ms < 99.95) + (ms < 9.995);
}

/* --- header.c --- */

/* Both need a summary with frames. */
void pclk_draw_compact(pclk_layout_cursor *cursor, const pclk_overlay_view *view,
                       const pclk_summary *summary);
void pclk_draw_header(pclk_layout_cursor *cursor, const pclk_overlay_view *view,
                      const pclk_summary *summary);
/* Drawn instead of the metrics until there are frames. `summary` may be NULL. */
void pclk_draw_placeholder(pclk_layout_cursor *cursor, const pclk_overlay_view *view,
                           const pclk_summary *summary);
/* Pacing, scope overhead, GPU name and timing strategy. */
void pclk_draw_footer(pclk_layout_cursor *cursor, const pclk_summary *summary);

/* --- charts.c --- */

/* Draws `share` of a frame as a bar. The part beyond `busy_share` has the idle colour. */
void pclk_draw_bar(pclk_layout_cursor *cursor, pclk_cells cells, double share, double busy_share,
                   pclk_colour colour);
void pclk_draw_bins(pclk_layout_cursor *cursor, pclk_rect area, const pclk_series *series,
                    pclk_colour colour);
/* The frame time at the top of the graph. */
double pclk_get_graph_max_ms(const pclk_summary *summary);
void pclk_draw_graph(pclk_layout_cursor *cursor, pclk_rect area, const pclk_summary *summary,
                     bool with_busy);
void pclk_draw_histograms(pclk_layout_cursor *cursor, const pclk_group *group);
void pclk_draw_shares(pclk_layout_cursor *cursor, const pclk_group *group, int max_rows);

/* --- shader_page.c --- */

/* Draws down to `cursor->bottom`. */
void pclk_draw_shader_page(pclk_layout_cursor *cursor, const pclk_summary *summary);

/* --- tables.c --- */

/* Stores in `selected` up to `max_count` entries with the largest totals and a depth of at most
 * `max_depth`, in list order. Returns their number. */
int pclk_select_entries(const pclk_entries *entries, int max_depth, int max_count,
                        const pclk_entry *selected[PCLK_MAX_ROWS]);
/* Draws the tables of passes, scopes and the other lists, down to `cursor->bottom`. */
void pclk_draw_tables(pclk_layout_cursor *cursor, const pclk_summary *summary);

#endif
