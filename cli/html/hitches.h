/* Writes the worst hitches of a run: many more than a summary lists. */
#ifndef PCLK_CLI_HTML_HITCHES_H
#define PCLK_CLI_HTML_HITCHES_H

#include "analysis/hitch_list.h"
#include "export/json.h"

/* Adds "hitches" to the open object, worst first. `hitches` must have had the same frames and
 * hitches as `summary`. */
void html_hitches_write(pclk_hitch_list *hitches, pclk_nodes *nodes, const pclk_summary *summary,
                        pclk_json *json);

#endif
