/* A sequential test of whether a timer agrees with the wall time of the same executions. */
#ifndef PCLK_CLI_VALIDATE_SEQUENTIAL_TEST_H
#define PCLK_CLI_VALIDATE_SEQUENTIAL_TEST_H

#include <stdint.h>

/* A timing agrees with the reference time when it is within either of these. */
constexpr double TOLERANCE_FRACTION = 0.05;
constexpr double TOLERANCE_MS = 0.05;

/* Wald's sequential probability ratio test, with integer log-likelihood ratios. An agreeing sample
 * scores 1. A timer that is wrong in half of its samples reaches PASS_SCORE with probability 0.008,
 * and one with outliers in a tenth of them reaches FAIL_SCORE with probability under 0.00001. */
constexpr int MISMATCH_SCORE = -3;
constexpr int GROSS_MISMATCH_SCORE = -6; /* no reading, or under half of the reference */
constexpr int PASS_SCORE = 8;
constexpr int FAIL_SCORE = -24;
constexpr int MAX_SCORED_SAMPLES = 400;

/* Ordered by severity, so the combined outcome is the maximum of the parts. */
typedef enum check_outcome {
    OUTCOME_NOT_TESTED,
    OUTCOME_PASS,
    OUTCOME_INCONCLUSIVE,
    OUTCOME_FAIL
} check_outcome;

/* Two timings of one execution. */
typedef struct timing_pair {
    double reference_ms;
    double measured_ms; /* NaN: the timer gave no result */
    /* The part of `reference_ms` for which the process was descheduled. Any amount of it may lie
     * outside the pass, where a correct timer does not count it. */
    double descheduled_ms;
} timing_pair;

static inline double get_relative_error(const timing_pair *pair)
{
    return pair->measured_ms / pair->reference_ms - 1;
}

bool is_within_tolerance(const timing_pair *pair);

/* All zeros is an empty log. */
typedef struct sample_log {
    timing_pair scored[MAX_SCORED_SAMPLES];
    uint32_t scored_count, discarded_count;
    uint32_t mismatch_count; /* among the scored samples */
    int score;               /* constant once it has reached PASS_SCORE or FAIL_SCORE */
} sample_log;

typedef struct evaluation {
    check_outcome outcome;
    timing_pair median_sample; /* the sample with the median error; NaN with no scored samples */
    const char *reason;        /* when `median_sample` does not explain the outcome; else NULL */
} evaluation;

/* Scores `sample`, or discards it if only its descheduled time can reconcile the two timings. */
void add_sample(sample_log *log, timing_pair sample);
check_outcome get_outcome(const sample_log *log);
/* False once the test has decided, or the log is full. */
bool needs_samples(const sample_log *log);
evaluation evaluate_samples(const sample_log *log);

/* Sorts the values, of which there is at least one. */
double compute_median(double *values, uint32_t count);

#endif
