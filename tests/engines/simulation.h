/* A discrete-event simulation of an engine's threads, its GPU and its display. passclock sees only
 * what it sees of a real game: frame records, and the scheduler's view through the thread monitor.
 */
#ifndef PCLK_TESTS_ENGINES_SIMULATION_H
#define PCLK_TESTS_ENGINES_SIMULATION_H

#include "analysis/summary.h"

/* How a thread waits for another thread or for a deadline. */
typedef enum wait_style {
    WAIT_BLOCKING, /* on a futex, or in one sleep */
    WAIT_TIMED,    /* on a futex with a timeout */
    WAIT_SPINNING,
    WAIT_POLLING /* in a loop of short sleeps */
} wait_style;

typedef enum limiter_location {
    LIMITER_ON_RENDER_THREAD,
    LIMITER_ON_LOGIC_THREAD
} limiter_location;

/* Times are milliseconds per frame; 0 omits that part of the engine. */
typedef struct engine {
    double render_ms, gpu_ms;
    int frames_in_flight; /* 0 is 2 */
    bool present_spins;

    double logic_ms;      /* a thread that produces the frames which the render thread presents */
    int logic_queue_size; /* 0 is unbounded, so the logic thread never blocks */
    double logic_read_ms; /* it also blocks in a read */
    double job_ms;        /* of each of two workers, which the render thread starts and joins */
    wait_style thread_wait;
    double read_ms; /* the render thread blocks in a read */

    double limit_hz;
    limiter_location limiter;
    wait_style limiter_wait;
    bool is_limiter_marked, is_cap_declared;

    double refresh_hz;
    int swap_interval; /* 0 is 1 */
    bool has_variable_refresh, is_refresh_unknown;

    bool has_idle_spinner, has_shader_compiler, has_audio_thread;
    bool has_software_gpu, is_gpu_unmeasured;
    bool gpu_time_includes_stall; /* GPU time is an upper bound that includes render_ms */
    double jitter;                /* of each computation, as a fraction; 0 is 0.05 */
} engine;

/* Returns the true mean frame time. */
double simulate_frame_ms(const engine *config);

/* Returns passclock's summary of the simulated frames. The caller destroys it. */
pclk_summary *simulate_capture(const engine *config, pclk_nodes *nodes, uint64_t seed);

#endif
