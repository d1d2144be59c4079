/* Declarations shared by gl.h and vulkan.h. */
#ifndef PASSCLOCK_GPU_H
#define PASSCLOCK_GPU_H

#include <passclock/base.h>

/* How timestamps are written around a pass. No strategy is accurate on every driver. One that the
 * API lacks is treated as AUTO, with a diagnostic. */
typedef enum pclk_strategy {
    PCLK_STRATEGY_AUTO = 0,    /* cached by `passclock validate`, else the driver's default */
    PCLK_STRATEGY_PLAIN,       /* a timestamp at each end, after all earlier work; cheapest */
    PCLK_STRATEGY_FLUSH,       /* GL: plain, with a flush after each timestamp */
    PCLK_STRATEGY_SPARE_STAMP, /* Vulkan: plain, with an unread timestamp after the first */
    PCLK_STRATEGY_TOP_OF_PIPE  /* Vulkan: begins before semaphore waits; only for comparison */
} pclk_strategy;

enum {
    PCLK_DEFAULT_MAX_PASSES = 1024, /* in one frame on one queue */
    PCLK_MAX_PASSES = 4096,
    PCLK_MAX_PASS_DEPTH = 32
};

/* For block-scoped passes. PCLK_DEFINE_GUARD_ defines a guard type for `state_type`, and
 * PCLK_GUARD_ declares one, which passes its state to `end_function` at the end of the block. */
#ifdef __cplusplus
#define PCLK_DEFINE_GUARD_(state_type, end_function)                                              \
    struct state_type##guard_ {                                                                   \
        state_type state;                                                                         \
        PCLK_INLINE_ explicit state_type##guard_(state_type initial_state) : state(initial_state) \
        {                                                                                         \
        }                                                                                         \
        PCLK_INLINE_ ~state_type##guard_()                                                        \
        {                                                                                         \
            end_function(&state);                                                                 \
        }                                                                                         \
        state_type##guard_(const state_type##guard_ &) = delete;                                  \
        state_type##guard_ &operator=(const state_type##guard_ &) = delete;                       \
    };
#define PCLK_GUARD_(state_type, end_function, state) \
    const state_type##guard_ PCLK_LOCAL_(pclk_pass_, __LINE__)(state)
#else
#define PCLK_DEFINE_GUARD_(state_type, end_function)
#define PCLK_GUARD_(state_type, end_function, state)                                        \
    __attribute__((cleanup(end_function), unused)) const state_type PCLK_LOCAL_(pclk_pass_, \
                                                                                __LINE__) = state
#endif

#endif
