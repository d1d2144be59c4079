#include "session/thread_sampling.h"

constexpr int FRAME_POLL_INTERVAL_NS = 30'000'000; /* while no frame is open */

#ifdef __linux__
static const pclk_thread_reader system_reader = {
    pclk_thread_enumerate,    pclk_thread_read_times, pclk_thread_read_status,
    pclk_thread_read_details, pclk_thread_read_wait,  pclk_thread_read_process_cpu_ns};
#else
static const pclk_thread_reader system_reader = {};
#endif

static pclk_late_results collect_thread_samples(void *monitor, uint64_t, pclk_frame *frame,
                                                pclk_span *)
{
    pclk_late_results results = {};
    results.samples =
        pclk_thread_monitor_make_samples(monitor, frame->frame_ns, &results.sample_count);
    return results;
}

bool pclk_session_create_thread_monitor(pclk_session *session, pclk_history *history)
{
    session->thread_monitor =
        pclk_thread_monitor_create(session->host.frames->threads, &system_reader);
    /* With a timeout of 0 frames, no frame waits for this source. */
    return session->thread_monitor &&
           pclk_history_add_source(history,
                                   (pclk_result_source){.context = session->thread_monitor,
                                                        .collect_results = collect_thread_samples});
}

/* Returns the delay until the next call. */
static int64_t sample_threads(pclk_session *session)
{
    const pclk_session_host *host = &session->host;
    if (!pclk_session_is_capturing(session) || host->clock->source.now_ns) {
        pclk_thread_monitor_reset(session->thread_monitor);
        return INT64_MAX;
    }
    const pclk_thread *frame_thread = host->frames->frame_thread;
    const uint64_t frame_serial = host->frames->open_serial;
    if (!frame_thread || !frame_serial)
        return FRAME_POLL_INTERVAL_NS;
    return pclk_thread_monitor_poll(
        session->thread_monitor,
        &(pclk_monitor_input){.now_ns = pclk_os_get_time_ns(),
                              .frame_serial = frame_serial,
                              .frame_thread_id = frame_thread->system_id,
                              .is_in_present_or_wait =
                                  frame_thread->activity != PCLK_ACTIVITY_WORK});
}

bool pclk_session_wait_and_sample_threads(pclk_session *session, pclk_os_thread *self,
                                          int64_t timeout_ns)
{
    if (!system_reader.enumerate)
        return pclk_os_thread_wait(self, timeout_ns);
    const int64_t deadline_ns = pclk_os_get_time_ns() + timeout_ns;
    for (int64_t now_ns = deadline_ns - timeout_ns; now_ns < deadline_ns;) {
        if (now_ns >= session->next_thread_sample_ns) {
            const int64_t delay_ns = sample_threads(session);
            session->next_thread_sample_ns = now_ns + PCLK_MIN(delay_ns, timeout_ns);
        }
        const int64_t wake_ns = PCLK_MIN(session->next_thread_sample_ns, deadline_ns);
        if (!pclk_os_thread_wait(self, wake_ns - now_ns))
            return false;
        now_ns = pclk_os_get_time_ns();
        if (now_ns < wake_ns) /* it was woken */
            break;
    }
    return true;
}
