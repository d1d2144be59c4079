/* Chooses the cause of a hitch from the evidence. Pure functions; they never allocate. */
#ifndef PCLK_ANALYSIS_CAUSE_H
#define PCLK_ANALYSIS_CAUSE_H

#include "model/evidence.h"
#include "model/records.h"

typedef struct pclk_node_growth {
    pclk_node_id node; /* 0: none */
    int64_t growth_ns;
} pclk_node_growth;

/* How a hitch's frame differs from the normal frames before it. What is unmeasured is 0. */
typedef struct pclk_frame_evidence {
    int64_t baseline_cpu_ns; /* the frame thread's CPU time in a normal frame */
    int64_t work_growth_ns, present_growth_ns, wait_growth_ns;
    int64_t gpu_growth_ns; /* without passes that have PCLK_SAMPLE_CPU_FED */
    pclk_node_growth cpu_node, pass;
    bool is_cpu_node_scope;    /* a scope, plugin or function, as opposed to a phase */
    bool is_cpu_node_gpu_wait; /* the phase of fence and idle waits */
} pclk_frame_evidence;

typedef struct pclk_external_evidence {
    int64_t origin_ns; /* the monotonic clock's reading at capture time 0 */
    /* If the scheduler's view is missing, it has one thread whose states are all 0. */
    const pclk_stall_evidence *stall;
    const pclk_operation *operations; /* on any thread, at any time */
    size_t operation_count;
} pclk_external_evidence;

/* Finds the CPU node, or with `is_gpu` the pass, whose own time grew most. `growth_ns` holds each
 * node's increase over its baseline and has `node_count` elements; those of the searched kinds are
 * overwritten. */
pclk_node_growth pclk_find_grown_node(const pclk_nodes *nodes, int64_t *growth_ns,
                                      uint32_t node_count, int64_t excess_ns, bool is_gpu);

/* Sets the node, the causes, the scheduler split and the spans of `hitch`. `external` may be NULL.
 */
void pclk_hitch_choose_cause(pclk_hitch *hitch, const pclk_frame_evidence *frame,
                             const pclk_external_evidence *external);

#endif
