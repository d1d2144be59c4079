#include "gpu/clock_map.h"

#include "os/os.h"

#include <math.h>

constexpr int MAX_WINDOW_NS = 100000;
constexpr int MAX_WINDOW_DOUBLINGS = 3; /* for a driver on which every clock read is slow */
constexpr int NOISE_NS = 500000;
constexpr int MIN_DRIFT_BASELINE_NS = 500000000;
constexpr int MAX_BACKLOG_NS = 2000000000;

/* Oscillators are accurate to 100 ppm, but drivers also round the period that they report. */
static const double max_drift = 1e-2, max_drift_change = 2e-4;

static void set_anchor(pclk_clock_map *map, uint64_t ticks, int64_t ns)
{
    map->is_anchored = true;
    map->anchor_ticks = ticks;
    map->anchor_ns = ns;
}

int64_t pclk_clock_map_ticks_to_ns(const pclk_clock_map *map, uint64_t ticks, int64_t near_ns)
{
    const double ns_per_tick = map->ns_per_tick * (1 + map->drift);
    const int64_t expected = (int64_t)((double)(near_ns - map->anchor_ns) / ns_per_tick);
    const int64_t elapsed =
        pclk_subtract_ticks(map->anchor_ticks, ticks, map->valid_bits, expected);
    return map->anchor_ns + pclk_ticks_to_ns(elapsed, ns_per_tick);
}

/* Returns false for an outlier. A second consecutive one is accepted as a jump of the clock. */
static bool update_drift(pclk_clock_map *map, const pclk_calibration *calibration)
{
    const double elapsed = (double)(calibration->ns - map->anchor_ns);
    const double error = (double)(calibration->ns - pclk_clock_map_ticks_to_ns(
                                                        map, calibration->ticks, calibration->ns));
    if (fabs(error) >
        NOISE_NS + elapsed * (map->has_drift_estimate ? max_drift_change : max_drift)) {
        map->was_outlier = !map->was_outlier;
        if (map->was_outlier)
            return false;
        map->has_drift_estimate = false;
    } else if (elapsed >= MIN_DRIFT_BASELINE_NS) {
        const double drift = map->drift + error / elapsed * (map->has_drift_estimate ? 0.25 : 1);
        map->drift = PCLK_MAX(-max_drift, PCLK_MIN(drift, max_drift));
        map->has_drift_estimate = true;
    }
    return true;
}

void pclk_clock_map_calibrate(pclk_clock_map *map, const pclk_calibration *calibration)
{
    if (calibration->follows_jump)
        map->is_anchored = map->is_calibrated = false;
    if (calibration->window_ns > (int64_t)MAX_WINDOW_NS << map->rejection_count) {
        map->rejection_count = PCLK_MIN(map->rejection_count + 1, MAX_WINDOW_DOUBLINGS);
        return;
    }
    if (map->is_calibrated && !update_drift(map, calibration))
        return;
    map->rejection_count = 0;
    map->was_outlier = false;
    map->is_calibrated = true;
    set_anchor(map, calibration->ticks, calibration->ns);
}

void pclk_clock_map_apply_lower_bound(pclk_clock_map *map, uint64_t ticks, int64_t issued_ns)
{
    if (map->is_calibrated)
        return;
    int64_t delay = 0;
    if (map->is_anchored) {
        /* The bound only increases the offset; a constant decay tracks drift in the other
         * direction. */
        const int64_t ns = pclk_clock_map_ticks_to_ns(map, ticks, issued_ns);
        const double decay = (double)PCLK_MAX(ns - map->anchor_ns, 0) * max_drift_change;
        delay = ns - (int64_t)decay - issued_ns;
    }
    set_anchor(map, ticks, issued_ns + (delay > 0 && delay < MAX_BACKLOG_NS ? delay : 0));
}
