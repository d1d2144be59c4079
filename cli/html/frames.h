/* The per-frame data from which the page draws its plots and recomputes its statistics. It is two
 * tables, of frames and of node samples. A table that exceeds its size limit has several frames in
 * a row, except around the slowest frames. */
#ifndef PCLK_CLI_HTML_FRAMES_H
#define PCLK_CLI_HTML_FRAMES_H

#include "analysis/summary.h"
#include "export/json.h"

typedef struct html_frames html_frames;

/* NULL when out of memory. */
html_frames *html_frames_create(void);
void html_frames_destroy(html_frames *frames);

/* Returns false when out of memory. */
bool html_frames_add(html_frames *frames, const pclk_frame *frame, const pclk_sample *samples);
/* Adds "frames" and "samples" to the open object. */
void html_frames_write(const html_frames *frames, const pclk_summary *summary, pclk_json *json);

#endif
