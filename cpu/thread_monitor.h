/* Measures every thread of the process from one background thread, and converts the measurements
 * to samples for each frame. The values are moving averages over a few frames. */
#ifndef PCLK_CPU_THREAD_MONITOR_H
#define PCLK_CPU_THREAD_MONITOR_H

#include "cpu/threads.h"
#include "os/thread_state.h"

/* The scheduler's view of the process. Each function has the contract of its counterpart in
 * os/thread_state.h. */
typedef struct pclk_thread_reader {
    int (*enumerate)(int32_t pid, pclk_thread_visitor *visit, void *context);
    int (*read_times)(pclk_thread_id id, pclk_thread_times *times);
    int (*read_status)(pclk_thread_id id, pclk_thread_status *status);
    int (*read_details)(pclk_thread_id id, pclk_thread_details *details);
    int (*read_wait)(pclk_thread_id id, size_t pointer_size, pclk_thread_wait *wait);
    int64_t (*read_process_cpu_ns)(void);
} pclk_thread_reader;

/* The state of the game at one poll. */
typedef struct pclk_monitor_input {
    int64_t now_ns;
    uint64_t frame_serial;
    int32_t frame_thread_id;    /* as pclk_os_get_thread_id returns it */
    bool is_in_present_or_wait; /* the frame thread's wait is then already measured */
} pclk_monitor_input;

typedef struct pclk_thread_monitor pclk_thread_monitor;

/* `threads` provides the node table and the names that the game has set. Both arguments must
 * outlive the monitor. NULL when out of memory. */
pclk_thread_monitor *pclk_thread_monitor_create(const pclk_threads *threads,
                                                const pclk_thread_reader *reader);
void pclk_thread_monitor_destroy(pclk_thread_monitor *monitor);

/* These two are for the background thread. Polling does I/O, and returns the delay until the next
 * poll. Resetting discards all measurements. */
int64_t pclk_thread_monitor_poll(pclk_thread_monitor *monitor, const pclk_monitor_input *input);
void pclk_thread_monitor_reset(pclk_thread_monitor *monitor);

/* Returns the samples of a frame of `frame_ns`, which are valid until the next call. Never waits.
 * Threads: one at a time. */
const pclk_sample *pclk_thread_monitor_make_samples(pclk_thread_monitor *monitor, int64_t frame_ns,
                                                    uint32_t *sample_count);

#endif
