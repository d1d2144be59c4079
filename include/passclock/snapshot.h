/* Everything that the overlay shows, summarised once, for a game's own UI.
 *
 * A snapshot is immutable, may be read from any thread, and stays valid until it is destroyed, even
 * after pclk_shutdown. Times are milliseconds, shares are fractions of the frame, and an unmeasured
 * value is NaN or has n == 0. Strings are never NULL, and hold the game's names unescaped.
 *
 * Later releases append members to these structures and add lists. So use them only through the
 * pointers that the library provides, and do not allocate them or index arrays of them. */
#ifndef PASSCLOCK_SNAPSHOT_H
#define PASSCLOCK_SNAPSHOT_H

#include <passclock/query.h>

PCLK_DECLS_BEGIN

/* One value per frame. Bin i counts [i, i + 1) * bin_width; the last also counts all above.
 * bin_count is 0 if there are no values, and over PCLK_OVER_CAPTURE. */
typedef struct pclk_histogram {
    pclk_stats stats;
    double bin_width;
    uint32_t bin_count;
    const uint32_t *bins;
} pclk_histogram;

typedef struct pclk_snapshot_row {
    const char *name;     /* "physics" */
    const char *path;     /* "update/physics" */
    const char *label;    /* a scope's or function's thread, a plugin's kind, or "" */
    int32_t parent_index; /* in its list; -1 for a root */
    uint32_t depth;       /* 0 for a root */
    uint64_t calls;       /* 0: unmeasured */
    double total, own;    /* as in pclk_figure */
    double per_frame;     /* total / frames, including those in which it did not run */
    double last;          /* in the latest frame; NaN if it did not run there */
    double share, own_share;
    const pclk_histogram *histogram; /* over the frames in which it ran */
    bool at_noise_floor;             /* a call is within 3x of an empty scope */
    bool is_upper_bound;             /* the pass's time often includes waiting for CPU commands */
} pclk_snapshot_row;

typedef struct pclk_snapshot_list {
    const char *key;   /* as in `report --json`: "passes" */
    const char *title; /* "GPU passes, ms" */
    bool is_time;      /* else its values are counts or levels, and it has no shares */
    uint32_t row_count;
    const pclk_snapshot_row *const *rows; /* in preorder */
} pclk_snapshot_list;

typedef struct pclk_snapshot_hitch {
    uint64_t frame;
    double frame_ms;
    double median_ms;        /* of the frames before it */
    const char *cause_kind;  /* as in `report --json`: "compile", "lock", "unknown" and so on */
    const char *cause;       /* the object or function, else node_path */
    double cause_ms;         /* the part of the frame that the cause explains */
    const char *node_path;   /* the scope, phase or pass whose time increased most, or "" */
    const char *thread;      /* of the cause, or "" */
    const char *description; /* the cause in one line, as in the text report */
    const char *note;        /* the frame's first note, or "" */
    uint32_t stack_depth;
    const char *const *stack; /* innermost first */
    bool is_loading;          /* it precedes the steady state at the start of the capture */
} pclk_snapshot_hitch;

typedef struct pclk_snapshot {
    uint64_t serial; /* unique in the process and never 0, as a key for caches */
    pclk_overview overview;
    const char *verdict;        /* "vsync-limited, 68% headroom" */
    const char *verdict_thread; /* the thread that sets the frame time, or "" */
    const char *conditions;     /* "1280x720, vsync at 60 Hz", or "" */
    const char *gpu_warning;    /* why GPU time is unmeasured or inexact, or "" */
    const pclk_histogram *frame, *cpu_busy, *gpu_busy, *display_interval, *display_latency;

    uint32_t recent_count; /* the interval's last frames, oldest first; 0 over PCLK_OVER_CAPTURE */
    const float *recent_frame_ms, *recent_cpu_busy_ms, *recent_gpu_busy_ms;

    uint32_t list_count;                    /* at least the PCLK_LIST_COUNT of its release */
    const pclk_snapshot_list *const *lists; /* indexed by pclk_list */

    /* Hitches cover the whole capture, whatever the interval. */
    uint64_t total_hitch_count;
    const char *stutter; /* "3 hitches lost 2235 ms: shader compile 1634 ms, lock 601 ms" */
    uint32_t hitch_count;
    const pclk_snapshot_hitch *const *hitches; /* the longest, longest first */
} pclk_snapshot;

/* Computes statistics, so it allocates and may wait for a command. Returns NULL if `over` is
 * invalid, outside pclk_init and pclk_shutdown, and when out of memory. Threads: any. */
PCLK_API const pclk_snapshot *pclk_snapshot_create(pclk_over over) PCLK_STUB(NULL);

/* `snapshot` may be NULL. */
PCLK_API void pclk_snapshot_destroy(const pclk_snapshot *snapshot) PCLK_STUB();

PCLK_DECLS_END

#endif
