/* A timeline as text: each thread's and queue's calls in order, indented as they nest. */
#ifndef PCLK_EXPORT_TIMELINE_TEXT_H
#define PCLK_EXPORT_TIMELINE_TEXT_H

#include "model/records.h"
#include "util/string_buffer.h"

typedef struct pclk_timeline_view {
    int64_t zero_ns; /* times are shown from here */
    pclk_span *spans;
    uint32_t span_count;
    const pclk_note_record *notes;
    uint32_t note_count;
    const pclk_thread_track *tracks; /* indexed by track */
    uint32_t track_count;
} pclk_timeline_view;

/* Sorts the view's spans. */
void pclk_write_timeline(pclk_text *text, pclk_nodes *nodes, const pclk_timeline_view *view);

#endif
