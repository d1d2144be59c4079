/* The plain-text dump: lifetime totals, the full summary, and a row for each frame. */
#ifndef PCLK_EXPORT_DUMP_H
#define PCLK_EXPORT_DUMP_H

#include "analysis/summary.h"
#include "util/string_buffer.h"

/* One line with the totals that outlive the ring. `summary` must have them. */
void pclk_write_lifetime(pclk_text *text, const pclk_summary *summary);

/* `items` are what `summary` was made from. */
void pclk_write_dump(pclk_text *text, pclk_nodes *nodes, const pclk_summary *summary,
                     const pclk_item *items, size_t item_count);

#endif
