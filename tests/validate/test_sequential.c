/* The sequential test, on samples whose true error is known. */
#include "cli/validate/sequential_test.h"
#include "os/os.h"
#include "tests/support/support.h"

#include <math.h>
#include <string.h>

static const timing_pair agreeing_sample = {4, 4, 0};
static const timing_pair mismatching_sample = {4, 4.4, 0};
static const timing_pair missing_sample = {4, NAN, 0};

static evaluation evaluate_repeated(timing_pair sample, int sample_count)
{
    sample_log log = {};
    for (int i = 0; i < sample_count; i++)
        add_sample(&log, sample);
    return evaluate_samples(&log);
}

static check_outcome get_final_outcome(double reference_ms, double measured_ms,
                                       double descheduled_ms)
{
    return evaluate_repeated((timing_pair){reference_ms, measured_ms, descheduled_ms}, 1000)
        .outcome;
}

static void the_tolerance_is_5_percent_or_50_microseconds(void **)
{
    assert_int_equal(get_final_outcome(4, 4.19, 0), OUTCOME_PASS);
    assert_int_equal(get_final_outcome(4, 4.21, 0), OUTCOME_FAIL);
    assert_int_equal(get_final_outcome(4, 3.81, 0), OUTCOME_PASS);
    assert_int_equal(get_final_outcome(4, 3.79, 0), OUTCOME_FAIL);
    assert_int_equal(get_final_outcome(0.2, 0.249, 0), OUTCOME_PASS);
    assert_int_equal(get_final_outcome(0.2, 0.251, 0), OUTCOME_FAIL);
}

static void a_missing_reading_fails(void **)
{
    assert_int_equal(get_final_outcome(4, NAN, 0), OUTCOME_FAIL);
    assert_int_equal(get_final_outcome(12, NAN, 8), OUTCOME_FAIL);
}

static void too_few_samples_are_inconclusive(void **)
{
    for (int count = 0; count < 8; count++)
        assert_int_equal(evaluate_repeated(agreeing_sample, count).outcome, OUTCOME_INCONCLUSIVE);
    assert_int_equal(evaluate_repeated(agreeing_sample, 8).outcome, OUTCOME_PASS);
}

/* 4 ms of work, and 8 ms of preemption. */
static void preemption_does_not_widen_the_tolerance(void **)
{
    assert_int_equal(get_final_outcome(12, 11.81, 8), OUTCOME_PASS);
    assert_int_equal(get_final_outcome(12, 11.79, 8), OUTCOME_INCONCLUSIVE);
}

static void a_sample_is_discarded_only_if_preemption_explains_its_error(void **)
{
    const evaluation discarded = evaluate_repeated((timing_pair){12, 3.01, 8}, 1000);
    assert_int_equal(discarded.outcome, OUTCOME_INCONCLUSIVE);
    assert_contains(discarded.reason, "descheduled");
    assert_int_equal(get_final_outcome(12, 2.99, 8), OUTCOME_FAIL);
    assert_int_equal(get_final_outcome(12, 12.61, 8), OUTCOME_FAIL);
}

static void a_timer_that_misses_some_frames_fails_despite_its_median(void **)
{
    sample_log log = {};
    for (int i = 0; needs_samples(&log); i++)
        add_sample(&log, (timing_pair){2, i % 4 == 0 ? 0.1 : 2, 0});
    const evaluation result = evaluate_samples(&log);
    assert_int_equal(result.outcome, OUTCOME_FAIL);
    assert_near(result.median_sample.measured_ms, 2, 0);
    assert_non_null(result.reason);
}

/* The exact probability of each outcome when a sample is `outlier` with `outlier_probability` and
 * otherwise agrees. It follows the distribution of the score through add_sample. */
static double get_outcome_probability(timing_pair outlier, double outlier_probability,
                                      check_outcome outcome)
{
    constexpr int SCORE_OFFSET = 64;
    static sample_log log;
    double current[2 * SCORE_OFFSET] = {[SCORE_OFFSET] = 1};
    for (int step = 0; step < MAX_SCORED_SAMPLES; step++) {
        double next[PCLK_LENGTH(current)] = {};
        for (int index = 0; index < 2 * SCORE_OFFSET; index++) {
            for (int is_outlier = 0; is_outlier < 2 && current[index] > 0; is_outlier++) {
                log.score = index - SCORE_OFFSET;
                log.scored_count = 0;
                add_sample(&log, is_outlier ? outlier : agreeing_sample);
                next[log.score + SCORE_OFFSET] +=
                    current[index] * (is_outlier ? outlier_probability : 1 - outlier_probability);
            }
        }
        memcpy(current, next, sizeof next);
    }
    double probability = 0;
    for (int index = 0; index < 2 * SCORE_OFFSET; index++) {
        log.score = index - SCORE_OFFSET;
        probability += evaluate_samples(&log).outcome == outcome ? current[index] : 0;
    }
    return probability;
}

/* A walk that rises in steps of 1 reaches 8 with probability r^8, where r is the least root of
 * r = 1/2 + r^4 / 2: the reciprocal of the tribonacci constant. Stopping at -24 lowers it a little.
 */
static void the_false_acceptance_rate_is_that_of_the_random_walk(void **)
{
    assert_near(get_outcome_probability(mismatching_sample, 0.5, OUTCOME_PASS),
                pow(1.839286755214161, -8), 1e-8);
    assert_true(get_outcome_probability(mismatching_sample, 0.9, OUTCOME_PASS) < 2e-8);
}

static void outliers_rarely_cause_a_false_rejection_or_no_decision(void **)
{
    assert_true(get_outcome_probability(mismatching_sample, 0.1, OUTCOME_FAIL) < 1e-5);
    assert_true(get_outcome_probability(mismatching_sample, 0.1, OUTCOME_INCONCLUSIVE) < 1e-9);
    assert_true(get_outcome_probability(missing_sample, 0.01, OUTCOME_FAIL) < 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tolerance_is_5_percent_or_50_microseconds),
        cmocka_unit_test(a_missing_reading_fails),
        cmocka_unit_test(too_few_samples_are_inconclusive),
        cmocka_unit_test(preemption_does_not_widen_the_tolerance),
        cmocka_unit_test(a_sample_is_discarded_only_if_preemption_explains_its_error),
        cmocka_unit_test(a_timer_that_misses_some_frames_fails_despite_its_median),
        cmocka_unit_test(the_false_acceptance_rate_is_that_of_the_random_walk),
        cmocka_unit_test(outliers_rarely_cause_a_false_rejection_or_no_decision),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
