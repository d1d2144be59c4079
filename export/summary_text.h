/* A summary as plain text, for dumps, command replies and the command line. */
#ifndef PCLK_EXPORT_SUMMARY_TEXT_H
#define PCLK_EXPORT_SUMMARY_TEXT_H

#include "analysis/summary.h"
#include "export/hitch_text.h"

/* The verdict first, then conditions, all frames, tags, segments, ranges, checkpoints, hitches. */
void pclk_write_summary(pclk_text *text, const pclk_summary *summary, const pclk_text_style *style);

/* The parts of a summary that follow the rates of its main segment. */
void pclk_write_details(pclk_text *text, const pclk_summary *summary, const pclk_text_style *style);

/* The verdict, and the mean frame, CPU and GPU times. */
void pclk_write_verdict(pclk_text *text, const pclk_group *group, const pclk_text_style *style);

/* The frame rate, the conditions, the display's metrics and the GPU warnings. */
void pclk_write_rates(pclk_text *text, const pclk_info *info, const pclk_group *group,
                      const pclk_text_style *style);

/* Which segment is the main one, and the segments that were omitted. */
void pclk_write_segment_counts(pclk_text *text, const pclk_summary *summary);

/* "== KIND NAME ==" after an empty line. `name` may be "". */
void pclk_write_heading(pclk_text *text, const char *kind, const char *name,
                        const pclk_text_style *style);

/* Writes the application, the device and all diagnostics. */
void pclk_write_info(pclk_text *text, const pclk_info *info);
/* The parts of pclk_write_info: the device, missing frames, and diagnostics. */
void pclk_write_system(pclk_text *text, const pclk_info *info, const pclk_text_style *style);
void pclk_write_data_loss(pclk_text *text, const pclk_info *info, const pclk_text_style *style);
void pclk_write_faults(pclk_text *text, const pclk_info *info, const pclk_text_style *style);

/* Only the tables. */
void pclk_write_group_tables(pclk_text *text, const pclk_group *group,
                             const pclk_text_style *style);
void pclk_write_period_tables(pclk_text *text, const pclk_period_summary *period,
                              const pclk_text_style *style);

/* The verdict, rates and tables of one group. */
void pclk_write_group(pclk_text *text, const pclk_info *info, const pclk_group *group,
                      const pclk_text_style *style);

#endif
