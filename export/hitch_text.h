/* Hitches and their causes as text. */
#ifndef PCLK_EXPORT_HITCH_TEXT_H
#define PCLK_EXPORT_HITCH_TEXT_H

#include "analysis/summary.h"
#include "export/text_style.h"

/* The time lost to loading, and to stutter by cause. */
void pclk_write_stutter_totals(pclk_text *text, const pclk_stutter_totals *totals,
                               const pclk_text_style *style);

/* The totals, and the worst `max_hitches` hitches after loading on one line each. */
void pclk_write_stutter_overview(pclk_text *text, const pclk_summary *summary, uint32_t max_hitches,
                                 const pclk_text_style *style);

/* The worst hitches, numbered from 1, as the command `hitch` lists them. */
void pclk_write_hitches(pclk_text *text, const pclk_summary *summary);

/* The worst hitches with their times, whole stacks and scheduler states. */
void pclk_write_hitch_details(pclk_text *text, const pclk_summary *summary,
                              const pclk_text_style *style);

#endif
