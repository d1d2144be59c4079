/* Compares what passclock's public API reports with the reference time. Capture is off before and
 * after each call, and the device must have a timer. */
#ifndef PCLK_CLI_VALIDATE_CHECKS_H
#define PCLK_CLI_VALIDATE_CHECKS_H

#include "cli/validate/game.h"
#include "cli/validate/sequential_test.h"

/* Indices of metrics. Those below PASS_COUNT are the passes. */
enum {
    METRIC_GPU_BUSY = PASS_COUNT,
    METRIC_PASS_SUM, /* exceeds GPU busy if a pass includes earlier work */
    METRIC_DOUBLING, /* the second pass, against the first one scaled by their reference times */
    MAX_METRICS
};

typedef struct verdict_check {
    check_outcome outcome;
    pclk_bound measured;
    const char *reason;    /* when `measured` does not explain the outcome; else NULL */
    double frame_ms;       /* the median */
    double frame_query_ms; /* the median interval between the first timestamps of two frames */
    uint32_t window_count, steady_mismatch_count;
    int score; /* correct minus incorrect verdicts, over the windows that did not overrun */
} verdict_check;

typedef struct condition_check {
    test_game game;
    const char *skip_reason; /* NULL if it can be tested */
    uint32_t metric_count;
    sample_log samples[MAX_METRICS];
    uint32_t round_count;
    /* The part of a reference interval that is not the passes: recording, submission and the
     * notification of completion. NaN until measured. */
    double overhead_ms;
    verdict_check verdict;
} condition_check;

/* The CPU time to issue a few frames while `queued_ms` of earlier GPU work is pending. */
typedef struct blocking_check {
    check_outcome outcome;
    const char *skip_reason; /* NULL if it can be tested */
    double queued_ms, untimed_ms, timed_ms;
} blocking_check;

constexpr int STALL_PASS_COUNT = 2;
constexpr double STALL_MS = 5;

typedef struct stall_reading {
    double unstalled_ms, stalled_ms;
} stall_reading;

/* The readings of short passes, without and with STALL_MS of CPU work between their two draws. */
typedef struct stall_check {
    check_outcome outcome;
    const char *skip_reason; /* NULL if it can be tested */
    stall_reading passes[STALL_PASS_COUNT];
} stall_check;

constexpr int SHADER_COUNT = 3;
constexpr int SHADER_METRIC_COUNT = SHADER_COUNT + 1; /* the last is the sum of the pass's rows */
constexpr int SHADER_ORDER_COUNT = 3;
constexpr double SHADER_TOLERANCE_FRACTION = 0.1;

/* The rows of a pass with several shaders, against each shader alone and the undetailed pass. */
typedef struct shader_check {
    check_outcome outcome;
    const char *skip_reason; /* NULL if it can be tested */
    timing_pair medians[SHADER_ORDER_COUNT][SHADER_METRIC_COUNT];
} shader_check;

void condition_check_init(condition_check *check, test_device *device,
                          const test_condition *condition,
                          const gpu_work unit_work[WORK_KIND_COUNT]);
const char *get_metric_name(const condition_check *check, uint32_t metric);

/* Returns false after `deadline_ms`, or if the condition is unavailable. Otherwise the caller must
 * call game_leave_condition. */
bool enter_condition(condition_check *check, double deadline_ms);
void start_capture(test_device *device);
/* Waits for the results of every frame first. */
pclk_overview stop_capture(test_device *device);

/* sampling.c. A round takes one sample of each undecided metric. This runs at most `count` rounds,
 * and returns early when a metric fails or the clock passes `deadline_ms`. */
void check_timings(condition_check *check, uint32_t count, double deadline_ms);
bool needs_rounds(const condition_check *check);
/* Returns the worst outcome of the metrics, by the samples so far. */
check_outcome evaluate_timings(const condition_check *check);

/* verdict.c. Runs one window of consecutive frames, to check the verdict and to read a
 * frame-spanning query. */
void check_verdict(condition_check *check, double deadline_ms);

blocking_check check_blocking(test_device *device, const gpu_work *layer);

/* stall.c. With `spans_submits`, the first draw is submitted before the stall. */
stall_check check_stall(test_device *device, const gpu_work *layer, bool spans_submits);

/* shaders.c */
shader_check check_shaders(test_device *device, const gpu_work *layer, double deadline_ms);
const char *get_shader_order_name(uint32_t order);
const char *get_shader_metric_name(uint32_t metric);

#endif
