/* Samples pass times together with the wall time of the same execution, so that a change of speed
 * or a preemption moves both timings alike.
 *
 * The CPU cannot see the boundary between two passes without changing what the driver does there.
 * So a pass is sampled in a frame whose other pass is minimal, and totals in a complete frame. */
#include "cli/validate/checks.h"
#include "os/os.h"

#include <math.h>
#include <passclock/passclock.h>

constexpr int OVERHEAD_TRIALS = 6;
/* A layer's cost, in overheads: at first, and at most after mismatches. */
constexpr double MIN_LAYER_OVERHEADS = 8;
constexpr double MAX_LAYER_OVERHEADS = 32;
constexpr double MAX_LAYER_MS = 20;
/* A pass is resized when its cost leaves this range around the planned cost. */
constexpr double MIN_COST_RATIO = 0.8;
constexpr double MAX_COST_RATIO = 1.6;

/* The readings are means per frame, and the reference covers all the frames. */
typedef struct frame_sample {
    reference_times reference;
    double pass_ms[PASS_COUNT], gpu_busy_ms;
} frame_sample;

static double get_mean_ms(const pclk_stats *stats, uint32_t frame_count)
{
    return stats->n == frame_count ? stats->mean : NAN;
}

static frame_sample capture_frames(test_game *game, uint32_t frame_count)
{
    start_capture(game->device);
    frame_sample sample = {.reference = game_run_with_reference(game, frame_count)};
    const pclk_overview overview = stop_capture(game->device);
    sample.gpu_busy_ms = get_mean_ms(&overview.gpu_busy_ms, frame_count);
    for (size_t i = 0; i < PASS_COUNT; i++) {
        pclk_figure metric = {};
        pclk_query(PCLK_OVER_HISTORY, game->condition->passes[i].name, &metric, 1);
        sample.pass_ms[i] = get_mean_ms(&metric.per_frame, frame_count);
    }
    return sample;
}

/* The minimum, so that noise can only lengthen a reference. The frames are not paced. */
static double measure_overhead_ms(const test_game *game)
{
    test_condition condition = *game->condition;
    condition.pacing = PACING_NONE;
    test_game minimal_game = {.device = game->device, .condition = &condition};
    for (size_t i = 0; i < PASS_COUNT; i++)
        minimal_game.passes[i] = get_minimal_work(game->passes[i].kind);
    double overhead_ms = INFINITY;
    for (int trial = 0; trial < OVERHEAD_TRIALS; trial++) {
        const reference_times reference = capture_frames(&minimal_game, 1).reference;
        for (uint32_t i = 0; i < reference.interval_count; i++)
            overhead_ms = fmin(overhead_ms, get_work_cost_ms(game->device, reference.intervals[i]));
    }
    return overhead_ms;
}

static void increase_pass_cost(test_game *game, double min_layer_ms)
{
    const double factor = fmin(min_layer_ms, MAX_LAYER_MS) / game->layer_ms;
    if (factor > 1)
        game_scale_passes(game, factor);
}

static timing_pair make_pair(const condition_check *check, host_time interval, double measured_ms)
{
    return (timing_pair){.reference_ms = interval.wall_ms - check->overhead_ms,
                         .measured_ms = measured_ms,
                         .descheduled_ms = interval.wall_ms - interval.running_ms};
}

/* A GPU changes its clocks with the load. Each sample has its own reference, so the work may change
 * between samples. The first pass of a doubling condition sizes both. */
static void resize_pass(condition_check *check, uint32_t index, host_time interval)
{
    test_game *game = &check->game;
    gpu_work *work = &game->passes[index];
    const double cost_ms = get_work_cost_ms(game->device, interval) - check->overhead_ms;
    const double planned_ms = game->layer_ms * work->layer_count;
    /* One stall must not shrink a pass much. */
    if (cost_ms > planned_ms * MAX_COST_RATIO)
        rescale_work(work, 1, MIN_COST_RATIO);
    else if (cost_ms < planned_ms * MIN_COST_RATIO)
        rescale_work(work, cost_ms, planned_ms);
    if (game->condition->checks_doubling) {
        game->passes[1] = game->passes[0];
        game->passes[1].layer_count = game->condition->passes[1].layer_count;
    }
}

/* The reading must grow in proportion to the work. The host's speed varies between executions, so
 * the ratio of the reference times replaces the nominal 2. */
static void add_doubling_sample(condition_check *check, timing_pair second_pass)
{
    const timing_pair first_pass = evaluate_samples(&check->samples[0]).median_sample;
    if (!is_within_tolerance(&first_pass))
        return;
    const double gain = first_pass.measured_ms / first_pass.reference_ms;
    second_pass.reference_ms *= gain;
    second_pass.descheduled_ms *= gain;
    add_sample(&check->samples[METRIC_DOUBLING], second_pass);
}

static void add_pass_sample(condition_check *check, uint32_t index, host_time interval,
                            double measured_ms)
{
    const timing_pair pair = make_pair(check, interval, measured_ms);
    add_sample(&check->samples[index], pair);
    if (index == 1 && check->game.condition->checks_doubling)
        add_doubling_sample(check, pair);
    resize_pass(check, index, interval);
}

static void sample_pass(condition_check *check, uint32_t index)
{
    test_game *game = &check->game;
    gpu_work *other_pass = &game->passes[1 - index];
    const gpu_work other_work = *other_pass;
    *other_pass = get_minimal_work(other_work.kind);
    const frame_sample sample = capture_frames(game, 1);
    *other_pass = other_work;
    add_pass_sample(check, index, sample.reference.intervals[0], sample.pass_ms[index]);
}

static void sample_complete_frame(condition_check *check)
{
    const uint32_t frame_count = check->game.condition->queues_frames ? 2 : 1;
    const frame_sample sample = capture_frames(&check->game, frame_count);
    const reference_times *reference = &sample.reference;
    timing_pair total = {};
    for (uint32_t i = 0; i < reference->interval_count; i++) {
        const timing_pair part = make_pair(check, reference->intervals[i], NAN);
        total.reference_ms += part.reference_ms / frame_count;
        total.descheduled_ms += part.descheduled_ms / frame_count;
        if (reference->interval_count == PASS_COUNT)
            add_pass_sample(check, i, reference->intervals[i], sample.pass_ms[i]);
    }
    total.measured_ms = sample.gpu_busy_ms;
    add_sample(&check->samples[METRIC_GPU_BUSY], total);
    total.measured_ms = sample.pass_ms[0] + sample.pass_ms[1];
    add_sample(&check->samples[METRIC_PASS_SUM], total);
}

static void run_round(condition_check *check)
{
    const sample_log *logs = check->samples;
    const bool needs_doubling =
        check->game.condition->checks_doubling && needs_samples(&logs[METRIC_DOUBLING]);
    const bool has_separate_passes = check->game.condition->sleep_ms > 0;
    for (uint32_t i = 0; i < PASS_COUNT && !has_separate_passes; i++)
        if (needs_samples(&logs[i]) || (i == 1 && needs_doubling))
            sample_pass(check, i);
    if (has_separate_passes || needs_samples(&logs[METRIC_GPU_BUSY]) ||
        needs_samples(&logs[METRIC_PASS_SUM]))
        sample_complete_frame(check);
    check->round_count++;
}

static uint32_t count_mismatches(const condition_check *check)
{
    uint32_t mismatch_count = 0;
    for (size_t i = 0; i < check->metric_count; i++)
        mismatch_count += check->samples[i].mismatch_count;
    return mismatch_count;
}

bool needs_rounds(const condition_check *check)
{
    bool is_undecided = false;
    for (size_t i = 0; i < check->metric_count && !check->skip_reason; i++) {
        if (check->samples[i].score <= FAIL_SCORE)
            return false;
        is_undecided |= needs_samples(&check->samples[i]);
    }
    return is_undecided;
}

/* A mismatch may be the reference's error: every overhead trial was preempted, or cold caches make
 * the overhead several times its minimum. Longer passes dilute that error, and leave a timer's
 * relative error as it is. */
static void refine_reference(condition_check *check)
{
    check->overhead_ms = fmin(check->overhead_ms, measure_overhead_ms(&check->game));
    const double max_layer_ms = fmax(2 * LAYER_MS, MAX_LAYER_OVERHEADS * check->overhead_ms);
    increase_pass_cost(&check->game, fmin(2 * check->game.layer_ms, max_layer_ms));
}

void check_timings(condition_check *check, uint32_t count, double deadline_ms)
{
    if (!enter_condition(check, deadline_ms))
        return;
    if (isnan(check->overhead_ms)) {
        check->overhead_ms = measure_overhead_ms(&check->game);
        increase_pass_cost(&check->game, MIN_LAYER_OVERHEADS * check->overhead_ms);
    }
    for (uint32_t i = 0;
         i < count && needs_rounds(check) && device_can_continue(check->game.device, deadline_ms);
         i++) {
        const uint32_t mismatch_count = count_mismatches(check);
        run_round(check);
        if (count_mismatches(check) > mismatch_count)
            refine_reference(check);
    }
    game_leave_condition(&check->game);
}
