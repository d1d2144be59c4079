#include "analysis/compare_interval.h"

#include "os/os.h"

#include <math.h>

constexpr int CORRELATION_TIME_COUNT = 7; /* from half a batch, doubling, to half the run */
constexpr int BISECTION_STEPS = 20;

static const double PI = 3.14159265358979323846;
/* The fraction of a batch's variance that is drift. */
static const double drift_shares[] = {0.2, 0.5, 0.85, 1};
/* These priors keep the false positive rate below alpha in tests/compare/simulation.c. */
static const double PRIOR_OF_NO_DRIFT = 0.2, PRIOR_DECAY = 0.95;

static_assert(PCLK_DRIFT_MODEL_COUNT == 1 + CORRELATION_TIME_COUNT * PCLK_LENGTH(drift_shares),
              "one model for each correlation time and drift share");

/* The variance of a weighted sum of unit-variance batches with lag-1 `correlation`. */
static double compute_sum_variance(const double weights[PCLK_BATCH_COUNT], double correlation)
{
    double variance = 0;
    double lagged_sum = 0;
    for (int i = 0; i < PCLK_BATCH_COUNT; i++) {
        variance += weights[i] * (weights[i] + 2 * lagged_sum);
        lagged_sum = correlation * (lagged_sum + weights[i]);
    }
    return variance;
}

static pclk_drift_model make_model(const pclk_drift_models *models, double correlation,
                                   double share, double prior)
{
    pclk_drift_model model = {.log_weight = log(prior)};
    for (int k = 0; k < PCLK_COSINE_COUNT; k++) {
        model.precisions[k] =
            1 / (share * compute_sum_variance(models->cosines[k], correlation) + 1 - share);
        model.log_weight += log(model.precisions[k]) / 2;
    }
    double uniform_weights[PCLK_BATCH_COUNT];
    for (int i = 0; i < PCLK_BATCH_COUNT; i++)
        uniform_weights[i] = 1.0 / PCLK_BATCH_COUNT;
    model.variance_of_mean =
        share * compute_sum_variance(uniform_weights, correlation) + (1 - share) / PCLK_BATCH_COUNT;
    return model;
}

void pclk_drift_models_init(pclk_drift_models *models)
{
    for (int k = 0; k < PCLK_COSINE_COUNT; k++) {
        for (int i = 0; i < PCLK_BATCH_COUNT; i++)
            models->cosines[k][i] =
                sqrt(2.0 / PCLK_BATCH_COUNT) * cos(PI * (k + 1) * (i + 0.5) / PCLK_BATCH_COUNT);
    }
    pclk_drift_model *model = models->models;
    *model++ = make_model(models, 0, 0, PRIOR_OF_NO_DRIFT);
    const size_t share_count = PCLK_LENGTH(drift_shares);
    double prior = (1 - PRIOR_OF_NO_DRIFT) / (double)share_count * (1 - PRIOR_DECAY) /
                   (1 - pow(PRIOR_DECAY, CORRELATION_TIME_COUNT));
    for (int time_index = 0; time_index < CORRELATION_TIME_COUNT; time_index++) {
        for (size_t i = 0; i < share_count; i++)
            *model++ = make_model(models, exp(-1 / ldexp(0.5, time_index)), drift_shares[i], prior);
        prior *= PRIOR_DECAY;
    }
}

/* P(|T| > t): Abramowitz and Stegun, 26.7.3 and 26.7.4. */
static double compute_student_tails(const void *degrees_of_freedom, double t)
{
    const size_t count = *(const size_t *)degrees_of_freedom;
    const bool is_odd = count % 2;
    const double cos_squared = (double)count / ((double)count + t * t);
    double term = is_odd ? sqrt(cos_squared) : 1;
    double sum = 0;
    for (size_t i = 2 + is_odd; i <= count; i += 2) {
        sum += term;
        term *= cos_squared * (((double)i - 1) / (double)i);
    }
    sum *= sqrt(1 - cos_squared);
    return 1 - (is_odd ? 2 / PI * (acos(sqrt(cos_squared)) + sum) : sum);
}

typedef struct t_mixture {
    double weights[PCLK_DRIFT_MODEL_COUNT], standard_errors[PCLK_DRIFT_MODEL_COUNT];
} t_mixture;

static double compute_mixture_tails(const void *distribution, double margin)
{
    const t_mixture *mixture = distribution;
    double tails = 0;
    for (int i = 0; i < PCLK_DRIFT_MODEL_COUNT; i++)
        tails += mixture->weights[i] * compute_student_tails(&(size_t){PCLK_COSINE_COUNT},
                                                             margin / mixture->standard_errors[i]);
    return tails;
}

static double compute_normal_tails([[maybe_unused]] const void *distribution, double margin)
{
    return erfc(margin / sqrt(2));
}

static double find_quantile(double (*tails)(const void *, double), const void *distribution,
                            double alpha, double high)
{
    double low = 0;
    for (int i = 0; i < BISECTION_STEPS; i++) {
        const double middle = (low + high) / 2;
        *(tails(distribution, middle) > alpha ? &low : &high) = middle;
    }
    return high;
}

/* The DCT coefficients exclude the mean, and are nearly independent under every model. */
static void compute_power_spectrum(const pclk_drift_models *models,
                                   const double batches[PCLK_BATCH_COUNT],
                                   double powers[PCLK_COSINE_COUNT])
{
    for (int k = 0; k < PCLK_COSINE_COUNT; k++) {
        double amplitude = 0;
        for (int i = 0; i < PCLK_BATCH_COUNT; i++)
            amplitude += models->cosines[k][i] * (batches[i] - batches[0]);
        powers[k] = amplitude * amplitude;
    }
}

double pclk_compute_mean_margin(const pclk_drift_models *models,
                                const double batches[PCLK_BATCH_COUNT], double alpha)
{
    double powers[PCLK_COSINE_COUNT];
    compute_power_spectrum(models, batches, powers);

    t_mixture mixture;
    double max_log_weight = -INFINITY;
    double largest_error = 0;
    for (int i = 0; i < PCLK_DRIFT_MODEL_COUNT; i++) {
        const pclk_drift_model *model = &models->models[i];
        double variance = 0;
        for (int k = 0; k < PCLK_COSINE_COUNT; k++)
            variance += powers[k] * model->precisions[k] / PCLK_COSINE_COUNT;
        if (variance <= 0)
            return 0;
        mixture.weights[i] = model->log_weight - PCLK_COSINE_COUNT / 2.0 * log(variance);
        mixture.standard_errors[i] = sqrt(variance * model->variance_of_mean);
        max_log_weight = fmax(max_log_weight, mixture.weights[i]);
        largest_error = fmax(largest_error, mixture.standard_errors[i]);
    }
    double total = 0;
    for (int i = 0; i < PCLK_DRIFT_MODEL_COUNT; i++) {
        mixture.weights[i] = exp(mixture.weights[i] - max_log_weight);
        total += mixture.weights[i];
    }
    return find_quantile(compute_mixture_tails, &mixture, alpha * total, 8 * largest_error);
}

double pclk_compute_student_quantile(double alpha, size_t degrees_of_freedom)
{
    double high = 4;
    while (compute_student_tails(&degrees_of_freedom, high) > alpha)
        high *= 2;
    return find_quantile(compute_student_tails, &degrees_of_freedom, alpha, high);
}

double pclk_compute_normal_quantile(double alpha)
{
    return find_quantile(compute_normal_tails, nullptr, alpha, 8);
}
