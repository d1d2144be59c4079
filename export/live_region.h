/* The shared memory through which `passclock top` and `ctl` communicate with a running game.
 *
 * Every field has the same size and offset in 32- and 64-bit processes, and neither side trusts
 * what the other wrote. Any change to the layout needs a new version. */
#ifndef PCLK_EXPORT_LIVE_REGION_H
#define PCLK_EXPORT_LIVE_REGION_H

#include "analysis/summary.h"

constexpr int PCLK_LIVE_MAGIC = 0x4b4c4350; /* "PCLK" */
constexpr int PCLK_LIVE_VERSION = 2;
constexpr int PCLK_LIVE_ROWS = 256;
constexpr int PCLK_LIVE_HITCHES = 4;
constexpr int PCLK_LIVE_REQUEST_BYTES = 8192;
constexpr int PCLK_LIVE_REPLY_BYTES = 1 << 20;

typedef struct pclk_live_row {
    char name[64], label[32];
    uint32_t list;
    uint16_t depth, at_noise_floor;
    uint64_t calls, cpu_fed_frames;
    double total, own, per_frame, share, own_share, last;
    pclk_series series;
} pclk_live_row;

/* The latest segment of the rolling window. */
typedef struct pclk_live_metrics {
    uint32_t row_count, omitted_row_count;
    uint32_t capturing, recording;
    uint32_t bound, present_mode, width, height;
    uint64_t frames, frames_with_samples, captured_frames, diagnostic_count, hitches;
    double refresh_hz, cap_hz;
    double seconds, fps, low_1_percent_fps, headroom, cpu_share, gpu_share;
    double unattributed_ms, unattributed_share;
    pclk_series frame, cpu_busy, gpu_busy, display_interval, display_latency;
    uint64_t dropped_frames;
    pclk_stutter_totals stutter;
    pclk_gpu_warnings gpu_warnings;
    char gpu[128], gpu_unmeasured[128], halted[128], verdict_thread[64], display_source[32];
    char worst_hitches[PCLK_LIVE_HITCHES][256];
    pclk_live_row rows[PCLK_LIVE_ROWS];
} pclk_live_metrics;

typedef enum pclk_mailbox_state {
    PCLK_MAILBOX_IDLE,
    PCLK_MAILBOX_REQUESTED, /* set by the reader, which may cancel it */
    PCLK_MAILBOX_RUNNING,   /* these two by the game */
    PCLK_MAILBOX_REPLIED
} pclk_mailbox_state;

typedef struct pclk_live_region {
    _Atomic uint32_t magic; /* written last, and cleared at shutdown */
    uint32_t version;
    _Atomic uint32_t frame_heartbeat;   /* incremented on every frame, even with capture off */
    _Atomic uint32_t service_heartbeat; /* incremented at 10 Hz once the game serves readers */
    _Atomic uint32_t update_requested;  /* set by a reader; the game clears it and publishes */
    _Atomic uint32_t mailbox;
    uint32_t reply_status;
    _Atomic uint32_t sequence; /* a seqlock: odd while the metrics are being written */
    char app[128];
    _Atomic uint32_t metrics[sizeof(pclk_live_metrics) / sizeof(uint32_t)];
    char request[PCLK_LIVE_REQUEST_BYTES];
    char reply[PCLK_LIVE_REPLY_BYTES];
} pclk_live_region;

/* Sets every member of zero-initialised `metrics` except `capturing` and `recording`. */
void pclk_live_metrics_fill(const pclk_summary *summary, pclk_live_metrics *metrics);

/* One writer. Never waits. */
void pclk_live_write(pclk_live_region *region, const pclk_live_metrics *metrics);

#endif
