#include "inject/display/frames.h"

#include "api/graphics.h"

constexpr int64_t PENDING = -3;
/* A slot is reused only long after its frame has stopped waiting. */
constexpr int SLOT_COUNT = 8 * PCLK_MAX_PENDING_FRAMES;

typedef struct slot {
    _Atomic uint64_t serial;
    _Atomic int64_t present_ns, outcome;
} slot;

static slot slots[SLOT_COUNT];
static atomic_flag has_added_source = ATOMIC_FLAG_INIT;

/* Guarded by the history lock. */
static uint64_t collected_serial;
static int64_t last_display_ns; /* 0 if a frame since then has no known outcome */

static int64_t get_outcome(uint64_t serial)
{
    const slot *entry = &slots[serial % SLOT_COUNT];
    return entry->serial == serial ? entry->outcome : DISPLAY_UNKNOWN;
}

static bool has_pending_results(void *, uint64_t serial)
{
    return get_outcome(serial) == PENDING;
}

static pclk_late_results collect_results(void *, uint64_t serial, pclk_frame *frame, pclk_span *)
{
    const int64_t outcome = get_outcome(serial);
    if (serial != collected_serial + 1)
        last_display_ns = 0;
    collected_serial = serial;
    if (outcome == DISPLAY_DROPPED) {
        frame->flags |= PCLK_FRAME_DISPLAY_DROPPED;
    } else if (outcome < 0) {
        last_display_ns = 0;
    } else {
        /* A negative difference, from a source with a wrong clock, reads as unmeasured. */
        frame->display_latency_ns = outcome - slots[serial % SLOT_COUNT].present_ns;
        if (last_display_ns)
            frame->display_interval_ns = outcome - last_display_ns;
        last_display_ns = outcome;
    }
    return (pclk_late_results){};
}

uint64_t display_begin_present(const char *source)
{
    const uint64_t serial = pclk_instance_get_open_frame_serial();
    if (!serial)
        return 0;
    if (!atomic_flag_test_and_set(&has_added_source))
        pclk_instance_add_result_source(
            (pclk_result_source){.timeout_frames = PCLK_MAX_PENDING_FRAMES,
                                 .has_pending_results = has_pending_results,
                                 .collect_results = collect_results});
    pclk_instance_set_display_source(source);
    slot *entry = &slots[serial % SLOT_COUNT];
    entry->present_ns = pclk_os_get_time_ns();
    entry->outcome = PENDING;
    entry->serial = serial;
    return serial;
}

void display_set_outcome(uint64_t serial, int64_t outcome)
{
    slot *entry = &slots[serial % SLOT_COUNT];
    if (entry->serial == serial)
        entry->outcome = outcome;
}
