#include "cli/validate/sequential_test.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr double PREEMPTED_TOLERANCES = 5;

static double get_tolerance_ms(double reference_ms)
{
    return fmax(TOLERANCE_FRACTION * reference_ms, TOLERANCE_MS);
}

/* The error divided by the tolerance: -1 to 1 is within it. */
static double get_normalized_error(const timing_pair *pair)
{
    if (isnan(pair->measured_ms) || isnan(pair->reference_ms))
        return -INFINITY;
    return (pair->measured_ms - pair->reference_ms) / get_tolerance_ms(pair->reference_ms);
}

bool is_within_tolerance(const timing_pair *pair)
{
    return fabs(get_normalized_error(pair)) <= 1;
}

static int compare_doubles(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static int compare_errors(const void *a, const void *b)
{
    const double left = get_normalized_error(a), right = get_normalized_error(b);
    return compare_doubles(&left, &right);
}

double compute_median(double *values, uint32_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(count - 1) / 2];
}

/* Returns 0 for a sample that must be discarded. */
static int score_sample(const timing_pair *sample)
{
    /* Preemption inside a pass lengthens both timings, and must not widen the tolerance. */
    const double running_ms = sample->reference_ms - sample->descheduled_ms;
    if (fabs(sample->measured_ms - sample->reference_ms) <= get_tolerance_ms(running_ms))
        return 1;
    if (!(sample->measured_ms >= running_ms / 2 - TOLERANCE_MS))
        return GROSS_MISMATCH_SCORE;
    /* Context switches add CPU time outside the pass, so a preempted sample is a loose bound. */
    const bool was_preempted = sample->descheduled_ms > get_tolerance_ms(running_ms);
    const double min_ms =
        running_ms - get_tolerance_ms(running_ms) * (was_preempted ? PREEMPTED_TOLERANCES : 1);
    return sample->measured_ms < min_ms || get_normalized_error(sample) > 1 ? MISMATCH_SCORE : 0;
}

check_outcome get_outcome(const sample_log *log)
{
    if (log->score >= PASS_SCORE)
        return OUTCOME_PASS;
    return log->score <= FAIL_SCORE ? OUTCOME_FAIL : OUTCOME_INCONCLUSIVE;
}

bool needs_samples(const sample_log *log)
{
    return get_outcome(log) == OUTCOME_INCONCLUSIVE && log->scored_count < MAX_SCORED_SAMPLES;
}

void add_sample(sample_log *log, timing_pair sample)
{
    if (!needs_samples(log))
        return;
    const int score = score_sample(&sample);
    log->score += score;
    log->mismatch_count += score < 0;
    if (score == 0)
        log->discarded_count++;
    else
        log->scored[log->scored_count++] = sample;
}

evaluation evaluate_samples(const sample_log *log)
{
    evaluation result = {.outcome = get_outcome(log), .median_sample = {NAN, NAN, 0}};
    const uint32_t count = log->scored_count;
    timing_pair sorted[MAX_SCORED_SAMPLES];
    memcpy(sorted, log->scored, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_errors);
    if (count > 0)
        result.median_sample = sorted[(count - 1) / 2];

    if (result.outcome == OUTCOME_FAIL && is_within_tolerance(&result.median_sample))
        result.reason = "many samples are outside the tolerance, though the median is within it";
    else if (result.outcome != OUTCOME_INCONCLUSIVE)
        result.reason = nullptr;
    else if (log->discarded_count > count)
        result.reason = "the process was descheduled in most samples";
    else
        result.reason = log->mismatch_count > 0 ? "the timings vary too much for a decision"
                                                : "too few samples";
    return result;
}
