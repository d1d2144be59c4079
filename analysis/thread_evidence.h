/* Reduces the thread samples of a group to what the verdict needs. */
#ifndef PCLK_ANALYSIS_THREAD_EVIDENCE_H
#define PCLK_ANALYSIS_THREAD_EVIDENCE_H

#include "analysis/entries.h"
#include "model/thread_states.h"

/* Milliseconds in a typical frame. All zeros means that threads are unmeasured. */
typedef struct pclk_thread_evidence {
    pclk_node_id frame_thread, worker_thread;
    pclk_node_id independent_thread; /* 0 if several are equally busy */
    /* The runnable time of the busiest thread of each kind, and two CPU times. */
    double worker, independent, worker_cpu, rasteriser_cpu;
    double waits[PCLK_WAIT_STATE_COUNT]; /* of the frame thread; estimated by sampling */
    double block_count;                  /* of the frame thread, per frame */
    double frame_count, duration_ms;     /* totals of the frames that have thread samples */
    /* What most of a thread's blocked time is spent in. */
    bool worker_sleeps, lockstep_thread_sleeps, lockstep_thread_reads;
} pclk_thread_evidence;

/* `builder` holds the group's metrics, and its lists are not built yet. */
pclk_thread_evidence pclk_collect_thread_evidence(const pclk_list_builder *builder);

#endif
