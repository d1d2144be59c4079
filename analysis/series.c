#include "analysis/series.h"

#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool reserve_values(pclk_column *column, size_t extra_count)
{
    return extra_count <= column->capacity - column->count ||
           pclk_array_grow((void *)&column->values, &column->capacity, sizeof *column->values,
                           column->count, extra_count);
}

bool pclk_column_add(pclk_column *column, double value)
{
    if (!reserve_values(column, 1))
        return false;
    column->min = column->count ? PCLK_MIN(column->min, value) : value;
    column->max = column->count ? PCLK_MAX(column->max, value) : value;
    column->total += value;
    column->values[column->count++] = (float)value;
    return true;
}

bool pclk_column_append(pclk_column *column, const pclk_column *source)
{
    if (source->count == 0)
        return true;
    if (!reserve_values(column, source->count))
        return false;
    memcpy(column->values + column->count, source->values, source->count * sizeof *source->values);
    column->min = column->count ? fmin(column->min, source->min) : source->min;
    column->max = column->count ? fmax(column->max, source->max) : source->max;
    column->total += source->total;
    column->count += source->count;
    return true;
}

void pclk_column_clear(pclk_column *column)
{
    column->count = 0;
    column->total = 0;
}

void pclk_column_free(pclk_column *column)
{
    free(column->values);
    *column = (pclk_column){};
}

/* Moves the values below `pivot` (with `or_equal`, also equal ones) to the front, and returns their
 * count. It is branchless, which is three times as fast on noisy frame times. */
static size_t partition(float *values, size_t count, float pivot, bool or_equal)
{
    const float limit = or_equal ? nextafterf(pivot, INFINITY) : pivot;
    size_t lower_count = 0;
    for (size_t i = 0; i < count; i++) {
        const float value = values[i];
        values[i] = values[lower_count];
        values[lower_count] = value;
        lower_count += value < limit;
    }
    return lower_count;
}

float pclk_select_rank(float *values, size_t count, size_t rank)
{
    uint64_t random = count;
    for (;;) {
        random = random * UINT64_C(6364136223846793005) + 1;
        const float pivot = values[(random >> 32) % count];
        const size_t lower_count = partition(values, count, pivot, false);
        if (rank < lower_count) {
            count = lower_count;
            continue;
        }
        /* Partitioning equal values takes another pass, so it is done only when there was no
         * progress. */
        const size_t skipped_count =
            lower_count ? lower_count : partition(values, count, pivot, true);
        if (rank < skipped_count || skipped_count == 0)
            return pivot;
        values += skipped_count;
        count -= skipped_count;
        rank -= skipped_count;
    }
}

static size_t get_nearest_rank(size_t count, unsigned percent)
{
    const size_t rank = (size_t)(((uint64_t)count * percent + 99) / 100);
    return rank ? rank - 1 : 0;
}

double pclk_select_percentile(float *values, size_t count, unsigned percent)
{
    return count ? pclk_select_rank(values, count, get_nearest_rank(count, percent)) : NAN;
}

double pclk_column_average_top_percent(pclk_column *column)
{
    if (column->count == 0)
        return NAN;
    const size_t top_count = (column->count + 99) / 100;
    pclk_select_rank(column->values, column->count, column->count - top_count);
    double total = 0;
    for (size_t i = column->count - top_count; i < column->count; i++)
        total += column->values[i];
    return total / (double)top_count;
}

/* Returns the smallest round width at which the bins extend 15% past `p99`. */
static double round_bin_width(double p99)
{
    static const double steps[] = {1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6.25, 7.5};
    const double min_width = p99 * 1.15 / PCLK_HISTOGRAM_BINS;
    if (!(min_width > 0))
        return 1.0 / PCLK_HISTOGRAM_BINS;
    const double decade = pow(10, floor(log10(min_width)));
    for (size_t i = 0; i < PCLK_LENGTH(steps); i++) {
        if (steps[i] * decade >= min_width)
            return steps[i] * decade;
    }
    return 10 * decade;
}

pclk_stats pclk_make_sum_stats(uint64_t n, double total, double max)
{
    return (pclk_stats){.n = n,
                        .min = NAN,
                        .mean = n ? total / (double)n : NAN,
                        .p50 = NAN,
                        .p95 = NAN,
                        .p99 = NAN,
                        .max = n ? max : NAN};
}

void pclk_column_summarise(pclk_column *column, double unit, pclk_series *series)
{
    const size_t count = column->count;
    *series = (pclk_series){
        .stats = pclk_make_sum_stats(count, column->total / unit, column->max / unit)};
    if (count == 0)
        return;
    pclk_stats *stats = &series->stats;
    stats->min = column->min / unit;

    /* Each selection narrows the next one to the values above it. */
    static const unsigned percents[] = {50, 95, 99};
    double *const results[] = {&stats->p50, &stats->p95, &stats->p99};
    size_t first_index = 0;
    for (size_t i = 0; i < PCLK_LENGTH(percents); i++) {
        const size_t rank = get_nearest_rank(count, percents[i]);
        const float value =
            pclk_select_rank(column->values + first_index, count - first_index, rank - first_index);
        /* The minimum and maximum are reported exactly, without rounding to float. */
        *results[i] = value == (float)column->max   ? stats->max
                      : value == (float)column->min ? stats->min
                                                    : value / unit;
        first_index = rank;
    }

    series->bin_width = round_bin_width(stats->p99);
    const double width = series->bin_width * unit;
    for (size_t i = 0; i < count; i++) {
        const double bin = column->values[i] / width;
        series->bins[bin >= PCLK_HISTOGRAM_BINS ? PCLK_HISTOGRAM_BINS - 1
                     : bin > 0                  ? (int)bin
                                                : 0]++;
    }
}
