/* Running totals for the whole capture, for ranges and for checkpoints.
 *
 * Threads' accumulators count from when a period opens until it closes, with or without frames.
 * Frame and GPU times come from the frames that began in the period, which are stored later. Only
 * pclk_periods_add_frame may be called on the frame path. Not thread-safe. */
#ifndef PCLK_CPU_PERIODS_H
#define PCLK_CPU_PERIODS_H

#include "cpu/gauges.h"
#include "cpu/threads.h"

constexpr int PCLK_MAX_OPEN_RANGES = 256;
constexpr int PCLK_MAX_RUNNING_PERIODS =
    2 * PCLK_MAX_OPEN_RANGES; /* includes closed periods whose frames are pending */
constexpr int PCLK_MAX_FINISHED_PERIODS = 1024; /* beyond this, the oldest is dropped and counted */

/* A point in the capture. */
typedef struct pclk_capture_position {
    int64_t ns;
    uint64_t frames_begun;
} pclk_capture_position;

/* A single allocation; release it with free(). */
typedef struct pclk_packed_period {
    pclk_period period;
    pclk_total totals[];
} pclk_packed_period;

typedef struct pclk_running_period {
    pclk_period period;
    uint64_t end_frame;
    /* By node. While the period is open, accumulated values hold minus their value at its start. */
    pclk_total totals[PCLK_MAX_NODES];
} pclk_running_period;

/* All zeros, with threads and gauges set, has no period. */
typedef struct pclk_periods {
    pclk_threads *threads;
    pclk_gauges *gauges;
    pclk_running_period *running[PCLK_MAX_RUNNING_PERIODS]; /* oldest first */
    pclk_packed_period *finished[PCLK_MAX_FINISHED_PERIODS];
    uint32_t running_count, finished_count;
    _Atomic uint32_t closed_count; /* of the running; any thread may read it */
} pclk_periods;

/* Returns PCLK_ERROR_RESOURCES when out of memory or at the limit on periods. */
pclk_status pclk_periods_open(pclk_periods *periods, pclk_period_kind kind, const char *name,
                              pclk_capture_position now);
/* Returns the newest open period with `kind` and `name`, or NULL. A NULL `name` matches any. */
pclk_running_period *pclk_periods_find_open(const pclk_periods *periods, pclk_period_kind kind,
                                            const char *name);
/* `name` replaces the period's own, unless it is NULL. */
void pclk_periods_close(pclk_periods *periods, pclk_running_period *running, const char *name,
                        pclk_capture_position now);
void pclk_periods_discard(pclk_periods *periods, pclk_running_period *running);

/* The GPU's samples come last, from `first_gpu_sample` on. */
void pclk_periods_add_frame(pclk_periods *periods, const pclk_frame *frame,
                            const pclk_sample *samples, uint32_t first_gpu_sample);

/* Moves one closed period whose frames are all stored to the finished list. Returns it, or NULL. */
const pclk_packed_period *pclk_periods_finish_next(pclk_periods *periods, uint64_t frames_stored);

/* The totals so far of running[index], for the caller to free. NULL when out of memory. */
pclk_packed_period *pclk_periods_read(const pclk_periods *periods, uint32_t index,
                                      pclk_capture_position now);

/* Discards closed periods and restarts open ones. */
void pclk_periods_restart(pclk_periods *periods, pclk_capture_position now);
void pclk_periods_free(pclk_periods *periods);

#endif
