/* Divides an interval of a thread's time among activities. A pure function of the samples. */
#ifndef PCLK_CLI_STACKS_BREAKDOWN_H
#define PCLK_CLI_STACKS_BREAKDOWN_H

#include "cli/stacks/timeline.h"

typedef struct time_breakdown {
    int64_t total_ns[PCLK_ACTIVITY_COUNT];    /* adds up to the interval */
    int64_t observed_ns[PCLK_ACTIVITY_COUNT]; /* leaves out the estimate before sampling began */
    uint32_t stack_ids[PCLK_ACTIVITY_COUNT];  /* the dominant stacks; 0 if none was sampled */
} time_breakdown;

time_breakdown compute_breakdown(const thread_timeline *thread, const call_tree *tree,
                                 time_range range);

#endif
