/* Verdicts and pass times on a real driver, in a real window. Each scenario runs the sample that
 * links passclock, and the plain sample under `passclock run`. Every run must give the expected
 * verdict; the core tests check the exact thresholds. */
#include "tests/layer/harness.h"

#include "cli/validate/sequential_test.h"
#include "os/os.h"

#include <math.h>
#include <stdlib.h>

/* Its passes are shorter than a scheduler's time slice, so some frames are never preempted. */
#define LIGHT_SCENE "--size 48x27 --triangles 100 "
/* Its passes are long enough to compare between runs, but may not fit a refresh interval. */
#define MEDIUM_SCENE "--size 320x200 "
#define HEAVY_SCENE "--size 128x72 --gpu-load 128 "

/* On a busy host each wait for the driver or the display server may take several time slices. A CPU
 * load or a cap's period of this length outweighs them. */
constexpr double MIN_LOAD_MS = 200;
constexpr int LONG_ROUND_COUNT = 9;
/* A CPU load or a cap's period, in frames of the base scene on this host. */
constexpr double LOAD_FACTOR = 8;
/* On a software driver timestamps take time, and a pass that is found in two parts has two pairs.
 */
constexpr double TIMESTAMP_PAIR_MS = 0.1;
/* One program's speed drifts between runs. */
constexpr double DRIFT_FACTOR = 3;

typedef enum variant {
    LINKED,
    INJECTED,
    VARIANT_COUNT
} variant;

static const char *const pass_paths[] = {"shadow", "geometry", "post", "post/bloom",
                                         "post/composite"};
enum {
    GEOMETRY = 1,
    GPU_BUSY = PCLK_LENGTH(pass_paths),
    METRIC_COUNT
};

typedef struct run_result {
    pclk_stats frame, gpu[METRIC_COUNT];
    pclk_stats ai_scope; /* linked only */
} run_result;

typedef struct scenario {
    char flags[128];
    pclk_bound expected;
} scenario;

static const char *base_scene;
/* The base scene with no load and no pacing. */
static run_result baseline;
/* Differences between the variants up to this size are the timestamps' own cost. */
static double timestamp_tolerance_ms = TIMESTAMP_PAIR_MS;

static const char *get_metric_name(int metric)
{
    return metric == GPU_BUSY ? "GPU busy" : pass_paths[metric];
}

static int get_frame_count(variant run_variant, pclk_bound expected)
{
    if (expected == PCLK_BOUND_CPU || expected == PCLK_BOUND_GPU)
        return 7;
    /* Detecting an unmarked limiter needs 32 frames, over which the jitter cancels. */
    return expected == PCLK_BOUND_LIMITER && run_variant == INJECTED ? 36 : 15;
}

/* PCLK_BOUND_UNKNOWN for `expected` leaves the verdict unchecked. */
static run_result run_sample(variant run_variant, const char *flags, pclk_bound expected)
{
    const char *output =
        run_variant == LINKED
            ? expect_status(0,
                            "PASSCLOCK='record run.jsonl' LD_PRELOAD=\"$RUNNABLE_CLOCK\" "
                            "\"$SAMPLE\" --frames %d --paused %s",
                            get_frame_count(run_variant, expected), flags)
            : expect_status(0,
                            "LD_PRELOAD=\"$RUNNABLE_CLOCK\" " RUN
                            "--frames %d -o run.jsonl -- \"$SAMPLE_PLAIN\" --paused %s",
                            get_frame_count(run_variant, expected), flags);
    const pclk_summary *summary = read_capture("run.jsonl");
    const pclk_group *all = summary->all;
    if (expected != PCLK_BOUND_UNKNOWN && all->verdict.bound != expected)
        fail_msg("the verdict with %s is not %s:\n%.3000s", flags, pclk_bound_name(expected),
                 output);

    run_result result = {.frame = all->frame.stats, .gpu[GPU_BUSY] = all->gpu_busy.stats};
    for (int i = 0; i < GPU_BUSY; i++)
        result.gpu[i] = find_entry(summary, PCLK_LIST_PASSES, pass_paths[i])->series.stats;
    if (run_variant == LINKED)
        result.ai_scope = find_entry(summary, PCLK_LIST_SCOPES, "update/ai")->series.stats;
    return result;
}

/* Noise only adds time, so one run's fastest frame is compared with the other's median. */
static void assert_similar_passes(const run_result *a, const run_result *b, double tolerance_ms)
{
    for (int i = 0; i < METRIC_COUNT; i++) {
        const pclk_stats *first = &a->gpu[i], *second = &b->gpu[i];
        if (!(first->min <= DRIFT_FACTOR * second->p50 + tolerance_ms &&
              second->min <= DRIFT_FACTOR * first->p50 + tolerance_ms))
            fail_msg("%s has min %.3f and p50 %.3f ms in one run, and %.3f and %.3f in the other",
                     get_metric_name(i), first->min, first->p50, second->min, second->p50);
    }
}

/* Each injected run is compared with the linked run just before it, and the median round counts. */
static void assert_variants_agree(const scenario *test_scenario)
{
    double errors[METRIC_COUNT][LONG_ROUND_COUNT];
    for (int round = 0; round < LONG_ROUND_COUNT; round++) {
        const run_result linked = run_sample(LINKED, test_scenario->flags, test_scenario->expected);
        const run_result injected =
            run_sample(INJECTED, test_scenario->flags, test_scenario->expected);
        for (int i = 0; i < METRIC_COUNT; i++) {
            const double excess = injected.gpu[i].p50 - linked.gpu[i].p50;
            errors[i][round] =
                fabs(excess) <= timestamp_tolerance_ms ? 0 : excess / linked.gpu[i].p50;
        }
    }
    for (int i = 0; i < METRIC_COUNT; i++) {
        const double median = compute_median(errors[i], LONG_ROUND_COUNT);
        print_message("%-15s injected differs by %+.1f%%\n", get_metric_name(i), 100 * median);
        assert_near(median, 0, 0.3);
    }
}

PCLK_PRINTF(3, 4)
static void run_scenario(run_result results[VARIANT_COUNT], pclk_bound expected, const char *format,
                         ...)
{
    scenario test_scenario = {.expected = expected};
    va_list args;
    va_start(args, format);
    vsnprintf(test_scenario.flags, sizeof test_scenario.flags, format, args);
    va_end(args);
    for (variant run_variant = LINKED; run_variant < VARIANT_COUNT; run_variant++)
        results[run_variant] = run_sample(run_variant, test_scenario.flags, expected);
    if (is_long_run())
        assert_variants_agree(&test_scenario);
}

static double get_load_ms(void)
{
    return fmin(fmax(LOAD_FACTOR * baseline.frame.p50, MIN_LOAD_MS), 1000);
}

static void assert_pacing_is_not_gpu_time(const run_result results[VARIANT_COUNT])
{
    /* A timer that included the pacing would read the whole frame. */
    for (variant run_variant = LINKED; run_variant < VARIANT_COUNT; run_variant++)
        assert_true(results[run_variant].gpu[GPU_BUSY].min < 0.5 * results[run_variant].frame.p50);
    /* Two runs are comparable only when no other test competes with them. */
    if (!is_long_run())
        return;
    assert_similar_passes(&results[LINKED], &results[INJECTED], timestamp_tolerance_ms);
    /* After a wait the caches are cold, which can cost a short pass several times its length. A
     * pass that included the wait would be too long by a refresh interval or more. */
    for (variant run_variant = LINKED; run_variant < VARIANT_COUNT; run_variant++)
        assert_similar_passes(&results[run_variant], &baseline, fmax(baseline.frame.p50, 2));
}

static void cpu_load_is_cpu_bound(void **)
{
    const double load_ms = get_load_ms();
    run_result results[VARIANT_COUNT];
    run_scenario(results, PCLK_BOUND_CPU, "%s --vsync off --cpu-load %f", base_scene, load_ms);
    assert_true(results[LINKED].ai_scope.min > 0.99 * load_ms);
    assert_true(results[LINKED].ai_scope.p50 < results[LINKED].frame.p50);
    assert_pacing_is_not_gpu_time(results);
}

static void check_gpu_load(const char *vsync)
{
    run_result results[VARIANT_COUNT];
    run_scenario(results, PCLK_BOUND_GPU, HEAVY_SCENE "--vsync %s", vsync);
    for (variant run_variant = LINKED; run_variant < VARIANT_COUNT; run_variant++) {
        const run_result *result = &results[run_variant];
        /* Timestamps that miss the work read far less. */
        assert_true(result->gpu[GPU_BUSY].p50 > 0.6 * result->frame.p50);
        assert_true(result->gpu[GEOMETRY].p50 > 0.5 * result->gpu[GPU_BUSY].p50);
    }
}

static void gpu_load_is_gpu_bound(void **)
{
    check_gpu_load("off");
}

static void ignored_vsync_is_not_the_verdict(void **)
{
    check_gpu_load("on");
}

static void limiter_is_detected_and_is_not_gpu_time(void **)
{
    const double period_ms = get_load_ms();
    run_result results[VARIANT_COUNT];
    run_scenario(results, PCLK_BOUND_LIMITER, "%s --vsync off --limit %f", base_scene,
                 1000 / period_ms);
    for (variant run_variant = LINKED; run_variant < VARIANT_COUNT; run_variant++)
        assert_near(results[run_variant].frame.p50, period_ms, 0.2 * period_ms);
    assert_pacing_is_not_gpu_time(results);
}

static void vsync_is_detected_and_is_not_gpu_time(void **)
{
    run_result results[VARIANT_COUNT];
    run_scenario(results, PCLK_BOUND_VSYNC, LIGHT_SCENE "--vsync on");
    for (variant run_variant = LINKED; run_variant < VARIANT_COUNT; run_variant++)
        assert_true(results[run_variant].frame.p50 > 15);
    assert_pacing_is_not_gpu_time(results);
}

static void cpu_load_that_misses_vsync_is_cpu_bound(void **)
{
    run_result results[VARIANT_COUNT];
    run_scenario(results, PCLK_BOUND_CPU, LIGHT_SCENE "--vsync on --cpu-load %f", get_load_ms());
}

static int measure_baseline(void **state)
{
    if (set_up_working_directory(state) != 0)
        return -1;
    const bool is_light = !is_long_run() || getenv("WAYLAND_DISPLAY");
    base_scene = is_light ? LIGHT_SCENE : MEDIUM_SCENE;
    baseline = run_sample(LINKED, is_light ? LIGHT_SCENE "--vsync off" : MEDIUM_SCENE "--vsync off",
                          PCLK_BOUND_UNKNOWN);
    if (is_light) /* its frame is mostly timestamps */
        timestamp_tolerance_ms = fmax(TIMESTAMP_PAIR_MS, baseline.frame.p50 / 2);
    print_message("the base scene takes %.2f ms a frame\n", baseline.frame.p50);
    return 0;
}

int main(void)
{
    /* Xvfb has no vsync, and Weston has. */
    const struct CMUnitTest without_vsync[] = {
        TEST(cpu_load_is_cpu_bound), TEST(gpu_load_is_gpu_bound),
        TEST(ignored_vsync_is_not_the_verdict), TEST(limiter_is_detected_and_is_not_gpu_time)};
    const struct CMUnitTest with_vsync[] = {TEST(vsync_is_detected_and_is_not_gpu_time),
                                            TEST(cpu_load_that_misses_vsync_is_cpu_bound)};
    return getenv("WAYLAND_DISPLAY")
               ? cmocka_run_group_tests(with_vsync, measure_baseline, nullptr)
               : cmocka_run_group_tests(without_vsync, measure_baseline, nullptr);
}
