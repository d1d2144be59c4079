#include "analysis/compare_frames.h"

#include "os/os.h"

#include <math.h>
#include <stdlib.h>

/* A short batch's p99 is its maximum, whereas the set's p99 is insensitive to outliers. A batch's
 * p99 is therefore clamped to this multiple of the set's. */
static const double P99_CLAMP_RATIO = 1.5;

typedef enum series_index {
    SERIES_FRAME_COUNT, /* these five count the frames with a measurement */
    SERIES_CPU_COUNT,
    SERIES_GPU_COUNT,
    SERIES_SAMPLED_COUNT,
    SERIES_SAMPLED_GPU_COUNT,
    SERIES_FRAME, /* nanoseconds, from here on */
    SERIES_FRAME_P99,
    SERIES_WORK,
    SERIES_WORK_AND_PRESENT,
    SERIES_GPU,
    SERIES_FIRST_NODE /* plus a node's id */
} series_index;

typedef struct batch_series {
    double sums[PCLK_BATCH_COUNT];
    double sum, sum_of_squares;
} batch_series;

struct pclk_frame_set {
    pclk_nodes *nodes;
    pclk_analyser *analyser;
    pclk_summary *summary;
    size_t frame_count;
    pclk_column frame_ns; /* in order, until the set is finished */
    size_t series_count;
    batch_series series[];
};

pclk_frame_set *pclk_frame_set_create(pclk_nodes *nodes, size_t frame_count)
{
    const size_t series_count = SERIES_FIRST_NODE + pclk_nodes_get_count(nodes);
    pclk_frame_set *set = calloc(1, sizeof *set + series_count * sizeof *set->series);
    if (!set || !(set->analyser = pclk_analyser_create(nodes))) {
        free(set);
        return nullptr;
    }
    set->nodes = nodes;
    set->frame_count = frame_count;
    set->series_count = series_count;
    return set;
}

void pclk_frame_set_destroy(pclk_frame_set *set)
{
    if (!set)
        return;
    pclk_summary_destroy(set->analyser ? pclk_analyser_finish(set->analyser, PCLK_MAIN_LONGEST)
                                       : set->summary);
    pclk_column_free(&set->frame_ns);
    free(set);
}

typedef struct index_range {
    size_t first, end;
} index_range;

/* Maps `index` of `source_count` to a non-empty range of `target_count`. With fewer frames than
 * batches, a frame belongs to several batches. */
static index_range scale_index(uint64_t index, uint64_t source_count, uint64_t target_count)
{
    const size_t first = (size_t)(index * target_count / source_count);
    return (index_range){first,
                         PCLK_MAX((size_t)((index + 1) * target_count / source_count), first + 1)};
}

/* A negative `value` is unmeasured. */
static void add_value(batch_series *series, index_range batches, int64_t value)
{
    if (value < 0)
        return;
    for (size_t batch = batches.first; batch < batches.end; batch++)
        series->sums[batch] += (double)value;
    series->sum += (double)value;
    series->sum_of_squares += (double)value * (double)value;
}

bool pclk_frame_set_add(pclk_frame_set *set, const pclk_item *item)
{
    if (item->frame->flags & PCLK_FRAME_DETAILED)
        return pclk_analyser_add(set->analyser, item);
    if (set->frame_ns.count == set->frame_count)
        return true;
    const pclk_frame *frame = item->frame;
    const index_range batches =
        scale_index(set->frame_ns.count, set->frame_count, PCLK_BATCH_COUNT);
    const bool has_samples = !(frame->flags & PCLK_FRAME_NO_SAMPLES);
    const int64_t values[SERIES_FIRST_NODE] = {
        [SERIES_FRAME_COUNT] = 1,
        [SERIES_CPU_COUNT] = frame->work_ns >= 0,
        [SERIES_GPU_COUNT] = pclk_frame_get_gpu_busy_ns(frame) >= 0,
        [SERIES_SAMPLED_COUNT] = has_samples,
        [SERIES_SAMPLED_GPU_COUNT] = has_samples && frame->gpu_ns >= 0,
        [SERIES_FRAME] = frame->frame_ns,
        [SERIES_WORK] = frame->work_ns,
        [SERIES_WORK_AND_PRESENT] = pclk_frame_get_cpu_busy_ns(frame, &(pclk_verdict){}),
        [SERIES_GPU] = pclk_frame_get_gpu_busy_ns(frame),
    };
    for (size_t i = 0; i < SERIES_FIRST_NODE; i++)
        add_value(&set->series[i], batches, values[i]);
    for (uint32_t i = 0; has_samples && i < frame->sample_count; i++) {
        const size_t index = (size_t)SERIES_FIRST_NODE + item->samples[i].node;
        if (index < set->series_count)
            add_value(&set->series[index], batches, item->samples[i].value);
    }
    return pclk_column_add(&set->frame_ns, (double)frame->frame_ns) &&
           pclk_analyser_add(set->analyser, item);
}

/* Each batch's p99 is weighted by its frame count, like the sums of the other series. */
static void compute_p99_batches(pclk_frame_set *set)
{
    const pclk_column *column = &set->frame_ns;
    double *sums = set->series[SERIES_FRAME_P99].sums;
    for (size_t i = 0; i < PCLK_BATCH_COUNT; i++) {
        const index_range frames = scale_index(i, PCLK_BATCH_COUNT, column->count);
        sums[i] =
            pclk_select_percentile(column->values + frames.first, frames.end - frames.first, 99);
    }
    const double limit =
        P99_CLAMP_RATIO * pclk_select_percentile(column->values, column->count, 99);
    for (size_t i = 0; i < PCLK_BATCH_COUNT; i++)
        sums[i] = fmin(sums[i], limit) * set->series[SERIES_FRAME_COUNT].sums[i];
}

bool pclk_frame_set_finish(pclk_frame_set *set, const pclk_info *info)
{
    if (set->frame_ns.count > 0)
        compute_p99_batches(set);
    /* pclk_analyser_finish also reports a failure of this call. */
    pclk_analyser_add(set->analyser, &(pclk_item){.kind = PCLK_ITEM_INFO, .info = info});
    set->summary = pclk_analyser_finish(set->analyser, PCLK_MAIN_LONGEST);
    set->analyser = nullptr;
    return set->summary != nullptr;
}

const pclk_summary *pclk_frame_set_get_summary(const pclk_frame_set *set)
{
    return set->summary;
}

static pclk_variation compute_variation(const batch_series *values, const batch_series *counts)
{
    double value_sum = 0, count_sum = 0;
    for (int i = 0; i < PCLK_BATCH_COUNT; i++) {
        value_sum += values->sums[i];
        count_sum += counts->sums[i];
    }
    pclk_variation variation = {};
    if (values->sum > 0)
        variation.concentration = values->sum_of_squares / (values->sum * values->sum);
    for (int i = 0; value_sum > 0 && count_sum > 0 && i < PCLK_BATCH_COUNT; i++)
        variation.batches[i] =
            PCLK_BATCH_COUNT * (values->sums[i] / value_sum - counts->sums[i] / count_sum);
    return variation;
}

pclk_variation pclk_frame_set_get_variation(const pclk_frame_set *set, pclk_compare_metric metric,
                                            pclk_node_id node)
{
    size_t values = metric == PCLK_COMPARE_FRAME_P99 ? SERIES_FRAME_P99 : SERIES_FRAME;
    series_index counts = SERIES_FRAME_COUNT;
    if (metric == PCLK_COMPARE_CPU_BUSY) {
        values = set->summary->all->verdict.present_is_idle ? SERIES_WORK : SERIES_WORK_AND_PRESENT;
        counts = SERIES_CPU_COUNT;
    } else if (metric == PCLK_COMPARE_GPU_BUSY) {
        values = SERIES_GPU;
        counts = SERIES_GPU_COUNT;
    } else if (metric == PCLK_COMPARE_NODE) {
        /* A shader has too few samples to show drift, and drifts with its pass. */
        if (pclk_node_get_kind(set->nodes, node) == PCLK_NODE_SHADER)
            node = pclk_node_get_parent(set->nodes, node);
        values = (size_t)SERIES_FIRST_NODE + node;
        counts = pclk_node_kind_is_gpu(pclk_node_get_kind(set->nodes, node))
                     ? SERIES_SAMPLED_GPU_COUNT
                     : SERIES_SAMPLED_COUNT;
    }
    return values < set->series_count
               ? compute_variation(&set->series[values], &set->series[counts])
               : (pclk_variation){};
}

double pclk_frame_set_get_quantile(pclk_frame_set *set, double fraction)
{
    const pclk_column *column = &set->frame_ns;
    if (column->count == 0)
        return NAN;
    const double count = (double)column->count;
    const size_t rank = (size_t)fmin(fmax(ceil(fraction * count), 1), count) - 1;
    return pclk_select_rank(column->values, column->count, rank) / PCLK_NS_PER_MS;
}
