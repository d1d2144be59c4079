#include "cli/html/rows.h"

#include "os/os.h"

constexpr uint64_t NEIGHBOUR_COUNT = 30; /* on each side; frame.js shows as many */

static size_t get_slowest_count(const html_row_planner *planner)
{
    return (size_t)PCLK_MIN(planner->frame_count, HTML_SLOWEST_FRAME_COUNT);
}

void html_row_planner_add(html_row_planner *planner, int64_t frame_ns, bool changes_conditions)
{
    if (changes_conditions && planner->change_count < HTML_MAX_CONDITION_CHANGES)
        planner->changes[planner->change_count++] = planner->frame_count;
    size_t index = get_slowest_count(planner);
    for (; index > 0 && planner->slowest[index - 1].frame_ns < frame_ns; index--) {
        if (index < HTML_SLOWEST_FRAME_COUNT)
            planner->slowest[index] = planner->slowest[index - 1];
    }
    if (index < HTML_SLOWEST_FRAME_COUNT) {
        planner->slowest[index].position = planner->frame_count;
        planner->slowest[index].frame_ns = frame_ns;
    }
    planner->frame_count++;
}

/* Gives each frame within `radius` of one of the slowest its own row. Positions outside the run
 * wrap around or exceed frame_count, and are removed later. */
static bool split_at_slowest(const html_row_planner *planner, uint64_t radius, html_rows *rows)
{
    bool ok = true;
    for (size_t i = 0; i < get_slowest_count(planner); i++) {
        for (uint64_t offset = 0; offset <= 2 * radius + 1; offset++)
            ok = ok && pclk_array_append(rows, planner->slowest[i].position - radius + offset);
    }
    return ok;
}

static int compare_positions(const void *left, const void *right)
{
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

bool html_plan_rows(const html_row_planner *planner, uint64_t max_row_count, html_rows *rows)
{
    bool ok = split_at_slowest(planner, 0, rows);
    for (uint32_t i = 0; i < planner->change_count; i++)
        ok = ok && pclk_array_append(rows, planner->changes[i]);
    ok = ok && split_at_slowest(planner, NEIGHBOUR_COUNT, rows);
    rows->count = (size_t)PCLK_MIN(rows->count, max_row_count);

    uint64_t row_length = 1;
    while (row_length * max_row_count < planner->frame_count)
        row_length *= 2;
    for (uint64_t position = 0; position < planner->frame_count; position += row_length)
        ok = ok && pclk_array_append(rows, position);
    if (!ok)
        return false;

    qsort(rows->items, rows->count, sizeof *rows->items, compare_positions);
    size_t unique_count = 1;
    for (size_t i = 1; i < rows->count && rows->items[i] < planner->frame_count; i++) {
        if (rows->items[i] != rows->items[unique_count - 1])
            rows->items[unique_count++] = rows->items[i];
    }
    rows->count = unique_count;
    return true;
}
