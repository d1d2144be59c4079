/* Runs a test inside pclk_init and pclk_shutdown, and reads metrics through the public API. */
#ifndef PCLK_TESTS_GPU_METRICS_H
#define PCLK_TESTS_GPU_METRICS_H

#include "model/records.h"
#include "os/os.h"
#include "tests/support/support.h"

/* Capture is left off. `time` may be NULL. */
void profiler_open(fake_time *time);
void profiler_close(void);

/* How many different diagnostics were logged, and whether one was. */
int count_logged_diagnostics(void);
bool was_logged(pclk_diag code);

/* Each covers every frame in the history. A metric that is absent has calls == 0. */
pclk_overview get_overview(void);
pclk_figure get_metric(pclk_list list, const char *path);
pclk_figure get_pass_metric(const char *path);
pclk_device_info get_device_info(void);

#endif
