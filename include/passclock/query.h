/* Reads the metrics that the overlay and dump show, for a game's own UI.
 *
 * These calls compute statistics, so they allocate and may wait for a command. Threads: any. */
#ifndef PASSCLOCK_QUERY_H
#define PASSCLOCK_QUERY_H

#include <passclock/base.h>

PCLK_DECLS_BEGIN

/* Over one value per frame: milliseconds for times. n == 0 means unmeasured. Percentiles are
 * nearest rank. */
typedef struct pclk_stats {
    uint64_t n;
    double min, mean, p50, p95, p99, max;
} pclk_stats;

/* What sets the frame time. */
typedef enum pclk_bound {
    PCLK_BOUND_UNKNOWN = 0,
    PCLK_BOUND_CPU,
    PCLK_BOUND_GPU,
    PCLK_BOUND_VSYNC,
    PCLK_BOUND_LIMITER,
    PCLK_BOUND_WAITING
} pclk_bound;

/* Frames count once their GPU results arrive, or capture stops. Where conditions changed, only the
 * latest segment is read. */
typedef enum pclk_over {
    PCLK_OVER_LAST_FRAME,
    PCLK_OVER_WINDOW,  /* the rolling window; see the `window` command */
    PCLK_OVER_HISTORY, /* every frame in the ring */
    PCLK_OVER_CAPTURE  /* since the last reset, all segments; n, mean and max only, others NaN */
} pclk_over;

typedef enum pclk_list {
    PCLK_LIST_PHASES,
    PCLK_LIST_PASSES,
    PCLK_LIST_QUEUES,     /* busy time of each GPU queue */
    PCLK_LIST_PASS_STATS, /* pipeline statistics, as "pass/statistic" */
    PCLK_LIST_SCOPES,
    PCLK_LIST_PLUGINS,
    PCLK_LIST_FUNCTION_TREE,
    PCLK_LIST_FUNCTIONS, /* flat, most own time first */
    PCLK_LIST_COUNTERS,
    PCLK_LIST_GAUGES,
    PCLK_LIST_THREADS, /* CPU time of each thread, busiest first */
    PCLK_LIST_SHADERS, /* as "pass/shader", costliest first; only under `run --shaders` */
    PCLK_LIST_COUNT
} pclk_list;

/* A metric that is unmeasured is NaN. */
typedef struct pclk_overview {
    uint64_t frames;
    double fps, low_1_percent_fps;
    pclk_stats frame_ms, cpu_busy_ms, gpu_busy_ms;
    double cpu_share, gpu_share, headroom; /* fractions of the frame */
    pclk_bound bound;
} pclk_overview;

typedef struct pclk_figure {
    pclk_list list;
    char path[256];       /* "update/physics"; truncated to fit */
    uint64_t calls;       /* 0: unmeasured */
    double total;         /* milliseconds, a count, or a gauge's last value */
    double own;           /* total minus the children's */
    double share;         /* of the frame time; NaN for counts */
    pclk_stats per_frame; /* over the frames in which it ran */
    bool at_noise_floor;  /* a call is within 3x of an empty scope */
} pclk_figure;

PCLK_API pclk_status pclk_query_overview(pclk_over over, pclk_overview *overview)
    PCLK_STUB(PCLK_ERROR_UNSUPPORTED);

/* Fills in up to `capacity` figures whose path matches `pattern`, in which * is any run of
 * characters and ? any one; NULL matches all. Returns how many match, which may be more. */
PCLK_API size_t pclk_query(pclk_over over, const char *pattern, pclk_figure *figures,
                           size_t capacity) PCLK_STUB(0);

/* "cpu", "gpu", "vsync", "limiter", "waiting" or "unknown". */
PCLK_API const char *pclk_bound_name(pclk_bound bound) PCLK_STUB("unknown");

PCLK_DECLS_END

#endif
