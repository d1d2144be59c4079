/* The common time base: nanoseconds on the monotonic clock and, for the fast path, cycle counter
 * ticks. The counter's rate is calibrated while the game runs, not at start-up. */
#ifndef PCLK_CPU_CLOCK_H
#define PCLK_CPU_CLOCK_H

#include "os/os.h"

#include <passclock/passclock.h>
#include <stdatomic.h>

/* Simultaneous readings of the counter and the clock. */
typedef struct pclk_clock_sample {
    int64_t ticks, ns;
} pclk_clock_sample;

typedef struct pclk_clock {
    bool uses_counter; /* false: a tick is a nanosecond */
    pclk_time_source source;
    _Atomic double ns_per_tick;
    atomic_flag update_lock; /* guards the members below */
    pclk_clock_sample anchor;
    int64_t baseline_ns; /* the interval over which the rate was measured */
} pclk_clock;

/* `source` NULL, or with no now_ns, selects the system's clocks. */
void pclk_clock_init(pclk_clock *clock, const pclk_time_source *source);

int64_t pclk_clock_read_ns(const pclk_clock *clock);
/* Negative when unmeasured. */
int64_t pclk_clock_read_thread_cpu_ns(const pclk_clock *clock);

static inline int64_t pclk_clock_read_ticks(const pclk_clock *clock)
{
    return PCLK_LIKELY(clock->uses_counter) ? pclk_os_read_counter() : pclk_clock_read_ns(clock);
}

/* Reads the counter and the clock, and updates the rate. Call it before converting ticks.
 * Thread-safe. */
pclk_clock_sample pclk_clock_calibrate(pclk_clock *clock);

static inline int64_t pclk_clock_ticks_to_ns(const pclk_clock *clock, int64_t ticks)
{
    if (!clock->uses_counter)
        return ticks;
    return (int64_t)((double)ticks *
                     atomic_load_explicit(&clock->ns_per_tick, memory_order_relaxed));
}

#endif
