/* Nested timed calls: scopes, plugin slots and functions. All functions act on the calling thread's
 * own pclk_thread.
 *
 * The inline functions are the fast path. They return false, without side effects, when the
 * out-of-line slow path is needed. */
#ifndef PCLK_CPU_CALLS_H
#define PCLK_CPU_CALLS_H

#include "cpu/fibers.h"

/* The token of every scope. A plugin slot's token is its node, and a function's is its address. */
extern const char pclk_scope_token;

/* `node` is 0 if the node table is full; the call and its nested calls are then not timed. */
void pclk_call_begin(const pclk_threads *threads, pclk_thread *thread, pclk_call_stack *stack,
                     pclk_node_id node, const void *token, uintptr_t stack_address);

/* Ends the innermost call with `token`, and any calls still open inside it. Returns the number of
 * calls ended, so any value but 1 is unbalanced. */
uint32_t pclk_call_end(const pclk_threads *threads, pclk_thread *thread, pclk_call_stack *stack,
                       const void *token);

/* Returns whether a new call would be timed, and therefore needs a node. */
static inline bool pclk_call_has_capacity(const pclk_call_stack *stack)
{
    return !stack->untimed_count && stack->top != &stack->calls[PCLK_MAX_DEPTH];
}

void pclk_plugin_open(const pclk_threads *threads, pclk_thread *thread, pclk_node_id plugin);

/* Ends a scope or plugin slot, and reports it if that is unbalanced. */
void pclk_scope_close(const pclk_threads *threads, pclk_thread *thread, const void *token);

/* Called by the frame thread at the start of each frame, to detect scopes that are never ended. */
void pclk_scopes_check_frame(const pclk_threads *threads, pclk_thread *thread);

static inline pclk_open_call *pclk_call_push(pclk_call_stack *stack, pclk_node_id node,
                                             const void *token)
{
    pclk_open_call *call = ++stack->top;
    call->node = node;
    call->token = token;
    return call;
}

static inline void pclk_call_pop(pclk_thread *thread, pclk_call_stack *stack, int64_t end_ticks,
                                 int64_t ticks)
{
    const pclk_node_id node = (stack->top--)->node;
    pclk_thread_log_call(thread, node, end_ticks, ticks);
    pclk_thread_add(thread, node, ticks);
}

/* Returns whether pclk_call_begin_fast may be used. stack->top is valid only if it is true. */
static inline bool pclk_call_can_begin_fast(const pclk_call_stack *stack, uint32_t epoch)
{
    return PCLK_LIKELY(stack->fast_key == ~epoch && stack->top != &stack->calls[PCLK_MAX_DEPTH]);
}

static inline void pclk_call_begin_fast(pclk_call_stack *stack, pclk_node_id node,
                                        const void *token)
{
    pclk_open_call *call = pclk_call_push(stack, node, token);
    call->begin_ticks = pclk_os_read_counter();
}

/* `key` is the call's node key, with stack->top as the parent. */
static inline bool pclk_call_try_begin(const pclk_nodes *nodes, pclk_call_stack *stack,
                                       uint64_t key, const void *token)
{
    const pclk_node_id node = pclk_node_peek(nodes, key);
    if (PCLK_UNLIKELY(!node))
        return false;
    pclk_call_begin_fast(stack, node, token);
    return true;
}

static inline bool pclk_call_try_end(pclk_thread *thread, pclk_call_stack *stack, uint32_t epoch,
                                     const void *token, uintptr_t stack_address)
{
    const int64_t now = pclk_os_read_counter();
    if (PCLK_UNLIKELY(stack->fast_key != ~epoch || stack->top->token != token))
        return false;
    if (stack_address != PCLK_NO_STACK_ADDRESS &&
        PCLK_UNLIKELY(!pclk_call_is_on_stack(stack->top, stack_address)))
        return false;
    const int64_t ticks = now - stack->top->begin_ticks;
    if (PCLK_UNLIKELY(ticks < 0))
        return false;
    pclk_call_pop(thread, stack, now, ticks);
    return true;
}

#endif
