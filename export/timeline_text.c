#include "export/timeline_text.h"

#include "os/os.h"

#include <stdlib.h>

constexpr int MAX_INDENT_LEVELS = 32;

/* Orders by track and then by time. Of two spans that begin together, the outer comes first. */
static int compare_spans(const void *left, const void *right)
{
    const pclk_span *a = left, *b = right;
    if (a->track_id != b->track_id)
        return a->track_id - b->track_id;
    if (a->begin_ns != b->begin_ns)
        return a->begin_ns < b->begin_ns ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return a->node - b->node;
}

static void write_track_heading(pclk_text *text, pclk_nodes *nodes, const pclk_timeline_view *view,
                                uint16_t track)
{
    pclk_text_printf(text, "%10s %10s  ", "at, ms", "for, ms");
    if (track >= PCLK_TRACK_GPU) {
        pclk_text_add(text, "GPU ");
        pclk_text_add_escaped(text,
                              pclk_node_get_name(nodes, (pclk_node_id)(track - PCLK_TRACK_GPU)), 0);
    } else {
        pclk_text_printf(text, "thread %u ", track + 1U);
        pclk_text_add_escaped(text, track < view->track_count ? view->tracks[track].name : "", 0);
    }
    pclk_text_add(text, "\n");
}

void pclk_write_timeline(pclk_text *text, pclk_nodes *nodes, const pclk_timeline_view *view)
{
    qsort(view->spans, view->span_count, sizeof *view->spans, compare_spans);
    int64_t open_end_ns[MAX_INDENT_LEVELS];
    int depth = 0;
    for (const pclk_span *span = view->spans; span < view->spans + view->span_count; span++) {
        if (span == view->spans || span->track_id != span[-1].track_id) {
            write_track_heading(text, nodes, view, span->track_id);
            depth = 0;
        }
        while (depth > 0 && (depth == MAX_INDENT_LEVELS || span->end_ns > open_end_ns[depth - 1]))
            depth--;
        pclk_text_printf(text, "%10.3f %10.3f  %*s", (double)(span->begin_ns - view->zero_ns) / 1e6,
                         (double)(span->end_ns - span->begin_ns) / 1e6, 2 * depth + 2, "");
        pclk_text_add_escaped(text, pclk_node_get_name(nodes, span->node), 0);
        pclk_text_add(text, "\n");
        open_end_ns[depth++] = span->end_ns;
    }
    for (const pclk_note_record *note = view->notes; note < view->notes + view->note_count;
         note++) {
        pclk_text_printf(text, "%10.3f %10s  ", (double)(note->at_ns - view->zero_ns) / 1e6,
                         "note");
        pclk_text_add_escaped(text, note->text, 0);
        pclk_text_add(text, "\n");
    }
}
