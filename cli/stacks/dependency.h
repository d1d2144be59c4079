/* Finds the thread that another one waited for. A pure function of the samples. */
#ifndef PCLK_CLI_STACKS_DEPENDENCY_H
#define PCLK_CLI_STACKS_DEPENDENCY_H

#include "cli/stacks/breakdown.h"

typedef PCLK_ARRAY(thread_timeline *) timeline_list;

typedef struct thread_dependency {
    const thread_timeline *thread; /* NULL if there is no evidence, or it is ambiguous */
    pclk_wait_evidence evidence;
    time_range wait;
} thread_dependency;

/* Examines the dominant lock wait of `waiter` in `range`, of which `breakdown` is the analysis. */
thread_dependency find_dependency(const timeline_list *threads, const call_tree *tree,
                                  const thread_timeline *waiter, time_range range,
                                  const time_breakdown *breakdown);

#endif
