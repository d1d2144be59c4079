#include "session/capture.h"

#include "session/background_thread.h"
#include "session/evidence.h"
#include "session/live.h"

/* An occasional unbalanced end corrupts one metric. After this many, no metric is reliable. */
constexpr int MAX_CORRUPTING_FAULTS = 256;

pclk_capture_position pclk_session_get_time(const pclk_session *session)
{
    return (pclk_capture_position){.ns = pclk_session_is_capturing(session)
                                             ? pclk_clock_read_ns(session->host.clock) -
                                                   session->host.frames->origin_ns
                                             : session->stopped_at_ns,
                                   .frames_begun = session->host.frames->frame_count};
}

/* Requires the frame lock, with capture on. */
static void cross_frame_boundary(pclk_session *session, pclk_thread *caller, pclk_boundary boundary)
{
    const pclk_frames *frames = session->host.frames;
    const uint64_t foreign_serial =
        boundary != PCLK_BOUNDARY_NEXT && caller != frames->frame_thread ? frames->open_serial : 0;
    pclk_closed_frame closed;
    if (pclk_frames_advance(session->host.frames, caller, boundary, &closed))
        pclk_history_submit(session->history, &closed, &session->host.frames->set);
    pclk_session_mark_boundary(session, foreign_serial);
}

static void disable_capture(pclk_session *session, pclk_thread *caller, pclk_boundary boundary)
{
    cross_frame_boundary(session, caller, boundary);
    session->stopped_at_ns = pclk_session_get_time(session).ns;
    session->boundaries_until_stop = 0;
    __atomic_store_n(session->host.capture_epoch, 0, __ATOMIC_RELEASE);
}

static bool should_stop_capture(pclk_session *session)
{
    if (session->host.diags->corruption_count > MAX_CORRUPTING_FAULTS) {
        session->halt_cause = (pclk_diag)session->host.diags->last_corrupting_code;
        pclk_diag_report(session->host.diags, PCLK_DIAG_CAPTURE_HALTED,
                         pclk_diag_get_text(session->halt_cause));
        return true;
    }
    return session->boundaries_until_stop > 0 && --session->boundaries_until_stop == 0;
}

void pclk_session_begin_frame(pclk_session *session)
{
    if (!pclk_mutex_try_lock(&session->frame_lock))
        return;
    pclk_live_update_heartbeat(session);
    if (pclk_session_is_capturing(session)) {
        pclk_thread *caller = session->host.claim_thread();
        if (PCLK_UNLIKELY(should_stop_capture(session)))
            disable_capture(session, caller, PCLK_BOUNDARY_LAST);
        else
            cross_frame_boundary(session, caller, PCLK_BOUNDARY_NEXT);
    }
    pclk_mutex_unlock(&session->frame_lock);
}

void pclk_session_sample_memory(const pclk_session *session)
{
    const pclk_session_host *host = &session->host;
    const int64_t resident_bytes = pclk_os_get_resident_bytes();
    const int64_t gpu_bytes = pclk_gpu_registry_get_memory_bytes(host->gpu);
    if (resident_bytes >= 0)
        pclk_gauges_set(host->frames->gauges, host->nodes, "resident memory", resident_bytes);
    if (gpu_bytes >= 0)
        pclk_gauges_set(host->frames->gauges, host->nodes, "GPU memory", gpu_bytes);
}

pclk_history *pclk_session_lock_history(pclk_session *session)
{
    pclk_history *history = session->history;
    pclk_mutex_lock(&history->lock);
    pclk_history_flush(history, !pclk_session_is_capturing(session));
    return history;
}

void pclk_session_start_capture(pclk_session *session)
{
    session->capture_ends_with_recording = false;
    if (pclk_session_is_capturing(session))
        return;
    pclk_session_sample_memory(session);
    pclk_session_start_background_thread(session);

    pclk_mutex_lock(&session->frame_lock);
    session->halt_cause = PCLK_DIAG_NONE;
    session->host.diags->corruption_count = 0;
    session->host.frames->origin_ns =
        pclk_clock_read_ns(session->host.clock) - session->stopped_at_ns;
    /* A new epoch makes every thread discard its open scopes. */
    session->last_epoch = session->last_epoch % (PCLK_NO_EPOCH - 1) + 1;
    __atomic_store_n(session->host.capture_epoch, session->last_epoch, __ATOMIC_RELEASE);
    pclk_mutex_unlock(&session->frame_lock);
    if (session->scope_overhead_ns == 0)
        session->scope_overhead_ns = session->host.measure_scope_overhead_ns();
}

void pclk_session_stop_capture(pclk_session *session, pclk_boundary boundary)
{
    pclk_mutex_lock(&session->frame_lock);
    if (pclk_session_is_capturing(session))
        disable_capture(session, session->host.find_thread(), boundary);
    pclk_mutex_unlock(&session->frame_lock);
    session->is_in_trigger_range = false;
}

void pclk_session_set_capture_limit(pclk_session *session, uint64_t frame_count,
                                    const char *range_name)
{
    session->boundaries_until_stop = frame_count ? frame_count + 1 : 0;
    pclk_copy_text(session->trigger_range, sizeof session->trigger_range, range_name);
    session->is_in_trigger_range = false;
}

void pclk_session_reset(pclk_session *session)
{
    pclk_history *history = session->history;
    /* Frame indices and times in a recording must keep increasing. */
    const bool restarts_numbering = !pclk_session_is_recording(session);
    if (restarts_numbering) {
        pclk_mutex_lock(&session->frame_lock);
        if (pclk_session_is_capturing(session))
            cross_frame_boundary(session, session->host.find_thread(), PCLK_BOUNDARY_STOP);
    }
    pclk_mutex_lock(&history->lock);
    pclk_history_flush(history, restarts_numbering);
    if (restarts_numbering) {
        session->host.frames->frame_count = 0;
        session->host.frames->origin_ns = pclk_clock_read_ns(session->host.clock);
        session->stopped_at_ns = 0;
        pclk_diags_reset(session->host.diags, session->host.diags->log,
                         session->host.diags->log_user);
    }
    pclk_history_clear(history, pclk_session_get_time(session));
    pclk_mutex_unlock(&history->lock);
    if (restarts_numbering)
        pclk_mutex_unlock(&session->frame_lock);
}

static bool is_trigger_range(const pclk_session *session, const char *name)
{
    char truncated_name[sizeof session->trigger_range];
    pclk_copy_text(truncated_name, sizeof truncated_name, name);
    return strcmp(session->trigger_range, truncated_name) == 0;
}

pclk_status pclk_session_begin_range(pclk_session *session, const char *name)
{
    if (is_trigger_range(session, name)) {
        pclk_session_start_capture(session);
        session->is_in_trigger_range = true;
    }
    pclk_history *history = pclk_session_lock_history(session);
    const pclk_status status = pclk_periods_open(&history->periods, PCLK_PERIOD_RANGE, name,
                                                 pclk_session_get_time(session));
    pclk_mutex_unlock(&history->lock);
    return status;
}

pclk_status pclk_session_end_range(pclk_session *session, const char *name)
{
    if (pclk_session_is_capturing(session))
        pclk_session_sample_memory(session);
    pclk_history *history = pclk_session_lock_history(session);
    pclk_periods *periods = &history->periods;
    pclk_running_period *range = pclk_periods_find_open(periods, PCLK_PERIOD_RANGE, name);
    const pclk_capture_position now = pclk_session_get_time(session);
    if (range && !pclk_session_is_capturing(session) && range->period.begin_ns == now.ns)
        pclk_periods_discard(periods, range); /* capture was off throughout */
    else if (range)
        pclk_periods_close(periods, range, nullptr, now);
    pclk_mutex_unlock(&history->lock);

    if (session->is_in_trigger_range && is_trigger_range(session, name)) {
        session->trigger_range[0] = '\0';
        pclk_session_stop_capture(session, PCLK_BOUNDARY_STOP);
    }
    return range ? PCLK_OK : PCLK_ERROR_INVALID;
}

pclk_status pclk_session_add_checkpoint(pclk_session *session, const char *name)
{
    pclk_session_sample_memory(session);
    pclk_history *history = pclk_session_lock_history(session);
    pclk_periods *periods = &history->periods;
    pclk_running_period *current_interval =
        pclk_periods_find_open(periods, PCLK_PERIOD_CHECKPOINT, nullptr);
    const pclk_capture_position now = pclk_session_get_time(session);
    const pclk_status status = pclk_periods_open(periods, PCLK_PERIOD_CHECKPOINT, "", now);
    if (status == PCLK_OK)
        pclk_periods_close(periods, current_interval, name, now);
    pclk_mutex_unlock(&history->lock);
    return status;
}
