/* A copy of the history, so that statistics are computed without holding its lock. The caller
 * keeps the session open: it holds the command or control lock, or is the background thread. */
#ifndef PCLK_SESSION_SNAPSHOT_H
#define PCLK_SESSION_SNAPSHOT_H

#include "session/session.h"

typedef struct pclk_snapshot_desc {
    pclk_window window;
    pclk_main_segment main_segment;
    uint32_t max_periods;      /* the latest ranges and checkpoints; 0: all */
    bool keeps_pending_frames; /* even if capture has stopped */
    pclk_text *dump;           /* if not NULL, receives the summary and every frame as text */
} pclk_snapshot_desc;

/* Both return the summary, or NULL when out of memory. The second summarises the latest
 * segment of `window`. */
pclk_summary *pclk_session_summarise(pclk_session *session, const pclk_snapshot_desc *desc);
pclk_summary *pclk_session_summarise_latest(pclk_session *session, pclk_window window);

/* Appends the description and timeline of a stored hitch. PCLK_ERROR_STATE if it has been evicted,
 * PCLK_ERROR_RESOURCES when out of memory. */
pclk_status pclk_session_write_hitch(pclk_session *session, const pclk_hitch_summary *hitch,
                                     pclk_text *text);

#endif
