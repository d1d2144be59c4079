/* A set of frames from one run, all under the same conditions: its summary, and the batch means
 * from which confidence intervals are computed. */
#ifndef PCLK_ANALYSIS_COMPARE_FRAMES_H
#define PCLK_ANALYSIS_COMPARE_FRAMES_H

#include "analysis/compare_interval.h"
#include "analysis/series.h"

typedef enum pclk_compare_metric {
    PCLK_COMPARE_FRAME,
    PCLK_COMPARE_FRAME_P99,
    PCLK_COMPARE_CPU_BUSY,
    PCLK_COMPARE_GPU_BUSY,
    PCLK_COMPARE_NODE, /* an entry of one of the summary's lists */
    PCLK_COMPARE_STUTTER
} pclk_compare_metric;

/* How a metric varied over the set. All zeros for a node that never ran. */
typedef struct pclk_variation {
    double batches[PCLK_BATCH_COUNT]; /* each batch's deviation, as a fraction of the mean */
    double concentration; /* sum of squares / square of sum: 1 / the effective sample count */
} pclk_variation;

typedef struct pclk_frame_set pclk_frame_set;

/* `frame_count` is the number of frames that will be added, and `nodes` already has their nodes.
 * Returns NULL when out of memory. */
pclk_frame_set *pclk_frame_set_create(pclk_nodes *nodes, size_t frame_count);
void pclk_frame_set_destroy(pclk_frame_set *set);
/* Both return false when out of memory. `item` is a frame. */
bool pclk_frame_set_add(pclk_frame_set *set, const pclk_item *item);
bool pclk_frame_set_finish(pclk_frame_set *set, const pclk_info *info);

/* The functions below require a finished set. */
const pclk_summary *pclk_frame_set_get_summary(const pclk_frame_set *set);
pclk_variation pclk_frame_set_get_variation(const pclk_frame_set *set, pclk_compare_metric metric,
                                            pclk_node_id node);
/* The `fraction` quantile of the frame time, in milliseconds. NaN for an empty set. */
double pclk_frame_set_get_quantile(pclk_frame_set *set, double fraction);

#endif
