#include "cli/validate/game.h"

#include "cli/validate/sequential_test.h"
#include "os/os.h"

#include <math.h>
#include <passclock/passclock.h>

constexpr double MIN_VSYNC_MS = 1.5;
constexpr double MAX_VSYNC_MS = 50.0;

constexpr double MIN_IDLE_MS = 2; /* between passes that a sleep separates */

constexpr int PRESENTS_TO_FILL_QUEUE = 5;
constexpr int PRESENTS_TO_MEASURE = 7;

double game_get_planned_gpu_ms(const test_game *game)
{
    return game->layer_ms * (game->passes[0].layer_count + game->passes[1].layer_count);
}

double game_get_period_ms(const test_game *game)
{
    const double limit_hz = game->condition->limit_hz;
    return limit_hz > 0 ? 1000 / limit_hz : fmax(game->vsync_ms, game->cpu_ms);
}

bool game_shares_core(const test_game *game)
{
    return game->cpu_ms > 0 && game->device->is_software;
}

void game_scale_passes(test_game *game, double factor)
{
    for (size_t i = 0; i < PASS_COUNT; i++)
        rescale_work(&game->passes[i], 1, factor);
    game->layer_ms *= factor;
}

static void sleep_ms(const test_device *device, double duration_ms)
{
    if (duration_ms > 0)
        device->clock.sleep_ns((int64_t)(duration_ms * 1e6));
}

/* The median time between presents of empty frames that each sleep for `delay_ms`. */
static double measure_present_interval_ms(test_device *device, uint32_t count, double delay_ms)
{
    double intervals_ms[PCLK_MAX(PRESENTS_TO_FILL_QUEUE, PRESENTS_TO_MEASURE)];
    for (uint32_t i = 0; i < count; i++) {
        const double start_ms = device_get_time_ms(device);
        device->api->acquire_image(device);
        sleep_ms(device, delay_ms);
        device->api->present_image(device);
        intervals_ms[i] = device_get_time_ms(device) - start_ms;
        /* A compositor may throttle a hidden window to one frame per second. */
        if (i > 0 && fmin(intervals_ms[i - 1], intervals_ms[i]) > 4 * MAX_VSYNC_MS)
            return intervals_ms[i];
    }
    return compute_median(intervals_ms, count);
}

/* A driver may ignore the vsync request, or merely present slowly. Only under vsync does a short
 * delay in each frame leave the period unchanged. Returns the period, or 0 without vsync. */
static double measure_vsync_ms(test_device *device)
{
    const double period_ms = measure_present_interval_ms(device, PRESENTS_TO_MEASURE, 0);
    if (period_ms < MIN_VSYNC_MS || period_ms > MAX_VSYNC_MS)
        return 0;
    const double delay_ms = period_ms / 3;
    const double delayed_ms = measure_present_interval_ms(device, PRESENTS_TO_MEASURE, delay_ms);
    return fabs(delayed_ms - period_ms) < delay_ms / 2 ? period_ms : 0;
}

/* Takes the majority of three measurements, because preemption can invalidate any one of them. */
static double detect_vsync_ms(test_device *device)
{
    const double first_ms = measure_vsync_ms(device), second_ms = measure_vsync_ms(device);
    return (first_ms > 0) == (second_ms > 0) ? second_ms : measure_vsync_ms(device);
}

static const char *enter_vsync(test_game *game)
{
    test_device *device = game->device;
    double refresh_hz = 0;
    const char *skip_reason = device->api->show_window(device, &refresh_hz);
    if (skip_reason)
        return skip_reason;
    measure_present_interval_ms(device, PRESENTS_TO_FILL_QUEUE, 0);
    if (game->vsync_ms == 0) {
        game->vsync_ms = detect_vsync_ms(device);
        if (game->vsync_ms == 0) {
            game_leave_condition(game);
            return "the display does not pace frames";
        }
    }
    pclk_set_present_mode(PCLK_PRESENT_VSYNC, refresh_hz);
    return nullptr;
}

const char *game_enter_condition(test_game *game)
{
    const test_condition *condition = game->condition;
    for (size_t i = 0; i < PASS_COUNT; i++)
        if (condition->passes[i].kind == WORK_COMPUTE && !game->device->has_compute)
            return "no compute shaders";
    pclk_set_frame_cap(condition->pacing == PACING_DECLARED_LIMITER ? condition->limit_hz : 0);
    pclk_set_present_mode(PCLK_PRESENT_IMMEDIATE, 0);
    game->next_frame_ms = device_get_time_ms(game->device);
    return condition->pacing == PACING_VSYNC ? enter_vsync(game) : nullptr;
}

void game_leave_condition(test_game *game)
{
    game->device->api->submit_and_wait(game->device);
    if (game->condition->pacing == PACING_VSYNC)
        game->device->api->hide_window(game->device);
}

static void wait_for_limiter(test_game *game)
{
    const double now_ms = device_get_time_ms(game->device);
    game->next_frame_ms = fmax(game->next_frame_ms + 1000 / game->condition->limit_hz, now_ms);
    pclk_phase_begin(PCLK_PHASE_WAIT);
    sleep_ms(game->device, game->next_frame_ms - now_ms);
    pclk_phase_end(PCLK_PHASE_WAIT);
}

static void begin_frame(test_game *game, int timestamp_index)
{
    test_device *device = game->device;
    pclk_frame_begin();
    if (timestamp_index >= 0)
        device->api->write_timestamp(device, (uint32_t)timestamp_index);
    if (game->condition->pacing == PACING_VSYNC) {
        pclk_phase_begin(PCLK_PHASE_PRESENT);
        device->api->acquire_image(device);
        pclk_phase_end(PCLK_PHASE_PRESENT);
    }
    if (game->cpu_ms > 0)
        device->clock.spin_ns((int64_t)(game->cpu_ms * 1e6));
}

static void end_frame(test_game *game)
{
    const frame_pacing pacing = game->condition->pacing;
    pclk_phase_begin(PCLK_PHASE_PRESENT);
    if (pacing == PACING_VSYNC)
        game->device->api->present_image(game->device);
    /* On a shared core, the next frame's CPU load would preempt the passes and lengthen them. */
    if (game_shares_core(game))
        game->device->api->submit_and_wait(game->device);
    else
        game->device->api->submit_and_throttle(game->device);
    pclk_phase_end(PCLK_PHASE_PRESENT);
    if (pacing == PACING_DECLARED_LIMITER)
        wait_for_limiter(game);
    pclk_frame_end();
    if (pacing == PACING_UNDECLARED_LIMITER)
        wait_for_limiter(game);
}

static void record_pass(test_game *game, uint32_t index)
{
    record_work(game->device, &game->passes[index], index, game->condition->passes[index].name);
}

static void record_scene(test_game *game)
{
    test_device *device = game->device;
    pclk_phase_begin(PCLK_PHASE_SCENE);
    if (game->condition->shares_target) {
        device->api->begin_target(device, 0,
                                  PCLK_MAX(game->passes[0].extent, game->passes[1].extent));
        for (size_t i = 0; i < PASS_COUNT; i++) {
            device->api->begin_pass(device, game->condition->passes[i].name);
            device->api->record_commands(device, &game->passes[i]);
            device->api->end_pass(device);
        }
        device->api->end_target(device);
    } else {
        record_pass(game, 0);
        if (game->condition->sleep_ms > 0) {
            device->api->submit(device);
            sleep_ms(device, game->condition->sleep_ms);
        }
        record_pass(game, 1);
    }
    pclk_phase_end(PCLK_PHASE_SCENE);
}

void game_run_frame(test_game *game, int timestamp_index)
{
    begin_frame(game, timestamp_index);
    record_scene(game);
    end_frame(game);
}

static host_time begin_interval(test_device *device)
{
    wake_device(device);
    return read_host_time(device);
}

static host_time end_interval(test_device *device, host_time start)
{
    device->api->submit_and_wait(device);
    return get_elapsed_time(device, start);
}

reference_times game_run_with_reference(test_game *game, uint32_t frame_count)
{
    test_device *device = game->device;
    const double gap_ms = game->condition->sleep_ms;
    reference_times times = {.interval_count = gap_ms > 0 ? PASS_COUNT : 1};
    begin_frame(game, -1);
    host_time start = begin_interval(device);
    if (gap_ms > 0) {
        record_pass(game, 0);
        times.intervals[0] = end_interval(device, start);
        sleep_ms(device, fmax(gap_ms - times.intervals[0].wall_ms, MIN_IDLE_MS));
        start = begin_interval(device);
        record_pass(game, 1);
    } else {
        record_scene(game);
        for (uint32_t i = 1; i < frame_count; i++) {
            end_frame(game);
            begin_frame(game, -1);
            record_scene(game);
        }
    }
    times.intervals[times.interval_count - 1] = end_interval(device, start);
    end_frame(game);
    return times;
}
