#include "session/result_source.h"

static bool has_pending_gpu_results(void *registry, uint64_t serial)
{
    return !pclk_gpu_registry_is_frame_complete(registry, serial);
}

static pclk_late_results collect_gpu_results(void *registry, uint64_t serial, pclk_frame *frame,
                                             pclk_span *spans)
{
    const pclk_gpu_results results =
        pclk_gpu_registry_resolve_frame(registry, serial, frame, spans);
    return (pclk_late_results){results.samples, results.sample_count, results.span_count};
}

pclk_result_source pclk_make_gpu_result_source(pclk_gpu_registry *registry)
{
    return (pclk_result_source){registry, PCLK_GPU_MAX_LATE_FRAMES, has_pending_gpu_results,
                                collect_gpu_results};
}
