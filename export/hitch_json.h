/* Hitches and their causes as JSON, described in docs/report.md. */
#ifndef PCLK_EXPORT_HITCH_JSON_H
#define PCLK_EXPORT_HITCH_JSON_H

#include "analysis/summary.h"
#include "export/json.h"

/* One element of the report's "hitches". Its "time_s" counts from `origin_ns`. */
void pclk_json_hitch(pclk_json *json, const char *key, const pclk_hitch_summary *hitch,
                     int64_t origin_ns);

/* Adds "hitch_count", "hitches" and "stutter" to the open object. */
void pclk_json_add_hitches(pclk_json *json, const pclk_summary *summary);

#endif
