/* One suite of GPU timing tests runs on every backend, through the public API and this table. A
 * test program compiles suite.c and metrics.c with its driver, and calls the functions below. */
#ifndef PCLK_TESTS_GPU_DRIVER_H
#define PCLK_TESTS_GPU_DRIVER_H

#include "tests/support/support.h"

#include <passclock/gpu.h>

/* Passed on to the backend's desc. */
typedef struct gpu_options {
    uint32_t max_passes;
    pclk_strategy strategy;
} gpu_options;

typedef struct gpu_driver {
    const char *name;
    fake_time *time; /* NULL: the system's clocks */

    /* Creates the device and its timer, or skips the test. pclk_init has been called. */
    void (*open)(const gpu_options *options);
    /* Destroys both, which collects the last results, and fails the test if the API reported an
     * error. */
    void (*close)(void);

    /* A frame is `begin`, any passes and draws, `submit`, and optionally `wait_idle`. `begin` may
     * be NULL, and may wait for an earlier frame. */
    void (*begin)(void);
    void (*pass_begin)(const char *name);
    void (*pass_end)(void);
    /* Draws to one target. A unit takes 0.2 to 1 ms on a software driver. */
    void (*draw)(int units);
    void (*submit)(void);
    /* Waits until the GPU has completed all submitted work. */
    void (*wait_idle)(void);
} gpu_driver;

/* Each returns the number of failures. The second compares times with the wall clock, so register
 * it with suite: 'timing'. Both need LP_NUM_THREADS=1. */
int run_gpu_suite(const gpu_driver *driver);
int run_gpu_timing_suite(const gpu_driver *driver);

#endif
