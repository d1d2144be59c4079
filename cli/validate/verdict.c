/* Checks the verdict over windows of frames that run freely, as a game's do. */
#include "cli/validate/checks.h"
#include "os/os.h"

#include <math.h>
#include <passclock/passclock.h>

constexpr int WARM_UP_FRAMES = 2;
constexpr int WINDOW_FRAMES = MAX_FRAME_TIMESTAMPS;
constexpr int MAX_WINDOWS = 12;
constexpr int STEADY_MISMATCHES_TO_FAIL = 3;
/* The maximum fraction of the frame time that the passes take when the GPU is not the limit. It is
 * lower under a CPU load, which shares its core with a software driver. */
constexpr double MAX_GPU_SHARE = 0.4;
constexpr double MAX_GPU_SHARE_OF_CPU_LOAD = 0.2;
constexpr int MAX_LOAD_HALVINGS = 3;

/* How far frames may differ from the plan, as factors. */
constexpr double MAX_FRAME_OVERRUN = 1.3;
constexpr double MAX_FRAME_JITTER = 1.025; /* between the quartiles */

static double read_frame_query_ms(test_device *device, uint32_t frame_count)
{
    double spans_ms[MAX_FRAME_TIMESTAMPS];
    uint32_t count = 0;
    for (uint32_t i = 0; i + 1 < frame_count; i++) {
        spans_ms[count] = device->api->read_span_ms(device, i);
        if (!isnan(spans_ms[count]))
            count++;
    }
    return count > 0 ? compute_median(spans_ms, count) : NAN;
}

/* Under preemption, a load that fits an idle host may really change the verdict. Each further
 * window halves the load, until most frames fit between two preemptions. */
static test_game make_window_game(const condition_check *check)
{
    test_game game = check->game;
    const double period_ms = game_get_period_ms(&game);
    if (period_ms == 0)
        return game;
    const double load = ldexp(1, -(int)PCLK_MIN(check->verdict.window_count, MAX_LOAD_HALVINGS));
    const double gpu_share = game.cpu_ms > 0 ? MAX_GPU_SHARE_OF_CPU_LOAD : MAX_GPU_SHARE;
    game_scale_passes(&game,
                      load * fmin(1, period_ms * gpu_share / game_get_planned_gpu_ms(&game)));
    game.cpu_ms *= load;
    return game;
}

typedef enum window_quality {
    WINDOW_OVERRAN, /* the condition did not hold, so no verdict is known to be the true one */
    WINDOW_JITTERED,
    WINDOW_STEADY
} window_quality;

/* Uses only the host's clock, so that an incorrect GPU time cannot cause its window to be
 * discarded. */
static window_quality classify_window(const test_game *game, double frames_ms[WINDOW_FRAMES])
{
    const double median_ms = compute_median(frames_ms, WINDOW_FRAMES);
    const double period_ms = game_get_period_ms(game), gpu_ms = game_get_planned_gpu_ms(game);
    if (period_ms == 0) /* a slower GPU is still the limit */
        return median_ms > gpu_ms * MAX_FRAME_OVERRUN ? WINDOW_JITTERED : WINDOW_STEADY;
    if (median_ms > (period_ms + (game_shares_core(game) ? gpu_ms : 0)) * MAX_FRAME_OVERRUN)
        return WINDOW_OVERRAN;
    return frames_ms[WINDOW_FRAMES * 3 / 4] <= frames_ms[WINDOW_FRAMES / 4] * MAX_FRAME_JITTER
               ? WINDOW_STEADY
               : WINDOW_JITTERED;
}

static void score_window(verdict_check *verdict, bool is_correct, window_quality quality)
{
    verdict->window_count++;
    if (quality != WINDOW_OVERRAN)
        verdict->score += is_correct ? 1 : -1;
    verdict->steady_mismatch_count += quality == WINDOW_STEADY && !is_correct;
    if (verdict->score > 0) {
        verdict->outcome = OUTCOME_PASS;
    } else if (verdict->steady_mismatch_count >= STEADY_MISMATCHES_TO_FAIL) {
        verdict->outcome = OUTCOME_FAIL;
    } else if (verdict->window_count >= MAX_WINDOWS) {
        verdict->outcome = OUTCOME_NOT_TESTED;
        verdict->reason = "the host is too busy to run these frames as planned";
    } else if (quality != WINDOW_STEADY) {
        verdict->reason = "the frames did not run as planned";
    }
}

static void evaluate_window(verdict_check *verdict, const test_game *game,
                            const pclk_overview *overview, double frames_ms[WINDOW_FRAMES])
{
    const bool is_complete = overview->gpu_busy_ms.n == WINDOW_FRAMES;
    verdict->measured = overview->bound;
    verdict->frame_ms = overview->frame_ms.p50;
    verdict->frame_query_ms = read_frame_query_ms(game->device, WINDOW_FRAMES);
    verdict->reason = is_complete ? nullptr : "some frames have no GPU time";
    score_window(verdict, is_complete && overview->bound == game->condition->verdict,
                 is_complete ? classify_window(game, frames_ms) : WINDOW_STEADY);
}

void check_verdict(condition_check *check, double deadline_ms)
{
    if (!enter_condition(check, deadline_ms))
        return;
    test_game game = make_window_game(check);
    test_device *device = game.device;
    for (int i = 0; i < WARM_UP_FRAMES; i++)
        game_run_frame(&game, -1);
    start_capture(device);
    double frames_ms[WINDOW_FRAMES];
    int frame_count = 0;
    for (; frame_count < WINDOW_FRAMES && device_can_continue(device, deadline_ms); frame_count++) {
        const double start_ms = device_get_time_ms(device);
        game_run_frame(&game, frame_count);
        frames_ms[frame_count] = device_get_time_ms(device) - start_ms;
    }
    const pclk_overview overview = stop_capture(device);
    if (frame_count == WINDOW_FRAMES)
        evaluate_window(&check->verdict, &game, &overview, frames_ms);
    game_leave_condition(&game);
}
