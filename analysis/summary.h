/* The one summary that every view shows. Times are milliseconds; what is unmeasured is NaN, or has
 * n == 0. Names point into the node table, which must outlive the summary. */
#ifndef PCLK_ANALYSIS_SUMMARY_H
#define PCLK_ANALYSIS_SUMMARY_H

#include "analysis/group_summary.h"
#include "analysis/profile_summary.h"
#include "model/records.h"

constexpr int PCLK_RECENT_FRAMES = 240;
constexpr int PCLK_MAX_HITCHES = 16; /* listed in a summary; all are counted */
constexpr int PCLK_MAX_GROUPS = 256; /* segments summarised; the shortest of the rest are counted */

typedef struct pclk_period_summary {
    pclk_period period;
    double ms, fps;
    pclk_stats frame, cpu_work, gpu_busy; /* n, mean and max; the others are NaN */
    pclk_entries lists[PCLK_LIST_COUNT];
} pclk_period_summary;

typedef struct pclk_recent_frame {
    float frame_ms, cpu_busy_ms, gpu_busy_ms;
} pclk_recent_frame;

typedef struct pclk_hitch_summary {
    pclk_hitch hitch;
    const char *cause; /* the path of hitch.cause, or NULL */
} pclk_hitch_summary;

typedef struct pclk_stutter_total {
    uint64_t hitch_count;
    int64_t excess_ns; /* the sum of frame_ns - median_ns */
} pclk_stutter_total;

/* Every hitch is in exactly one member. */
typedef struct pclk_stutter_totals {
    pclk_stutter_total by_cause[PCLK_CAUSE_KIND_COUNT]; /* indexed by frame_cause.kind */
    pclk_stutter_total loading;
    uint64_t level_change_count;
} pclk_stutter_totals;

typedef struct pclk_summary {
    pclk_info info;
    uint64_t frames; /* in all segments */

    /* Frames under different conditions never mix: `all`, `tags`, `recent` and the worst windows
     * describe the main segment alone. With no frames there are no segments and all->frames is 0.
     */
    const pclk_group *all;
    pclk_group *segments, *tags;
    uint32_t segment_count, tag_count;
    uint64_t ungrouped_segments, ungrouped_frames; /* beyond PCLK_MAX_GROUPS; in no metric */
    double worst_5s_p95_ms, worst_5s_p99_ms;       /* NaN with under five seconds of frames */
    pclk_recent_frame recent[PCLK_RECENT_FRAMES];  /* oldest first */
    uint32_t recent_count;

    pclk_hitch_summary hitches[PCLK_MAX_HITCHES]; /* worst first */
    uint32_t hitch_count;
    uint64_t total_hitch_count;
    pclk_stutter_totals stutter;
    pclk_profile_summary profile;
    int64_t origin_ns; /* views show times from here; 0 unless the caller sets it */

    const pclk_period_summary *capture; /* totals that outlive the ring; NULL for a file */
    pclk_period_summary *ranges, *checkpoints;
    uint32_t range_count, checkpoint_count;

    struct pclk_arena *memory;
} pclk_summary;

typedef enum pclk_main_segment {
    PCLK_MAIN_LONGEST, /* for a report */
    PCLK_MAIN_LATEST   /* for a live view */
} pclk_main_segment;

/* Builds a summary from items. It stores four bytes for each sample. */
typedef struct pclk_analyser pclk_analyser;

/* NULL when out of memory. */
pclk_analyser *pclk_analyser_create(pclk_nodes *nodes);
/* Frames must be in order. Notes, tracks and timelines are ignored. Returns false when out of
 * memory. */
bool pclk_analyser_add(pclk_analyser *analyser, const pclk_item *item);
/* Call it first if the frames are only the latest part of a capture. The analyser then finds no
 * loading period or change of level, and lists the hitches as they are. */
void pclk_analyser_use_recorded_hitches(pclk_analyser *analyser);
/* Frees the analyser. NULL when memory ran out, now or earlier. */
pclk_summary *pclk_analyser_finish(pclk_analyser *analyser, pclk_main_segment main_segment);
void pclk_summary_destroy(pclk_summary *summary);

/* Returns NULL if `node` is not in the list. */
const pclk_entry *pclk_entries_find(const pclk_entries *entries, pclk_node_id node);

/* Whether frames under `a` and `b` belong to one segment. An unknown field matches anything. */
bool pclk_pacing_matches(const pclk_pacing *a, const pclk_pacing *b);

/* Whether the frame with this index and pacing is in `segment`. Segments can interleave. */
bool pclk_segment_has_frame(const pclk_group *segment, uint64_t index, const pclk_pacing *pacing);
/* Returns the number of that frame's segment, from 1, or 0 if the summary omits the segment. */
uint32_t pclk_summary_find_segment(const pclk_summary *summary, uint64_t index,
                                   const pclk_pacing *pacing);

/* A frame's CPU busy time under its group's verdict; negative when unmeasured. */
int64_t pclk_frame_get_cpu_busy_ns(const pclk_frame *frame, const pclk_verdict *verdict);

#endif
