/* The background thread does what the frame path must not: it samples memory and threads,
 * summarises for the overlay and `top`, serves `ctl`, stores closed ranges and frees closed
 * streams.
 *
 * These functions require an open session and its control lock. */
#ifndef PCLK_SESSION_BACKGROUND_THREAD_H
#define PCLK_SESSION_BACKGROUND_THREAD_H

#include "session/session.h"

/* Does nothing if it is running. Capture works even if it fails to start. */
void pclk_session_start_background_thread(pclk_session *session);

/* Any mode except PCLK_OVERLAY_OFF also starts capture. */
void pclk_session_set_overlay_mode(pclk_session *session, pclk_overlay_mode mode);

/* Unlike the others, it needs no lock or open session. False if there are too many tasks. */
bool pclk_session_add_background_task(pclk_session *session, pclk_background_task task);

#endif
