/* Determines what limits the frame rate. docs/figures.md lists the same rules in the same order. */
#ifndef PCLK_ANALYSIS_VERDICT_H
#define PCLK_ANALYSIS_VERDICT_H

#include "analysis/thread_evidence.h"

/* Medians, so that a few hitches do not decide the verdict. Milliseconds; NaN if unmeasured. */
typedef struct pclk_median_frame {
    double frame, work;
    double gpu; /* without passes that are only an upper bound */
    double present, present_cpu, wait;
    double frame_spread; /* the interquartile range, without jitter that later frames cancel */
    pclk_pacing pacing;
    /* The remaining members may be 0 for unmeasured. */
    double gpu_upper_bound;
    double work_spread; /* the interquartile range */
    double wait_count;  /* marked waits in a frame */
    pclk_thread_evidence threads;
} pclk_median_frame;

typedef struct pclk_verdict_decision {
    const char *rule; /* the first whose condition is true */
    pclk_bound bound;
    pclk_node_id
        thread; /* that sets the pace if the bound is the CPU; otherwise or if unknown, 0 */
    double other_thread_ms; /* the largest time of another thread that the frames depend on */
} pclk_verdict_decision;

pclk_verdict_decision pclk_decide_verdict(const pclk_median_frame *median);

#endif
