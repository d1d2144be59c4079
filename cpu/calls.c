#include "cpu/calls.h"

/* A scope is considered leaked when the stack depth grows in this many consecutive frames. */
constexpr int LEAK_DETECTION_FRAMES = 4;

const char pclk_scope_token = 0;

static void set_untimed_count(const pclk_threads *threads, const pclk_thread *thread,
                              pclk_call_stack *stack, uint32_t untimed_count)
{
    stack->untimed_count = untimed_count;
    stack->fast_key = !untimed_count && threads->clock->uses_counter ? ~thread->epoch : 0;
}

void pclk_call_begin(const pclk_threads *threads, pclk_thread *thread, pclk_call_stack *stack,
                     pclk_node_id node, const void *token, uintptr_t stack_address)
{
    const bool too_deep = stack->top == &stack->calls[PCLK_MAX_DEPTH];
    if (too_deep)
        pclk_diag_report(threads->diags, PCLK_DIAG_TOO_DEEP, "deeper calls are not timed");
    if (too_deep || !node || stack->untimed_count) {
        set_untimed_count(threads, thread, stack, stack->untimed_count + 1);
        return;
    }
    pclk_open_call *call = pclk_call_push(stack, node, token);
    pclk_call_set_stack_address(call, stack_address);
    call->begin_ticks = pclk_clock_read_ticks(threads->clock);
}

uint32_t pclk_call_end(const pclk_threads *threads, pclk_thread *thread, pclk_call_stack *stack,
                       const void *token)
{
    if (stack->untimed_count) {
        set_untimed_count(threads, thread, stack, stack->untimed_count - 1);
        return 1;
    }
    const int64_t now = pclk_clock_read_ticks(threads->clock);
    const pclk_open_call *call = stack->top;
    while (call != stack->calls && call->token != token)
        call--;
    if (call == stack->calls)
        return 0;

    const uint32_t ended_count = (uint32_t)(stack->top - call) + 1;
    while (stack->top >= call) {
        const int64_t ticks = now - stack->top->begin_ticks;
        if (ticks >= 0) {
            pclk_call_pop(thread, stack, now, ticks);
        } else {
            pclk_diag_report(threads->diags, PCLK_DIAG_CLOCK_BACKWARDS, nullptr);
            stack->top--;
        }
    }
    return ended_count;
}

void pclk_plugin_open(const pclk_threads *threads, pclk_thread *thread, pclk_node_id plugin)
{
    pclk_call_stack *stack = &thread->scopes;
    const void *token = &threads->nodes->nodes[plugin];
    /* On re-entry, the outer call already covers this time. */
    for (const pclk_open_call *call = stack->top; call != stack->calls; call--) {
        if (call->token == token)
            plugin = 0;
    }
    pclk_call_begin(threads, thread, stack, plugin, token, PCLK_NO_STACK_ADDRESS);
}

void pclk_scope_close(const pclk_threads *threads, pclk_thread *thread, const void *token)
{
    pclk_call_stack *stack = &thread->scopes;
    /* An unmatched end inside a plugin must not close the host's scope. */
    const bool inside_plugin = token == &pclk_scope_token && !stack->untimed_count &&
                               stack->top != stack->calls && stack->top->token != token;
    const uint32_t ended_count = inside_plugin ? 0 : pclk_call_end(threads, thread, stack, token);
    if (ended_count == 1)
        return;
    if (ended_count == 0 && stack->top == stack->calls && thread->unmatched_ends_allowed > 0)
        thread->unmatched_ends_allowed--;
    else
        pclk_diag_report(threads->diags, PCLK_DIAG_UNBALANCED_END,
                         ended_count ? "a plugin left a scope open" : "a scope or plugin slot");
}

void pclk_scopes_check_frame(const pclk_threads *threads, pclk_thread *thread)
{
    pclk_call_stack *stack = &thread->scopes;
    const uint32_t depth = (uint32_t)(stack->top - stack->calls) + stack->untimed_count;
    thread->unmatched_ends_allowed = 0;
    thread->depth_growth_frames =
        depth > thread->depth_at_frame_begin ? thread->depth_growth_frames + 1 : 0;
    thread->depth_at_frame_begin = depth;
    if (thread->depth_growth_frames < LEAK_DETECTION_FRAMES && depth < PCLK_MAX_DEPTH)
        return;
    pclk_diag_report(threads->diags, PCLK_DIAG_UNBALANCED_END,
                     "a scope is begun every frame and never ended");
    stack->top = stack->calls;
    set_untimed_count(threads, thread, stack, 0);
    thread->depth_at_frame_begin = thread->depth_growth_frames = 0;
}
