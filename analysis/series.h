/* Per-frame values and their statistics. */
#ifndef PCLK_ANALYSIS_SERIES_H
#define PCLK_ANALYSIS_SERIES_H

#include "analysis/summary.h"
#include "util/array.h"

constexpr double PCLK_NS_PER_MS = 1e6;

/* Totals and extremes are exact. Percentiles come from floats, which have seven significant digits
 * and halve the memory of a long capture. All zeros is empty. */
typedef struct pclk_column {
    float *values;
    size_t count, capacity;
    double total, min, max;
} pclk_column;

/* Both return false when out of memory. */
bool pclk_column_add(pclk_column *column, double value);
bool pclk_column_append(pclk_column *column, const pclk_column *source);
void pclk_column_clear(pclk_column *column);
void pclk_column_free(pclk_column *column);

/* Quickselect: leaves values[rank] as sorting would, with nothing larger before it and nothing
 * smaller after. */
float pclk_select_rank(float *values, size_t count, size_t rank);

/* The nearest-rank percentile; NaN of no values. Reorders them. */
double pclk_select_percentile(float *values, size_t count, unsigned percent);

/* The mean of the largest 1% of the values. Reorders them. */
double pclk_column_average_top_percent(pclk_column *column);

/* Computes statistics and a histogram of the values divided by `unit`. Reorders the values. */
void pclk_column_summarise(pclk_column *column, double unit, pclk_series *series);

/* n, mean and max, with the rest unmeasured. */
pclk_stats pclk_make_sum_stats(uint64_t n, double total, double max);

#endif
