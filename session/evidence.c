#include "session/evidence.h"

#include "session/capture.h"

/* A report takes up to a second after a lock wait. */
constexpr int64_t REPORT_TIMEOUT_NS = 1'500'000'000;
/* The watcher notices the end of sampling within 25 ms. */
constexpr int64_t LAST_SAMPLES_DELAY_NS = 60'000'000;
constexpr int64_t FINISH_POLL_INTERVAL_NS = 2'000'000;

const pclk_evidence_source *pclk_session_get_evidence_source(const pclk_session *session)
{
    const pclk_evidence_source *source = session->evidence_source;
    return source && !session->host.clock->source.now_ns ? source : nullptr;
}

void pclk_session_mark_boundary(pclk_session *session, uint64_t foreign_serial)
{
    const pclk_evidence_source *source = pclk_session_get_evidence_source(session);
    if (!source)
        return;
    pclk_history *history = session->history;
    const pclk_frames *frames = session->host.frames;
    const uint64_t serial = frames->open_serial;
    const int64_t now_ns = serial ? frames->begin.ns : pclk_os_get_time_ns();
    atomic_store_explicit(&history->awaits_evidence, true, memory_order_relaxed);
    if (foreign_serial)
        history->evidence.ignored_serial = foreign_serial;
    source->mark_frame(serial, now_ns, serial ? now_ns + history->overdue_ns : INT64_MAX);
}

static int64_t get_begin_ns(const pclk_pending_hitch *pending)
{
    return pending->origin_ns + pending->hitch.begin_ns;
}

/* `stall` is NULL if there is no report. */
static void explain_hitch(pclk_history *history, const pclk_evidence_source *source,
                          pclk_pending_hitch *pending, const pclk_stall_evidence *stall)
{
    pclk_evidence_buffers *buffers = &history->evidence;
    const int64_t begin_ns = get_begin_ns(pending), end_ns = begin_ns + pending->hitch.frame_ns;
    if (!stall) {
        pclk_thread_evidence *thread = &buffers->empty_stall.threads[0];
        buffers->empty_stall.thread_count = 1;
        thread->tid = source->get_frame_tid();
        thread->begin_ns = begin_ns;
        thread->end_ns = end_ns;
    }
    const pclk_external_evidence external = {
        .origin_ns = pending->origin_ns,
        .stall = stall ? stall : &buffers->empty_stall,
        .operations = buffers->operations,
        .operation_count = source->read_operations(begin_ns, end_ns, buffers->operations)};
    pclk_hitch_recorder_explain(&history->hitches, pending, &external);
}

/* Reports arrive in order, so an earlier hitch that has none will get none. */
static void apply_stall(pclk_history *history, const pclk_evidence_source *source,
                        const pclk_stall_evidence *stall)
{
    const pclk_thread_evidence *thread = &stall->threads[0];
    for (pclk_pending_hitch *pending;
         (pending = pclk_hitch_recorder_find_unexplained(&history->hitches)) &&
         get_begin_ns(pending) <= thread->begin_ns;) {
        /* The last frame's report may include the game's teardown, which the frame does not. */
        const int64_t frame_ns = pending->hitch.frame_ns;
        const bool is_same_frame = get_begin_ns(pending) == thread->begin_ns &&
                                   thread->end_ns - thread->begin_ns <= frame_ns + frame_ns / 4 &&
                                   stall->frame_serial != history->evidence.ignored_serial;
        explain_hitch(history, source, pending, is_same_frame ? stall : nullptr);
    }
}

/* Returns false if the message must wait for a frame that has not been stored yet. */
static bool apply_message(pclk_session *session, const pclk_evidence_source *source,
                          pclk_evidence_message *message)
{
    pclk_history *history = session->history;
    if (message->is_stall) {
        const uint64_t serial = message->stall.frame_serial;
        if (serial > history->timelines[history->newest_timeline].closed.serial &&
            serial <= history->newest_serial)
            return false;
        apply_stall(history, source, &message->stall);
        return true;
    }
    if (message->kind == PCLK_ITEM_STACK_BATCH) {
        message->batch.begin_ns -= session->host.frames->origin_ns;
        message->batch.end_ns -= session->host.frames->origin_ns;
    }
    const pclk_item item = {
        .kind = message->kind, .head = &message->batch, .tail = message->stack_samples};
    if (!pclk_history_add_samples(history, &item))
        pclk_diag_report(session->host.diags, PCLK_DIAG_OUT_OF_MEMORY, "for stack samples");
    return true;
}

/* Returns whether a hitch still awaits its report. */
static bool collect_evidence(pclk_session *session, const pclk_evidence_source *source)
{
    pclk_history *history = session->history;
    pclk_evidence_buffers *buffers = &history->evidence;
    const bool should_sample = session->is_sampling_requested && pclk_session_is_capturing(session);
    if (should_sample != buffers->is_sampling)
        source->set_sampling(buffers->is_sampling = should_sample);

    /* Takes the lock only when there is work, because frames are not stored while it is held. */
    while (buffers->has_message || source->poll(&buffers->message)) {
        pclk_mutex_lock(&history->lock);
        buffers->has_message = !apply_message(session, source, &buffers->message);
        pclk_mutex_unlock(&history->lock);
        if (buffers->has_message)
            break;
    }
    if (history->hitches.pending_count == 0)
        return false;
    const int64_t timeout_ns = source->is_connected() ? REPORT_TIMEOUT_NS : 0;
    const int64_t now_ns = pclk_os_get_time_ns();
    pclk_mutex_lock(&history->lock);
    pclk_pending_hitch *pending;
    while ((pending = pclk_hitch_recorder_find_unexplained(&history->hitches)) &&
           !buffers->has_message &&
           now_ns - get_begin_ns(pending) - pending->hitch.frame_ns >= timeout_ns)
        explain_hitch(history, source, pending, nullptr);
    pclk_history_record_hitches(history, !pclk_session_is_capturing(session) &&
                                             !pclk_queue_peek(&history->pending_frames));
    pclk_mutex_unlock(&history->lock);
    return pending != nullptr;
}

void pclk_session_collect_evidence(pclk_session *session)
{
    const pclk_evidence_source *source = pclk_session_get_evidence_source(session);
    if (source)
        collect_evidence(session, source);
}

void pclk_session_finish_evidence(pclk_session *session)
{
    const pclk_evidence_source *source = pclk_session_get_evidence_source(session);
    if (!source)
        return;
    pclk_history *history = pclk_session_lock_history(session);
    pclk_mutex_unlock(&history->lock);
    const int64_t start_ns = pclk_os_get_time_ns();
    const int64_t min_wait_ns = history->evidence.is_sampling ? LAST_SAMPLES_DELAY_NS : 0;
    for (int64_t elapsed_ns = 0; (collect_evidence(session, source) || elapsed_ns < min_wait_ns) &&
                                 elapsed_ns <= REPORT_TIMEOUT_NS;
         elapsed_ns = pclk_os_get_time_ns() - start_ns)
        pclk_os_sleep_ns(FINISH_POLL_INTERVAL_NS);
    session->is_sampling_requested = false;
}
