#include "cli/validate/conditions.h"

/* clang-format off */
#define LIGHT_THEN_HEAVY {{"light", WORK_DRAW, 3}, {"heavy", WORK_DRAW, 4}}
/* clang-format on */

/* The quick ones that expose most wrong strategies come first. */
const test_condition conditions[CONDITION_COUNT] = {
    {.key = "uncapped", .title = "uncapped", .passes = LIGHT_THEN_HEAVY, .verdict = PCLK_BOUND_GPU},
    {.key = "shared_target",
     .title = "shared target",
     .passes = LIGHT_THEN_HEAVY,
     .shares_target = true,
     .verdict = PCLK_BOUND_GPU},
    {.key = "compute",
     .title = "compute",
     .passes = {{"draw", WORK_DRAW, 3}, {"compute", WORK_COMPUTE, 4}},
     .verdict = PCLK_BOUND_GPU},
    {.key = "twice_the_work",
     .title = "twice the work",
     .passes = {{"once", WORK_DRAW, 3}, {"twice", WORK_DRAW, 6}},
     .checks_doubling = true,
     .verdict = PCLK_BOUND_GPU},
    {.key = "limiter_60",
     .title = "60 Hz limiter",
     .passes = LIGHT_THEN_HEAVY,
     .pacing = PACING_DECLARED_LIMITER,
     .limit_hz = 60,
     .verdict = PCLK_BOUND_LIMITER},
    {.key = "limiter_32",
     .title = "32 Hz limiter",
     .passes = LIGHT_THEN_HEAVY,
     .pacing = PACING_HIDDEN_LIMITER,
     .limit_hz = 32,
     .verdict = PCLK_BOUND_LIMITER},
    {.key = "sleep_between_passes",
     .title = "sleep between",
     .passes = LIGHT_THEN_HEAVY,
     .pacing = PACING_DECLARED_LIMITER,
     .limit_hz = 60,
     .sleep_ms = 7, /* it outlasts the first pass, so that the GPU sits idle */
     .verdict = PCLK_BOUND_LIMITER},
    {.key = "cpu_load",
     .title = "CPU load",
     .passes = LIGHT_THEN_HEAVY,
     .cpu_ms = 20, /* enough even where a software driver shares the cores */
     .verdict = PCLK_BOUND_CPU},
    {.key = "vsync",
     .title = "vsync",
     .passes = LIGHT_THEN_HEAVY,
     .pacing = PACING_VSYNC,
     .verdict = PCLK_BOUND_VSYNC},
};
