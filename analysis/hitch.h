/* Detects hitches and lasting changes of the frame time. Never allocates. */
#ifndef PCLK_ANALYSIS_HITCH_H
#define PCLK_ANALYSIS_HITCH_H

#include "analysis/summary.h"

constexpr int PCLK_HITCH_WINDOW = 31;
/* The detector needs this many frames for a median. */
constexpr int PCLK_INITIAL_FRAMES = 8;
/* One of the initial frames of a capture can be a hitch only if it lasts this long. */
constexpr int64_t PCLK_MIN_INITIAL_HITCH_NS = 50'000'000;

/* Consecutive slow frames that begin with a hitch. */
typedef struct pclk_slow_run {
    uint64_t first_frame;
    uint32_t frame_count; /* 0: there is no run; at most PCLK_HITCH_WINDOW */
    int64_t duration_ns, old_level_ns;
    int64_t new_level_ns; /* 0 until the run is long enough to be a change of level */
} pclk_slow_run;

/* All zeros is a detector that has seen no frame. */
typedef struct pclk_hitch_detector {
    int64_t recent_ns[PCLK_HITCH_WINDOW];
    uint64_t frame_count;
    pclk_pacing pacing;
    pclk_slow_run run; /* the one that includes the latest frame */
    int64_t initial_ns[PCLK_INITIAL_FRAMES];
    uint32_t initial_count;
} pclk_hitch_detector;

/* Call it for every frame, in order. Returns true, and fills in `hitch` except for its cause and
 * note, if the frame exceeds `budget_ns` (0: no budget) or is far above the recent median. */
bool pclk_hitch_detect(pclk_hitch_detector *detector, const pclk_frame *frame, int64_t budget_ns,
                       pclk_hitch *hitch);

/* Judges one of the initial frames against all of them. Returns their median if a frame of
 * `frame_ns` is a hitch, and otherwise PCLK_UNMEASURED. */
int64_t pclk_hitch_check_initial_frame(const pclk_hitch_detector *detector, int64_t frame_ns);

/* The duration after which a frame is likely to become a hitch. */
int64_t pclk_hitch_get_overdue_ns(const pclk_hitch_detector *detector, int64_t budget_ns);

/* Whether `hitch` is merely a frame at the new level of `run`. */
bool pclk_hitch_is_at_new_level(const pclk_hitch *hitch, const pclk_slow_run *run,
                                int64_t budget_ns);

static inline int64_t pclk_hitch_get_excess_ns(const pclk_hitch *hitch)
{
    return hitch->frame_ns - (hitch->median_ns > 0 ? hitch->median_ns : 0);
}

void pclk_stutter_totals_add(pclk_stutter_totals *totals, const pclk_hitch *hitch);

#endif
