#include "session/live.h"

#include "export/live_region.h"
#include "session/background_thread.h"

#include <stdlib.h>

void pclk_live_open(pclk_session *session)
{
    const int error = pclk_shared_memory_create(&session->live, sizeof(pclk_live_region));
    if (error) {
        pclk_diag_report(session->host.diags, PCLK_DIAG_NO_SHARED_MEMORY, strerror(error));
        return;
    }
    pclk_live_region *region = session->live.memory;
    region->version = PCLK_LIVE_VERSION;
    pclk_copy_text(region->app, sizeof region->app, session->app);
    region->magic = PCLK_LIVE_MAGIC;
}

void pclk_live_close(pclk_session *session)
{
    pclk_live_region *region = session->live.memory;
    if (region)
        region->magic = 0;
    pclk_shared_memory_close(&session->live);
}

void pclk_live_update_heartbeat(pclk_session *session)
{
    pclk_live_region *region = session->live.memory;
    if (!region)
        return;
    const uint32_t frame_count =
        atomic_load_explicit(&region->frame_heartbeat, memory_order_relaxed);
    atomic_store_explicit(&region->frame_heartbeat, frame_count + 1, memory_order_relaxed);
    /* While capture is on, the thread is already running. */
    if (PCLK_UNLIKELY(region->update_requested) && !pclk_session_is_capturing(session) &&
        pclk_mutex_try_lock(&session->control_lock)) {
        if (session->is_open)
            pclk_session_start_background_thread(session);
        if (!session->background_thread)
            region->update_requested = 0;
        pclk_mutex_unlock(&session->control_lock);
    }
}

static void run_reader_commands(pclk_session *session, pclk_live_region *region)
{
    /* Copied first, since the reader could change it while it is being parsed. */
    char request[sizeof region->request];
    memcpy(request, region->request, sizeof request);
    request[sizeof request - 1] = '\0';
    pclk_text reply = {};
    region->reply_status = session->host.run_commands(request, &reply);
    pclk_copy_text(region->reply, sizeof region->reply, pclk_get_message_string(&reply));
    pclk_text_free(&reply);
    region->mailbox = PCLK_MAILBOX_REPLIED;
}

bool pclk_live_serve_reader(pclk_session *session)
{
    pclk_live_region *region = session->live.memory;
    if (!region)
        return false;
    region->service_heartbeat++;
    uint32_t expected_state = PCLK_MAILBOX_REQUESTED;
    if (atomic_compare_exchange_strong(&region->mailbox, &expected_state, PCLK_MAILBOX_RUNNING))
        run_reader_commands(session, region);
    return atomic_exchange(&region->update_requested, 0) != 0;
}

void pclk_live_publish(pclk_session *session, const pclk_summary *summary)
{
    pclk_live_metrics *metrics = calloc(1, sizeof *metrics);
    if (!metrics)
        return;
    pclk_live_metrics_fill(summary, metrics);
    metrics->capturing = pclk_session_is_capturing(session);
    metrics->recording = session->is_writing[PCLK_OUTPUT_RECORDING];
    pclk_live_write(session->live.memory, metrics);
    free(metrics);
}
