/* Runs every check on one API, then selects and caches its cheapest correct strategy. */
#ifndef PCLK_CLI_VALIDATE_VALIDATION_RESULT_H
#define PCLK_CLI_VALIDATE_VALIDATION_RESULT_H

#include "cli/validate/checks.h"
#include "gpu/strategy.h"

constexpr int MAX_STRATEGIES = 8;

typedef struct graphics_api {
    const char *key, *title;
    pclk_gpu_api id;
    const device_api *device; /* NULL: not in this build */
} graphics_api;

typedef struct strategy_trial {
    pclk_strategy strategy;
    /* The first metric with the worst outcome. If all passed, only `evaluated.outcome` is set. */
    const test_condition *condition;
    const char *metric;
    evaluation evaluated;
} strategy_trial;

typedef struct validation_result {
    const graphics_api *api;
    check_outcome outcome;
    char error_message[ERROR_MESSAGE_SIZE]; /* why the checks could not run, or "" */
    pclk_device_info device;
    strategy_trial trials[MAX_STRATEGIES]; /* the checks below belong to the last trial */
    uint32_t trial_count;
    condition_check conditions[CONDITION_COUNT];
    blocking_check blocking;
    stall_check stall;
    shader_check shaders;
    bool is_cached;
    int store_error; /* an errno value, or 0 */
} validation_result;

/* Takes about `seconds` at most, and shows progress. Unless `forced` is AUTO, it tries that
 * strategy alone and leaves the cache as it is. passclock must be initialised. */
void validate_api(validation_result *result, const graphics_api *api, const host_clock *clock,
                  pclk_strategy forced, double seconds);

#endif
