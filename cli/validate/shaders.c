/* Checks the split of a pass by shader. The references are readings of passes that are not
 * detailed, because the conditions compare such readings with wall time.
 *
 * Each trial has a detailed frame between two reference frames. It is discarded if those two
 * differ, or if the process was descheduled in the detailed frame; neither test uses its readings.
 */
#include "api/shaders.h"
#include "api/graphics.h"
#include "cli/validate/checks.h"
#include "export/labels.h"
#include "util/string_buffer.h"

#include <math.h>
#include <passclock/passclock.h>
#include <string.h>

constexpr int MAX_TRIALS = 32;
/* If this many trials give no sample of the sum, the host is too busy for more to help. */
constexpr int MAX_DISCARDED_TRIALS = 8;
constexpr size_t MAX_FIGURES = 48;
constexpr int MAX_SEQUENCE_LENGTH = 2 * SHADER_COUNT;
/* The fraction by which the host may vary in a trial. */
constexpr double MAX_NOISE = 0.03;
/* Longer draws dilute the fixed cost of a timestamp, and leave a relative error as it is. */
constexpr double MAX_COST_FACTOR = 4;

static const char *const shader_names[SHADER_COUNT] = {"cheap", "medium", "expensive"};
static const double shader_layers[SHADER_COUNT] = {2, 3, 4}; /* the cost of one of its two draws */

static const struct {
    const char *name;
    uint8_t shaders[MAX_SEQUENCE_LENGTH];
} orders[SHADER_ORDER_COUNT] = {{"ascending", {0, 0, 1, 1, 2, 2}},
                                {"descending", {2, 2, 1, 1, 0, 0}},
                                {"interleaved", {0, 1, 2, 0, 1, 2}}};

typedef struct shader_test {
    test_device *device;
    gpu_work draws[SHADER_COUNT];
    double cost_factor;
    sample_log logs[SHADER_ORDER_COUNT][SHADER_METRIC_COUNT];
} shader_test;

const char *get_shader_order_name(uint32_t order)
{
    return orders[order].name;
}

const char *get_shader_metric_name(uint32_t metric)
{
    return metric < SHADER_COUNT ? shader_names[metric] : "sum";
}

static void record_pass(const shader_test *test, const char *name, const uint8_t *shaders,
                        uint32_t count, bool is_detailed)
{
    test_device *device = test->device;
    device->api->begin_pass(device, name);
    device->api->begin_target(device, 0, test->draws[0].extent);
    for (uint32_t i = 0; i < count; i++) {
        if (is_detailed)
            device->api->report_draw(device, &(pclk_shader_draw){.hash = UINT64_MAX - shaders[i],
                                                                 .name = shader_names[shaders[i]],
                                                                 .draw_count = 1});
        device->api->record_commands(device, &test->draws[shaders[i]]);
    }
    device->api->end_target(device);
    device->api->end_pass(device);
}

/* Returns the milliseconds for which the process was descheduled. */
static double run_frame(const shader_test *test, bool is_detailed)
{
    pclk_frame_begin();
    wake_device(test->device);
    const host_time start = read_host_time(test->device);
    if (is_detailed) {
        for (size_t i = 0; i < SHADER_ORDER_COUNT; i++)
            record_pass(test, orders[i].name, orders[i].shaders, MAX_SEQUENCE_LENGTH, true);
    } else {
        for (uint8_t i = 0; i < SHADER_COUNT; i++)
            record_pass(test, shader_names[i], (const uint8_t[]){i, i}, 2, false);
        record_pass(test, "sum", orders[0].shaders, MAX_SEQUENCE_LENGTH, false);
    }
    test->device->api->submit_and_wait(test->device);
    const host_time elapsed = get_elapsed_time(test->device, start);
    pclk_frame_end();
    return elapsed.wall_ms - elapsed.running_ms;
}

typedef struct trial_readings {
    pclk_figure figures[MAX_FIGURES];
    size_t count;
} trial_readings;

/* Returns all zeros if the pass was not measured. */
static pclk_stats find_pass(const trial_readings *readings, const char *name)
{
    for (size_t i = 0; i < readings->count; i++) {
        if (strcmp(readings->figures[i].path, name) == 0)
            return readings->figures[i].per_frame;
    }
    return (pclk_stats){};
}

/* Returns NaN if no row matches. */
static double sum_shader_rows(const trial_readings *readings, const char *order,
                              const char *shader_pattern)
{
    char pattern[64];
    pclk_format(pattern, sizeof pattern, "%s/%s", order, shader_pattern);
    double sum_ms = NAN;
    for (size_t i = 0; i < readings->count; i++) {
        if (pclk_pattern_matches(pattern, readings->figures[i].path))
            sum_ms = fmax(sum_ms, 0) + readings->figures[i].total;
    }
    return sum_ms;
}

/* The sequential test has one tolerance, so a shader's error is scaled to and from it. */
static timing_pair scale_error(timing_pair pair, double factor)
{
    pair.measured_ms = pair.reference_ms + (pair.measured_ms - pair.reference_ms) * factor;
    return pair;
}

static double get_error_factor(uint32_t metric)
{
    return metric < SHADER_COUNT ? TOLERANCE_FRACTION / SHADER_TOLERANCE_FRACTION : 1;
}

/* Returns whether a sample was outside its tolerance. */
static bool run_trial(shader_test *test)
{
    start_capture(test->device);
    run_frame(test, false);
    const double descheduled_ms = run_frame(test, true);
    run_frame(test, false);
    stop_capture(test->device);
    trial_readings readings;
    const size_t figure_count =
        pclk_query(PCLK_OVER_HISTORY, nullptr, readings.figures, MAX_FIGURES);
    readings.count = PCLK_MIN(figure_count, MAX_FIGURES);
    bool has_mismatch = false;
    for (uint32_t metric = 0; metric < SHADER_METRIC_COUNT; metric++) {
        const pclk_stats ms = find_pass(&readings, get_shader_metric_name(metric));
        const double max_noise_ms = MAX_NOISE * ms.min / get_error_factor(metric);
        if (ms.n != 2 || ms.max - ms.min > max_noise_ms || descheduled_ms > max_noise_ms)
            continue;
        for (uint32_t order = 0; order < SHADER_ORDER_COUNT; order++) {
            const double measured_ms = sum_shader_rows(
                &readings, orders[order].name, metric < SHADER_COUNT ? shader_names[metric] : "*");
            const timing_pair pair =
                scale_error((timing_pair){.reference_ms = ms.mean, .measured_ms = measured_ms},
                            get_error_factor(metric));
            has_mismatch |=
                needs_samples(&test->logs[order][metric]) && !is_within_tolerance(&pair);
            add_sample(&test->logs[order][metric], pair);
        }
    }
    return has_mismatch;
}

static void evaluate_logs(const shader_test *test, shader_check *check)
{
    check->outcome = OUTCOME_PASS;
    for (uint32_t order = 0; order < SHADER_ORDER_COUNT; order++) {
        for (uint32_t metric = 0; metric < SHADER_METRIC_COUNT; metric++) {
            const evaluation evaluated = evaluate_samples(&test->logs[order][metric]);
            check->medians[order][metric] =
                scale_error(evaluated.median_sample, 1 / get_error_factor(metric));
            check->outcome = PCLK_MAX(check->outcome, evaluated.outcome);
        }
    }
}

static void size_draws(shader_test *test, const gpu_work *layer)
{
    for (size_t i = 0; i < SHADER_COUNT; i++) {
        test->draws[i] = *layer;
        test->draws[i].layer_count = (uint32_t)(shader_layers[i] * test->cost_factor);
    }
}

shader_check check_shaders(test_device *device, const gpu_work *layer, double deadline_ms)
{
    shader_check check = {.outcome = OUTCOME_INCONCLUSIVE};
    shader_test test = {.device = device, .cost_factor = 1};
    const pclk_diags *diags = pclk_instance_get_diags();
    const uint64_t tiling_count = diags->counts[PCLK_DIAG_SHADERS_UNMEASURED];
    evaluate_logs(&test, &check);
    pclk_shaders_set_interval(PCLK_DEFAULT_SHADER_INTERVAL);
    for (int trial = 0; trial < MAX_TRIALS && check.outcome == OUTCOME_INCONCLUSIVE &&
                        !check.skip_reason && device_can_continue(device, deadline_ms);
         trial++) {
        size_draws(&test, layer);
        if (run_trial(&test))
            test.cost_factor = fmin(2 * test.cost_factor, MAX_COST_FACTOR);
        evaluate_logs(&test, &check);
        if (trial + 1 == MAX_DISCARDED_TRIALS && !test.logs[0][SHADER_COUNT].scored_count)
            break;
        if (diags->counts[PCLK_DIAG_SHADERS_UNMEASURED] != tiling_count)
            check.skip_reason = "a tiling GPU interleaves the draws of a pass";
    }
    pclk_shaders_set_interval(0);
    if (check.outcome == OUTCOME_INCONCLUSIVE && !check.skip_reason)
        check.skip_reason = "too few trials ran at a steady speed";
    if (check.skip_reason)
        check.outcome = OUTCOME_NOT_TESTED;
    return check;
}
