/* The conditions under which timings are checked. Each is a small game's frame. */
#ifndef PCLK_CLI_VALIDATE_CONDITIONS_H
#define PCLK_CLI_VALIDATE_CONDITIONS_H

#include "cli/validate/device.h"

#include <passclock/query.h>

constexpr int CONDITION_COUNT = 9;
constexpr int PASS_COUNT = 2;

typedef enum frame_pacing {
    PACING_NONE,
    PACING_DECLARED_LIMITER,   /* the game calls pclk_set_frame_cap and marks its wait phase */
    PACING_UNDECLARED_LIMITER, /* the game only sleeps after the frame */
    PACING_VSYNC
} frame_pacing;

typedef struct pass_desc {
    const char *name;
    work_kind kind;
    uint32_t layer_count;
} pass_desc;

typedef struct test_condition {
    const char *key, *title;
    pass_desc passes[PASS_COUNT]; /* of unequal cost, to detect swapped or averaged results */
    frame_pacing pacing;
    double limit_hz;
    double cpu_ms;      /* busy-wait before the passes */
    double sleep_ms;    /* between the passes, with the first submitted */
    bool queues_frames; /* a sample of both passes spans two frames, one queued behind the other */
    bool shares_target; /* both passes are in one render pass */
    bool checks_doubling; /* the second pass must read twice the first */
    pclk_bound verdict;
} test_condition;

extern const test_condition conditions[CONDITION_COUNT];

#endif
