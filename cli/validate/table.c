#include "cli/validate/output.h"

#include <math.h>
#include <string.h>

#define ROW_FORMAT "\n  %-15s %-9s %8s %9s %8s %12s  "
constexpr int CELL_SIZE = 16;

static void write_outcome(pclk_text *text, check_outcome outcome, const char *reason,
                          const pclk_text_style *style)
{
    /* Indexed by check_outcome. */
    static const char *const labels[] = {"not tested", "pass", "INCONCLUSIVE", "FAIL"};
    static const char *const colours[] = {"\033[33m", "\033[32m", "\033[1;33m", "\033[1;31m"};
    pclk_text_printf(text, "%s%s%s%s", style->colour ? colours[outcome] : "", labels[outcome],
                     style->colour ? "\033[0m" : "", reason ? ": " : "");
    if (reason)
        pclk_text_add_escaped(text, reason, 0);
}

static const char *format_ms(char cell[CELL_SIZE], double value_ms)
{
    pclk_format(cell, CELL_SIZE, "%.2f", value_ms);
    return isfinite(value_ms) ? cell : "-";
}

static void write_condition(pclk_text *text, const condition_check *check,
                            const pclk_text_style *style)
{
    const test_condition *condition = check->game.condition;
    if (check->skip_reason) {
        pclk_text_printf(text, ROW_FORMAT, condition->title, "", "", "", "", "");
        write_outcome(text, OUTCOME_NOT_TESTED, check->skip_reason, style);
        return;
    }
    for (uint32_t i = 0; i < check->metric_count; i++) {
        const evaluation evaluated = evaluate_samples(&check->samples[i]);
        const timing_pair *median = &evaluated.median_sample;
        char reference[CELL_SIZE], measured[CELL_SIZE], query[CELL_SIZE], error[CELL_SIZE] = "";
        if (isfinite(get_relative_error(median)))
            pclk_format(error, sizeof error, "%+.1f%%", 100 * get_relative_error(median));
        pclk_text_printf(
            text, ROW_FORMAT, i == 0 ? condition->title : "", get_metric_name(check, i),
            format_ms(reference, median->reference_ms), format_ms(measured, median->measured_ms),
            error, i == METRIC_GPU_BUSY ? format_ms(query, check->verdict.frame_query_ms) : "");
        write_outcome(text, evaluated.outcome, evaluated.reason, style);
    }
    pclk_text_printf(text, ROW_FORMAT, "", "verdict", pclk_bound_name(condition->verdict),
                     pclk_bound_name(check->verdict.measured), "", "");
    write_outcome(text, check->verdict.outcome, check->verdict.reason, style);
}

static void write_blocking(pclk_text *text, const blocking_check *check,
                           const pclk_text_style *style)
{
    pclk_text_add(text, "\n\n  Collection never blocks: ");
    write_outcome(text, check->outcome, check->skip_reason, style);
    if (!check->skip_reason)
        pclk_text_printf(text, ". Behind %.0f ms of GPU work, timing added %.2f ms",
                         check->queued_ms, fmax(check->timed_ms - check->untimed_ms, 0));
}

static void write_stall(pclk_text *text, const stall_check *check, const pclk_text_style *style)
{
    pclk_text_add(text, ".\n  A CPU stall is not GPU time: ");
    write_outcome(text, check->outcome, check->skip_reason, style);
    if (check->outcome != OUTCOME_NOT_TESTED)
        pclk_text_printf(text, ". Passes of %.2f and %.2f ms read %.2f and %.2f",
                         check->passes[0].unstalled_ms, check->passes[1].unstalled_ms,
                         check->passes[0].stalled_ms, check->passes[1].stalled_ms);
}

static void write_shaders(pclk_text *text, const shader_check *check, const pclk_text_style *style)
{
    pclk_text_add(text, ".\n  Shaders in one pass: ");
    write_outcome(text, check->outcome, check->skip_reason, style);
    if (check->outcome == OUTCOME_NOT_TESTED)
        return;
    double errors[2] = {}; /* the largest, of a shader and of a sum */
    for (size_t order = 0; order < SHADER_ORDER_COUNT; order++) {
        for (size_t metric = 0; metric < SHADER_METRIC_COUNT; metric++) {
            double *error = &errors[metric == SHADER_COUNT];
            *error = fmax(*error, fabs(get_relative_error(&check->medians[order][metric])));
        }
    }
    pclk_text_printf(text, ". Each is within %.1f%%, and their sum within %.1f%%", 100 * errors[0],
                     100 * errors[1]);
}

static void write_failed_metric(pclk_text *text, const strategy_trial *trial)
{
    const evaluation *evaluated = &trial->evaluated;
    pclk_text_printf(text, " (%s, %s: ", trial->condition->title, trial->metric);
    if (evaluated->reason || isnan(evaluated->median_sample.measured_ms))
        pclk_text_printf(text, "%s)", evaluated->reason ? evaluated->reason : "no result");
    else
        pclk_text_printf(text, "%.2f ms measured as %.2f)", evaluated->median_sample.reference_ms,
                         evaluated->median_sample.measured_ms);
}

static void write_strategies(pclk_text *text, const validation_result *result,
                             const pclk_text_style *style)
{
    for (size_t i = 0; i < result->trial_count; i++) {
        const strategy_trial *trial = &result->trials[i];
        pclk_text_printf(text, ".\n  Strategy '%s': ", pclk_strategy_get_name(trial->strategy));
        if (trial->evaluated.outcome == OUTCOME_PASS) {
            pclk_text_add(text, result->is_cached ? "the cheapest correct strategy, now cached"
                                                  : "its timings are correct");
        } else if (i + 1 < result->trial_count && trial->evaluated.outcome == OUTCOME_FAIL) {
            pclk_text_add(text, "incorrect on this driver");
        } else {
            write_outcome(text, trial->evaluated.outcome, nullptr, style);
        }
        if (trial->metric)
            write_failed_metric(text, trial);
    }
    if (result->store_error)
        pclk_text_printf(text, ".\n  The cache could not be updated: %s",
                         strerror(result->store_error));
}

void write_result_table(pclk_text *text, const validation_result *result,
                        const pclk_text_style *style)
{
    pclk_text_printf(text, "%s: ", result->api->title);
    if (result->error_message[0]) {
        write_outcome(text, result->outcome, result->error_message, style);
        pclk_text_add(text, "\n\n");
        return;
    }
    pclk_text_add_escaped(text, result->device.gpu, 0);
    pclk_text_add(text, ", ");
    pclk_text_add_escaped(text, result->device.driver, 0);
    pclk_text_printf(text, "\n" ROW_FORMAT "result", "condition", "ms", "truth", "measured",
                     "error", "frame query");
    for (size_t i = 0; i < CONDITION_COUNT; i++)
        write_condition(text, &result->conditions[i], style);
    write_blocking(text, &result->blocking, style);
    write_stall(text, &result->stall, style);
    write_shaders(text, &result->shaders, style);
    write_strategies(text, result, style);
    pclk_text_add(text, ".\n\n");
}

/* Appends ", " and a name for each check that was not tested. */
static void list_untested(pclk_text *list, const validation_result *result)
{
    const char *api = result->api->title;
    if (result->outcome == OUTCOME_NOT_TESTED)
        pclk_text_printf(list, ", %s", api);
    for (size_t i = 0; i < CONDITION_COUNT && !result->error_message[0]; i++) {
        const condition_check *check = &result->conditions[i];
        if (check->skip_reason || check->verdict.outcome == OUTCOME_NOT_TESTED)
            pclk_text_printf(list, ", %s %s%s", api, conditions[i].title,
                             check->skip_reason ? "" : " verdict");
    }
    if (result->blocking.skip_reason && !result->error_message[0])
        pclk_text_printf(list, ", %s collection", api);
    if (result->stall.skip_reason && !result->error_message[0])
        pclk_text_printf(list, ", %s CPU stall", api);
    if (result->shaders.skip_reason && !result->error_message[0])
        pclk_text_printf(list, ", %s shaders", api);
}

void write_conclusion(pclk_text *text, const validation_result *results, size_t count,
                      check_outcome overall, const pclk_text_style *style)
{
    static const char *const explanations[] = {
        [OUTCOME_NOT_TESTED] = ". There is no device to check",
        [OUTCOME_PASS] = "",
        [OUTCOME_INCONCLUSIVE] = ". The machine was too busy: close other programs and try again",
        [OUTCOME_FAIL] = ". The metrics that failed are unreliable on this driver"};
    pclk_text_add(text, "Result: ");
    write_outcome(text, overall, nullptr, style);
    pclk_text_add(text, explanations[overall]);
    pclk_text list = {};
    for (size_t i = 0; i < count && overall != OUTCOME_NOT_TESTED; i++)
        list_untested(&list, &results[i]);
    if (list.length > 0)
        pclk_text_printf(text, ". Not tested: %s", list.bytes + strlen(", "));
    pclk_text_free(&list);
    pclk_text_add(text, ".\n");
}
