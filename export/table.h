/* Entries as text tables that fit a given width, with histograms. */
#ifndef PCLK_EXPORT_TABLE_H
#define PCLK_EXPORT_TABLE_H

#include "analysis/group_summary.h"
#include "export/text_style.h"

typedef enum pclk_table_kind {
    PCLK_TABLE_FRAME,
    PCLK_TABLE_TIMES,
    PCLK_TABLE_COUNTS,
    PCLK_TABLE_LEVELS,
    PCLK_TABLE_PERIOD_TIMES,
    PCLK_TABLE_PERIOD_COUNTS,
    PCLK_TABLE_PERIOD_LEVELS
} pclk_table_kind;

typedef struct pclk_table {
    const char *title;
    pclk_table_kind kind;
    bool shows_paths; /* instead of indenting names */
    bool is_ranked;   /* a flat list that is already in order of own time */
    const pclk_entry *entries;
    uint32_t count;
    const pclk_entry *footer; /* one more row, or NULL */
} pclk_table;

/* Writes nothing when no row matches the style's pattern. */
void pclk_write_table(pclk_text *text, const pclk_table *table, const pclk_text_style *style);

/* A tall histogram with an axis in milliseconds. */
void pclk_write_histogram(pclk_text *text, const pclk_series *series, const pclk_text_style *style);

#endif
