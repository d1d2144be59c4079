/* The game's side of the live region. A reader can request work but never block the game. Without
 * shared memory, these functions do nothing. */
#ifndef PCLK_SESSION_LIVE_H
#define PCLK_SESSION_LIVE_H

#include "session/session.h"

/* These three require the frame lock. */
void pclk_live_open(pclk_session *session);
void pclk_live_close(pclk_session *session);
/* Call once a frame. Starts the background thread on a reader's first request. */
void pclk_live_update_heartbeat(pclk_session *session);

/* For the background thread, with the command lock: runs a reader's commands, and returns whether
 * a reader has requested metrics. */
bool pclk_live_serve_reader(pclk_session *session);
/* For the background thread, after such a request. */
void pclk_live_publish(pclk_session *session, const pclk_summary *summary);

#endif
