/* Detects a scope that ends on another thread than it began on, because its fiber moved. A fiber is
 * identified by its stack, so each scope records the stack address at which it began. */
#ifndef PCLK_CPU_FIBERS_H
#define PCLK_CPU_FIBERS_H

#include "cpu/threads.h"

/* Addresses within this distance are taken to be on one stack. */
constexpr uintptr_t PCLK_SAME_STACK_BYTES = 16384;
/* For a call that is not a scope. It is even, like every address that is not marked. */
constexpr uintptr_t PCLK_NO_STACK_ADDRESS = 2;

#define PCLK_GET_STACK_ADDRESS() ((uintptr_t)__builtin_frame_address(0))

static inline bool pclk_is_same_stack(uintptr_t a, uintptr_t b)
{
    return a - b + PCLK_SAME_STACK_BYTES < 2 * PCLK_SAME_STACK_BYTES;
}

static inline bool pclk_call_is_on_stack(const pclk_open_call *call, uintptr_t stack_address)
{
    return pclk_is_same_stack(atomic_load_explicit(&call->stack_address, memory_order_relaxed),
                              stack_address);
}

static inline void pclk_call_set_stack_address(pclk_open_call *call, uintptr_t stack_address)
{
    atomic_store_explicit(&call->stack_address, stack_address, memory_order_relaxed);
}

/* Discards the calling thread's innermost scopes that are marked as having ended elsewhere. */
void pclk_fibers_discard_moved_scopes(pclk_thread *thread);

/* Call before a scope is ended at `stack_address`. If its fiber has moved, this reports the fault,
 * marks the fiber's open scopes and returns true; no scope must then be ended. */
bool pclk_fibers_detect_moved_scope(const pclk_threads *threads, pclk_thread *thread,
                                    uintptr_t stack_address);

#endif
