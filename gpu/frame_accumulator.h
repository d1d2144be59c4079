/* Accumulates one frame's passes into samples, spans and busy time. */
#ifndef PCLK_GPU_FRAME_ACCUMULATOR_H
#define PCLK_GPU_FRAME_ACCUMULATOR_H

#include "gpu/timer.h"

constexpr int PCLK_GPU_MAX_FRAME_INTERVALS = 3 * PCLK_GPU_MAX_FRAME_PASSES;

/* A time during which one queue was busy. */
typedef struct pclk_gpu_interval {
    int64_t begin_ns, end_ns;
    pclk_node_id queue_node;
} pclk_gpu_interval;

/* Initially all zeros. */
typedef struct pclk_gpu_accumulator {
    pclk_frame *frame;
    pclk_span *spans;
    uint32_t sample_count, span_count, interval_count;
    bool is_approximate; /* some timer's clock map is not calibrated */
    int64_t first_issue_ns;
    pclk_sample samples[PCLK_GPU_MAX_FRAME_SAMPLES];
    pclk_gpu_interval intervals[PCLK_GPU_MAX_FRAME_INTERVALS];
    uint16_t sample_indices[PCLK_MAX_NODES]; /* by node; never cleared, so verified on use */
    int64_t queue_end_ns[PCLK_GPU_MAX_FRAME_SAMPLES]; /* by the index of a queue's sample */
} pclk_gpu_accumulator;

/* Clears the GPU fields of `frame`. */
void pclk_gpu_accumulator_begin_frame(pclk_gpu_accumulator *accumulator, pclk_frame *frame,
                                      pclk_span *spans);

/* Adds to the sample of `node` and returns it, or NULL if `node` is 0. */
static inline pclk_sample *pclk_gpu_accumulator_add_sample(pclk_gpu_accumulator *accumulator,
                                                           pclk_node_id node, uint32_t calls,
                                                           int64_t value)
{
    if (!node)
        return nullptr;
    uint16_t *index = &accumulator->sample_indices[node];
    if (*index >= accumulator->sample_count || accumulator->samples[*index].node != node) {
        *index = (uint16_t)accumulator->sample_count++;
        accumulator->samples[*index] = (pclk_sample){.node = node};
    }
    pclk_sample *sample = &accumulator->samples[*index];
    sample->calls += calls;
    sample->value += value;
    return sample;
}

/* Adds the timer's collected blocks of frame `serial`, and frees them and any earlier ones. It is
 * defined in resolve_passes.c. */
void pclk_gpu_resolve_passes(pclk_gpu_accumulator *accumulator, pclk_gpu_timer *timer,
                             uint64_t serial);

/* Computes busy time as the union of the intervals. */
pclk_gpu_results pclk_gpu_accumulator_end_frame(pclk_gpu_accumulator *accumulator);

#endif
