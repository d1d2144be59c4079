#include "cli/validate/validation_result.h"

#include "api/graphics.h"
#include "cli/cli.h"
#include "cli/validate/affinity.h"
#include "cli/validate/reference_time.h"

#include <string.h>

/* Enough to decide without noise. Batches rotate through the conditions, so that a burst of noise
 * is spread over all of them. */
constexpr int ROUNDS_PER_BATCH = PASS_SCORE + 2;

typedef struct validation_run {
    validation_result *result;
    test_device *device;
    gpu_work unit_work[WORK_KIND_COUNT];
    double start_ms, deadline_ms;
    double progress;
} validation_run;

/* The first batches take most of the time on an idle machine. After them, progress is the elapsed
 * fraction of the time limit. */
static void show_progress(validation_run *run, double steps_done)
{
    const double time_fraction =
        (device_get_time_ms(run->device) - run->start_ms) / (run->deadline_ms - run->start_ms);
    const double step_fraction = 0.8 * steps_done / (2 * CONDITION_COUNT);
    run->progress = PCLK_MAX(run->progress, PCLK_MAX(time_fraction, step_fraction));
    char label[64];
    pclk_format(label, sizeof label, "validating %s", run->result->api->title);
    cli_show_progress(label, PCLK_MIN(run->progress, 0.99));
}

/* If `stops_on_failure`, returns false as soon as a timing fails. */
static bool check_each_condition(validation_run *run, bool stops_on_failure)
{
    condition_check *checks = run->result->conditions;
    for (size_t i = 0; i < CONDITION_COUNT; i++) {
        show_progress(run, (double)i);
        check_timings(&checks[i], ROUNDS_PER_BATCH, run->deadline_ms);
        if (evaluate_timings(&checks[i]) == OUTCOME_FAIL && stops_on_failure)
            return false;
    }
    for (size_t i = 0; i < CONDITION_COUNT; i++) {
        show_progress(run, (double)(CONDITION_COUNT + i));
        check_verdict(&checks[i], run->deadline_ms);
    }
    return true;
}

/* Stops once a timing has failed, because the others cannot change the outcome. */
static void resolve_undecided_checks(validation_run *run, double deadline_ms)
{
    condition_check *checks = run->result->conditions;
    for (bool has_undecided_checks = true;
         has_undecided_checks && device_can_continue(run->device, deadline_ms);) {
        has_undecided_checks = false;
        for (size_t i = 0; i < CONDITION_COUNT; i++)
            if (evaluate_timings(&checks[i]) == OUTCOME_FAIL)
                return;
        for (size_t i = 0; i < CONDITION_COUNT; i++) {
            show_progress(run, 2 * CONDITION_COUNT);
            if (needs_rounds(&checks[i])) {
                has_undecided_checks = true;
                check_timings(&checks[i], ROUNDS_PER_BATCH, deadline_ms);
            }
            if (!checks[i].skip_reason && checks[i].verdict.outcome == OUTCOME_INCONCLUSIVE) {
                has_undecided_checks = true;
                check_verdict(&checks[i], deadline_ms);
            }
        }
    }
}

/* Evaluates only the timings, because the strategy affects nothing else. */
static strategy_trial evaluate_strategy(validation_result *result, pclk_strategy strategy)
{
    strategy_trial trial = {.strategy = strategy, .evaluated.outcome = OUTCOME_PASS};
    for (size_t i = 0; i < CONDITION_COUNT; i++) {
        const condition_check *check = &result->conditions[i];
        for (uint32_t metric = 0; metric < check->metric_count && !check->skip_reason; metric++) {
            const evaluation evaluated = evaluate_samples(&check->samples[metric]);
            if (evaluated.outcome > trial.evaluated.outcome)
                trial = (strategy_trial){strategy, &conditions[i], get_metric_name(check, metric),
                                         evaluated};
        }
    }
    return trial;
}

static strategy_trial try_strategy(validation_run *run, pclk_strategy strategy, bool is_last)
{
    validation_result *result = run->result;
    test_device *device = run->device;
    for (size_t i = 0; i < CONDITION_COUNT; i++)
        condition_check_init(&result->conditions[i], device, &conditions[i], run->unit_work);
    if (!device->api->create_timer(device, strategy)) {
        device_set_error(device, "creating the timer failed for strategy '%s'",
                         pclk_strategy_get_name(strategy));
        return (strategy_trial){.strategy = strategy, .evaluated.outcome = OUTCOME_FAIL};
    }
    pclk_gpu_registry_get_device_info(pclk_instance_get_timer_registry(), &result->device);
    if (result->device.unmeasured[0]) {
        device_set_error(device, "the driver cannot time passes: %s", result->device.unmeasured);
    } else if (check_each_condition(run, !is_last)) {
        result->blocking = check_blocking(device, &run->unit_work[WORK_DRAW]);
        result->stall =
            check_stall(device, &run->unit_work[WORK_DRAW], result->api->id == PCLK_GPU_API_VULKAN);
        const double remaining_ms = run->deadline_ms - device_get_time_ms(device);
        resolve_undecided_checks(run, run->deadline_ms - (is_last ? 0 : remaining_ms / 2));
    }
    const strategy_trial trial = evaluate_strategy(result, strategy);
    result->shaders = (shader_check){.skip_reason = "the passes were not timed correctly"};
    if (trial.evaluated.outcome == OUTCOME_PASS)
        result->shaders = check_shaders(device, &run->unit_work[WORK_DRAW], run->deadline_ms);
    device->api->destroy_timer(device);
    return trial;
}

static check_outcome try_strategies(validation_run *run, const pclk_strategy *strategies)
{
    validation_result *result = run->result;
    check_outcome worst = OUTCOME_FAIL;
    for (; *strategies != PCLK_STRATEGY_AUTO && worst != OUTCOME_PASS; strategies++) {
        if (!device_is_ok(run->device) || result->trial_count == MAX_STRATEGIES)
            break;
        const strategy_trial trial =
            try_strategy(run, *strategies, strategies[1] == PCLK_STRATEGY_AUTO);
        result->trials[result->trial_count++] = trial;
        worst = trial.evaluated.outcome;
    }
    worst = PCLK_MAX(worst, result->blocking.outcome);
    worst = PCLK_MAX(worst, result->stall.outcome);
    worst = PCLK_MAX(worst, result->shaders.outcome);
    for (size_t i = 0; i < CONDITION_COUNT; i++)
        if (!result->conditions[i].skip_reason)
            worst = PCLK_MAX(worst, result->conditions[i].verdict.outcome);
    return worst;
}

/* Stores a strategy that passed, and removes a cached strategy that has now failed. */
static void update_cache(validation_result *result)
{
    const pclk_gpu_api api = result->api->id;
    if (result->outcome == OUTCOME_PASS) {
        result->store_error = pclk_strategy_store(api, &result->device,
                                                  result->trials[result->trial_count - 1].strategy);
        result->is_cached = result->store_error == 0;
        return;
    }
    const pclk_strategy cached_strategy = pclk_strategy_load(api, &result->device);
    for (size_t i = 0; i < result->trial_count; i++)
        if (result->trials[i].strategy == cached_strategy &&
            result->trials[i].evaluated.outcome == OUTCOME_FAIL)
            result->store_error = pclk_strategy_store(api, &result->device, PCLK_STRATEGY_AUTO);
}

void validate_api(validation_result *result, const graphics_api *api, const host_clock *clock,
                  pclk_strategy forced, double seconds)
{
    memset(result, 0, sizeof *result);
    result->api = api;
    if (!api->device) {
        strcpy(result->error_message, "not in this build");
        return;
    }
    test_device *device = &(test_device){.api = api->device, .clock = *clock};
    validation_run run = {
        .result = result, .device = device, .start_ms = device_get_time_ms(device)};
    run.deadline_ms = run.start_ms + seconds * 1000;
    show_progress(&run, 0);
    device->api->open(device);
    if (device_is_ok(device)) {
        const pclk_strategy *strategies = forced == PCLK_STRATEGY_AUTO
                                              ? pclk_strategy_get_candidates(api->id)
                                              : (const pclk_strategy[]){forced, PCLK_STRATEGY_AUTO};
        const cpu_set_t affinity = configure_rasterisers(device);
        calibrate_work(device, run.unit_work);
        result->outcome = try_strategies(&run, strategies);
        set_process_affinity(&affinity);
        if (!device_is_ok(device))
            result->outcome = OUTCOME_FAIL;
        else if (forced == PCLK_STRATEGY_AUTO)
            update_cache(result);
    }
    memcpy(result->error_message, device->error, sizeof result->error_message);
    device->api->close(device);
    cli_show_progress("", 1);
}
