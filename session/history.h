/* Queues closed frames until their late results arrive, and then stores them in the ring, the
 * running totals, the hitch recorder and every open stream.
 *
 * The frame thread only tries the lock. While a reader holds it, frames stay in the queue. */
#ifndef PCLK_SESSION_HISTORY_H
#define PCLK_SESSION_HISTORY_H

#include "analysis/profile.h"
#include "cpu/notes.h"
#include "cpu/periods.h"
#include "session/evidence_source.h"
#include "session/hitch_recorder.h"
#include "session/stream.h"
#include "util/queue.h"

typedef enum pclk_output {
    PCLK_OUTPUT_RECORDING,
    PCLK_OUTPUT_FRAME_LOG,
    PCLK_OUTPUT_EVENT_LOG,
    PCLK_OUTPUT_SESSION_RECORDING, /* a second recording, which lasts until the session closes */
    PCLK_OUTPUT_COUNT
} pclk_output;

/* Used by the one thread that collects evidence. */
typedef struct pclk_evidence_buffers {
    _Atomic uint64_t ignored_serial; /* its stall report describes the wrong thread */
    bool is_sampling, has_message;
    pclk_evidence_message message;
    pclk_stall_evidence empty_stall;
    pclk_operation operations[PCLK_MAX_OPERATIONS];
} pclk_evidence_buffers;

typedef struct pclk_history {
    pclk_frames *frames;
    pclk_notes *notes;
    const _Atomic int64_t *budget_ns;
    pclk_queue pending_frames;
    _Atomic uint64_t newest_serial;
    atomic_bool awaits_evidence; /* hitches stay pending until they are explained */
    _Atomic int64_t overdue_ns;  /* for the next frame */
    pclk_evidence_buffers evidence;

    pclk_mutex lock; /* guards the remaining fields, and reading from `pending_frames` */
    pclk_result_source sources[PCLK_MAX_RESULT_SOURCES];
    uint32_t source_count;
    pclk_ring ring;
    uint64_t stored_frame_count;  /* the newest stored frame's index plus 1 */
    uint64_t first_visible_frame; /* earlier frames precede a reset */
    pclk_hitch_recorder hitches;
    pclk_stream *outputs[PCLK_OUTPUT_COUNT];
    uint64_t first_output_frames[PCLK_OUTPUT_COUNT];
    pclk_profile profile;
    size_t sent_definition_counts[PCLK_OUTPUT_COUNT];
    uint64_t trace_begin, trace_end; /* the frames whose timelines go to the recordings */
    uint64_t next_untraced_frame;
    pclk_worst_hitches worst_recorded;
    pclk_periods periods;
    uint32_t newest_timeline;
    pclk_frame_timeline timelines[2];
    pclk_thread_track recorded_tracks[PCLK_MAX_THREADS];
    uint32_t trace_span_count;
    pclk_span trace_spans[1 << 17];
    uint8_t hitch_span_storage[];
} pclk_history;

/* NULL when out of memory. */
pclk_history *pclk_history_create(pclk_frames *frames, pclk_notes *notes,
                                  const _Atomic int64_t *budget_ns, const pclk_desc *desc);
void pclk_history_destroy(pclk_history *history);

/* Called without the lock by the thread that closed the frame. Never waits. */
void pclk_history_submit(pclk_history *history, const pclk_closed_frame *closed,
                         const pclk_sample_set *set);

/* The remaining functions require the lock. */

/* The source must outlive the history. False if there are PCLK_MAX_RESULT_SOURCES already. */
bool pclk_history_add_source(pclk_history *history, pclk_result_source source);

/* Stores the complete frames or, with `force`, all pending frames. Then stores the periods that
 * they complete, which allocates. */
void pclk_history_flush(pclk_history *history, bool force);

/* Sends the hitches that are final to the recordings. */
void pclk_history_record_hitches(pclk_history *history, bool has_stopped);

/* Adds a function, a stack or a sample batch. Returns false when out of memory. */
bool pclk_history_add_samples(pclk_history *history, const pclk_item *item);

/* Discards all stored data. Frames and totals count from `now`. */
void pclk_history_clear(pclk_history *history, pclk_capture_position now);

/* `stream` may be NULL. Returns the previous stream, which receives no further items. */
pclk_stream *pclk_history_set_output(pclk_history *history, pclk_output output, pclk_stream *stream,
                                     pclk_capture_position now);

#endif
