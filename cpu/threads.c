#include "cpu/threads.h"

#include <string.h>

constexpr int SLOT_ALIGNMENT = 4096;
constexpr int MIN_SHORT_CALLS = 256;

static size_t get_slot_size(size_t short_calls)
{
    const size_t size =
        sizeof(pclk_thread) + (short_calls + PCLK_LONG_CALLS) * sizeof(pclk_call_event);
    return (size + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
}

pclk_thread *pclk_threads_get_slot(const pclk_threads *threads, uint32_t index)
{
    return (pclk_thread *)(void *)(threads->slots + index * threads->slot_size);
}

static void init_rings(pclk_thread *thread, size_t short_calls)
{
    thread->long_calls.events = thread->events;
    thread->long_calls.mask = PCLK_LONG_CALLS - 1;
    thread->short_calls.events = thread->events + PCLK_LONG_CALLS;
    thread->short_calls.mask = short_calls - 1;
}

bool pclk_threads_reserve(pclk_threads *threads, uint32_t timeline_events)
{
    threads->short_calls = MIN_SHORT_CALLS;
    while (threads->short_calls < timeline_events)
        threads->short_calls *= 2;
    threads->slot_size = get_slot_size(threads->short_calls);
    threads->slots = pclk_os_map_pages(threads->slot_size * PCLK_MAX_THREADS);
    return threads->slots != nullptr;
}

pclk_thread *pclk_threads_claim(pclk_threads *threads)
{
    for (uint32_t index = 0; index < PCLK_MAX_THREADS; index++) {
        if (threads->is_slot_used[index] || atomic_exchange(&threads->is_slot_used[index], true))
            continue;
        pclk_thread *thread = pclk_threads_get_slot(threads, index);
        /* Readers access a ring's events only after a call has been written to it. */
        if (!thread->long_calls.events)
            init_rings(thread, threads->short_calls);
        uint32_t used_count = threads->used_slot_count;
        while (used_count <= index &&
               !atomic_compare_exchange_weak(&threads->used_slot_count, &used_count, index + 1)) {
        }
        return thread;
    }
    pclk_diag_report(threads->diags, PCLK_DIAG_THREADS_FULL, nullptr);
    return nullptr;
}

void pclk_threads_release(pclk_threads *threads, pclk_thread *thread)
{
    thread->system_id = 0;
    threads->is_slot_used[(size_t)((const char *)thread - threads->slots) / threads->slot_size] =
        false;
}

pclk_thread *pclk_thread_create_scratch(void)
{
    pclk_thread *thread = pclk_os_map_pages(get_slot_size(MIN_SHORT_CALLS));
    if (thread)
        init_rings(thread, MIN_SHORT_CALLS);
    return thread;
}

void pclk_thread_destroy_scratch(pclk_thread *thread)
{
    pclk_os_unmap_pages(thread, get_slot_size(MIN_SHORT_CALLS));
}

/* Numbered threads share a root, or a game that numbers every job's thread would fill the table. */
static pclk_node_id intern_thread_root(pclk_nodes *nodes, const char *name)
{
    size_t length = strlen(name);
    while (length > 0 && strchr("0123456789 -_#:./", name[length - 1]))
        length--;
    if (length == 0)
        return 0;
    return pclk_node_intern_by_id(nodes, PCLK_NODE_THREAD, 0,
                                  pclk_name_intern(nodes, name, length));
}

void pclk_thread_rename(const pclk_threads *threads, pclk_thread *thread, const char *name)
{
    char padded[PCLK_LENGTH(thread->name)] = "";
    if (!pclk_copy_text(padded, sizeof padded, name))
        pclk_diag_report(threads->diags, PCLK_DIAG_TEXT_TRUNCATED,
                         "a thread name is longer than 31 bytes");
    const pclk_node_id root = intern_thread_root(threads->nodes, padded);
    thread->scopes.calls[0].node = thread->functions.calls[0].node = root;
    for (size_t i = 0; i < sizeof padded; i++)
        atomic_store_explicit(&thread->name[i], padded[i], memory_order_relaxed);
}

static void restart_stack(pclk_call_stack *stack, uint32_t fast_key)
{
    stack->fast_key = fast_key;
    stack->untimed_count = 0;
    stack->top = stack->calls;
}

static void clear_stack_addresses(pclk_thread *thread)
{
    pclk_open_call *calls = thread->scopes.calls;
    for (int depth = 1; depth <= PCLK_MAX_DEPTH && calls[depth].stack_address; depth++)
        calls[depth].stack_address = 0;
}

void pclk_thread_restart(const pclk_threads *threads, pclk_thread *thread, uint32_t epoch,
                         const char *name)
{
    const uint32_t fast_key = threads->clock->uses_counter ? ~epoch : 0;
    thread->epoch = epoch;
    thread->system_id = pclk_os_get_thread_id();
    clear_stack_addresses(thread);
    thread->unmatched_ends_allowed = PCLK_MAX_DEPTH;
    thread->depth_at_frame_begin = thread->depth_growth_frames = 0;
    restart_stack(&thread->scopes, fast_key);
    restart_stack(&thread->functions, fast_key);
    pclk_thread_rename(threads, thread, name);
}

void pclk_thread_add_first(pclk_thread *thread, pclk_node_id node, int64_t value)
{
    pclk_accumulator_add(&thread->accumulators[node], 0, value);
    const uint32_t count = atomic_load_explicit(&thread->used_count, memory_order_relaxed);
    thread->used[count] = node;
    atomic_store_explicit(&thread->used_count, count + 1, memory_order_release);
}

static bool is_counter(const pclk_threads *threads, pclk_node_id node)
{
    return pclk_node_get_kind(threads->nodes, node) == PCLK_NODE_COUNTER;
}

static inline void add_to_sample(pclk_sample_set *set, pclk_node_id node, uint64_t calls,
                                 int64_t value)
{
    if (!set->sample_positions[node]) {
        set->samples[set->count] = (pclk_sample){.node = node};
        set->sample_positions[node] = (uint16_t)++set->count;
    }
    pclk_sample *sample = &set->samples[set->sample_positions[node] - 1];
    sample->calls += (uint32_t)calls;
    sample->value = (int64_t)((uint64_t)sample->value + (uint64_t)value);
}

static void collect_thread_samples(const pclk_threads *threads, pclk_thread *thread,
                                   pclk_sample_set *set)
{
    const uint32_t used = atomic_load_explicit(&thread->used_count, memory_order_acquire);
    for (uint32_t i = 0; i < used; i++) {
        pclk_node_id node = thread->used[i];
        const pclk_accumulator *accumulator = &thread->accumulators[node];
        const uint64_t calls = atomic_load_explicit(&accumulator->calls, memory_order_acquire);
        const uint64_t new_calls = calls - thread->collected[i].calls;
        if (new_calls == 0)
            continue;
        const int64_t value = atomic_load_explicit(&accumulator->value, memory_order_relaxed);
        const int64_t delta = (int64_t)((uint64_t)value - (uint64_t)thread->collected[i].value);
        thread->collected[i].calls = calls;
        thread->collected[i].value = value;
        if (!is_counter(threads, node)) {
            add_to_sample(set, node, new_calls, pclk_clock_ticks_to_ns(threads->clock, delta));
            continue;
        }
        for (; node; node = pclk_node_get_parent(threads->nodes, node))
            add_to_sample(set, node, new_calls, delta);
    }
}

void pclk_threads_collect_samples(pclk_threads *threads, pclk_sample_set *set)
{
    set->count = 0;
    const uint32_t thread_count = threads->used_slot_count;
    for (uint32_t index = 0; index < thread_count; index++)
        collect_thread_samples(threads, pclk_threads_get_slot(threads, index), set);
    for (uint32_t i = 0; i < set->count; i++)
        set->sample_positions[set->samples[i].node] = 0;
}

void pclk_threads_add_accumulators(const pclk_threads *threads, int sign, pclk_total *totals)
{
    const uint64_t factor = (uint64_t)(int64_t)sign;
    const uint32_t thread_count = threads->used_slot_count;
    for (uint32_t index = 0; index < thread_count; index++) {
        const pclk_thread *thread = pclk_threads_get_slot(threads, index);
        const uint32_t used = thread->used_count;
        for (uint32_t i = 0; i < used; i++) {
            const pclk_accumulator *accumulator = &thread->accumulators[thread->used[i]];
            const uint64_t calls = factor * accumulator->calls,
                           value = factor * (uint64_t)accumulator->value;
            for (pclk_node_id node = thread->used[i]; node;
                 node = is_counter(threads, node) ? pclk_node_get_parent(threads->nodes, node)
                                                  : 0) {
                totals[node].calls += calls;
                totals[node].value = (int64_t)((uint64_t)totals[node].value + value);
            }
        }
    }
}

/* Iterates from the newest call, while the ring's thread may be overwriting the oldest. */
static void gather_ring_spans(const pclk_clock *clock, const pclk_call_ring *ring, uint16_t track,
                              pclk_clock_sample begin, int64_t end_ticks, pclk_span_sink *sink)
{
    for (size_t next = ring->written; next-- > 0;) {
        const pclk_call_event *event = &ring->events[next & ring->mask];
        const int64_t ended = event->end_ticks;
        const uint64_t ticks_and_node = event->ticks_and_node;
        if (ring->written - next > ring->mask) {
            sink->truncated = true;
            return;
        }
        if (ended <= begin.ticks)
            return;
        if (ended > end_ticks)
            continue;
        const int64_t began = ended - (int64_t)(ticks_and_node >> 16);
        const pclk_span span = {
            .begin_ns = begin.ns + pclk_clock_ticks_to_ns(clock, began - begin.ticks),
            .end_ns = begin.ns + pclk_clock_ticks_to_ns(clock, ended - begin.ticks),
            .node = (pclk_node_id)ticks_and_node,
            .track_id = track};
        if (!pclk_span_sink_add(sink, &span))
            return;
    }
}

void pclk_threads_gather_spans(const pclk_threads *threads, pclk_clock_sample begin,
                               int64_t end_ticks, pclk_span_sink *sink)
{
    /* Long calls first, since they matter most if the sink fills up. */
    const uint16_t track_count = (uint16_t)threads->used_slot_count;
    for (uint16_t track = 0; track < track_count; track++)
        gather_ring_spans(threads->clock, &pclk_threads_get_slot(threads, track)->long_calls, track,
                          begin, end_ticks, sink);
    for (uint16_t track = 0; track < track_count; track++)
        gather_ring_spans(threads->clock, &pclk_threads_get_slot(threads, track)->short_calls,
                          track, begin, end_ticks, sink);
}

bool pclk_threads_get_track(const pclk_threads *threads, uint32_t index, pclk_thread_track *track)
{
    if (index >= threads->used_slot_count)
        return false;
    *track = (pclk_thread_track){.track_id = (uint16_t)index};
    for (size_t i = 0; i + 1 < sizeof track->name; i++)
        track->name[i] = atomic_load_explicit(&pclk_threads_get_slot(threads, index)->name[i],
                                              memory_order_relaxed);
    return true;
}

bool pclk_threads_find_track(const pclk_threads *threads, int32_t system_id,
                             pclk_thread_track *track)
{
    for (uint32_t index = 0; index < threads->used_slot_count; index++) {
        if (pclk_threads_get_slot(threads, index)->system_id == system_id)
            return pclk_threads_get_track(threads, index, track);
    }
    return false;
}
