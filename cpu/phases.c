#include "cpu/phases.h"

#include <string.h>

/* Measuring CPU time in a present or wait takes two more CPU clock reads of 0.4 us each. They are
 * made only if the previous frame spent at least this long in that activity. */
constexpr int CPU_CLOCK_THRESHOLD_NS = 50000;
/* Within this time after a read, the thread is assumed to have run continuously. */
constexpr int CPU_CLOCK_CACHE_NS = 10000;

static pclk_activity get_activity(const pclk_phase_stack *stack)
{
    return stack->depth ? stack->phases[stack->depth - 1].activity : PCLK_ACTIVITY_WORK;
}

static bool reads_cpu_clock(const pclk_phase_stack *stack, pclk_activity activity)
{
    return activity != PCLK_ACTIVITY_WORK && !stack->skips_cpu_clock[activity];
}

static void end_interval(pclk_phase_stack *stack, pclk_activity activity, int64_t now,
                         int64_t cpu_ns)
{
    if (activity != PCLK_ACTIVITY_WORK)
        stack->activity_ticks[activity] += PCLK_MAX(now - stack->activity_begin_ticks, 0);
    if (reads_cpu_clock(stack, activity))
        stack->activity_cpu_ns[activity] += PCLK_MAX(cpu_ns - stack->activity_begin_cpu_ns, 0);
    stack->activity_begin_ticks = now;
    stack->activity_begin_cpu_ns = cpu_ns;
}

static int64_t get_cpu_time_ns(const pclk_clock *clock, pclk_phase_stack *stack, int64_t now)
{
    const int64_t since_ns = pclk_clock_ticks_to_ns(clock, now - stack->last_cpu_read.ticks);
    if (stack->last_cpu_read.ns > 0 && since_ns >= 0 && since_ns < CPU_CLOCK_CACHE_NS)
        return stack->last_cpu_read.ns + since_ns;
    stack->last_cpu_read =
        (pclk_clock_sample){.ticks = now, .ns = pclk_clock_read_thread_cpu_ns(clock)};
    return stack->last_cpu_read.ns;
}

static void change_activity(const pclk_clock *clock, pclk_thread *thread, pclk_activity from,
                            pclk_activity to, int64_t now)
{
    if (from == to)
        return;
    atomic_store_explicit(&thread->activity, to, memory_order_relaxed);
    pclk_phase_stack *stack = &thread->phases;
    const bool needs_cpu_time = reads_cpu_clock(stack, from) || reads_cpu_clock(stack, to);
    end_interval(stack, from, now, needs_cpu_time ? get_cpu_time_ns(clock, stack, now) : 0);
}

void pclk_phases_begin(const pclk_threads *threads, pclk_thread *thread, pclk_node_id phase,
                       bool is_present)
{
    pclk_phase_stack *stack = &thread->phases;
    if (stack->depth == PCLK_MAX_PHASE_DEPTH) {
        pclk_diag_report(threads->diags, PCLK_DIAG_TOO_DEEP, "more than 32 phases are open");
        stack->untimed_count++;
        return;
    }
    const pclk_activity outer = get_activity(stack);
    const pclk_activity activity = is_present                 ? PCLK_ACTIVITY_PRESENT
                                   : phase == PCLK_PHASE_WAIT ? PCLK_ACTIVITY_WAIT
                                                              : outer;
    const int64_t now = pclk_clock_read_ticks(threads->clock);
    change_activity(threads->clock, thread, outer, activity, now);
    stack->phases[stack->depth++] =
        (pclk_open_phase){.begin_ticks = now, .node = phase, .activity = activity};
}

/* Returns the depth of the innermost `phase` among the first `depth` open phases, or 0. */
static uint32_t find_phase_depth(const pclk_phase_stack *stack, uint32_t depth, pclk_node_id phase)
{
    while (depth > 0 && stack->phases[depth - 1].node != phase)
        depth--;
    return depth;
}

static void record_phase(const pclk_threads *threads, pclk_thread *thread, uint32_t index,
                         int64_t now)
{
    pclk_phase_stack *stack = &thread->phases;
    const pclk_open_phase *open = &stack->phases[index];
    const int64_t ticks = now - open->begin_ticks;
    if (ticks < open->nested_ticks) {
        pclk_diag_report(threads->diags, PCLK_DIAG_CLOCK_BACKWARDS, nullptr);
        return;
    }
    if (index > 0)
        stack->phases[index - 1].nested_ticks += ticks;
    /* The time of a recursive phase is already part of the outer instance. */
    pclk_thread_add(thread, open->node, find_phase_depth(stack, index, open->node) ? 0 : ticks);
    const pclk_node_id own = pclk_node_intern_own_time(threads->nodes, open->node);
    if (own)
        pclk_thread_add(thread, own, ticks - open->nested_ticks);
    pclk_thread_log_call(thread, open->node, now, ticks);
}

void pclk_phases_end(const pclk_threads *threads, pclk_thread *thread, pclk_node_id phase)
{
    pclk_phase_stack *stack = &thread->phases;
    if (stack->untimed_count) {
        stack->untimed_count--;
        return;
    }
    const uint32_t depth = find_phase_depth(stack, stack->depth, phase);
    if (depth == 0 || depth != stack->depth)
        pclk_diag_report(threads->diags, PCLK_DIAG_UNBALANCED_END,
                         pclk_node_get_name(threads->nodes, phase));
    if (depth == 0)
        return;
    const pclk_activity inner = get_activity(stack);
    const int64_t now = pclk_clock_read_ticks(threads->clock);
    while (stack->depth >= depth)
        record_phase(threads, thread, --stack->depth, now);
    change_activity(threads->clock, thread, inner, get_activity(stack), now);
}

static void split_cpu_time(const pclk_phase_stack *stack, int64_t frame_cpu_ns, pclk_frame *frame)
{
    const int64_t *measured_ns = stack->activity_cpu_ns;
    const int64_t remaining_ns = PCLK_MAX(
        frame_cpu_ns - measured_ns[PCLK_ACTIVITY_PRESENT] - measured_ns[PCLK_ACTIVITY_WAIT], 0);
    const int64_t outside_ns = PCLK_MAX(frame->frame_ns - frame->present_ns - frame->wait_ns, 0);
    /* CPU time that exceeds the wall time outside presents and waits was spent inside them. */
    frame->work_ns = PCLK_MIN(remaining_ns, outside_ns);
    frame->present_cpu_ns =
        PCLK_MIN(frame->present_ns, stack->skips_cpu_clock[PCLK_ACTIVITY_PRESENT]
                                        ? remaining_ns - frame->work_ns
                                        : measured_ns[PCLK_ACTIVITY_PRESENT]);
}

void pclk_phases_close_frame(const pclk_threads *threads, pclk_thread *thread, int64_t now_ticks,
                             int64_t cpu_ns, int64_t frame_cpu_ns, pclk_frame *frame)
{
    pclk_phase_stack *stack = &thread->phases;
    stack->last_cpu_read = (pclk_clock_sample){.ticks = now_ticks, .ns = cpu_ns};
    end_interval(stack, get_activity(stack), now_ticks, cpu_ns);
    for (uint32_t index = stack->depth; index-- > 0;) {
        record_phase(threads, thread, index, now_ticks);
        stack->phases[index].begin_ticks = now_ticks;
        stack->phases[index].nested_ticks = 0;
    }

    const pclk_clock *clock = threads->clock;
    frame->present_ns = pclk_clock_ticks_to_ns(clock, stack->activity_ticks[PCLK_ACTIVITY_PRESENT]);
    frame->wait_ns = pclk_clock_ticks_to_ns(clock, stack->activity_ticks[PCLK_ACTIVITY_WAIT]);
    if (frame_cpu_ns >= 0)
        split_cpu_time(stack, frame_cpu_ns, frame);

    stack->skips_cpu_clock[PCLK_ACTIVITY_PRESENT] = frame->present_ns < CPU_CLOCK_THRESHOLD_NS;
    stack->skips_cpu_clock[PCLK_ACTIVITY_WAIT] = frame->wait_ns < CPU_CLOCK_THRESHOLD_NS;
    memset(stack->activity_ticks, 0, sizeof stack->activity_ticks);
    memset(stack->activity_cpu_ns, 0, sizeof stack->activity_cpu_ns);

    if (stack->depth == PCLK_MAX_PHASE_DEPTH) {
        pclk_diag_report(threads->diags, PCLK_DIAG_UNBALANCED_END, "a phase is never ended");
        pclk_phases_reset(thread);
    }
}

void pclk_phases_reset(pclk_thread *thread)
{
    thread->activity = PCLK_ACTIVITY_WORK;
    memset(&thread->phases, 0, offsetof(pclk_phase_stack, phases));
}
