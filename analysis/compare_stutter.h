/* Compares the stutter of side A with that of side B. */
#ifndef PCLK_ANALYSIS_COMPARE_STUTTER_H
#define PCLK_ANALYSIS_COMPARE_STUTTER_H

#include "analysis/compare_table.h"

/* The change in excess milliseconds per frame, with a 1 - `alpha` interval. `steady_frame` is the
 * change in steady frame time; if that was not compared, neither is the stutter. */
pclk_change pclk_compare_stutter(const pclk_segment_list sides[2], const pclk_change *steady_frame,
                                 double alpha);

/* The number of B's stutters that are much longer than all of A's, or 0 if there are too few to
 * exclude chance. They are the largest stutters of B's runs. */
size_t pclk_count_new_freezes(const pclk_segment_list sides[2]);

#endif
