/* Stores the longest hitches, each with the spans and notes of its frame and both adjacent frames.
 * A hitch is pending until later frames and external evidence can no longer change it.
 * Never allocates. Threads: one at a time. */
#ifndef PCLK_SESSION_HITCH_RECORDER_H
#define PCLK_SESSION_HITCH_RECORDER_H

#include "analysis/cause.h"
#include "analysis/hitch.h"
#include "cpu/frames.h"
#include "cpu/ring.h"
#include "cpu/span_pack.h"
#include "session/result_source.h"

constexpr uint32_t PCLK_MAX_PENDING_HITCHES = 128;
constexpr int PCLK_MAX_TIMELINE_NOTES = 8; /* logs and recordings have no limit */

/* A frame's notes and late spans. Its CPU spans remain in the threads' event rings. */
typedef struct pclk_frame_timeline {
    bool is_valid, is_truncated;
    pclk_closed_frame closed;
    pclk_note_record notes[PCLK_MAX_TIMELINE_NOTES];
    uint32_t note_count, omitted_note_count, late_span_count; /* excess notes are only counted */
    pclk_span late_spans[PCLK_MAX_RESULT_SOURCES * PCLK_MAX_SOURCE_SPANS]; /* in clock time */
} pclk_frame_timeline;

typedef struct pclk_stored_hitch {
    pclk_hitch hitch;
    pclk_span_pack spans;
    bool truncated; /* some short calls did not fit */
    /* A frame's notes are followed by one that counts those omitted, if there are any. */
    pclk_note_record notes[3 * (PCLK_MAX_TIMELINE_NOTES + 1)];
    uint32_t note_count;
} pclk_stored_hitch;

/* The durations of the longest hitches so far. All zeros is empty. */
typedef struct pclk_worst_hitches {
    int64_t frame_ns[PCLK_MAX_HITCHES]; /* negative if that hitch was removed */
    uint32_t count;
} pclk_worst_hitches;

typedef struct pclk_pending_hitch {
    pclk_hitch hitch;
    pclk_frame_evidence evidence;
    int64_t origin_ns;
    bool awaits_evidence;
    bool is_provisional; /* an initial frame that cannot be judged yet */
    bool is_discarded;
    bool is_ranked; /* it has been offered to the longest hitches */
} pclk_pending_hitch;

/* All zeros, with `threads` and `span_storage` set, is empty. */
typedef struct pclk_hitch_recorder {
    const pclk_threads *threads;
    pclk_hitch_detector detector;
    uint64_t hitch_count; /* with `totals`, of the hitches that are no longer pending */
    pclk_stutter_totals totals;
    uint32_t first_pending;
    _Atomic uint32_t pending_count; /* any thread may read it */
    pclk_pending_hitch pending[PCLK_MAX_PENDING_HITCHES];
    pclk_worst_hitches worst;
    pclk_stored_hitch *incomplete_hitch; /* its following frame has not been added yet */
    pclk_stored_hitch stored[PCLK_MAX_HITCHES];
    int64_t node_baseline_ns[PCLK_MAX_NODES], node_growth_ns[PCLK_MAX_NODES];
    uint8_t *span_storage; /* of pclk_hitch_recorder_get_storage_size bytes */
} pclk_hitch_recorder;

size_t pclk_hitch_recorder_get_storage_size(const pclk_threads *threads);
void pclk_hitch_recorder_clear(pclk_hitch_recorder *recorder);

/* Call for every frame, once it is the newest in `ring`, and with fewer than
 * PCLK_MAX_PENDING_HITCHES pending. Returns true for a hitch whose timeline is of interest. */
bool pclk_hitch_recorder_add_frame(pclk_hitch_recorder *recorder, const pclk_ring *ring,
                                   int64_t budget_ns, const pclk_frame_timeline *previous,
                                   const pclk_frame_timeline *timeline, bool awaits_evidence);

/* Returns the oldest hitch that awaits evidence, or NULL. */
pclk_pending_hitch *pclk_hitch_recorder_find_unexplained(pclk_hitch_recorder *recorder);
void pclk_hitch_recorder_explain(pclk_hitch_recorder *recorder, pclk_pending_hitch *pending,
                                 const pclk_external_evidence *external);

/* Decides what depends on later frames, for when capture has stopped. */
void pclk_hitch_recorder_end_frames(pclk_hitch_recorder *recorder);
/* Removes the oldest pending hitch if it is final, or if no other would fit. The result is valid
 * until the next frame is added, and NULL if there is none. */
const pclk_hitch *pclk_hitch_recorder_pop(pclk_hitch_recorder *recorder);
/* `index` is below pending_count. NULL if that frame is not known to be a hitch. */
const pclk_hitch *pclk_hitch_recorder_get_pending(const pclk_hitch_recorder *recorder,
                                                  uint32_t index);
/* Returns the number of hitches. Both results include the pending ones. */
uint64_t pclk_hitch_recorder_get_totals(const pclk_hitch_recorder *recorder,
                                        pclk_stutter_totals *totals);

/* NULL if that frame is not a stored hitch. */
const pclk_stored_hitch *pclk_hitch_recorder_find(const pclk_hitch_recorder *recorder,
                                                  uint64_t frame_index);

/* Returns the index that `frame_ns` now occupies, or -1 if it is not among the longest. */
int pclk_worst_hitches_insert(pclk_worst_hitches *worst, int64_t frame_ns);

/* Appends the frame's late spans and CPU spans to `sink`. */
void pclk_frame_timeline_collect_spans(const pclk_frame_timeline *timeline,
                                       const pclk_threads *threads, pclk_span_sink *sink);

#endif
