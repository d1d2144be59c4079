/* What the queries and the public snapshot share. */
#ifndef PCLK_API_QUERY_H
#define PCLK_API_QUERY_H

#include "analysis/summary.h"

/* NULL if `over` is invalid, the session is closed or memory ran out. */
pclk_summary *pclk_summarise_interval(pclk_over over);

/* `summary` is from pclk_summarise_interval(over). */
pclk_overview pclk_make_overview(const pclk_summary *summary, pclk_over over);
const pclk_entries *pclk_get_interval_lists(const pclk_summary *summary, pclk_over over);

#endif
