/* The files that a session writes. These functions require an open session and its command lock,
 * and append the cause of a failure to `message`. */
#ifndef PCLK_SESSION_OUTPUTS_H
#define PCLK_SESSION_OUTPUTS_H

#include "session/session.h"

/* Also starts capture. A log replaces the previous one; a recording must not be open already. */
pclk_status pclk_session_start_output(pclk_session *session, pclk_output output,
                                      pclk_output_desc *desc, pclk_text *message);

/* Does nothing if the output is not open. Describes the file in `message`, which may be NULL if
 * `should_wait` is false. With `should_wait` the file is complete on return, unless the disk is
 * slow. */
pclk_status pclk_session_stop_output(pclk_session *session, pclk_output output, bool should_wait,
                                     pclk_text *message);

/* Adds the timelines of the next `frame_count` frames to the open recordings. */
void pclk_session_start_trace(pclk_session *session, uint64_t frame_count);

/* A failure leaves no partial file. */
pclk_status pclk_session_write_dump(pclk_session *session, pclk_output_desc *desc,
                                    pclk_text *message);
/* Schedules a dump for the end of the session, and checks now that its path is writable. */
pclk_status pclk_session_set_autodump(pclk_session *session, const pclk_output_desc *desc,
                                      pclk_text *message);

/* Frees closed streams, and stops a recording whose trace is complete. */
void pclk_session_poll_outputs(pclk_session *session);
/* Writes the autodump and waits for every file, with a timeout for an unresponsive disk. */
void pclk_session_close_outputs(pclk_session *session);

/* Logs the first line of a message that has no reader, and frees it. Needs no lock. */
void pclk_session_log_message(const pclk_session *session, pclk_diag code, pclk_text *message);

#endif
