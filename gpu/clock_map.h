/* Maps GPU ticks to CPU time. The GPU's counter wraps around, and its rate drifts. */
#ifndef PCLK_GPU_CLOCK_MAP_H
#define PCLK_GPU_CLOCK_MAP_H

#include <stdint.h>

/* The GPU's clock read `ticks` at some time within `window_ns`, centred on CPU time `ns`. */
typedef struct pclk_calibration {
    uint64_t ticks;
    int64_t ns, window_ns;
    bool follows_jump; /* the GPU's clock has jumped since the previous calibration */
} pclk_calibration;

/* Set the first two fields and zero the rest. */
typedef struct pclk_clock_map {
    double ns_per_tick; /* the nominal rate that the driver reports */
    uint32_t valid_bits;
    bool is_anchored, is_calibrated, has_drift_estimate, was_outlier;
    uint32_t rejection_count; /* consecutive calibrations whose window was too wide */
    uint64_t anchor_ticks;
    int64_t anchor_ns;
    double drift; /* the actual tick duration is ns_per_tick * (1 + drift) */
} pclk_clock_map;

/* Returns the value nearest to `expected` that equals to - from modulo 2^valid_bits. */
static inline int64_t pclk_subtract_ticks(uint64_t from, uint64_t to, uint32_t valid_bits,
                                          int64_t expected)
{
    const uint32_t unused_bits = 64 - valid_bits;
    const int64_t error = (int64_t)((to - from - (uint64_t)expected) << unused_bits) >> unused_bits;
    return (int64_t)((uint64_t)error + (uint64_t)expected);
}

/* Rounds, and clamps invalid input so that the sum of a few results cannot overflow. */
static inline int64_t pclk_ticks_to_ns(int64_t ticks, double ns_per_tick)
{
    const int64_t limit = INT64_C(1) << 60;
    if (ns_per_tick == 1 && ticks > -limit && ticks < limit)
        return ticks;
    const double ns = (double)ticks * ns_per_tick;
    if (ns < 0)
        return ns < (double)-limit ? -limit : (int64_t)(ns - 0.5);
    return ns > (double)limit ? limit : (int64_t)(ns + 0.5);
}

/* Ignores an outlier. */
void pclk_clock_map_calibrate(pclk_clock_map *map, const pclk_calibration *calibration);

/* Until the map is calibrated, uses the fact that a timestamp executes after `issued_ns`. */
void pclk_clock_map_apply_lower_bound(pclk_clock_map *map, uint64_t ticks, int64_t issued_ns);

/* `near_ns` is within half a counter period of the result. Calibrate or bound the map first. */
int64_t pclk_clock_map_ticks_to_ns(const pclk_clock_map *map, uint64_t ticks, int64_t near_ns);

#endif
