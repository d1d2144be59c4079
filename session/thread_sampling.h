/* Connects the thread monitor to a session. Threads are unmeasured on Windows, and under a game's
 * own time source. */
#ifndef PCLK_SESSION_THREAD_SAMPLING_H
#define PCLK_SESSION_THREAD_SAMPLING_H

#include "session/session.h"

/* Creates the session's monitor and adds it to `history`. False when out of memory. */
bool pclk_session_create_thread_monitor(pclk_session *session, pclk_history *history);

/* Like pclk_os_thread_wait on the background thread, but samples the threads meanwhile. */
bool pclk_session_wait_and_sample_threads(pclk_session *session, pclk_os_thread *self,
                                          int64_t timeout_ns);

#endif
