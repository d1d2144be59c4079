/* The public calls for frames, phases and their labels. */
#include "api/instance.h"
#include "cpu/phases.h"
#include "session/capture.h"

void pclk_frame_begin(void)
{
    const pclk_frame_callback callback =
        atomic_load_explicit(&pclk_process.frame_callback, memory_order_acquire);
    if (PCLK_UNLIKELY(callback))
        callback();
    pclk_session_begin_frame(&pclk_default_session);
}

void pclk_frame_end(void)
{
    if (pclk_get_epoch() && pclk_mutex_try_lock(&pclk_default_session.frame_lock)) {
        pclk_frames_end(&pclk_process.frames);
        pclk_mutex_unlock(&pclk_default_session.frame_lock);
    }
}

void pclk_tag(const char *name)
{
    pclk_process.frames.labels.tag =
        name && name[0] ? pclk_node_intern(pclk_instance_get_nodes(), PCLK_NODE_TAG, 0, name) : 0;
}

pclk_phase pclk_phase_register(const char *name)
{
    return pclk_node_intern(pclk_instance_get_nodes(), PCLK_NODE_PHASE, 0, name);
}

bool pclk_validate_handle(pclk_node_id handle, pclk_node_kind kind)
{
    if (PCLK_LIKELY(pclk_node_get_kind(&pclk_process.nodes, handle) == kind))
        return true;
    char detail[32];
    pclk_format(detail, sizeof detail, "%s is %u", kind == PCLK_NODE_PHASE ? "phase" : "plugin",
                (unsigned)handle);
    pclk_diag_report(&pclk_process_diags, PCLK_DIAG_BAD_HANDLE, detail);
    return false;
}

/* The calling thread, if it may use `phase` now. */
static pclk_thread *get_thread_for_phase(pclk_phase phase)
{
    const pclk_thread *opener =
        atomic_load_explicit(&pclk_process.frames.frame_thread, memory_order_acquire);
    if (!opener)
        return nullptr;
    if (PCLK_UNLIKELY(opener != pclk_current_thread)) {
        pclk_diag_report(&pclk_process_diags, PCLK_DIAG_WRONG_THREAD,
                         "use a scope on other threads");
        return nullptr;
    }
    return pclk_validate_handle(phase, PCLK_NODE_PHASE) ? pclk_current_thread : nullptr;
}

void(pclk_phase_begin)(pclk_phase phase)
{
    pclk_thread *thread = get_thread_for_phase(phase);
    if (thread)
        pclk_phases_begin(&pclk_process.threads, thread, phase, phase == PCLK_PHASE_PRESENT);
}

void pclk_instance_begin_present_wait_phase(pclk_phase phase)
{
    pclk_thread *thread = get_thread_for_phase(phase);
    if (thread)
        pclk_phases_begin(&pclk_process.threads, thread, phase, true);
}

void(pclk_phase_end)(pclk_phase phase)
{
    pclk_thread *thread = get_thread_for_phase(phase);
    if (thread)
        pclk_phases_end(&pclk_process.threads, thread, phase);
}

void pclk_set_frame_cap(double hz)
{
    pclk_labels_set_cap(&pclk_process.frames.labels, hz);
}

void pclk_set_present_mode(pclk_present_mode mode, double refresh_hz)
{
    pclk_process.explicit_conditions |= PCLK_EXPLICIT_PRESENT_MODE;
    pclk_labels_set_present_mode(&pclk_process.frames.labels, mode, refresh_hz);
}

void pclk_set_resolution(int width, int height)
{
    pclk_process.explicit_conditions |= PCLK_EXPLICIT_RESOLUTION;
    pclk_labels_set_resolution(&pclk_process.frames.labels, width, height);
}

void pclk_set_display_probe(pclk_display_probe probe)
{
    pclk_process.display_probe = probe;
}
