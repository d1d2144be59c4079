#include "analysis/compare_margin.h"

#include <math.h>

/* Above this ratio of run lengths, the shorter run may lack rare frames that the longer one has. */
static const double UNEQUAL_LENGTH_RATIO = 2;
/* Below this effective sample count, the batches do not estimate a metric's variance. */
static const double MIN_SAMPLE_COUNT = 10;

static pclk_variation get_variation(const pclk_segment_list *side, size_t run_index,
                                    const pclk_change *change)
{
    return pclk_frame_set_get_variation(pclk_get_frame_set(side, run_index, change->is_steady),
                                        change->metric, change->entry ? change->entry->node : 0);
}

/* The sampling error of p99's rank, which the batches are too short to show. */
static double compute_p99_rank_margin(const pclk_segment_list sides[2], const pclk_change *change,
                                      double alpha)
{
    const double z = pclk_compute_normal_quantile(alpha);
    double margin = 0;
    for (int side = 0; side < 2; side++) {
        const double p99 = side ? change->b : change->a;
        const double frame_count = (double)sides[side].segments[0]->frame_count;
        const double rank_offset = z * sqrt(0.99 * 0.01 / frame_count) + z * z / (2 * frame_count);
        const bool is_higher = p99 >= fmax(change->a, change->b);
        const double bound =
            pclk_frame_set_get_quantile(pclk_get_frame_set(&sides[side], 0, change->is_steady),
                                        0.99 + (is_higher ? -rank_offset : rank_offset));
        margin = hypot(margin, bound - p99);
    }
    return margin;
}

/* Batches are paired by index, so the variation common to two runs of a scripted scene cancels. The
 * interval remains valid for unrelated runs. That variation can be equal in milliseconds or in
 * proportion to each mean, and the model with the smaller residual is used. */
static double compute_paired_margin(const pclk_variation variations[2], const pclk_change *change,
                                    const pclk_drift_models *models, double alpha)
{
    double additive[PCLK_BATCH_COUNT], proportional[PCLK_BATCH_COUNT];
    double additive_squares = 0, proportional_squares = 0;
    for (int i = 0; i < PCLK_BATCH_COUNT; i++) {
        const double a = variations[0].batches[i], b = variations[1].batches[i];
        additive[i] = b * change->b - a * change->a;
        proportional[i] = (b - a) * fmax(change->a, change->b);
        additive_squares += additive[i] * additive[i];
        proportional_squares += proportional[i] * proportional[i];
    }
    return pclk_compute_mean_margin(
        models, additive_squares < proportional_squares ? additive : proportional, alpha);
}

static double compute_single_run_margin(const pclk_segment_list sides[2], const pclk_change *change,
                                        const pclk_drift_models *models, double alpha)
{
    const pclk_variation variations[2] = {get_variation(&sides[0], 0, change),
                                          get_variation(&sides[1], 0, change)};
    double margin = compute_paired_margin(variations, change, models, alpha);
    double sparse_error = 0;
    for (int side = 0; side < 2; side++) {
        const pclk_run_segment *segment = sides[side].segments[0];
        const pclk_run_segment *other = sides[!side].segments[0];
        const double mean = side ? change->b : change->a;
        const double length_ratio = fmin((double)segment->frame_count / (double)other->frame_count,
                                         segment->seconds / other->seconds);
        if (length_ratio > UNEQUAL_LENGTH_RATIO)
            margin =
                fmax(margin, sqrt(length_ratio + 1) * mean *
                                 pclk_compute_mean_margin(models, variations[side].batches, alpha));
        /* A total that a few frames dominate is modelled as a compound Poisson variable. */
        if (variations[side].concentration > 1 / MIN_SAMPLE_COUNT)
            sparse_error = hypot(sparse_error, mean * sqrt(variations[side].concentration));
    }
    if (change->metric == PCLK_COMPARE_FRAME_P99)
        return fmax(margin, compute_p99_rank_margin(sides, change, alpha));
    return fmax(margin, sparse_error * pclk_compute_normal_quantile(alpha));
}

/* The standard error of b - a from frame-to-frame noise alone. Differences of successive batches
 * remove drift, which the variance between runs already contains. */
static double compute_white_noise_error(const pclk_segment_list sides[2], const pclk_change *change)
{
    double differences[PCLK_BATCH_COUNT] = {};
    for (int side = 0; side < 2; side++) {
        const double weight = (side ? change->b : -change->a) / (double)sides[side].count;
        for (size_t run = 0; run < sides[side].count; run++) {
            const pclk_variation variation = get_variation(&sides[side], run, change);
            for (int i = 0; i < PCLK_BATCH_COUNT; i++)
                differences[i] += weight * variation.batches[i];
        }
    }
    double sum_of_squares = 0;
    for (int i = 1; i < PCLK_BATCH_COUNT; i++)
        sum_of_squares += pow(differences[i] - differences[i - 1], 2);
    return sqrt(sum_of_squares / (2 * (PCLK_BATCH_COUNT - 1)) / PCLK_BATCH_COUNT);
}

static double compute_margin(const pclk_segment_list sides[2], const pclk_change *change,
                             const pclk_drift_models *models, double alpha)
{
    const size_t degrees_of_freedom = pclk_get_degrees_of_freedom(sides);
    if (degrees_of_freedom == 0)
        return compute_single_run_margin(sides, change, models, alpha);
    /* A few runs can agree by chance more closely than their own noise allows. */
    return fmax(change->run_error * pclk_compute_student_quantile(alpha, degrees_of_freedom),
                compute_white_noise_error(sides, change) * pclk_compute_normal_quantile(alpha));
}

double pclk_compute_change_margin(const pclk_segment_list sides[2], const pclk_change *change,
                                  const pclk_drift_models *models, double alpha)
{
    const double margin = compute_margin(sides, change, models, alpha);
    if (change->kind != PCLK_NODE_SHADER)
        return margin;
    return hypot(margin, change->sampling_error * pclk_compute_student_quantile(
                                                      alpha, (size_t)change->sample_count - 1));
}
