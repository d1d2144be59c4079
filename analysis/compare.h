/* Compares the runs of side A with those of side B, segment by segment. */
#ifndef PCLK_ANALYSIS_COMPARE_H
#define PCLK_ANALYSIS_COMPARE_H

#include "analysis/compare_table.h"

constexpr size_t PCLK_COMPARE_MAX_SEGMENTS = 16;

/* Finished runs that share a node table: at least 1 and at most PCLK_COMPARE_MAX_RUNS. */
typedef struct pclk_run_list {
    pclk_run *runs;
    size_t count;
} pclk_run_list;

typedef struct pclk_segment_comparison {
    pclk_segment_list sides[2]; /* without the runs that lack the segment */
    pclk_compare_table *all_frames, *steady_frames;
    pclk_change stutter;
    size_t new_freeze_count;
} pclk_segment_comparison;

typedef struct pclk_comparison {
    pclk_run_list sides[2];
    size_t segment_count;
    pclk_segment_comparison segments[PCLK_COMPARE_MAX_SEGMENTS]; /* the first is the main segment */
} pclk_comparison;

/* The runs must outlive the result, which is NULL when out of memory. */
pclk_comparison *pclk_comparison_create(const pclk_run_list sides[2]);
void pclk_comparison_destroy(pclk_comparison *comparison);

/* Whether `segment`, of any run, is in one of the segment comparisons. */
bool pclk_comparison_has_segment(const pclk_comparison *comparison,
                                 const pclk_run_segment *segment);

#endif
