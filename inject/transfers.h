/* Times uploads, read-backs, maps and allocations, which a game may call for every draw.
 *
 * Two precise clock reads would add over 1% to such a game. So once calls follow each other within
 * microseconds, they form a batch until the kernel's next tick. A call in a batch reads only the
 * coarse clock, which still reveals one that blocks for more than a tick. Threads: any. */
#ifndef PCLK_INJECT_TRANSFERS_H
#define PCLK_INJECT_TRANSFERS_H

#include "model/cause.h"
#include "os/os.h"

#include <time.h>

/* A copy of this size takes far longer than the clock reads. */
constexpr uint64_t TRANSFER_ALWAYS_TIMED_SIZE = 256 << 10;

typedef struct transfer {
    pclk_operation_kind kind;
    bool is_continuation; /* takes time, but is not counted: an unmap, for example */
    uint64_t byte_count;  /* 0 if unknown */
    const char *function; /* a string literal */
} transfer;

typedef struct transfer_batch {
    int64_t tick_ns; /* the coarse clock while the batch lasts, and otherwise 0 */
    struct {
        uint64_t call_count, byte_count;
    } totals[PCLK_OPERATION_KIND_COUNT];
    int64_t previous_begin_ns;
    uint32_t burst_length; /* consecutive calls at short intervals */
} transfer_batch;

extern PCLK_THREAD_LOCAL transfer_batch transfers_batch __attribute__((visibility("hidden")));

constexpr int64_t TRANSFER_IN_BATCH = -1;

static inline bool transfers_is_batch_current(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec == transfers_batch.tick_ns;
}

/* The slow paths of the two functions below. */
int64_t transfers_begin_timed_call(void);
void transfers_report_call(int64_t begin_ns, transfer call);

/* Call before the real function, and pass the result to transfers_end_call after it. */
static inline int64_t transfers_begin_call(transfer call)
{
    const bool is_small =
        call.byte_count < TRANSFER_ALWAYS_TIMED_SIZE || call.kind == PCLK_OPERATION_MAP;
    return transfers_batch.tick_ns && is_small && transfers_is_batch_current()
               ? TRANSFER_IN_BATCH
               : transfers_begin_timed_call();
}

static inline void transfers_end_call(int64_t begin_ns, transfer call)
{
    if (begin_ns == TRANSFER_IN_BATCH && transfers_is_batch_current()) {
        transfers_batch.totals[call.kind].call_count += !call.is_continuation;
        transfers_batch.totals[call.kind].byte_count += call.byte_count;
    } else {
        transfers_report_call(begin_ns, call);
    }
}

/* Reports and ends the calling thread's batch. Call it before a present, so that the batch counts
 * in its own frame. */
void transfers_flush_batch(void);

#endif
