/* A summary as JSON, described in docs/report.md. What is unmeasured is null. */
#ifndef PCLK_EXPORT_SUMMARY_JSON_H
#define PCLK_EXPORT_SUMMARY_JSON_H

#include "analysis/summary.h"
#include "export/hitch_json.h"

/* The object that `passclock report --json` prints. With `histograms`, each series of a group also
 * has "bin_width" and "bins". */
void pclk_json_summary(pclk_json *json, const char *key, const pclk_summary *summary,
                       bool histograms);

/* {"n", "min", "mean", "p50", "p95", "p99", "max"}, or null when n is 0. */
void pclk_json_stats(pclk_json *json, const char *key, const pclk_stats *stats);

/* {"gpu", "driver", "api", "strategy", "width", "height", "present_mode", "refresh_hz", ...} */
void pclk_json_conditions(pclk_json *json, const char *key, const pclk_device_info *device,
                          const pclk_pacing *pacing);

#endif
