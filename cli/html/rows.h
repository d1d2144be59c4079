/* Chooses the rows of a table that is too large to have a row for each frame. */
#ifndef PCLK_CLI_HTML_ROWS_H
#define PCLK_CLI_HTML_ROWS_H

#include "cli/html/column.h"

constexpr int HTML_SLOWEST_FRAME_COUNT = 64;
constexpr int HTML_MAX_CONDITION_CHANGES = 2048;

/* The frames that must begin a row, by position in the run. Zero-initialised means empty. */
typedef struct html_row_planner {
    uint64_t frame_count;
    struct {
        uint64_t position;
        int64_t frame_ns;
    } slowest[HTML_SLOWEST_FRAME_COUNT]; /* slowest first */
    uint64_t changes[HTML_MAX_CONDITION_CHANGES];
    uint32_t change_count;
} html_row_planner;

/* `changes_conditions`: its tag or pacing differs from the previous frame's. */
void html_row_planner_add(html_row_planner *planner, int64_t frame_ns, bool changes_conditions);

/* Fills the empty `rows` with at most `max_row_count` rows of equal length, split in at most as
 * many more positions: at the slowest frames, at changes of conditions, then at the neighbours of
 * the slowest frames. A lower `max_row_count` gives a subset. Returns false when out of memory. */
bool html_plan_rows(const html_row_planner *planner, uint64_t max_row_count, html_rows *rows);

#endif
