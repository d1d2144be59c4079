#include "analysis/compare_gate.h"

#include "os/os.h"

#include <math.h>

/* A run is incomplete below this fraction of another's frame count and of its duration. Runs of a
 * fixed frame count or a fixed duration are equal in one of the two. */
static const double MIN_LENGTH_RATIO = 0.5, MIN_TRUNCATED_LENGTH_RATIO = 0.9;
/* The fraction of a run that may be lost, uncompared or additional loading. */
static const double MAX_EXCLUDED_SHARE = 0.1;
/* The fraction of A's GPU time that may be in passes that B lacks. */
static const double MAX_MISSING_PASS_SHARE = 0.5;

static void add_finding(pclk_gate *gate, pclk_finding finding)
{
    size_t index = gate->finding_count;
    for (; index > 0 && gate->findings[index - 1].kind > finding.kind; index--) {
        if (index < PCLK_MAX_FINDINGS)
            gate->findings[index] = gate->findings[index - 1];
    }
    if (index < PCLK_MAX_FINDINGS)
        gate->findings[index] = finding;
    gate->finding_count = PCLK_MIN(gate->finding_count + 1, PCLK_MAX_FINDINGS);
}

static bool is_shorter(const pclk_run *run, const pclk_run *other, double ratio)
{
    return (double)(run->frame_count - run->loading_frame_count) <
               ratio * (double)(other->frame_count - other->loading_frame_count) &&
           run->seconds - run->loading_seconds < ratio * (other->seconds - other->loading_seconds);
}

/* A crash does not always leave a truncated file. A baseline may be shorter than B, though. */
static void check_run_length(pclk_gate *gate, const pclk_comparison *comparison, int side,
                             const pclk_run *run)
{
    const double ratio = run->info.truncated ? MIN_TRUNCATED_LENGTH_RATIO : MIN_LENGTH_RATIO;
    const int last_side = side == 1 || run->info.truncated;
    for (int other_side = 0; other_side <= last_side; other_side++) {
        for (size_t i = 0; i < comparison->sides[other_side].count; i++) {
            const pclk_run *other = &comparison->sides[other_side].runs[i];
            if (is_shorter(run, other, ratio)) {
                add_finding(gate, (pclk_finding){.kind = PCLK_FINDING_INCOMPLETE_RUN,
                                                 .run = run,
                                                 .reference_run = other});
                return;
            }
        }
    }
}

static void check_run_coverage(pclk_gate *gate, const pclk_comparison *comparison,
                               const pclk_run *run)
{
    if ((double)run->info.lost_frames > MAX_EXCLUDED_SHARE * (double)run->frame_count)
        add_finding(gate, (pclk_finding){.kind = PCLK_FINDING_LOST_FRAMES, .run = run});
    size_t uncompared_count =
        run->frame_count - run->loading_frame_count - run->detailed_frame_count;
    for (size_t i = 0; i < run->segments.count; i++) {
        const pclk_run_segment *segment = &run->segments.items[i];
        if (segment->all_frames && pclk_comparison_has_segment(comparison, segment))
            uncompared_count -= segment->frame_count;
    }
    if ((double)uncompared_count > MAX_EXCLUDED_SHARE * (double)run->frame_count)
        add_finding(gate, (pclk_finding){.kind = PCLK_FINDING_UNCOMPARED_FRAMES, .run = run});
}

/* A first scene that has become several times slower is classified as loading. */
static void check_loading(pclk_gate *gate, const pclk_run_list *baseline, const pclk_run *run)
{
    const pclk_run *longest = baseline->runs;
    for (size_t i = 1; i < baseline->count; i++) {
        if (baseline->runs[i].loading_seconds > longest->loading_seconds)
            longest = &baseline->runs[i];
    }
    if ((double)run->loading_frame_count >
            fmax(PCLK_COMPARE_MIN_FRAMES, MAX_EXCLUDED_SHARE * (double)run->frame_count) &&
        run->loading_seconds - longest->loading_seconds > MAX_EXCLUDED_SHARE * run->seconds)
        add_finding(gate, (pclk_finding){.kind = PCLK_FINDING_LONG_LOADING,
                                         .run = run,
                                         .reference_run = longest});
}

static double get_tolerated_ms(const pclk_gate *gate, const pclk_change *change)
{
    return change->reference * (gate->limit_percent + PCLK_GATE_TOLERANCE_PERCENT) / 100;
}

/* With one run on each side the limit also has to absorb the unknown variance between runs, so the
 * whole interval must exceed it. With several runs the interval contains that variance, and a
 * significant change is tested by its estimate. */
static void check_change(pclk_gate *gate, const pclk_segment_comparison *segment,
                         const pclk_change *change)
{
    if (!change->is_gated)
        return;
    const double increase_ms =
        pclk_get_degrees_of_freedom(segment->sides) > 0 ? change->b - change->a : change->low;
    const bool is_regression = change->outcome == PCLK_OUTCOME_SLOWER &&
                               increase_ms > change->reference * gate->limit_percent / 100;
    if (is_regression || change->high >= get_tolerated_ms(gate, change))
        add_finding(gate, (pclk_finding){.kind = is_regression ? PCLK_FINDING_REGRESSION
                                                               : PCLK_FINDING_WIDE_INTERVAL,
                                         .segment = segment,
                                         .change = change});
}

/* Without a cap the frame time covers the GPU, unless only B failed to time its passes. */
static bool has_incomplete_gpu(const pclk_compare_table *table)
{
    const pclk_change *gpu = &table->changes[PCLK_COMPARE_GPU_BUSY];
    if (table->basis == PCLK_BASIS_FRAME_TIME)
        return table->has_partial_gpu[1] && !table->has_partial_gpu[0];
    return gpu->outcome == PCLK_OUTCOME_NOT_COMPARED && !(isnan(gpu->a) && isnan(gpu->b));
}

/* A build that no longer renders most of the scene is faster, but is not the same workload. */
static bool has_missing_passes(const pclk_compare_table *table)
{
    double missing_ms = 0;
    for (uint32_t i = PCLK_FRAME_METRIC_COUNT; i < table->count; i++) {
        const pclk_change *change = &table->changes[i];
        if (change->kind == PCLK_NODE_PASS && change->entry->depth == 0 && change->b == 0)
            missing_ms += change->a;
    }
    /* Passes that were only renamed do not reduce the GPU busy time. */
    const pclk_change *gpu = &table->changes[PCLK_COMPARE_GPU_BUSY];
    return gpu->outcome == PCLK_OUTCOME_FASTER &&
           fmin(missing_ms, gpu->a - gpu->b) > MAX_MISSING_PASS_SHARE * gpu->a;
}

/* Under different caps, only B's own cap explains a longer frame time. */
static bool is_slower_than_cap(const pclk_gate *gate, const pclk_compare_table *table)
{
    const pclk_change *frame = &table->changes[PCLK_COMPARE_FRAME];
    const pclk_group *b = table->summaries[1]->all;
    const double cap_ms = b->pacing.cap_hz > 0 ? 1000 / (double)b->pacing.cap_hz : 0;
    const bool is_at_vsync = b->verdict.bound == PCLK_BOUND_VSYNC;
    return frame->outcome == PCLK_OUTCOME_NOT_COMPARED && !is_at_vsync &&
           frame->b - fmax(frame->a, cap_ms) >= get_tolerated_ms(gate, frame);
}

static void check_segment(pclk_gate *gate, const pclk_segment_comparison *segment)
{
    const pclk_compare_table *table = segment->steady_frames;
    const bool has_frames = table->basis != PCLK_BASIS_TOO_FEW_FRAMES;
    bool has_gated_metric = false;
    for (int i = 0; i < PCLK_FRAME_METRIC_COUNT; i++) {
        check_change(gate, segment, &table->changes[i]);
        has_gated_metric |= table->changes[i].is_gated;
    }
    check_change(gate, segment, &segment->stutter);
    const struct {
        pclk_finding_kind kind;
        bool applies;
    } rules[] = {
        {PCLK_FINDING_TOO_FEW_FRAMES, !has_frames},
        {PCLK_FINDING_NEW_FREEZES, has_frames && segment->new_freeze_count > 0},
        {PCLK_FINDING_NO_COMMON_METRIC, has_frames && !has_gated_metric},
        {PCLK_FINDING_INCOMPLETE_GPU, has_frames && has_incomplete_gpu(table)},
        {PCLK_FINDING_MISSING_PASSES, has_missing_passes(table)},
        {PCLK_FINDING_SLOWER_THAN_CAP, has_frames && is_slower_than_cap(gate, table)},
    };
    for (size_t i = 0; i < PCLK_LENGTH(rules); i++) {
        if (rules[i].applies)
            add_finding(gate, (pclk_finding){.kind = rules[i].kind,
                                             .segment = segment,
                                             .change = &table->changes[PCLK_COMPARE_FRAME]});
    }
}

pclk_gate pclk_evaluate_gate(const pclk_comparison *comparison, double limit_percent)
{
    pclk_gate gate = {.limit_percent = limit_percent};
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < comparison->sides[side].count; i++) {
            const pclk_run *run = &comparison->sides[side].runs[i];
            check_run_length(&gate, comparison, side, run);
            check_run_coverage(&gate, comparison, run);
            if (side == 1)
                check_loading(&gate, &comparison->sides[0], run);
        }
    }
    for (size_t i = 0; i < comparison->segment_count; i++)
        check_segment(&gate, &comparison->segments[i]);
    if (gate.finding_count > 0) {
        const pclk_finding_kind kind = gate.findings[0].kind;
        gate.result = kind == PCLK_FINDING_REGRESSION || kind == PCLK_FINDING_NEW_FREEZES
                          ? PCLK_GATE_REGRESSION
                          : PCLK_GATE_INCONCLUSIVE;
    }
    return gate;
}
