/* The process-wide state behind the public functions. It is never freed: threads may be inside a
 * scope at any time, and call sites cache node IDs. Pages that are never written are not resident.
 */
#ifndef PCLK_API_INSTANCE_H
#define PCLK_API_INSTANCE_H

#include "api/entry_points.h"
#include "api/graphics.h"
#include "api/hotkeys.h"
#include "session/session.h"

/* Conditions that the game has set, which backends therefore do not override. */
constexpr unsigned PCLK_EXPLICIT_RESOLUTION = 1;
constexpr unsigned PCLK_EXPLICIT_PRESENT_MODE = 2;

typedef struct pclk_instance {
    pclk_threads threads;
    pclk_clock clock;

    pclk_mutex setup_lock; /* guards the creation of `nodes` and `gpu` */
    atomic_bool has_nodes;
    _Atomic(pclk_gpu_registry *) gpu;
    pclk_exit_hook thread_exit_hook;

    pclk_hotkeys hotkeys; /* guarded by the session's control lock */
    _Atomic unsigned pending_record_toggles;
    /* Guarded by the session's command lock. */
    uint64_t environment_hash; /* of the PASSCLOCK commands that the previous session ran */
    bool keeps_existing_files; /* while the same commands run again */

    _Atomic pclk_plugin frame_source;
    _Atomic(pclk_frame_callback) frame_callback;
    _Atomic unsigned explicit_conditions;
    _Atomic(pclk_display_probe) display_probe;
    _Atomic int64_t next_probe_ns;

    pclk_frames frames;
    pclk_gauges gauges;
    pclk_notes notes;
    pclk_nodes nodes;
} pclk_instance;

extern PCLK_HIDDEN pclk_instance pclk_process;
/* Separate, because its initialiser would move all of pclk_process into the data segment. */
extern PCLK_HIDDEN pclk_diags pclk_process_diags;
/* The session that pclk_init opens and pclk_shutdown closes. */
extern PCLK_HIDDEN pclk_session pclk_default_session;
/* The calling thread's slot. Until it claims one, a placeholder whose epoch is never current. */
extern PCLK_HIDDEN PCLK_THREAD_LOCAL pclk_thread *pclk_current_thread;

static inline uint32_t pclk_get_epoch(void)
{
    return __atomic_load_n(&pclk_capture_epoch_, __ATOMIC_ACQUIRE);
}

/* Returns the calling thread's slot, claiming it and updating its epoch as needed. NULL while
 * capture is off, or when all slots are in use. */
pclk_thread *pclk_instance_claim_thread(void);
/* NULL if the calling thread has no slot. */
pclk_thread *pclk_instance_find_thread(void);
/* The thread-exit hook. */
void pclk_instance_release_thread(void *thread);

/* False, with a diagnostic, unless `handle` is of `kind`, which is phase or plugin. */
bool pclk_validate_handle(pclk_node_id handle, pclk_node_kind kind);

/* Times an empty scope through the public calls. Capture must be on. 0 when out of memory. */
double pclk_instance_measure_scope_overhead_ns(void);

#endif
