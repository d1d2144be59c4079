#include "analysis/hitch.h"

#include "analysis/loading.h"
#include "analysis/series.h"
#include "os/os.h"

/* A hitch is at least 2.5 times the median and MIN_EXCESS_NS above it. One missed refresh, at twice
 * the median, is a hitch only if it exceeds the budget. */
constexpr int MIN_EXCESS_NS = 4000000;
constexpr uint32_t MIN_INITIAL_COUNT = 3;
/* A slow run is a change of level after LEVEL_FRAMES, or after PCLK_INITIAL_FRAMES that last
 * LEVEL_NS. */
constexpr uint32_t LEVEL_FRAMES = 16;
constexpr int64_t LEVEL_NS = 2'000'000'000;

static size_t get_window_count(const pclk_hitch_detector *detector)
{
    return (size_t)PCLK_MIN(detector->frame_count, PCLK_HITCH_WINDOW);
}

static bool is_far_above_median(const pclk_hitch_detector *detector, size_t count, int64_t ns)
{
    if (count < PCLK_INITIAL_FRAMES || ns < MIN_EXCESS_NS)
        return false;
    const int64_t threshold_ns = PCLK_MIN(ns / 5 * 2, ns - MIN_EXCESS_NS);
    size_t below_threshold_count = 0;
    for (size_t i = 0; i < count; i++)
        below_threshold_count += detector->recent_ns[i] <= threshold_ns;
    return 2 * below_threshold_count >= count;
}

/* `count` is at most PCLK_HITCH_WINDOW. */
static int64_t find_median_ns(const int64_t *frame_ns, size_t count)
{
    float values[PCLK_HITCH_WINDOW];
    for (size_t i = 0; i < count; i++)
        values[i] = (float)frame_ns[i];
    const float median = (float)pclk_select_percentile(values, count, 50);
    for (size_t i = 0; i < count; i++) {
        if ((float)frame_ns[i] == median)
            return frame_ns[i];
    }
    return PCLK_UNMEASURED;
}

static bool is_slow(int64_t frame_ns, int64_t level_ns)
{
    return frame_ns >= level_ns + level_ns / 2;
}

/* Discards the frames before the run, so that later frames are compared with the new level. */
static void adopt_new_level(pclk_hitch_detector *detector)
{
    const uint32_t count = detector->run.frame_count;
    int64_t run_ns[PCLK_HITCH_WINDOW];
    for (uint32_t i = 0; i < count; i++)
        run_ns[i] = detector->recent_ns[(detector->frame_count - count + i) % PCLK_HITCH_WINDOW];
    memcpy(detector->recent_ns, run_ns, count * sizeof *run_ns);
    detector->frame_count = count;
    detector->run.new_level_ns = find_median_ns(run_ns, count);
}

/* `median_ns` is positive if the frame is far above that median. */
static void update_run(pclk_hitch_detector *detector, const pclk_frame *frame, int64_t median_ns)
{
    pclk_slow_run *run = &detector->run;
    if (run->frame_count == 0 || run->frame_count == PCLK_HITCH_WINDOW ||
        frame->index != run->first_frame + run->frame_count ||
        !is_slow(frame->frame_ns, run->old_level_ns)) {
        *run = (pclk_slow_run){.first_frame = frame->index, .old_level_ns = median_ns};
        if (median_ns <= 0)
            return;
    }
    run->frame_count++;
    run->duration_ns += PCLK_MIN(frame->frame_ns, LEVEL_NS / 4); /* one frame is no level */
    if (!run->new_level_ns &&
        (run->frame_count >= LEVEL_FRAMES ||
         (run->frame_count >= PCLK_INITIAL_FRAMES && run->duration_ns >= LEVEL_NS)))
        adopt_new_level(detector);
}

/* A detailed frame counts as a repeat of the one before it, so that it neither starts nor ends a
 * slow run. */
static void repeat_last_frame(pclk_hitch_detector *detector, uint64_t index)
{
    if (detector->frame_count == 0)
        return;
    const int64_t frame_ns = detector->recent_ns[(detector->frame_count - 1) % PCLK_HITCH_WINDOW];
    detector->recent_ns[detector->frame_count++ % PCLK_HITCH_WINDOW] = frame_ns;
    update_run(detector, &(pclk_frame){.index = index, .frame_ns = frame_ns}, 0);
}

bool pclk_hitch_detect(pclk_hitch_detector *detector, const pclk_frame *frame, int64_t budget_ns,
                       pclk_hitch *hitch)
{
    if (frame->flags & PCLK_FRAME_DETAILED) {
        repeat_last_frame(detector, frame->index);
        return false;
    }
    /* A lower cap is not a hitch. */
    if (!pclk_pacing_matches(&detector->pacing, &frame->pacing)) {
        detector->frame_count = 0;
        detector->run = (pclk_slow_run){};
    }
    detector->pacing = frame->pacing;
    if (frame->index < PCLK_INITIAL_FRAMES && frame->index == detector->initial_count)
        detector->initial_ns[detector->initial_count++] = frame->frame_ns;

    const size_t count = get_window_count(detector);
    const bool is_long = is_far_above_median(detector, count, frame->frame_ns);
    const bool is_hitch = is_long || (budget_ns > 0 && frame->frame_ns > budget_ns);
    if (is_hitch)
        *hitch = (pclk_hitch){.frame = frame->index,
                              .begin_ns = frame->begin_ns,
                              .frame_ns = frame->frame_ns,
                              .median_ns = find_median_ns(detector->recent_ns, count)};
    detector->recent_ns[detector->frame_count++ % PCLK_HITCH_WINDOW] = frame->frame_ns;
    update_run(detector, frame, is_long ? hitch->median_ns : 0);
    return is_hitch;
}

int64_t pclk_hitch_check_initial_frame(const pclk_hitch_detector *detector, int64_t frame_ns)
{
    if (detector->initial_count < MIN_INITIAL_COUNT)
        return PCLK_UNMEASURED;
    const int64_t median_ns = find_median_ns(detector->initial_ns, detector->initial_count);
    return frame_ns >= PCLK_MIN_INITIAL_HITCH_NS &&
                   pclk_is_long_frame((double)frame_ns, (double)median_ns)
               ? median_ns
               : PCLK_UNMEASURED;
}

int64_t pclk_hitch_get_overdue_ns(const pclk_hitch_detector *detector, int64_t budget_ns)
{
    const size_t count = get_window_count(detector);
    int64_t overdue_ns = PCLK_MIN_INITIAL_HITCH_NS / 2;
    if (count >= PCLK_INITIAL_FRAMES / 2) {
        const int64_t median_ns = find_median_ns(detector->recent_ns, count);
        overdue_ns = median_ns + median_ns / 2 + MIN_EXCESS_NS / 2;
    }
    return budget_ns > 0 ? PCLK_MIN(overdue_ns, budget_ns) : overdue_ns;
}

bool pclk_hitch_is_at_new_level(const pclk_hitch *hitch, const pclk_slow_run *run,
                                int64_t budget_ns)
{
    return run->new_level_ns > 0 && hitch->frame - run->first_frame < run->frame_count &&
           !pclk_is_long_frame((double)hitch->frame_ns, (double)run->new_level_ns) &&
           (budget_ns <= 0 || hitch->frame_ns <= budget_ns);
}

void pclk_stutter_totals_add(pclk_stutter_totals *totals, const pclk_hitch *hitch)
{
    if (hitch->new_level_ns > 0) {
        totals->level_change_count++;
        return;
    }
    pclk_stutter_total *total =
        hitch->is_loading ? &totals->loading : &totals->by_cause[hitch->frame_cause.kind];
    total->hitch_count++;
    if (__builtin_add_overflow(total->excess_ns, PCLK_MAX(pclk_hitch_get_excess_ns(hitch), 0),
                               &total->excess_ns))
        total->excess_ns = INT64_MAX;
}
