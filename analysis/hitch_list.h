/* Collects the hitches of a recording, and completes them with what only the whole sequence of
 * frames shows: the loading period and the changes of level. */
#ifndef PCLK_ANALYSIS_HITCH_LIST_H
#define PCLK_ANALYSIS_HITCH_LIST_H

#include "analysis/hitch.h"
#include "util/array.h"

/* A hitch without the details of its cause. */
typedef struct pclk_hitch_entry {
    uint64_t frame;
    int64_t begin_ns, frame_ns, median_ns, new_level_ns;
    pclk_cause_kind kind;
    bool is_loading;
    pclk_hitch *details; /* NULL if it is too short to be listed */
} pclk_hitch_entry;

/* All zeros is empty. */
typedef struct pclk_hitch_list {
    pclk_hitch_detector detector;
    pclk_frame last_frame;
    int64_t initial_begin_ns[PCLK_INITIAL_FRAMES];
    PCLK_ARRAY(float) frame_ns; /* of the consecutive frames from frame 0 */
    PCLK_ARRAY(pclk_slow_run) level_changes;
    PCLK_ARRAY(pclk_hitch_entry) entries;
    size_t detail_count;
} pclk_hitch_list;

/* These return false when out of memory. Frames must be in order. */
bool pclk_hitch_list_add_frame(pclk_hitch_list *list, const pclk_frame *frame);
bool pclk_hitch_list_add_hitch(pclk_hitch_list *list, const pclk_nodes *nodes,
                               const pclk_hitch *hitch);
/* Sets the hitches, their count and the stutter totals of `summary`, whose info must be set. */
bool pclk_hitch_list_summarise(pclk_hitch_list *list, pclk_summary *summary);

/* Copies the fields of `entry`, other than its details, to `hitch`. */
void pclk_hitch_entry_expand(const pclk_hitch_entry *entry, pclk_hitch *hitch);

void pclk_hitch_list_free(pclk_hitch_list *list);

#endif
