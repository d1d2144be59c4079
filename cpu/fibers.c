#include "cpu/fibers.h"

/* A call is marked by complementing its address, which makes it odd and fails the fast path. */
static bool is_marked(uintptr_t stack_address)
{
    return stack_address & 1;
}

void pclk_fibers_discard_moved_scopes(pclk_thread *thread)
{
    pclk_call_stack *stack = &thread->scopes;
    while (!stack->untimed_count && stack->top != stack->calls &&
           is_marked(atomic_load_explicit(&stack->top->stack_address, memory_order_relaxed)))
        stack->top--;
}

/* Marks another thread's calls that began near `stack_address`, and returns whether any call near
 * it is marked. Only its owner may read a stack's depth, so this includes calls that have ended. */
static bool mark_calls(pclk_call_stack *stack, bool is_other_thread, uintptr_t stack_address)
{
    bool is_found = false;
    for (int depth = 1; depth <= PCLK_MAX_DEPTH; depth++) {
        _Atomic uintptr_t *stored = &stack->calls[depth].stack_address;
        uintptr_t address = atomic_load_explicit(stored, memory_order_relaxed);
        if (!address)
            break;
        if (is_marked(address))
            is_found |= pclk_is_same_stack(~address, stack_address);
        else if (is_other_thread && pclk_is_same_stack(address, stack_address))
            is_found |= atomic_compare_exchange_strong(stored, &address, ~address);
    }
    return is_found;
}

bool pclk_fibers_detect_moved_scope(const pclk_threads *threads, pclk_thread *thread,
                                    uintptr_t stack_address)
{
    pclk_fibers_discard_moved_scopes(thread);
    pclk_call_stack *stack = &thread->scopes;
    if (stack->untimed_count || pclk_call_is_on_stack(stack->top, stack_address))
        return false;
    /* Without a match, the end is merely far from its begin on one stack, or is unbalanced. The
     * thread's own open scopes are therefore no evidence. */
    bool has_moved = mark_calls(stack, false, stack_address);
    for (uint32_t index = 0; index < threads->used_slot_count; index++) {
        pclk_thread *other = pclk_threads_get_slot(threads, index);
        if (other != thread && other->system_id)
            has_moved |= mark_calls(&other->scopes, true, stack_address);
    }
    if (has_moved)
        pclk_diag_report(threads->diags, PCLK_DIAG_SCOPE_MOVED,
                         "it is not timed; end a fiber's scopes before the fiber is suspended");
    return has_moved;
}
