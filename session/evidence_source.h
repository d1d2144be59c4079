/* What the injected library provides to the copy of passclock that measures. The two may be
 * different releases: a change to these types, or to those that they contain, needs a new entry
 * point in api/entry_points.h. Times are CLOCK_MONOTONIC. */
#ifndef PCLK_SESSION_EVIDENCE_SOURCE_H
#define PCLK_SESSION_EVIDENCE_SOURCE_H

#include "model/evidence.h"
#include "model/records.h"

typedef struct pclk_evidence_message {
    bool is_stall;
    pclk_item_kind kind; /* otherwise: a function, a stack or a batch */
    union {
        pclk_stall_evidence stall;
        pclk_function_record function;
        pclk_stack_record stack;
        pclk_stack_batch batch;
    };
    pclk_stack_samples stack_samples[PCLK_MAX_BATCH_STACKS];
} pclk_evidence_message;

typedef struct pclk_evidence_source {
    /* On the frame path: ends a frame and begins `serial`, which gets a stall report if it lasts
     * beyond `overdue_ns`. */
    void (*mark_frame)(uint64_t serial, int64_t now_ns, int64_t overdue_ns);
    /* Whether stall reports and samples are possible. Threads: any. */
    bool (*is_connected)(void);

    /* One thread at a time calls the rest. */
    bool (*poll)(pclk_evidence_message *message);
    /* Stores the operations that overlap the interval, and returns their number. */
    size_t (*read_operations)(int64_t begin_ns, int64_t end_ns,
                              pclk_operation operations[static PCLK_MAX_OPERATIONS]);
    int32_t (*get_frame_tid)(void);
    /* After each call with true, functions and stacks are defined again. */
    void (*set_sampling)(bool is_enabled);
} pclk_evidence_source;

#endif
