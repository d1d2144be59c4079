/* Pins a software driver and the thread that times it to one core. These threads wake each other
 * repeatedly, and on a virtual machine waking an idle core can take 0.15 ms. The reference time and
 * the timer include different numbers of wake-ups, and the difference exceeds the tolerance. */
#ifndef PCLK_CLI_VALIDATE_AFFINITY_H
#define PCLK_CLI_VALIDATE_AFFINITY_H

#include "cli/validate/device.h"

#include <sched.h>

/* Applies to every thread, and so to those created later. A failure is ignored. */
void set_process_affinity(const cpu_set_t *cores);

/* Sets a software device's `rasteriser_count` from LP_NUM_THREADS. If that is 1, it pins the
 * process to the caller's core; a user who requests more threads expects them on more cores.
 * Returns the previous affinity. */
cpu_set_t configure_rasterisers(test_device *device);

#endif
