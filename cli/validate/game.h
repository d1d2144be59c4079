/* Runs a condition's frames on a device, with the calls of a game that uses passclock. */
#ifndef PCLK_CLI_VALIDATE_GAME_H
#define PCLK_CLI_VALIDATE_GAME_H

#include "cli/validate/conditions.h"
#include "cli/validate/reference_time.h"

typedef struct test_game {
    test_device *device;
    const test_condition *condition;
    gpu_work passes[PASS_COUNT];
    double layer_ms;      /* the target cost of one layer under this condition */
    double cpu_ms;        /* busy-wait before the passes */
    double vsync_ms;      /* the display's measured period; 0 until known */
    double next_frame_ms; /* the limiter's earliest start time for the next frame */
} test_game;

/* The GPU time of a frame without preemption. */
double game_get_planned_gpu_ms(const test_game *game);
/* The frame time that the limiter, the display or the CPU load sets; 0 if the GPU sets it. */
double game_get_period_ms(const test_game *game);

/* Whether a CPU load competes with a software driver for its core. */
bool game_shares_core(const test_game *game);

/* Multiplies the cost of the passes by `factor`. */
void game_scale_passes(test_game *game, double factor);

/* Frames run between these two calls. Entering returns NULL, or the reason why the condition is
 * unavailable, in which case it must not be left. */
const char *game_enter_condition(test_game *game);
void game_leave_condition(test_game *game);

/* Runs one timed frame. It begins with raw timestamp `timestamp_index`, unless that is negative. */
void game_run_frame(test_game *game, int timestamp_index);

/* The host's timings of the executions that the timer measures. */
typedef struct reference_times {
    /* From recording to completion. Passes share an interval unless a sleep separates them. */
    host_time intervals[PASS_COUNT];
    uint32_t interval_count;
} reference_times;

/* Runs `frame_count` timed frames from an idle device, and waits for them to complete. It adds no
 * submission or wait between the passes, because either would hide an incorrect strategy. */
reference_times game_run_with_reference(test_game *game, uint32_t frame_count);

#endif
