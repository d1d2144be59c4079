#include "gpu/frame_accumulator.h"

static_assert(PCLK_GPU_MAX_FRAME_SAMPLES >= PCLK_MAX_NODES);

void pclk_gpu_accumulator_begin_frame(pclk_gpu_accumulator *accumulator, pclk_frame *frame,
                                      pclk_span *spans)
{
    accumulator->frame = frame;
    accumulator->spans = spans;
    accumulator->sample_count = accumulator->span_count = accumulator->interval_count = 0;
    accumulator->is_approximate = false;
    accumulator->first_issue_ns = INT64_MAX;
    frame->gpu_ns = frame->gpu_start_ns = frame->gpu_end_ns = PCLK_UNMEASURED;
    frame->gpu_dropped = frame->gpu_invalid = 0;
}

/* Shellsort, because qsort may allocate. */
static void sort_intervals(pclk_gpu_interval *intervals, uint32_t count)
{
    uint32_t sorted_count = 1;
    while (sorted_count < count &&
           intervals[sorted_count - 1].begin_ns <= intervals[sorted_count].begin_ns)
        sorted_count++;
    for (uint32_t gap = count; sorted_count < count && gap > 1;) {
        gap = gap / 3 + (gap > 2 ? 0 : 1);
        for (uint32_t i = gap; i < count; i++) {
            const pclk_gpu_interval interval = intervals[i];
            uint32_t index = i;
            for (; index >= gap && intervals[index - gap].begin_ns > interval.begin_ns;
                 index -= gap)
                intervals[index] = intervals[index - gap];
            intervals[index] = interval;
        }
    }
}

/* Adds `interval` to a union of intervals that begin earlier and extend to `*union_end_ns`. Returns
 * the increase in the union's length. */
static int64_t extend_union(int64_t *union_end_ns, const pclk_gpu_interval *interval)
{
    const int64_t begin_ns = PCLK_MAX(*union_end_ns, interval->begin_ns);
    *union_end_ns = PCLK_MAX(begin_ns, interval->end_ns);
    return *union_end_ns - begin_ns;
}

static void compute_busy_time(pclk_gpu_accumulator *accumulator)
{
    sort_intervals(accumulator->intervals, accumulator->interval_count);
    int64_t end_ns = INT64_MIN, busy_ns = 0;
    const pclk_gpu_interval *next = accumulator->intervals;
    for (const pclk_gpu_interval *end = next + accumulator->interval_count; next != end;) {
        const pclk_gpu_interval *first = next;
        pclk_sample *sample = pclk_gpu_accumulator_add_sample(accumulator, first->queue_node, 0, 0);
        int64_t *saved_end_ns =
            &accumulator->queue_end_ns[accumulator->sample_indices[first->queue_node]];
        int64_t queue_end_ns = sample && sample->calls ? *saved_end_ns : INT64_MIN, queue_ns = 0;
        for (; next != end && next->queue_node == first->queue_node; next++) {
            busy_ns += extend_union(&end_ns, next);
            queue_ns += extend_union(&queue_end_ns, next);
        }
        if (sample) {
            *saved_end_ns = queue_end_ns;
            sample->calls += (uint32_t)(next - first);
            sample->value += queue_ns;
        }
    }
    pclk_frame *frame = accumulator->frame;
    const int64_t issue_ns = accumulator->first_issue_ns;
    frame->gpu_ns = busy_ns;
    if (!accumulator->is_approximate && issue_ns != INT64_MAX) {
        frame->gpu_start_ns = PCLK_MAX(accumulator->intervals[0].begin_ns - issue_ns, 0);
        frame->gpu_end_ns = PCLK_MAX(end_ns - issue_ns, 0);
    }
}

pclk_gpu_results pclk_gpu_accumulator_end_frame(pclk_gpu_accumulator *accumulator)
{
    if (accumulator->interval_count > 0)
        compute_busy_time(accumulator);
    if (accumulator->frame->gpu_dropped || accumulator->frame->gpu_invalid)
        accumulator->frame->flags |= PCLK_FRAME_GPU_PARTIAL;
    return (pclk_gpu_results){accumulator->samples, accumulator->sample_count,
                              accumulator->span_count};
}
