/* Confidence intervals for the mean of an autocorrelated series.
 *
 * The batch means are modelled as white noise plus an AR(1) drift of unknown variance and
 * correlation time. Each model gives the mean a Student's t distribution. These are averaged by
 * posterior probability, so a series that may have drifted gets a wide interval. */
#ifndef PCLK_ANALYSIS_COMPARE_INTERVAL_H
#define PCLK_ANALYSIS_COMPARE_INTERVAL_H

#include <stddef.h>

constexpr int PCLK_BATCH_COUNT = 64;
constexpr int PCLK_COSINE_COUNT = PCLK_BATCH_COUNT - 2;
constexpr int PCLK_DRIFT_MODEL_COUNT = 29;

typedef struct pclk_drift_model {
    double log_weight;                    /* its prior and the constant part of its likelihood */
    double precisions[PCLK_COSINE_COUNT]; /* 1 / the variance of each cosine's amplitude */
    double variance_of_mean;
} pclk_drift_model;

typedef struct pclk_drift_models {
    double cosines[PCLK_COSINE_COUNT][PCLK_BATCH_COUNT];
    pclk_drift_model models[PCLK_DRIFT_MODEL_COUNT];
} pclk_drift_models;

void pclk_drift_models_init(pclk_drift_models *models);

/* The half-width of the 1 - `alpha` confidence interval of the mean of `batches`. */
double pclk_compute_mean_margin(const pclk_drift_models *models,
                                const double batches[PCLK_BATCH_COUNT], double alpha);

/* The t for which P(|T| > t) = `alpha`, where T has Student's distribution. */
double pclk_compute_student_quantile(double alpha, size_t degrees_of_freedom);

/* The z for which P(|Z| > z) = `alpha`, where Z is standard normal. */
double pclk_compute_normal_quantile(double alpha);

#endif
