#include "export/row_order.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>

/* Fractions of the largest cost in the table, so that a table of small values keeps its rows. */
constexpr double TINY_COST = 0.02;
constexpr double RARE_ROW_COST = 0.1;
/* A row is rare if it ran in less than this fraction of the frames of the most frequent row. */
constexpr double RARE_FREQUENCY = 0.05;
/* A table with at most this many rows is never folded. */
constexpr int SHORT_TABLE_ROWS = 8;

static double get_cost(const pclk_entry *entry, bool ranks_by_own_time)
{
    const double cost = ranks_by_own_time ? entry->own : entry->total;
    return cost > 0 ? cost : 0;
}

/* Row numbers start at 1; 0 is the root, or none. */
typedef struct row_links {
    uint32_t parent, first_child, next_sibling;
} row_links;

typedef struct row_key {
    double cost;
    uint32_t number;
} row_key;

static int compare_keys(const void *left, const void *right)
{
    const row_key *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->number > b->number) - (a->number < b->number);
}

static uint32_t get_next_row(const row_links *links, uint32_t number)
{
    if (links[number].first_child)
        return links[number].first_child;
    while (number && !links[number].next_sibling)
        number = links[number].parent;
    return links[number].next_sibling;
}

bool pclk_sort_rows(const pclk_entry *tree, uint32_t count, pclk_entry *sorted)
{
    row_links *links = calloc((size_t)count + 1, sizeof *links);
    row_key *keys = calloc((size_t)count + 1, sizeof *keys);
    const bool is_allocated = links && keys;
    if (is_allocated) {
        for (uint32_t i = 0; i < count; i++) {
            uint32_t parent = i;
            while (parent && tree[parent - 1].depth >= tree[i].depth)
                parent = links[parent].parent;
            links[i + 1].parent = parent;
            keys[i] = (row_key){get_cost(&tree[i], false), i + 1};
        }
        qsort(keys, count, sizeof *keys, compare_keys);
        for (uint32_t i = count; i-- > 0;) {
            row_links *row = &links[keys[i].number];
            row->next_sibling = links[row->parent].first_child;
            links[row->parent].first_child = keys[i].number;
        }
        for (uint32_t number = get_next_row(links, 0); number; number = get_next_row(links, number))
            *sorted++ = tree[number - 1];
    }
    free(links);
    free(keys);
    return is_allocated;
}

pclk_folded_rows pclk_fold_rows(pclk_entries *entries, bool ranks_by_own_time)
{
    pclk_folded_rows folded = {};
    if (entries->count <= SHORT_TABLE_ROWS)
        return folded;

    double largest[PCLK_MAX_UNFOLDED_ROWS] = {}; /* in decreasing order */
    uint64_t max_frames = 0;
    for (uint32_t i = 0; i < entries->count; i++) {
        double cost = get_cost(&entries->items[i], ranks_by_own_time);
        for (size_t rank = 0; rank < PCLK_MAX_UNFOLDED_ROWS; rank++) {
            const double displaced = PCLK_MIN(cost, largest[rank]);
            largest[rank] = PCLK_MAX(cost, largest[rank]);
            cost = displaced;
        }
        max_frames = PCLK_MAX(max_frames, entries->items[i].series.stats.n);
    }

    const double cutoff = largest[PCLK_MAX_UNFOLDED_ROWS - 1];
    /* Rows that tie with the cutoff share the rows that the larger ones leave. */
    uint32_t tie_count = 0;
    for (size_t rank = 0; rank < PCLK_MAX_UNFOLDED_ROWS; rank++)
        tie_count += largest[rank] == cutoff;

    uint32_t kept_count = 0, folded_depth = UINT32_MAX;
    for (uint32_t i = 0; i < entries->count; i++) {
        const pclk_entry *entry = &entries->items[i];
        const double cost = get_cost(entry, ranks_by_own_time);
        const uint64_t frames = entry->series.stats.n;
        const bool is_rare = frames > 0 && (double)frames < RARE_FREQUENCY * (double)max_frames;
        if (entry->depth <= folded_depth) {
            const bool is_kept = cost >= (is_rare ? RARE_ROW_COST : TINY_COST) * largest[0] &&
                                 (cost > cutoff || (cost == cutoff && tie_count > 0));
            tie_count -= is_kept && cost == cutoff;
            folded_depth = is_kept ? UINT32_MAX : entry->depth;
        }
        if (folded_depth == UINT32_MAX) {
            memmove(&entries->items[kept_count++], entry, sizeof *entry);
        } else {
            folded.count++;
            folded.own_share += entry->own_share > 0 ? entry->own_share : 0;
        }
    }
    entries->count = kept_count;
    return folded;
}
