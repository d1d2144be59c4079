/* Each thread adds to its own accumulators, which are never reset. A frame's samples are their
 * increase since the last collection, so threads need no locks or queues. A counter's accumulator
 * excludes its children, which are added when it is read. */
#ifndef PCLK_CPU_THREADS_H
#define PCLK_CPU_THREADS_H

#include "cpu/clock.h"
#include "model/records.h"

constexpr int PCLK_MAX_THREADS = sizeof(void *) == 8 ? 256 : 32; /* concurrent */
constexpr int PCLK_MAX_DEPTH = 256;
constexpr int PCLK_MAX_PHASE_DEPTH = 32;
/* Calls of at least this length, about 0.1 ms, have a separate ring, so that many short calls
 * cannot evict the cause of a hitch. */
constexpr int PCLK_LONG_CALL_TICKS = 1 << 18;
constexpr int PCLK_LONG_CALLS = 512;

/* Each start of capture has a new epoch. 0 means off, and this value, whose complement is 0, is
 * never used. */
#define PCLK_NO_EPOCH UINT32_MAX

/* Aligned so that it never straddles two cache lines. */
typedef struct pclk_accumulator {
    alignas(16) _Atomic int64_t value; /* ticks or a count */
    _Atomic uint64_t calls;
} pclk_accumulator;

typedef struct pclk_call_event {
    _Atomic int64_t end_ticks;
    _Atomic uint64_t ticks_and_node; /* ticks << 16 | node */
} pclk_call_event;

typedef struct pclk_call_ring {
    _Atomic size_t written;
    size_t mask;
    pclk_call_event *events;
} pclk_call_ring;

typedef struct pclk_open_call {
    int64_t begin_ticks;
    const void *token; /* identifies the matching end; see pclk_scope_token */
    /* Where a scope began, which identifies its fiber. It outlives the call, and is 0 only at a
     * depth that was never reached. Another thread may mark it; see cpu/fibers.h. */
    _Atomic uintptr_t stack_address;
    pclk_node_id node;
} pclk_open_call;

/* calls[0] is the thread's root, and never ends. */
typedef struct pclk_call_stack {
    uint32_t fast_key;      /* ~epoch while the fast path applies, else 0 */
    uint32_t untimed_count; /* the innermost open calls, which exceeded a limit */
    pclk_open_call *top;
    pclk_open_call calls[PCLK_MAX_DEPTH + 1];
} pclk_call_stack;

/* The category of the frame thread's current time, for computing CPU busy time. */
typedef enum pclk_activity {
    PCLK_ACTIVITY_WORK,
    PCLK_ACTIVITY_PRESENT,
    PCLK_ACTIVITY_WAIT,
    PCLK_ACTIVITY_COUNT
} pclk_activity;

typedef struct pclk_open_phase {
    int64_t begin_ticks, nested_ticks;
    pclk_node_id node;
    pclk_activity activity;
} pclk_open_phase;

typedef struct pclk_phase_stack {
    uint32_t depth, untimed_count;
    int64_t activity_begin_ticks, activity_begin_cpu_ns;
    pclk_clock_sample last_cpu_read; /* the thread's CPU clock and the counter */
    int64_t activity_ticks[PCLK_ACTIVITY_COUNT], activity_cpu_ns[PCLK_ACTIVITY_COUNT];
    bool skips_cpu_clock[PCLK_ACTIVITY_COUNT];
    pclk_open_phase phases[PCLK_MAX_PHASE_DEPTH];
} pclk_phase_stack;

/* Only its thread writes it, except for `collected`. A new thread reuses it with its accumulators.
 */
typedef struct pclk_thread {
    uint32_t epoch;
    uint32_t unmatched_ends_allowed; /* for scopes that began before capture did */
    pclk_call_ring short_calls, long_calls;
    pclk_call_stack scopes;
    pclk_call_stack functions;
    pclk_phase_stack phases;
    uint32_t depth_at_frame_begin, depth_growth_frames; /* to detect leaked scopes */
    _Atomic char name[sizeof((pclk_thread_track *)0)->name];
    _Atomic int32_t system_id;      /* 0 while the slot is unused */
    _Atomic pclk_activity activity; /* of the innermost phase, for the thread monitor */
    _Atomic uint32_t used_count;
    pclk_node_id used[PCLK_MAX_NODES];
    pclk_accumulator accumulators[PCLK_MAX_NODES];
    struct {
        int64_t value;
        uint64_t calls;
    } collected[PCLK_MAX_NODES]; /* in the order of `used` */
    pclk_call_event events[];
} pclk_thread;

typedef struct pclk_threads {
    pclk_nodes *nodes;
    pclk_clock *clock;
    pclk_diags *diags;
    char *slots;
    size_t slot_size, short_calls;
    _Atomic uint32_t used_slot_count;
    atomic_bool is_slot_used[PCLK_MAX_THREADS];
} pclk_threads;

/* One frame's samples, merged over threads. All zeros is empty. */
typedef struct pclk_sample_set {
    uint32_t count;
    uint16_t sample_positions[PCLK_MAX_NODES]; /* 1 + a node's index in `samples`, or 0 */
    pclk_sample samples[PCLK_MAX_NODES];
} pclk_sample_set;

/* The destination of gathered spans. */
typedef struct pclk_span_sink {
    bool (*add)(void *store, const pclk_span *span); /* returns false when full */
    void *store;
    bool truncated;
} pclk_span_sink;

/* The caller sets nodes, clock and diags first. False when out of memory. */
bool pclk_threads_reserve(pclk_threads *threads, uint32_t timeline_events);

/* Returns a slot that must be restarted before use, or NULL with a diagnostic. Thread-safe. */
pclk_thread *pclk_threads_claim(pclk_threads *threads);
void pclk_threads_release(pclk_threads *threads, pclk_thread *thread);
/* `index` is below used_slot_count. */
pclk_thread *pclk_threads_get_slot(const pclk_threads *threads, uint32_t index);

/* Returns an uncollected thread for measuring overhead, or NULL when out of memory. */
pclk_thread *pclk_thread_create_scratch(void);
void pclk_thread_destroy_scratch(pclk_thread *thread);

/* Puts the top-level calls that follow under `name`, which may be "". */
void pclk_thread_rename(const pclk_threads *threads, pclk_thread *thread, const char *name);
/* Like pclk_thread_rename, and also discards open calls. */
void pclk_thread_restart(const pclk_threads *threads, pclk_thread *thread, uint32_t epoch,
                         const char *name);

/* Replaces `set` with the samples added since the last collection. Not thread-safe. */
void pclk_threads_collect_samples(pclk_threads *threads, pclk_sample_set *set);

/* Adds `sign` times every accumulator, in ticks, to `totals`, which is indexed by node. */
void pclk_threads_add_accumulators(const pclk_threads *threads, int sign, pclk_total *totals);

/* Appends the calls that ended after `begin` and by `end_ticks`, on the scale of begin.ns. */
void pclk_threads_gather_spans(const pclk_threads *threads, pclk_clock_sample begin,
                               int64_t end_ticks, pclk_span_sink *sink);
/* Returns false if `index` is past the last track. */
bool pclk_threads_get_track(const pclk_threads *threads, uint32_t index, pclk_thread_track *track);
/* Returns false if the thread with `system_id` has no slot. */
bool pclk_threads_find_track(const pclk_threads *threads, int32_t system_id,
                             pclk_thread_track *track);

void pclk_thread_add_first(pclk_thread *thread, pclk_node_id node, int64_t value);

static inline bool pclk_span_sink_add(pclk_span_sink *sink, const pclk_span *span)
{
    const bool fits = sink->add(sink->store, span);
    sink->truncated |= !fits;
    return fits;
}

static inline void pclk_accumulator_add(pclk_accumulator *accumulator, uint64_t previous_calls,
                                        int64_t value)
{
    const int64_t previous = atomic_load_explicit(&accumulator->value, memory_order_relaxed);
    atomic_store_explicit(&accumulator->value, (int64_t)((uint64_t)previous + (uint64_t)value),
                          memory_order_relaxed);
    atomic_store_explicit(&accumulator->calls, previous_calls + 1, memory_order_release);
}

/* Returns false, without side effects, unless the thread has added to `node` before; never for node
 * 0. */
static inline bool pclk_thread_try_add(pclk_thread *thread, pclk_node_id node, int64_t value)
{
    pclk_accumulator *accumulator = &thread->accumulators[node];
    const uint64_t calls = atomic_load_explicit(&accumulator->calls, memory_order_relaxed);
    if (PCLK_UNLIKELY(calls == 0))
        return false;
    pclk_accumulator_add(accumulator, calls, value);
    return true;
}

static inline void pclk_thread_add(pclk_thread *thread, pclk_node_id node, int64_t value)
{
    if (!pclk_thread_try_add(thread, node, value))
        pclk_thread_add_first(thread, node, value);
}

static inline void pclk_call_ring_add(pclk_call_ring *ring, pclk_node_id node, int64_t end_ticks,
                                      int64_t ticks)
{
    const size_t written = atomic_load_explicit(&ring->written, memory_order_relaxed);
    pclk_call_event *event = &ring->events[written & ring->mask];
    atomic_store_explicit(&event->end_ticks, end_ticks, memory_order_release);
    atomic_store_explicit(&event->ticks_and_node, (uint64_t)ticks << 16 | node,
                          memory_order_release);
    atomic_store_explicit(&ring->written, written + 1, memory_order_release);
}

/* A branch instead of a conditional move, so that the stores do not depend on the clock read. */
static inline void pclk_thread_log_call(pclk_thread *thread, pclk_node_id node, int64_t end_ticks,
                                        int64_t ticks)
{
    if (PCLK_LIKELY(ticks < PCLK_LONG_CALL_TICKS))
        pclk_call_ring_add(&thread->short_calls, node, end_ticks, ticks);
    else
        pclk_call_ring_add(&thread->long_calls, node, end_ticks, ticks);
}

#endif
