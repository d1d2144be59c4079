/* A producer of results that arrive after their frame has closed, such as GPU timestamps. */
#ifndef PCLK_SESSION_RESULT_SOURCE_H
#define PCLK_SESSION_RESULT_SOURCE_H

#include "gpu/timer_registry.h"

constexpr int PCLK_MAX_RESULT_SOURCES = 4;
constexpr int PCLK_MAX_PENDING_FRAMES = PCLK_GPU_MAX_LATE_FRAMES;
constexpr int PCLK_MAX_SOURCE_SPANS = PCLK_GPU_MAX_FRAME_SPANS; /* in one frame */

typedef struct pclk_late_results {
    /* Valid until the source's next call. Their nodes belong to this source alone. */
    const pclk_sample *samples;
    uint32_t sample_count, span_count;
} pclk_late_results;

/* Both functions run under the history lock, usually on the frame path, so they must not wait,
 * allocate or do I/O. Frame serials only increase, and may have gaps. */
typedef struct pclk_result_source {
    void *context;
    /* A frame stops waiting for this source once this many later frames have closed. At most
     * PCLK_MAX_PENDING_FRAMES. A pending frame also delays the collection from other sources. */
    uint32_t timeout_frames;
    bool (*has_pending_results)(void *context, uint64_t serial);
    /* Called once for each frame, oldest first, even if results are still pending. Sets the
     * source's fields of `frame`, and writes at most PCLK_MAX_SOURCE_SPANS spans in clock time. */
    pclk_late_results (*collect_results)(void *context, uint64_t serial, pclk_frame *frame,
                                         pclk_span *spans);
} pclk_result_source;

pclk_result_source pclk_make_gpu_result_source(pclk_gpu_registry *registry);

#endif
