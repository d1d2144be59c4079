/* Builds a summary's lists from per-node metrics: in tree order, with own times and shares. */
#ifndef PCLK_ANALYSIS_ENTRIES_H
#define PCLK_ANALYSIS_ENTRIES_H

#include "analysis/summary.h"
#include "util/arena.h"

typedef struct pclk_node_set {
    uint64_t words[(PCLK_MAX_NODES + 63) / 64];
} pclk_node_set;

/* It caches paths, so that all lists of a summary share them. */
typedef struct pclk_list_builder {
    pclk_nodes *nodes;
    pclk_arena **arena;
    uint32_t node_count;
    double noise_floor_ms;
    /* By node. Written through pclk_list_builder_add_node. Building the lists clears it. */
    pclk_entry *metrics;
    const char **paths;
    struct pclk_tree_links *links;
    /* `added` bounds the work for one set of lists by its own nodes, however many others exist. */
    pclk_node_set added, plugins;
} pclk_list_builder;

/* The frames and time that the metrics cover. */
typedef struct pclk_coverage {
    double frames, ms;
    double gpu_frames, gpu_ms;       /* the part of that which has GPU results */
    double thread_frames, thread_ms; /* the part that has threads' CPU times; 0 for all of it */
} pclk_coverage;

/* False when out of memory; free it either way. */
bool pclk_list_builder_init(pclk_list_builder *builder, pclk_nodes *nodes, pclk_arena **arena,
                            double scope_overhead_ns);
void pclk_list_builder_free(pclk_list_builder *builder);

/* Returns the metrics of `node`. The caller sets calls, total, last, series and cpu_fed_frames;
 * other members stay zero. */
pclk_entry *pclk_list_builder_add_node(pclk_list_builder *builder, pclk_node_id node);

/* NULL when out of memory. */
const char *pclk_list_builder_get_path(pclk_list_builder *builder, pclk_node_id node);

/* False when out of memory. */
bool pclk_build_lists(pclk_list_builder *builder, const pclk_coverage *coverage,
                      pclk_entries lists[PCLK_LIST_COUNT]);

/* Returns the divisor that converts a sample of `node` to the summary's unit. */
double pclk_node_get_unit(const pclk_nodes *nodes, pclk_node_id node);

#endif
