/* Starts and stops capture, and marks periods in it. Unless noted, these functions require an open
 * session and its control lock. */
#ifndef PCLK_SESSION_CAPTURE_H
#define PCLK_SESSION_CAPTURE_H

#include "session/session.h"

/* These two never wait and need no lock. The session may be closed. */
pclk_capture_position pclk_session_get_time(const pclk_session *session);
void pclk_session_begin_frame(pclk_session *session);

/* Capture time resumes where it stopped. Does nothing if capture is on. */
void pclk_session_start_capture(pclk_session *session);
void pclk_session_stop_capture(pclk_session *session, pclk_boundary boundary);
void pclk_session_reset(pclk_session *session);

/* Makes capture stop after `frame_count` frames, or run during the next range named `range_name`.
 * 0 and "" select no limit. */
void pclk_session_set_capture_limit(pclk_session *session, uint64_t frame_count,
                                    const char *range_name);

pclk_status pclk_session_begin_range(pclk_session *session, const char *name);
/* PCLK_ERROR_INVALID when no such range is open. */
pclk_status pclk_session_end_range(pclk_session *session, const char *name);
pclk_status pclk_session_add_checkpoint(pclk_session *session, const char *name);

/* Locks and flushes the history. While capture is off, frames do not wait for late results. The
 * command lock can replace the control lock. */
pclk_history *pclk_session_lock_history(pclk_session *session);

/* Updates the resident and GPU memory gauges. Does I/O, and needs no lock. */
void pclk_session_sample_memory(const pclk_session *session);

#endif
