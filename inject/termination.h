/* Completes the files when the process ends without running its exit handlers: by the default
 * action of SIGINT, SIGTERM or SIGHUP, or by _exit, as under Wine. The same thread enforces the
 * deadline of --seconds. */
#ifndef PCLK_INJECT_TERMINATION_H
#define PCLK_INJECT_TERMINATION_H

#include <stdint.h>

/* Both callbacks run on a background thread. The process ends when `complete_files` returns;
 * `handle_timeout` need not return.
 * `deadline_ns` is a time of pclk_os_get_time_ns, or 0 for none. A later call only changes that
 * time. False when the thread cannot be started. Threads: one at a time. */
bool inject_termination_watch(void (*complete_files)(void), void (*handle_timeout)(void),
                              int64_t deadline_ns);

#endif
