/* The API-specific part of the pass benchmark. */
#ifndef PCLK_BENCH_PASSES_API_H
#define PCLK_BENCH_PASSES_API_H

#include <passclock/gpu.h>

constexpr int MAX_PASSES = 1000;

typedef enum timing_mode {
    UNTIMED,
    RAW, /* two timestamps per pass, and their reads */
    PASSCLOCK,
    TIMING_MODE_COUNT
} timing_mode;

extern char pass_names[MAX_PASSES][16];

/* A pass is empty, or draws a triangle over a small target. */
void api_open(pclk_strategy strategy, bool draw_in_passes);
/* Records and submits a frame. */
void api_submit_frame(timing_mode mode, int pass_count);
/* Waits for the GPU. */
void api_wait_idle(void);
void api_collect_results(timing_mode mode, int pass_count);

#endif
