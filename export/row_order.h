/* Sorts the rows of a table by cost, and folds those that are tiny or rare. */
#ifndef PCLK_EXPORT_ROW_ORDER_H
#define PCLK_EXPORT_ROW_ORDER_H

#include "analysis/group_summary.h"

constexpr int PCLK_MAX_UNFOLDED_ROWS = 15;

/* Writes the `count` entries of `tree` to `sorted`, with siblings in order of decreasing total.
 * Children still follow their parent. False when out of memory. */
bool pclk_sort_rows(const pclk_entry *tree, uint32_t count, pclk_entry *sorted);

typedef struct pclk_folded_rows {
    uint32_t count;
    double own_share; /* their sum */
} pclk_folded_rows;

/* Removes the timed entries that are tiny, rare or beyond PCLK_MAX_UNFOLDED_ROWS, with their
 * descendants, and decreases `entries->count`. `ranks_by_own_time` is for a flat list whose totals
 * overlap. */
pclk_folded_rows pclk_fold_rows(pclk_entries *entries, bool ranks_by_own_time);

#endif
