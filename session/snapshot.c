#include "session/snapshot.h"

#include "export/dump.h"
#include "export/labels.h"
#include "export/timeline_text.h"
#include "session/capture.h"
#include "util/arena.h"

#include <stdlib.h>

typedef struct pclk_snapshot {
    pclk_item *items;
    size_t item_count;
    pclk_arena *arena;
} pclk_snapshot;

/* This and the other copying functions return false when out of memory. */
static bool copy_item(pclk_snapshot *snapshot, pclk_item_kind kind, const void *head,
                      const void *tail)
{
    const pclk_item item = {.kind = kind, .head = head, .tail = tail};
    void *storage = pclk_arena_allocate(&snapshot->arena, pclk_item_get_size(&item), 1);
    if (storage)
        snapshot->items[snapshot->item_count++] = pclk_item_copy(&item, storage);
    return storage != nullptr;
}

static uint32_t count_frames_in_window(const pclk_history *history, pclk_window window)
{
    uint32_t remaining_count = window.frame_count ? window.frame_count : UINT32_MAX;
    uint32_t count = 0;
    for (int64_t duration_ns = 0; count < history->ring.count && remaining_count > 0 &&
                                  (window.duration_ns == 0 || duration_ns < window.duration_ns);
         count++) {
        pclk_frame frame;
        pclk_ring_get(&history->ring, count, &frame);
        if (frame.index < history->first_visible_frame)
            break;
        remaining_count -= !(frame.flags & PCLK_FRAME_DETAILED);
        duration_ns += frame.frame_ns;
    }
    return count;
}

static bool copy_periods(pclk_snapshot *snapshot, const pclk_periods *periods,
                         uint32_t max_stored_count, pclk_capture_position now)
{
    bool is_copied = true;
    const uint32_t first = max_stored_count && periods->finished_count > max_stored_count
                               ? periods->finished_count - max_stored_count
                               : 0;
    for (uint32_t i = first; i < periods->finished_count && is_copied; i++)
        is_copied = copy_item(snapshot, PCLK_ITEM_PERIOD, &periods->finished[i]->period,
                              periods->finished[i]->totals);
    for (uint32_t i = 0; i < periods->running_count && is_copied; i++) {
        const pclk_period *period = &periods->running[i]->period;
        if (period->open && period->kind == PCLK_PERIOD_CHECKPOINT)
            continue; /* not yet a checkpoint */
        pclk_packed_period *copy = pclk_periods_read(periods, i, now);
        is_copied = copy && copy_item(snapshot, PCLK_ITEM_PERIOD, &copy->period, copy->totals);
        free(copy);
    }
    return is_copied;
}

static bool copy_history(pclk_snapshot *snapshot, const pclk_history *history,
                         const pclk_snapshot_desc *desc, pclk_capture_position now)
{
    const pclk_hitch_recorder *hitches = &history->hitches;
    const uint32_t frame_count = count_frames_in_window(history, desc->window);
    snapshot->items =
        pclk_arena_allocate(&snapshot->arena,
                            (size_t)frame_count + hitches->worst.count +
                                history->periods.finished_count + history->periods.running_count,
                            sizeof *snapshot->items);
    bool is_copied = snapshot->items != nullptr;
    for (uint32_t age = frame_count; is_copied && age-- > 0;) {
        pclk_frame frame;
        const pclk_sample *samples = pclk_ring_get(&history->ring, age, &frame);
        is_copied = copy_item(snapshot, PCLK_ITEM_FRAME, &frame, samples);
    }
    for (uint32_t i = 0; i < hitches->worst.count && is_copied; i++) {
        if (hitches->worst.frame_ns[i] >= 0)
            is_copied = copy_item(snapshot, PCLK_ITEM_HITCH, &hitches->stored[i].hitch, nullptr);
    }
    return is_copied && copy_periods(snapshot, &history->periods, desc->max_periods, now);
}

static pclk_summary *analyse_snapshot(pclk_session *session, const pclk_snapshot *snapshot,
                                      pclk_main_segment main_segment)
{
    pclk_analyser *analyser = pclk_analyser_create(session->host.nodes);
    if (!analyser)
        return nullptr;
    pclk_analyser_use_recorded_hitches(analyser);
    pclk_info info;
    pclk_session_get_info(session, &info);
    pclk_analyser_add(analyser, &(pclk_item){.kind = PCLK_ITEM_INFO, .info = &info});
    for (size_t i = 0; i < snapshot->item_count; i++)
        pclk_analyser_add(analyser, &snapshot->items[i]);
    return pclk_analyser_finish(analyser, main_segment);
}

/* Too slow for live views, which summarise ten times a second. */
static bool summarise_profile(pclk_history *history, pclk_summary *summary)
{
    pclk_mutex_lock(&history->lock);
    const bool has_memory =
        pclk_profile_summarise(&history->profile, &summary->profile, &summary->memory);
    pclk_mutex_unlock(&history->lock);
    return has_memory;
}

pclk_summary *pclk_session_summarise(pclk_session *session, const pclk_snapshot_desc *desc)
{
    pclk_snapshot snapshot = {};
    pclk_history *history = session->history;
    pclk_mutex_lock(&history->lock);
    pclk_history_flush(history, !desc->keeps_pending_frames && !pclk_session_is_capturing(session));
    const bool is_copied = copy_history(&snapshot, history, desc, pclk_session_get_time(session));
    pclk_stutter_totals stutter;
    const uint64_t total_hitch_count = pclk_hitch_recorder_get_totals(&history->hitches, &stutter);
    pclk_mutex_unlock(&history->lock);

    pclk_summary *summary =
        is_copied ? analyse_snapshot(session, &snapshot, desc->main_segment) : nullptr;
    if (summary) {
        summary->total_hitch_count = total_hitch_count;
        summary->stutter = stutter;
    }
    if (!summary ||
        (desc->main_segment == PCLK_MAIN_LONGEST && !summarise_profile(history, summary)))
        pclk_diag_report(session->host.diags, PCLK_DIAG_OUT_OF_MEMORY, "for a summary");
    if (summary && desc->dump)
        pclk_write_dump(desc->dump, session->host.nodes, summary, snapshot.items,
                        snapshot.item_count);
    pclk_arena_free(snapshot.arena);
    return summary;
}

pclk_summary *pclk_session_summarise_latest(pclk_session *session, pclk_window window)
{
    const pclk_snapshot_desc desc = {
        .window = window, .main_segment = PCLK_MAIN_LATEST, .max_periods = 1};
    return pclk_session_summarise(session, &desc);
}

pclk_status pclk_session_write_hitch(pclk_session *session, const pclk_hitch_summary *hitch,
                                     pclk_text *text)
{
    /* Formats a copy, because frames are not stored while the lock is held. */
    pclk_history *history = pclk_session_lock_history(session);
    const pclk_stored_hitch *stored =
        pclk_hitch_recorder_find(&history->hitches, hitch->hitch.frame);
    pclk_stored_hitch *copy =
        stored ? malloc(sizeof *copy + stored->spans.count * sizeof(pclk_span)) : nullptr;
    if (copy) {
        *copy = *stored;
        pclk_span_pack_unpack(&stored->spans, (pclk_span *)(copy + 1));
    }
    pclk_mutex_unlock(&history->lock);
    if (!copy)
        return stored ? PCLK_ERROR_RESOURCES : PCLK_ERROR_STATE;

    char phrase[PCLK_LABEL_SIZE];
    pclk_text_add_escaped(text, pclk_format_hitch_node(hitch, phrase, sizeof phrase), 0);
    pclk_text_add(text, copy->truncated ? "; some short calls did not fit\n" : "\n");
    if (pclk_has_cause_details(&hitch->hitch)) {
        pclk_text_add(text, "  ");
        pclk_text_add_escaped(text, pclk_format_cause(hitch, phrase, sizeof phrase), 0);
        pclk_text_add(text, "\n");
    }
    pclk_thread_track tracks[PCLK_MAX_THREADS];
    pclk_timeline_view view = {.zero_ns = copy->hitch.begin_ns,
                               .spans = (pclk_span *)(copy + 1),
                               .span_count = copy->spans.count,
                               .notes = copy->notes,
                               .note_count = copy->note_count,
                               .tracks = tracks};
    while (pclk_threads_get_track(history->frames->threads, view.track_count,
                                  &tracks[view.track_count]))
        view.track_count++;
    pclk_write_timeline(text, session->host.nodes, &view);
    free(copy);
    return PCLK_OK;
}
