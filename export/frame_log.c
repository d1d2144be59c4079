#include "export/frame_log.h"

#include "export/user_text.h"
#include "os/os.h"

#include <inttypes.h>

/* Waits are not activity, and a gauge has a sample in every frame. */
static bool shows_activity(const pclk_nodes *nodes, const pclk_sample *sample)
{
    const pclk_node_kind kind = pclk_node_get_kind(nodes, sample->node);
    if (kind == PCLK_NODE_COUNTER)
        return sample->value != 0;
    return sample->node != PCLK_PHASE_WAIT && kind != PCLK_NODE_PHASE_OWN &&
           kind != PCLK_NODE_GAUGE;
}

static void write_samples(pclk_text *text, pclk_nodes *nodes, const pclk_item *item,
                          pclk_node_kind kind, const char *heading)
{
    for (uint32_t i = 0; i < item->frame->sample_count; i++) {
        const pclk_sample *sample = &item->samples[i];
        if (pclk_node_get_kind(nodes, sample->node) != kind)
            continue;
        pclk_text_add(text, heading);
        heading = ", ";
        pclk_text_add_path_cell(text, "", nodes, sample->node, PCLK_QUOTE_NEVER);
        if (!pclk_node_kind_is_time(kind))
            pclk_text_printf(text, " %" PRId64, sample->value);
        else if (sample->calls > 1)
            pclk_text_printf(text, " %.3f x%u", (double)sample->value / 1e6, sample->calls);
        else
            pclk_text_printf(text, " %.3f", (double)sample->value / 1e6);
    }
}

static void write_frame(pclk_frame_log *log, const pclk_item *item, pclk_text *text)
{
    static const struct {
        pclk_node_kind kind;
        const char *heading;
    } sections[] = {{PCLK_NODE_PHASE, " | phases: "},   {PCLK_NODE_SCOPE, " | scopes: "},
                    {PCLK_NODE_PLUGIN, " | plugins: "}, {PCLK_NODE_FUNCTION, " | functions: "},
                    {PCLK_NODE_PASS, " | passes: "},    {PCLK_NODE_COUNTER, " | counters: "}};
    const pclk_frame *frame = item->frame;
    bool should_write = log->all_frames || log->notes.length > 0;
    for (uint32_t i = 0; i < frame->sample_count && !should_write; i++)
        should_write = shows_activity(log->nodes, &item->samples[i]);
    if (!should_write)
        return;

    pclk_text_printf(text, "frame %" PRIu64 ": %.3f ms", frame->index,
                     (double)frame->frame_ns / 1e6);
    if (frame->tag) {
        pclk_text_add(text, " | tag: ");
        pclk_text_add_cell(text, pclk_node_get_name(log->nodes, frame->tag), PCLK_QUOTE_NEVER);
    }
    for (size_t i = 0; i < PCLK_LENGTH(sections); i++)
        write_samples(text, log->nodes, item, sections[i].kind, sections[i].heading);
    if (log->notes.length > 0)
        pclk_text_printf(text, " | notes: %s", pclk_text_get_string(&log->notes));
    pclk_text_clear(&log->notes);
    pclk_text_add(text, "\n");
}

static void write_frameless_notes(pclk_frame_log *log, pclk_text *text)
{
    if (log->notes.length > 0)
        pclk_text_printf(text, "notes: %s\n", pclk_text_get_string(&log->notes));
    pclk_text_clear(&log->notes);
}

void pclk_frame_log_write(pclk_frame_log *log, const pclk_item *item, pclk_text *text)
{
    constexpr int MAX_NOTES_BYTES = 1 << 18; /* more than one frame can have */
    if (item->kind == PCLK_ITEM_FRAME) {
        write_frame(log, item, text);
    } else if (item->kind == PCLK_ITEM_NOTE && item->note->is_event) {
        pclk_text_printf(text, "event at %.6f s, frame %" PRIu64 ": ",
                         (double)item->note->at_ns / 1e9, item->note->frame);
        pclk_text_add_cell(text, item->note->text, PCLK_QUOTE_NEVER);
        pclk_text_add(text, "\n");
    } else if (item->kind == PCLK_ITEM_NOTE) {
        if (log->notes.length > MAX_NOTES_BYTES)
            write_frameless_notes(log, text);
        pclk_text_add(&log->notes, log->notes.length ? "; " : "");
        pclk_text_add_cell(&log->notes, item->note->text, PCLK_QUOTE_NEVER);
    }
}

void pclk_frame_log_end(pclk_frame_log *log, pclk_text *text)
{
    write_frameless_notes(log, text);
    pclk_text_free(&log->notes);
}
