#include "cpu/clock.h"

#include <math.h>

constexpr int READ_ATTEMPTS = 3;
constexpr int UNINTERRUPTED_TICKS = 2000; /* a clock read that took longer was interrupted */
constexpr int MIN_BASELINE_NS = 1000000;
constexpr int JUMP_NS = 100000;
static const double JUMP_FRACTION = 0.01;

static pclk_clock_sample read_clock_and_counter(void)
{
    pclk_clock_sample now;
    for (int attempt = 0; attempt < READ_ATTEMPTS; attempt++) {
        const int64_t before = pclk_os_read_counter();
        now.ns = pclk_os_get_time_ns();
        now.ticks = pclk_os_read_counter();
        if (now.ticks - before < UNINTERRUPTED_TICKS)
            break;
    }
    return now;
}

void pclk_clock_init(pclk_clock *clock, const pclk_time_source *source)
{
    const bool is_custom = source && source->now_ns;
    clock->source = is_custom ? *source : (pclk_time_source){};
    clock->uses_counter = !is_custom && pclk_os_counter_is_invariant();
    clock->ns_per_tick = 1;
    clock->anchor = read_clock_and_counter();
    clock->baseline_ns = 0;
    atomic_flag_clear(&clock->update_lock);
}

int64_t pclk_clock_read_ns(const pclk_clock *clock)
{
    return clock->source.now_ns ? clock->source.now_ns(clock->source.user) : pclk_os_get_time_ns();
}

int64_t pclk_clock_read_thread_cpu_ns(const pclk_clock *clock)
{
    if (!clock->source.now_ns)
        return pclk_os_get_thread_cpu_ns();
    return clock->source.thread_cpu_ns ? clock->source.thread_cpu_ns(clock->source.user) : -1;
}

static void update_rate(pclk_clock *clock, pclk_clock_sample now)
{
    const int64_t ns = now.ns - clock->anchor.ns, ticks = now.ticks - clock->anchor.ticks;
    const double error_ns = fabs((double)(pclk_clock_ticks_to_ns(clock, ticks) - ns));
    if (clock->baseline_ns >= MIN_BASELINE_NS && error_ns > JUMP_NS + JUMP_FRACTION * (double)ns) {
        /* The counter jumped, as it may after a suspend. Its rate is still valid. */
        clock->anchor = now;
    } else if (ticks > 0 && ns > clock->baseline_ns) {
        atomic_store_explicit(&clock->ns_per_tick, (double)ns / (double)ticks,
                              memory_order_relaxed);
        /* One-second intervals track NTP slewing, and keep a small jump from biasing the rate for
         * the rest of the run. */
        clock->baseline_ns = PCLK_MIN(ns, 1000000000);
        if (ns > clock->baseline_ns)
            clock->anchor = now;
    }
}

pclk_clock_sample pclk_clock_calibrate(pclk_clock *clock)
{
    if (!clock->uses_counter) {
        const int64_t ns = pclk_clock_read_ns(clock);
        return (pclk_clock_sample){.ticks = ns, .ns = ns};
    }
    const pclk_clock_sample now = read_clock_and_counter();
    if (!atomic_flag_test_and_set_explicit(&clock->update_lock, memory_order_acquire)) {
        update_rate(clock, now);
        atomic_flag_clear_explicit(&clock->update_lock, memory_order_release);
    }
    return now;
}
