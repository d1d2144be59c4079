/* A device and a host on the fake clock, with seeded noise and a timer of known error. The library
 * itself runs unchanged on top, through the fake GPU backend. */
#ifndef PCLK_TESTS_VALIDATE_SIMULATED_DEVICE_H
#define PCLK_TESTS_VALIDATE_SIMULATED_DEVICE_H

#include "cli/validate/validation_result.h"

typedef struct gpu_model {
    double iterations_per_ms;
    double lane_count;  /* fewer invocations than this do not fill the GPU */
    double latency_ms;  /* of a submission, and again of its completion signal */
    double wake_ms;     /* after a millisecond of idling */
    double ramp_ms;     /* it runs at a quarter speed until it has been busy this long */
    double refresh_hz;  /* 0: there is no display */
    bool is_software;   /* preemption stops its work too */
    bool collect_waits; /* as lavapipe's vkGetQueryPoolResults does */
    bool submit_waits;
} gpu_model;

/* All zeros is a quiet host. */
typedef struct noise_model {
    double drift;             /* the cost of work drifts by up to this fraction */
    double jitter;            /* and varies by up to this fraction between executions */
    double latency_jitter_ms; /* the most that cold caches add to a notification of completion */
    /* The fraction of time in bursts of preemption. In one, the process has a third of a core, and
     * half of its wake-ups are up to 4 ms late. */
    double burst_fraction;
    /* Of each wake-up: the hypervisor stalls it for up to 30 ms, which counts as CPU time. */
    double stall_probability;
} noise_model;

typedef enum timer_fault {
    TIMER_SCALES,           /* by `gain` */
    TIMER_SCALES_SOMETIMES, /* in a third of the passes */
    TIMER_INCLUDES_QUEUED,  /* a pass begins when it is issued, as at the top of the pipe */
    TIMER_INCLUDES_IDLE,    /* a pass begins when the one before it ended */
    TIMER_LAGS_ONE_DRAW,    /* a shader's timestamp executes before the previous draw */
    TIMER_SWAPS_PASSES,     /* "light" is reported as "heavy", and the reverse */
} timer_fault;

typedef struct simulation {
    gpu_model gpu;
    noise_model noise;
    /* Of the plain strategy. Every other strategy is exact. */
    timer_fault fault;
    double gain;
    uint64_t seed;
} simulation;

extern const graphics_api simulated_api;
extern const host_clock simulated_clock;

/* Initialises passclock on the simulated clock. pclk_shutdown ends the simulation. */
void start_simulation(const simulation *settings);
/* For tests that do not go through `validate_api`. */
test_device open_simulated_device(void);
double get_full_speed_cost_ms(const gpu_work *work);

#endif
