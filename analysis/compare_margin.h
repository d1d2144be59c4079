/* The half-width of the confidence interval of one row of a comparison. */
#ifndef PCLK_ANALYSIS_COMPARE_MARGIN_H
#define PCLK_ANALYSIS_COMPARE_MARGIN_H

#include "analysis/compare_table.h"

/* For the 1 - `alpha` interval of change->b - change->a, in milliseconds. `models` is used only
 * with one run on each side. */
double pclk_compute_change_margin(const pclk_segment_list sides[2], const pclk_change *change,
                                  const pclk_drift_models *models, double alpha);

static inline pclk_frame_set *pclk_get_frame_set(const pclk_segment_list *side, size_t run_index,
                                                 bool is_steady)
{
    const pclk_run_segment *segment = side->segments[run_index];
    return is_steady ? segment->steady_frames : segment->all_frames;
}

#endif
