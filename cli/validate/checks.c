#include "cli/validate/checks.h"

#include "cli/validate/reference_time.h"
#include "os/os.h"

#include <math.h>
#include <passclock/passclock.h>

constexpr int MIN_BLOCKING_TRIALS = 2;
constexpr int MAX_BLOCKING_TRIALS = 24;
constexpr int BLOCKING_LAYERS = 32;
constexpr int BLOCKING_FRAMES = 3;

void condition_check_init(condition_check *check, test_device *device,
                          const test_condition *condition,
                          const gpu_work unit_work[WORK_KIND_COUNT])
{
    *check = (condition_check){
        .game = {device, condition, .layer_ms = LAYER_MS, .cpu_ms = condition->cpu_ms},
        .metric_count = condition->checks_doubling ? MAX_METRICS : METRIC_DOUBLING,
        .overhead_ms = NAN,
        .verdict = {OUTCOME_INCONCLUSIVE, .reason = "the time limit was reached", .frame_ms = NAN,
                    .frame_query_ms = NAN}};
    for (size_t i = 0; i < PASS_COUNT; i++) {
        check->game.passes[i] = unit_work[condition->passes[i].kind];
        check->game.passes[i].layer_count = condition->passes[i].layer_count;
    }
}

const char *get_metric_name(const condition_check *check, uint32_t metric)
{
    if (metric < PASS_COUNT)
        return check->game.condition->passes[metric].name;
    static const char *const names[MAX_METRICS] = {[METRIC_GPU_BUSY] = "GPU busy",
                                                   [METRIC_PASS_SUM] = "pass sum",
                                                   [METRIC_DOUBLING] = "2 x once"};
    return names[metric];
}

static void run_command(test_device *device, const char *commands)
{
    char reply[ERROR_MESSAGE_SIZE];
    if (pclk_command(commands, reply, sizeof reply) != PCLK_OK)
        device_set_error(device, "pclk_command('%s') failed: %s", commands, reply);
}

void start_capture(test_device *device)
{
    run_command(device, "reset; start");
}

pclk_overview stop_capture(test_device *device)
{
    device->api->wait_idle(device);
    device->api->collect_results(device);
    run_command(device, "stop");
    pclk_overview overview = {};
    pclk_query_overview(PCLK_OVER_HISTORY, &overview);
    return overview;
}

bool enter_condition(condition_check *check, double deadline_ms)
{
    if (check->skip_reason || !device_can_continue(check->game.device, deadline_ms))
        return false;
    check->skip_reason = game_enter_condition(&check->game);
    return !check->skip_reason;
}

check_outcome evaluate_timings(const condition_check *check)
{
    check_outcome worst = OUTCOME_NOT_TESTED;
    for (size_t i = 0; i < check->metric_count && !check->skip_reason; i++)
        worst = PCLK_MAX(worst, get_outcome(&check->samples[i]));
    return worst;
}

/* Issues a few frames, of which the first contains `backlog`, and updates the minima in `check`. */
static void run_blocking_trial(blocking_check *check, test_device *device, const gpu_work *backlog,
                               bool is_timed)
{
    const gpu_work minimal_work = get_minimal_work(WORK_DRAW);
    const double start_ms = device_get_time_ms(device);
    for (int i = 0; i <= BLOCKING_FRAMES; i++) {
        pclk_frame_begin();
        record_work(device, i == 0 ? backlog : &minimal_work, 0, is_timed ? "backlog" : nullptr);
        device->api->submit(device);
        if (is_timed)
            device->api->collect_results(device);
        pclk_frame_end();
    }
    double *issue_ms = is_timed ? &check->timed_ms : &check->untimed_ms;
    *issue_ms = fmin(*issue_ms, device_get_time_ms(device) - start_ms);
    device->api->submit_and_wait(device);
    check->queued_ms = fmin(check->queued_ms, device_get_time_ms(device) - start_ms);
}

static check_outcome evaluate_blocking(const blocking_check *check)
{
    if (check->untimed_ms > check->queued_ms / 2)
        return OUTCOME_NOT_TESTED;
    return check->timed_ms - check->untimed_ms < check->queued_ms / 4 ? OUTCOME_PASS : OUTCOME_FAIL;
}

/* A blocking timer delays every trial and preemption only some, so the minima are compared. */
blocking_check check_blocking(test_device *device, const gpu_work *layer)
{
    gpu_work backlog = *layer;
    backlog.layer_count = BLOCKING_LAYERS;
    blocking_check check = {.queued_ms = INFINITY, .untimed_ms = INFINITY, .timed_ms = INFINITY};
    for (int trial = 0; trial < MAX_BLOCKING_TRIALS; trial++) {
        run_blocking_trial(&check, device, &backlog, false);
        start_capture(device);
        run_blocking_trial(&check, device, &backlog, true);
        stop_capture(device);
        check.outcome = evaluate_blocking(&check);
        if (check.outcome == OUTCOME_PASS && trial + 1 >= MIN_BLOCKING_TRIALS)
            break;
    }
    if (check.outcome == OUTCOME_NOT_TESTED)
        check.skip_reason = "the driver itself waits for the GPU";
    return check;
}
