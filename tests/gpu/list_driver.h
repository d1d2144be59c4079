/* One suite of record-and-submit tests runs on every backend that has command lists. A test program
 * compiles list_suite.c and metrics.c with an implementation of this table. */
#ifndef PCLK_TESTS_GPU_LIST_DRIVER_H
#define PCLK_TESTS_GPU_LIST_DRIVER_H

#include "gpu/tracker.h"
#include "tests/support/support.h"

typedef struct list_device {
    pclk_gpu_tracker *tracker;
    const void *queue;
    double ns_per_tick;
} list_device;

typedef struct list_driver {
    const char *name;
    fake_time *time; /* NULL: the system's clocks */

    /* Creates the device, or skips the test. With `is_validated`, the test fails on any invalid use
     * of a query, such as a write without a reset. */
    list_device (*open)(pclk_strategy strategy, bool is_validated);
    /* Waits for the device, collects the last results and destroys it with all its lists. */
    void (*close)(void);

    /* `flags` are pclk_gpu_list_flags. begin_list also begins tracking. */
    void *(*create_list)(unsigned flags);
    void (*begin_list)(void *list, unsigned flags);
    void (*end_list)(void *list);
    void (*draw)(void *list, unsigned flags);
    void (*execute)(void *primary, void *const *secondaries, uint32_t count);
    /* Submits one batch, and returns whether that succeeded. */
    bool (*submit)(void *const *lists, uint32_t count);
    void (*wait_idle)(void);

    /* Fault injection and observation; `open` clears each value. */
    bool *fails_next_submit;
    bool *hides_fences;              /* no fence is signalled unless it is waited for */
    uint64_t *scripted_ticks;        /* nonzero: the value of each timestamp recorded from now on */
    const uint32_t *last_batch_size; /* including internal lists */
} list_driver;

/* Returns the number of failures. */
int run_list_suite(const list_driver *tested_driver);

#endif
