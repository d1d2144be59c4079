#include "analysis/compare.h"

#include "analysis/compare_stutter.h"

/* Lists `first`, a segment of the side's first run, and its match in each other run. */
static void collect_segments(pclk_segment_list *list, const pclk_run_list *side,
                             const pclk_run_segment *first)
{
    for (size_t i = 0; i < side->count; i++) {
        const pclk_run *run = &side->runs[i];
        const pclk_run_segment *segment =
            i ? pclk_run_find_segment(run, &first->last_pacing) : first;
        if (segment) {
            list->runs[list->count] = run;
            list->segments[list->count++] = segment;
        }
    }
}

static void add_segment_pair(pclk_comparison *comparison, const pclk_run_segment *a,
                             const pclk_run_segment *b)
{
    pclk_segment_comparison *pair = &comparison->segments[comparison->segment_count++];
    collect_segments(&pair->sides[0], &comparison->sides[0], a);
    collect_segments(&pair->sides[1], &comparison->sides[1], b);
}

/* The segment of `run` with the conditions of `segment` and enough frames, or else its main one. */
static const pclk_run_segment *find_counterpart(const pclk_run *run,
                                                const pclk_run_segment *segment)
{
    const pclk_run_segment *match = pclk_run_find_segment(run, &segment->last_pacing);
    return match ? match : run->main_segment;
}

static void pair_segments(pclk_comparison *comparison)
{
    const pclk_run *a = comparison->sides[0].runs, *b = comparison->sides[1].runs;
    const pclk_run_segment *main_segment = find_counterpart(b, a->main_segment);
    add_segment_pair(comparison, a->main_segment, main_segment);
    for (size_t i = 0; i < b->segments.count; i++) {
        const pclk_run_segment *segment = &b->segments.items[i];
        if (segment != main_segment && segment->all_frames &&
            comparison->segment_count < PCLK_COMPARE_MAX_SEGMENTS)
            add_segment_pair(comparison, find_counterpart(a, segment), segment);
    }
}

pclk_comparison *pclk_comparison_create(const pclk_run_list sides[2])
{
    pclk_comparison *comparison = calloc(1, sizeof *comparison);
    if (!comparison)
        return nullptr;
    comparison->sides[0] = sides[0];
    comparison->sides[1] = sides[1];
    pair_segments(comparison);
    const double alpha = PCLK_COMPARE_ALPHA / (double)comparison->segment_count;
    for (size_t i = 0; i < comparison->segment_count; i++) {
        pclk_segment_comparison *pair = &comparison->segments[i];
        pair->all_frames = pclk_compare_table_create(pair->sides, false, alpha);
        pair->steady_frames = pclk_compare_table_create(pair->sides, true, alpha);
        if (!pair->all_frames || !pair->steady_frames) {
            pclk_comparison_destroy(comparison);
            return nullptr;
        }
        pair->stutter = pclk_compare_stutter(
            pair->sides, &pair->steady_frames->changes[PCLK_COMPARE_FRAME], alpha);
        pair->new_freeze_count = pclk_count_new_freezes(pair->sides);
    }
    return comparison;
}

void pclk_comparison_destroy(pclk_comparison *comparison)
{
    for (size_t i = 0; comparison && i < comparison->segment_count; i++) {
        free(comparison->segments[i].all_frames);
        free(comparison->segments[i].steady_frames);
    }
    free(comparison);
}

bool pclk_comparison_has_segment(const pclk_comparison *comparison, const pclk_run_segment *segment)
{
    for (size_t i = 0; i < comparison->segment_count; i++) {
        for (int side = 0; side < 2; side++) {
            const pclk_segment_list *list = &comparison->segments[i].sides[side];
            for (size_t run = 0; run < list->count; run++) {
                if (list->segments[run] == segment)
                    return true;
            }
        }
    }
    return false;
}
