/* The checks' interface to a graphics API: work of a given cost, passclock's timer, and a window.
 */
#ifndef PCLK_CLI_VALIDATE_DEVICE_H
#define PCLK_CLI_VALIDATE_DEVICE_H

#include "api/shader_timing.h"

#include <passclock/gpu.h>

/* A fence wait that exceeds this is reported as a GPU hang. */
#define GPU_TIMEOUT_NS INT64_C(5000000000)

constexpr int TARGET_COUNT = 2;
constexpr int WORKGROUP_SIZE = 8; /* in x and in y */
constexpr int MAX_FRAME_TIMESTAMPS = 12;
constexpr int ERROR_MESSAGE_SIZE = 256;

typedef enum work_kind {
    WORK_DRAW,
    WORK_COMPUTE,
    WORK_KIND_COUNT
} work_kind;

/* Each of `layer_count` layers is extent * extent shader invocations of `iterations` loop steps. */
typedef struct gpu_work {
    work_kind kind;
    uint32_t extent; /* a multiple of WORKGROUP_SIZE, at most the targets' extent */
    uint32_t iterations, layer_count;
} gpu_work;

/* The host's clocks and delays. Tests substitute simulated ones. */
typedef struct host_clock {
    int64_t (*get_time_ns)(void);
    /* Both are NULL where CPU time advances only in scheduler ticks. */
    int64_t (*get_thread_cpu_ns)(void);
    int64_t (*get_process_cpu_ns)(void);
    void (*sleep_ns)(int64_t duration_ns);
    void (*spin_ns)(int64_t cpu_time_ns);
} host_clock;

host_clock get_system_clock(void);

/* The caller sets `api` and `clock`, and zeroes the rest. */
typedef struct test_device {
    const struct device_api *api;
    host_clock clock;
    bool has_compute;
    bool is_software;               /* it runs on the CPU */
    uint32_t rasteriser_count;      /* of a software driver: how many threads can run at once */
    char error[ERROR_MESSAGE_SIZE]; /* once set, every call except `close` may do nothing */
} test_device;

typedef struct device_api {
    /* `close` follows `open`, even if that failed. */
    void (*open)(test_device *self);
    void (*close)(test_device *self);
    void (*resize_targets)(test_device *self, uint32_t extent);

    /* passclock's public API. The device is idle when the timer is created or destroyed. */
    bool (*create_timer)(test_device *self, pclk_strategy strategy);
    void (*destroy_timer)(test_device *self);
    void (*begin_pass)(test_device *self, const char *name);
    void (*end_pass)(test_device *self);
    void (*collect_results)(test_device *self);
    /* As a hook does before each draw of a detailed frame. */
    void (*report_draw)(test_device *self, const pclk_shader_draw *draw);

    /* Draws of at most `extent` go between these two, and compute work outside them. */
    void (*begin_target)(test_device *self, uint32_t target, uint32_t extent);
    void (*end_target)(test_device *self);
    void (*record_commands)(test_device *self, const gpu_work *work);

    /* Submits the recorded commands without waiting. */
    void (*submit)(test_device *self);
    /* Submits, then waits for the previous frame, as a game with two frames in flight does. */
    void (*submit_and_throttle)(test_device *self);
    /* Submits, then waits for completion. It polls a hardware GPU, because a thread wakes more
     * slowly from a long wait than from a short one, and that delay would be measured as work. */
    void (*submit_and_wait)(test_device *self);
    /* Like `submit_and_wait`, but also waits for the timer's own submissions. */
    void (*wait_idle)(test_device *self);

    /* Returns NULL, or the reason why vsync is unavailable. The device is idle for both calls. */
    const char *(*show_window)(test_device *self, double *refresh_hz);
    void (*hide_window)(test_device *self);
    /* Begin and end a frame while the window is shown. Either may block for vsync. */
    void (*acquire_image)(test_device *self);
    void (*present_image)(test_device *self);

    /* Raw timestamps, for the frame-spanning query that passclock is compared with. `read_span_ms`
     * waits for the results, and returns the time from timestamp `index` to the next, or NaN. */
    void (*write_timestamp)(test_device *self, uint32_t index);
    double (*read_span_ms)(test_device *self, uint32_t index);
} device_api;

extern const device_api gl_device_api, vulkan_device_api;

/* Does nothing if `error` is already set. */
PCLK_PRINTF(2, 3) void device_set_error(test_device *self, const char *format, ...);

static inline bool device_is_ok(const test_device *self)
{
    return self->error[0] == '\0';
}

static inline double device_get_time_ms(const test_device *self)
{
    return (double)self->clock.get_time_ns() * 1e-6;
}

static inline bool device_can_continue(const test_device *self, double deadline_ms)
{
    return device_is_ok(self) && device_get_time_ms(self) < deadline_ms;
}

#endif
