/* The frame log, with a line for each frame that has activity, and the event log, with one for each
 * event. */
#ifndef PCLK_EXPORT_FRAME_LOG_H
#define PCLK_EXPORT_FRAME_LOG_H

#include "model/records.h"
#include "util/string_buffer.h"

/* Set `nodes` and `all_frames`; the rest starts as zeros. */
typedef struct pclk_frame_log {
    pclk_nodes *nodes;
    bool all_frames;
    pclk_text notes; /* of the next frame */
} pclk_frame_log;

void pclk_frame_log_write(pclk_frame_log *log, const pclk_item *item, pclk_text *text);
/* Writes notes that no frame followed, and frees the log's memory. */
void pclk_frame_log_end(pclk_frame_log *log, pclk_text *text);

#endif
