/* The reading side of inject/activity.h. */
#ifndef PCLK_INJECT_ACTIVITY_LOG_H
#define PCLK_INJECT_ACTIVITY_LOG_H

#include "model/evidence.h"

#include <stddef.h>

/* Passes the counts since the previous call to `add_count`, by counter name. */
void inject_activity_flush_counts(void (*add_count)(const char *name, int64_t amount));

/* Stores the recent operations that overlap the interval, and returns their number. */
size_t inject_activity_read(int64_t begin_ns, int64_t end_ns,
                            pclk_operation operations[static PCLK_MAX_OPERATIONS]);

#endif
