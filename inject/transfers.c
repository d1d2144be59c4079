#include "inject/transfers.h"

#include "inject/activity.h"

constexpr int64_t BURST_INTERVAL_NS = 20000;
constexpr uint32_t MIN_BURST_LENGTH = 16;

PCLK_THREAD_LOCAL transfer_batch transfers_batch;

/* `function` is clock_gettime or clock_getres. */
static int64_t query_coarse_clock_ns(int (*function)(clockid_t, struct timespec *))
{
    struct timespec value = {};
    function(CLOCK_MONOTONIC_COARSE, &value);
    return (int64_t)value.tv_sec * 1000000000 + value.tv_nsec;
}

void transfers_flush_batch(void)
{
    if (!transfers_batch.tick_ns)
        return;
    for (pclk_operation_kind kind = 0; kind < PCLK_OPERATION_KIND_COUNT; kind++) {
        auto const total = transfers_batch.totals[kind];
        if (total.call_count)
            inject_activity_count(kind, total.call_count, total.byte_count);
    }
    transfers_batch = (transfer_batch){};
}

int64_t transfers_begin_timed_call(void)
{
    transfers_flush_batch();
    const int64_t begin_ns = inject_activity_begin();
    const bool is_burst = begin_ns - transfers_batch.previous_begin_ns < BURST_INTERVAL_NS;
    transfers_batch.burst_length = is_burst ? transfers_batch.burst_length + 1 : 0;
    transfers_batch.previous_begin_ns = begin_ns;
    return begin_ns;
}

/* Returns the latest time at which a call that outlasted its batch can have begun, or 0 if it may
 * have merely coincided with one tick. */
static int64_t estimate_begin_ns(void)
{
    const int64_t period_ns = query_coarse_clock_ns(clock_getres);
    const int64_t min_duration_ns =
        query_coarse_clock_ns(clock_gettime) - transfers_batch.tick_ns - period_ns;
    return transfers_batch.tick_ns && min_duration_ns > period_ns / 2
               ? pclk_os_get_time_ns() - min_duration_ns
               : 0;
}

void transfers_report_call(int64_t begin_ns, transfer call)
{
    if (begin_ns == TRANSFER_IN_BATCH) {
        begin_ns = estimate_begin_ns();
        transfers_flush_batch();
    }
    inject_activity_end(begin_ns, &(inject_activity){.kind = call.kind,
                                                     .byte_count = call.byte_count,
                                                     .name = call.function,
                                                     .is_continuation = call.is_continuation});
    if (transfers_batch.burst_length >= MIN_BURST_LENGTH && !transfers_batch.tick_ns)
        transfers_batch.tick_ns = query_coarse_clock_ns(clock_gettime);
}
