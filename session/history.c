#include "session/history.h"

#include <stdlib.h>

/* Enough for every pending frame to have a sample of every node. The queue is rewound, so only the
 * pages in use are resident. */
constexpr size_t PENDING_QUEUE_BYTES =
    (PCLK_MAX_PENDING_FRAMES + 2) *
    (sizeof(pclk_closed_frame) + PCLK_MAX_NODES * sizeof(pclk_sample));

/* Sets of outputs, as bit masks. */
constexpr unsigned RECORDINGS = 1U << PCLK_OUTPUT_RECORDING | 1U << PCLK_OUTPUT_SESSION_RECORDING;
constexpr unsigned FRAME_OUTPUTS = RECORDINGS | 1U << PCLK_OUTPUT_FRAME_LOG;

static size_t get_history_size(const pclk_frames *frames)
{
    return sizeof(pclk_history) + pclk_hitch_recorder_get_storage_size(frames->threads);
}

pclk_history *pclk_history_create(pclk_frames *frames, pclk_notes *notes,
                                  const _Atomic int64_t *budget_ns, const pclk_desc *desc)
{
    pclk_history *history = pclk_os_map_pages(get_history_size(frames));
    if (!history)
        return nullptr;
    history->frames = frames;
    history->notes = notes;
    history->budget_ns = budget_ns;
    history->periods.threads = frames->threads;
    history->periods.gauges = frames->gauges;
    history->hitches.threads = frames->threads;
    history->hitches.span_storage = history->hitch_span_storage;
    history->overdue_ns = pclk_hitch_get_overdue_ns(&history->hitches.detector, 0);
    const pclk_capture_position start = {};
    if (pclk_queue_init(&history->pending_frames, PENDING_QUEUE_BYTES) &&
        pclk_ring_init(&history->ring, desc->history_frames, desc->history_samples) &&
        pclk_periods_open(&history->periods, PCLK_PERIOD_CAPTURE, "", start) == PCLK_OK &&
        pclk_periods_open(&history->periods, PCLK_PERIOD_CHECKPOINT, "", start) == PCLK_OK)
        return history;
    pclk_history_destroy(history);
    return nullptr;
}

void pclk_history_destroy(pclk_history *history)
{
    pclk_periods_free(&history->periods);
    pclk_profile_free(&history->profile);
    pclk_ring_free(&history->ring);
    pclk_queue_free(&history->pending_frames);
    pclk_os_unmap_pages(history, get_history_size(history->frames));
}

bool pclk_history_add_source(pclk_history *history, pclk_result_source source)
{
    if (history->source_count == PCLK_MAX_RESULT_SOURCES)
        return false;
    history->sources[history->source_count++] = source;
    return true;
}

static void send_item(const pclk_history *history, unsigned output_mask, pclk_item_kind kind,
                      const void *head, const void *tail)
{
    for (pclk_output output = 0; output < PCLK_OUTPUT_COUNT; output++) {
        if ((output_mask >> output & 1) && history->outputs[output])
            pclk_stream_enqueue(history->outputs[output],
                                &(pclk_item){.kind = kind, .head = head, .tail = tail});
    }
}

/* `timeline` is NULL for notes made outside any frame. */
static void store_notes(pclk_history *history, uint64_t serial, pclk_frame_timeline *timeline)
{
    pclk_note_record note;
    while (pclk_notes_pop(history->notes, serial, &note)) {
        send_item(history, note.is_event ? 1U << PCLK_OUTPUT_EVENT_LOG : FRAME_OUTPUTS,
                  PCLK_ITEM_NOTE, &note, nullptr);
        if (!timeline || note.is_event)
            continue;
        if (timeline->note_count < PCLK_MAX_TIMELINE_NOTES)
            timeline->notes[timeline->note_count++] = note;
        else
            timeline->omitted_note_count++;
    }
}

static bool append_trace_span(void *context, const pclk_span *span)
{
    pclk_history *history = context;
    if (history->trace_span_count == PCLK_LENGTH(history->trace_spans))
        return false;
    history->trace_spans[history->trace_span_count++] = *span;
    return true;
}

static void record_timeline(pclk_history *history, const pclk_frame_timeline *timeline)
{
    const uint64_t index = timeline->closed.frame.index;
    if (!timeline->is_valid || index < history->next_untraced_frame)
        return;
    history->next_untraced_frame = index + 1;
    pclk_thread_track track;
    for (uint32_t i = 0; pclk_threads_get_track(history->frames->threads, i, &track); i++) {
        if (strcmp(track.name, history->recorded_tracks[i].name) != 0) {
            history->recorded_tracks[i] = track;
            send_item(history, RECORDINGS, PCLK_ITEM_TRACK, &track, nullptr);
        }
    }
    history->trace_span_count = 0;
    pclk_span_sink sink = {.add = append_trace_span, .store = history};
    pclk_frame_timeline_collect_spans(timeline, history->frames->threads, &sink);
    const pclk_timeline header = {.first_frame = index,
                                  .frame_count = 1,
                                  .span_count = history->trace_span_count,
                                  .truncated = sink.truncated};
    send_item(history, RECORDINGS, PCLK_ITEM_TIMELINE, &header, history->trace_spans);
}

static void send_hitch(const pclk_history *history, unsigned output_mask, const pclk_hitch *hitch)
{
    for (pclk_output output = 0; output < PCLK_OUTPUT_COUNT; output++) {
        if (hitch->frame >= history->first_output_frames[output])
            send_item(history, output_mask & 1U << output, PCLK_ITEM_HITCH, hitch, nullptr);
    }
}

/* For outputs that cannot wait until these hitches are final. */
static void send_pending_hitches(const pclk_history *history, unsigned output_mask)
{
    for (uint32_t i = 0; i < history->hitches.pending_count; i++) {
        const pclk_hitch *hitch = pclk_hitch_recorder_get_pending(&history->hitches, i);
        if (hitch)
            send_hitch(history, output_mask, hitch);
    }
}

void pclk_history_record_hitches(pclk_history *history, bool has_stopped)
{
    if (has_stopped)
        pclk_hitch_recorder_end_frames(&history->hitches);
    for (const pclk_hitch *hitch; (hitch = pclk_hitch_recorder_pop(&history->hitches));)
        send_hitch(history, RECORDINGS, hitch);
}

bool pclk_history_add_samples(pclk_history *history, const pclk_item *item)
{
    const bool is_added = pclk_profile_add(&history->profile, item);
    if (item->kind != PCLK_ITEM_STACK_BATCH)
        return is_added;
    for (pclk_output output = 0; output < PCLK_OUTPUT_COUNT; output++) {
        if (!(RECORDINGS >> output & 1) || !history->outputs[output])
            continue;
        size_t *sent_count = &history->sent_definition_counts[output];
        while (*sent_count < history->profile.definitions.count)
            pclk_stream_enqueue(history->outputs[output],
                                &history->profile.definitions.items[(*sent_count)++]);
        pclk_stream_enqueue(history->outputs[output], item);
    }
    return is_added;
}

static void record_hitch_and_trace(pclk_history *history, const pclk_frame_timeline *previous,
                                   const pclk_frame_timeline *timeline)
{
    const uint64_t index = timeline->closed.frame.index;
    const int64_t budget_ns = *history->budget_ns;
    const bool awaits_evidence = history->awaits_evidence;
    const bool is_hitch =
        index >= history->first_visible_frame &&
        pclk_hitch_recorder_add_frame(&history->hitches, &history->ring, budget_ns, previous,
                                      timeline, awaits_evidence);
    pclk_history_record_hitches(history, false);
    if (awaits_evidence)
        history->overdue_ns = pclk_hitch_get_overdue_ns(&history->hitches.detector, budget_ns);
    if (!history->outputs[PCLK_OUTPUT_RECORDING] &&
        !history->outputs[PCLK_OUTPUT_SESSION_RECORDING])
        return;
    /* With a low budget every frame is a hitch, so only the longest so far get timelines. */
    if (is_hitch &&
        pclk_worst_hitches_insert(&history->worst_recorded, timeline->closed.frame.frame_ns) >= 0) {
        record_timeline(history, previous);
        history->trace_begin = PCLK_MIN(history->trace_begin, index);
        history->trace_end = PCLK_MAX(history->trace_end, index + 2);
    }
    if (index >= history->trace_begin && index < history->trace_end)
        record_timeline(history, timeline);
}

static void store_frame(pclk_history *history, const pclk_closed_frame *closed)
{
    const pclk_frame_timeline *previous = &history->timelines[history->newest_timeline];
    pclk_frame_timeline *timeline = &history->timelines[history->newest_timeline ^= 1];
    timeline->is_valid = true;
    timeline->is_truncated = false;
    timeline->closed = *closed;
    timeline->note_count = timeline->omitted_note_count = timeline->late_span_count = 0;
    pclk_frame *frame = &timeline->closed.frame;

    const uint32_t cpu_sample_count = frame->sample_count, source_count = history->source_count;
    pclk_late_results results[PCLK_MAX_RESULT_SOURCES];
    for (uint32_t i = 0; i < source_count; i++) {
        const pclk_result_source *source = &history->sources[i];
        results[i] = source->collect_results(source->context, closed->serial, frame,
                                             timeline->late_spans + timeline->late_span_count);
        frame->sample_count += results[i].sample_count;
        timeline->late_span_count += results[i].span_count;
        timeline->is_truncated |= results[i].span_count == PCLK_MAX_SOURCE_SPANS;
    }
    pclk_sample *samples = pclk_ring_add(&history->ring, frame);
    memcpy(samples, closed + 1, cpu_sample_count * sizeof *samples);
    for (uint32_t i = 0, offset = cpu_sample_count; i < source_count; i++) {
        if (results[i].sample_count > 0)
            memcpy(samples + offset, results[i].samples, results[i].sample_count * sizeof *samples);
        offset += results[i].sample_count;
    }

    pclk_periods_add_frame(&history->periods, frame, samples, cpu_sample_count);
    store_notes(history, closed->serial, timeline);
    send_item(history, FRAME_OUTPUTS, PCLK_ITEM_FRAME, frame, samples);
    record_hitch_and_trace(history, previous, timeline);
    history->stored_frame_count = frame->index + 1;
}

static bool is_waiting_for_results(const pclk_history *history, uint64_t serial)
{
    for (uint32_t i = 0; i < history->source_count; i++) {
        const pclk_result_source *source = &history->sources[i];
        if (history->newest_serial - serial < source->timeout_frames &&
            source->has_pending_results(source->context, serial))
            return true;
    }
    return false;
}

/* Returns whether a frame was stored. */
static bool store_oldest_frame(pclk_history *history, bool force)
{
    const pclk_closed_frame *closed = pclk_queue_peek(&history->pending_frames);
    if (!closed || (!force && is_waiting_for_results(history, closed->serial)))
        return false;
    store_frame(history, closed);
    pclk_queue_pop(&history->pending_frames);
    return true;
}

void pclk_history_submit(pclk_history *history, const pclk_closed_frame *closed,
                         const pclk_sample_set *set)
{
    const size_t sample_bytes = set->count * sizeof *set->samples;
    const bool is_locked = pclk_mutex_try_lock(&history->lock);
    pclk_closed_frame *queued;
    do
        queued = pclk_queue_reserve(&history->pending_frames, sizeof *closed + sample_bytes);
    while (!queued && is_locked && store_oldest_frame(history, true));

    if (queued) {
        *queued = *closed;
        memcpy(queued + 1, set->samples, sample_bytes);
        atomic_store_explicit(&history->newest_serial, closed->serial, memory_order_release);
        pclk_queue_publish(&history->pending_frames);
    } else {
        pclk_diag_report(history->frames->threads->diags, PCLK_DIAG_FRAME_LOST, nullptr);
    }
    if (!is_locked)
        return;
    while (store_oldest_frame(history, false)) {
    }
    pclk_queue_rewind(&history->pending_frames);
    pclk_mutex_unlock(&history->lock);
}

void pclk_history_flush(pclk_history *history, bool force)
{
    while (store_oldest_frame(history, force)) {
    }
    /* With no open or pending frame, no further data can arrive for past notes and periods. */
    const bool is_idle = !history->frames->open_serial &&
                         !pclk_queue_peek(&history->pending_frames) &&
                         history->frames->frame_count <= history->stored_frame_count;
    if (is_idle && force)
        pclk_history_record_hitches(history, true);
    if (is_idle)
        store_notes(history, force ? UINT64_MAX : history->newest_serial, nullptr);
    const uint64_t frame_limit = is_idle ? UINT64_MAX - 1 : history->stored_frame_count;
    for (const pclk_packed_period *stored;
         (stored = pclk_periods_finish_next(&history->periods, frame_limit));)
        send_item(history, RECORDINGS, PCLK_ITEM_PERIOD, &stored->period, stored->totals);
}

void pclk_history_clear(pclk_history *history, pclk_capture_position now)
{
    send_pending_hitches(history, RECORDINGS);
    pclk_profile_clear(&history->profile);
    if (now.frames_begun == 0) {
        history->stored_frame_count = 0;
        history->timelines[0].is_valid = history->timelines[1].is_valid = false;
    }
    history->first_visible_frame = now.frames_begun;
    pclk_ring_clear(&history->ring);
    pclk_hitch_recorder_clear(&history->hitches);
    pclk_periods_restart(&history->periods, now);
}

static void record_unfinished_periods(const pclk_history *history, pclk_output output,
                                      pclk_capture_position now)
{
    for (uint32_t i = 0; i < history->periods.running_count; i++) {
        pclk_packed_period *copy = pclk_periods_read(&history->periods, i, now);
        if (!copy)
            pclk_diag_report(history->frames->threads->diags, PCLK_DIAG_OUT_OF_MEMORY,
                             "a range may be missing from the recording");
        else if (copy->period.kind == PCLK_PERIOD_RANGE || !copy->period.open)
            send_item(history, 1U << output, PCLK_ITEM_PERIOD, &copy->period, copy->totals);
        free(copy);
    }
}

pclk_stream *pclk_history_set_output(pclk_history *history, pclk_output output, pclk_stream *stream,
                                     pclk_capture_position now)
{
    pclk_stream *previous = history->outputs[output];
    if (RECORDINGS >> output & 1) {
        if (previous) {
            send_pending_hitches(history, 1U << output);
            record_unfinished_periods(history, output, now);
        }
        history->first_output_frames[output] = history->stored_frame_count;
        history->sent_definition_counts[output] = 0;
        memset(history->recorded_tracks, 0, sizeof history->recorded_tracks);
        /* A session recording does not cancel the trace of a recording in progress. */
        if (output == PCLK_OUTPUT_RECORDING || !history->outputs[PCLK_OUTPUT_RECORDING]) {
            history->trace_begin = UINT64_MAX;
            history->trace_end = 0;
            history->next_untraced_frame = history->stored_frame_count;
            history->worst_recorded.count = 0;
        }
    }
    history->outputs[output] = stream;
    return previous;
}
