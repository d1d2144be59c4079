#include "analysis/thread_evidence.h"

#include <math.h>
#include <string.h>

/* Independent threads within this factor of each other cannot be told apart. */
constexpr double SIMILAR_TIME = 0.9;

typedef struct thread_states {
    const pclk_entry *entries[PCLK_STATE_COUNT]; /* NULL for a state without samples */
} thread_states;

static bool has_samples(const pclk_list_builder *builder, uint32_t node, pclk_node_kind kind)
{
    return builder->metrics[node].calls &&
           pclk_node_get_kind(builder->nodes, (pclk_node_id)node) == kind;
}

static bool is_state(const pclk_list_builder *builder, uint32_t node, pclk_thread_state state)
{
    return strcmp(pclk_node_get_name(builder->nodes, (pclk_node_id)node),
                  pclk_get_thread_state_key(state)) == 0;
}

static thread_states find_states(const pclk_list_builder *builder, pclk_node_id thread)
{
    thread_states states = {};
    for (uint32_t node = thread + 1U; node < builder->node_count; node++) {
        if (!has_samples(builder, node, PCLK_NODE_THREAD_STATE) ||
            pclk_node_get_parent(builder->nodes, (pclk_node_id)node) != thread)
            continue;
        for (pclk_thread_state state = 0; state < PCLK_STATE_COUNT; state++) {
            if (is_state(builder, node, state))
                states.entries[state] = &builder->metrics[node];
        }
    }
    return states;
}

/* The median, or 0 unless at least half of `frame_count` frames have a sample. */
static double get_typical_ms(const pclk_entry *entry, uint64_t frame_count)
{
    return entry && 2 * entry->series.stats.n >= frame_count ? entry->series.stats.p50 : 0;
}

/* Stores the time in each wait state, and returns their sum. */
static double estimate_waits(const thread_states *states, uint64_t frame_count,
                             double waits[PCLK_WAIT_STATE_COUNT])
{
    double total = 0;
    for (int state = 0; state < PCLK_WAIT_STATE_COUNT; state++) {
        const pclk_entry *entry = states->entries[state];
        waits[state] =
            entry ? entry->series.stats.p50 * (double)entry->series.stats.n / (double)frame_count
                  : 0;
        total += waits[state];
    }
    return total;
}

static void add_other_thread(pclk_thread_evidence *evidence, const pclk_list_builder *builder,
                             pclk_node_id thread, uint64_t frame_count)
{
    const thread_states states = find_states(builder, thread);
    const double cpu = get_typical_ms(&builder->metrics[thread], frame_count);
    double waits[PCLK_WAIT_STATE_COUNT];
    const double half_blocked = estimate_waits(&states, frame_count, waits) / 2;
    const bool sleeps = waits[PCLK_STATE_SLEEP] > half_blocked;

    const double worker = get_typical_ms(states.entries[PCLK_STATE_WORKER], frame_count);
    if (worker > 0 && cpu > evidence->worker_cpu) {
        evidence->worker_thread = thread;
        evidence->worker = worker;
        evidence->worker_cpu = cpu;
        evidence->worker_sleeps = sleeps;
    }
    if (get_typical_ms(states.entries[PCLK_STATE_LOCKSTEP], frame_count) > 0) {
        evidence->lockstep_thread_sleeps |= sleeps;
        evidence->lockstep_thread_reads |= waits[PCLK_STATE_IO] > half_blocked;
    }
    const double independent = get_typical_ms(states.entries[PCLK_STATE_INDEPENDENT], frame_count);
    if (independent > SIMILAR_TIME * evidence->independent) {
        evidence->independent_thread =
            SIMILAR_TIME * independent > evidence->independent ? thread : 0;
        evidence->independent = fmax(evidence->independent, independent);
    }
    if (states.entries[PCLK_STATE_RASTERISER])
        evidence->rasteriser_cpu = fmax(evidence->rasteriser_cpu, cpu);
}

pclk_thread_evidence pclk_collect_thread_evidence(const pclk_list_builder *builder)
{
    pclk_thread_evidence evidence = {};
    uint64_t frame_count = 0, frame_thread_count = 0;
    for (uint32_t node = 1; node < builder->node_count; node++) {
        if (!has_samples(builder, node, PCLK_NODE_THREAD_STATE) ||
            !is_state(builder, node, PCLK_STATE_FRAME))
            continue;
        const pclk_entry *frames = &builder->metrics[node];
        frame_count += frames->series.stats.n;
        evidence.duration_ms += frames->total;
        if (frames->series.stats.n > frame_thread_count) {
            frame_thread_count = frames->series.stats.n;
            evidence.frame_thread = pclk_node_get_parent(builder->nodes, (pclk_node_id)node);
            evidence.block_count = (double)frames->calls / (double)frame_thread_count;
        }
    }
    if (!evidence.frame_thread)
        return evidence;
    evidence.frame_count = (double)frame_count;
    const thread_states states = find_states(builder, evidence.frame_thread);
    estimate_waits(&states, frame_thread_count, evidence.waits);
    for (uint32_t node = 1; node < builder->node_count; node++) {
        if (node != evidence.frame_thread && has_samples(builder, node, PCLK_NODE_THREAD_CPU))
            add_other_thread(&evidence, builder, (pclk_node_id)node, frame_count);
    }
    return evidence;
}
