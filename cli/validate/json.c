#include "export/json.h"
#include "cli/validate/output.h"
#include "os/os.h"

#include <string.h>

static void write_outcome(pclk_json *json, check_outcome outcome, const char *reason)
{
    static const char *const keys[] = {[OUTCOME_NOT_TESTED] = "not tested",
                                       [OUTCOME_PASS] = "pass",
                                       [OUTCOME_INCONCLUSIVE] = "inconclusive",
                                       [OUTCOME_FAIL] = "fail"};
    pclk_json_string(json, "result", keys[outcome]);
    if (reason)
        pclk_json_string(json, "reason", reason);
}

static void write_pair(pclk_json *json, const timing_pair *pair)
{
    pclk_json_number(json, "truth_ms", pair->reference_ms);
    pclk_json_number(json, "measured_ms", pair->measured_ms);
    pclk_json_number(json, "error", get_relative_error(pair));
}

static void write_tested_condition(pclk_json *json, const condition_check *check)
{
    pclk_json_uint(json, "rounds", check->round_count);
    pclk_json_number(json, "frame_ms", check->verdict.frame_ms);
    pclk_json_number(json, "frame_query_ms", check->verdict.frame_query_ms);
    pclk_json_begin_array(json, "timings");
    for (uint32_t i = 0; i < check->metric_count; i++) {
        const evaluation evaluated = evaluate_samples(&check->samples[i]);
        pclk_json_begin_object(json, nullptr);
        pclk_json_string(json, "name", get_metric_name(check, i));
        write_pair(json, &evaluated.median_sample);
        write_outcome(json, evaluated.outcome, evaluated.reason);
        pclk_json_end_object(json);
    }
    pclk_json_end_array(json);

    pclk_json_begin_object(json, "verdict");
    pclk_json_string(json, "truth", pclk_bound_name(check->game.condition->verdict));
    pclk_json_string(json, "measured", pclk_bound_name(check->verdict.measured));
    write_outcome(json, check->verdict.outcome, check->verdict.reason);
    pclk_json_end_object(json);
    write_outcome(json, PCLK_MAX(evaluate_timings(check), check->verdict.outcome), nullptr);
}

static void write_checks(pclk_json *json, const validation_result *result)
{
    pclk_json_begin_array(json, "conditions");
    for (size_t i = 0; i < CONDITION_COUNT; i++) {
        const condition_check *check = &result->conditions[i];
        pclk_json_begin_object(json, nullptr);
        pclk_json_string(json, "name", conditions[i].key);
        if (check->skip_reason)
            write_outcome(json, OUTCOME_NOT_TESTED, check->skip_reason);
        else
            write_tested_condition(json, check);
        pclk_json_end_object(json);
    }
    pclk_json_end_array(json);

    const blocking_check *blocking = &result->blocking;
    pclk_json_begin_object(json, "collection");
    pclk_json_number(json, "queued_ms", blocking->queued_ms);
    pclk_json_number(json, "untimed_ms", blocking->untimed_ms);
    pclk_json_number(json, "timed_ms", blocking->timed_ms);
    write_outcome(json, blocking->outcome, blocking->skip_reason);
    pclk_json_end_object(json);

    pclk_json_begin_object(json, "cpu_stall");
    pclk_json_number(json, "stall_ms", STALL_MS);
    pclk_json_begin_array(json, "passes");
    for (size_t i = 0; i < STALL_PASS_COUNT; i++) {
        pclk_json_begin_object(json, nullptr);
        pclk_json_number(json, "unstalled_ms", result->stall.passes[i].unstalled_ms);
        pclk_json_number(json, "stalled_ms", result->stall.passes[i].stalled_ms);
        pclk_json_end_object(json);
    }
    pclk_json_end_array(json);
    write_outcome(json, result->stall.outcome, result->stall.skip_reason);
    pclk_json_end_object(json);

    pclk_json_begin_object(json, "shaders");
    pclk_json_begin_array(json, "readings");
    for (uint32_t i = 0;
         !result->shaders.skip_reason && i < SHADER_ORDER_COUNT * SHADER_METRIC_COUNT; i++) {
        const uint32_t order = i / SHADER_METRIC_COUNT, metric = i % SHADER_METRIC_COUNT;
        pclk_json_begin_object(json, nullptr);
        pclk_json_string(json, "order", get_shader_order_name(order));
        pclk_json_string(json, "name", get_shader_metric_name(metric));
        pclk_json_number(json, "undetailed_ms",
                         result->shaders.medians[order][metric].reference_ms);
        pclk_json_number(json, "detailed_ms", result->shaders.medians[order][metric].measured_ms);
        pclk_json_end_object(json);
    }
    pclk_json_end_array(json);
    write_outcome(json, result->shaders.outcome, result->shaders.skip_reason);
    pclk_json_end_object(json);
}

static void write_strategies(pclk_json *json, const validation_result *result)
{
    pclk_json_string(json, "strategy",
                     pclk_strategy_get_name(result->trials[result->trial_count - 1].strategy));
    pclk_json_bool(json, "remembered", result->is_cached);
    if (result->store_error)
        pclk_json_string(json, "cache_error", strerror(result->store_error));
    pclk_json_begin_array(json, "strategies");
    for (size_t i = 0; i < result->trial_count; i++) {
        const strategy_trial *trial = &result->trials[i];
        pclk_json_begin_object(json, nullptr);
        pclk_json_string(json, "name", pclk_strategy_get_name(trial->strategy));
        write_outcome(json, trial->evaluated.outcome, trial->evaluated.reason);
        if (trial->metric) {
            pclk_json_string(json, "condition", trial->condition->key);
            pclk_json_string(json, "timing", trial->metric);
            write_pair(json, &trial->evaluated.median_sample);
        }
        pclk_json_end_object(json);
    }
    pclk_json_end_array(json);
}

void write_results_json(pclk_text *text, const validation_result *results, size_t count,
                        check_outcome overall)
{
    pclk_json json = {.text = text};
    pclk_json_begin_object(&json, nullptr);
    pclk_json_int(&json, "format", 1);
    write_outcome(&json, overall, nullptr);
    pclk_json_begin_array(&json, "apis");
    for (const validation_result *result = results; result < results + count; result++) {
        pclk_json_begin_object(&json, nullptr);
        pclk_json_string(&json, "api", result->api->key);
        write_outcome(&json, result->outcome,
                      result->error_message[0] ? result->error_message : nullptr);
        if (!result->error_message[0]) {
            pclk_json_string(&json, "gpu", result->device.gpu);
            pclk_json_string(&json, "driver", result->device.driver);
            write_strategies(&json, result);
            write_checks(&json, result);
        }
        pclk_json_end_object(&json);
    }
    pclk_json_end_array(&json);
    pclk_json_end_object(&json);
    pclk_json_end_line(&json);
}
