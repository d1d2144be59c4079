/* Measures GPU work with the CPU's clock alone, and calibrates work to a given cost on any device.
 */
#ifndef PCLK_CLI_VALIDATE_REFERENCE_TIME_H
#define PCLK_CLI_VALIDATE_REFERENCE_TIME_H

#include "cli/validate/device.h"

/* The initial cost of one layer of work. A pass has three or more, so that its tolerance exceeds
 * the jitter of a submit and the cost of its own timestamps on most hosts. */
constexpr double LAYER_MS = 0.7;

/* The smallest workload that still makes a round trip to the device. */
static inline gpu_work get_minimal_work(work_kind kind)
{
    return (gpu_work){.kind = kind, .extent = WORKGROUP_SIZE, .iterations = 1, .layer_count = 1};
}

/* Records `work`, on `target` if it draws. Inside a pass named `pass`, unless that is NULL. */
void record_work(test_device *device, const gpu_work *work, uint32_t target, const char *pass);

/* Waits until the device is idle, then submits a minimal workload. A GPU that has powered down has
 * a start-up latency, which must not be attributed to a pass. */
void wake_device(test_device *device);

/* Readings of the host's clocks, or the difference between two. */
typedef struct host_time {
    double wall_ms;
    /* CPU time of the threads that complete work or poll for it, per thread. As a difference, it
     * is the part of `wall_ms` for which they were not descheduled. */
    double running_ms;
} host_time;

host_time read_host_time(const test_device *device);
host_time get_elapsed_time(const test_device *device, host_time start);

/* The cost of the work in `elapsed` without preemption. A hardware GPU continues while the process
 * is descheduled, and a software driver does not. */
static inline double get_work_cost_ms(const test_device *device, host_time elapsed)
{
    return device->is_software ? elapsed.running_ms : elapsed.wall_ms;
}

/* Scales `work`, which took `elapsed_ms`, towards a cost of `target_ms`. */
void rescale_work(gpu_work *work, double elapsed_ms, double target_ms);

/* Resizes the targets, and sets `unit_work` to one layer of each kind that costs LAYER_MS. It keeps
 * the device busy for long enough to raise its clock speed. */
void calibrate_work(test_device *device, gpu_work unit_work[WORK_KIND_COUNT]);

#endif
