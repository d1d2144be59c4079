/* Takes stall reports, graphics operations and stack samples from the library that `passclock run`
 * injects, and passes them to the history. */
#ifndef PCLK_SESSION_EVIDENCE_H
#define PCLK_SESSION_EVIDENCE_H

#include "session/session.h"

/* Requires the frame lock. `foreign_serial` is the frame that this boundary ended if the caller is
 * not its thread, and otherwise 0. Never waits. */
void pclk_session_mark_boundary(pclk_session *session, uint64_t foreign_serial);

/* Threads: the background thread. */
void pclk_session_collect_evidence(pclk_session *session);

/* Call after the background thread and capture have stopped. Waits, for a bounded time, for the
 * evidence of the last frames. */
void pclk_session_finish_evidence(pclk_session *session);

/* NULL if there is none, or if the session has a time source of its own. */
const pclk_evidence_source *pclk_session_get_evidence_source(const pclk_session *session);

#endif
