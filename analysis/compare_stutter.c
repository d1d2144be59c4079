#include "analysis/compare_stutter.h"

#include "os/os.h"

#include <math.h>

/* A new freeze has at least this excess, and this multiple of A's largest. */
static const double MIN_FREEZE_MS = 250, NEW_FREEZE_RATIO = 1.5;
constexpr size_t MIN_NEW_FREEZES = 3;
/* The largest accepted probability that B has all the longest stutters by chance. It is 1/8 for
 * three in runs of equal length; NEW_FREEZE_RATIO reduces the false positive rate further. */
static const double MAX_FREEZE_PROBABILITY = 0.17;
/* The excess of the shortest stutter, in frames. */
static const double MIN_EXCESS_FRAMES = 1.5;

/* The excess of the stutter at `rank`, in milliseconds per frame of the segment. */
static double get_excess_per_frame(const pclk_run_segment *segment, size_t rank)
{
    return rank < segment->stutters.count
               ? segment->stutters.items[rank].excess_ms / (double)segment->frame_count
               : 0;
}

/* With only one run on a side, an increase is tested against the variance of a compound Poisson
 * process. The upper bound pairs the stutters by rank instead, so a stall of the same length in
 * both runs, such as a level load, does not make the result inconclusive. */
static void compute_single_run_errors(const pclk_run_segment *a, const pclk_run_segment *b,
                                      double *poisson_error, double *paired_error)
{
    *poisson_error = *paired_error = 0;
    for (size_t rank = 0; rank < PCLK_MAX(a->stutters.count, b->stutters.count); rank++) {
        const double a_ms = get_excess_per_frame(a, rank), b_ms = get_excess_per_frame(b, rank);
        *poisson_error = hypot(*poisson_error, hypot(a_ms, b_ms));
        *paired_error = hypot(*paired_error, b_ms - a_ms);
    }
}

pclk_change pclk_compare_stutter(const pclk_segment_list sides[2], const pclk_change *steady_frame,
                                 double alpha)
{
    double values[2][PCLK_COMPARE_MAX_RUNS] = {};
    double frame_counts[2] = {};
    for (int side = 0; side < 2; side++) {
        for (size_t run = 0; run < sides[side].count; run++) {
            const pclk_run_segment *segment = sides[side].segments[run];
            frame_counts[side] += (double)segment->frame_count;
            for (size_t rank = 0; rank < segment->stutters.count; rank++)
                values[side][run] += get_excess_per_frame(segment, rank);
        }
    }
    pclk_change change = {.metric = PCLK_COMPARE_STUTTER};
    pclk_change_set_values(&change, sides, values);
    change.reference = steady_frame->a;
    if (steady_frame->outcome == PCLK_OUTCOME_NOT_COMPARED)
        return change;

    double poisson_error = 0, paired_error = 0;
    if (sides[0].count == 1 || sides[1].count == 1)
        compute_single_run_errors(sides[0].segments[0], sides[1].segments[0], &poisson_error,
                                  &paired_error);
    const size_t degrees_of_freedom = pclk_get_degrees_of_freedom(sides);
    const double run_margin =
        degrees_of_freedom > 0
            ? change.run_error * pclk_compute_student_quantile(alpha, degrees_of_freedom)
            : 0;
    const double z = pclk_compute_normal_quantile(alpha);
    /* The interval is never narrower than one stutter of the shortest length. */
    const double min_margin = fmax(run_margin, MIN_EXCESS_FRAMES * steady_frame->a /
                                                   fmin(frame_counts[0], frame_counts[1]));
    const double lower_margin = fmax(z * poisson_error, min_margin);
    /* A decrease is tested against the same variance as an increase. */
    const double upper_margin =
        fmax(fmax(z * paired_error, min_margin), fmin(lower_margin, change.a - change.b));
    pclk_change_set_interval(&change, lower_margin, upper_margin);
    change.is_gated = true;
    return change;
}

size_t pclk_count_new_freezes(const pclk_segment_list sides[2])
{
    double frame_counts[2] = {}, seconds[2] = {};
    double min_ms = MIN_FREEZE_MS;
    for (int side = 0; side < 2; side++) {
        for (size_t run = 0; run < sides[side].count; run++) {
            const pclk_run_segment *segment = sides[side].segments[run];
            frame_counts[side] += (double)segment->frame_count;
            seconds[side] += segment->seconds;
            if (side == 0 && segment->stutters.count > 0)
                min_ms = fmax(min_ms, NEW_FREEZE_RATIO * segment->stutters.items[0].excess_ms);
        }
    }
    size_t freeze_count = 0, affected_run_count = 0;
    for (size_t run = 0; run < sides[1].count; run++) {
        const pclk_run_segment *segment = sides[1].segments[run];
        size_t rank = 0;
        while (rank < segment->stutters.count && segment->stutters.items[rank].excess_ms >= min_ms)
            rank++;
        freeze_count += rank;
        affected_run_count += rank > 0;
    }
    const double b_share = fmin(frame_counts[1] / (frame_counts[0] + frame_counts[1]),
                                seconds[1] / (seconds[0] + seconds[1]));
    const bool is_significant = freeze_count >= MIN_NEW_FREEZES &&
                                2 * affected_run_count > sides[1].count &&
                                pow(b_share, (double)freeze_count) <= MAX_FREEZE_PROBABILITY;
    return is_significant ? freeze_count : 0;
}
