/* Reads a game's live metrics and formats them as text. */
#ifndef PCLK_CLI_LIVE_VIEW_H
#define PCLK_CLI_LIVE_VIEW_H

#include "export/live_region.h"
#include "export/summary_text.h"

/* Copies the metrics, clamping counts and terminating strings. Returns false, without changing
 * `metrics`, if none are published or every read overlapped a write. */
bool cli_live_read(const pclk_live_region *region, pclk_live_metrics *metrics);

void cli_live_write(pclk_text *text, const pclk_live_metrics *metrics,
                    const pclk_text_style *style);

#endif
