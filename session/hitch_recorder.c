#include "session/hitch_recorder.h"

#include "analysis/loading.h"
#include "util/string_buffer.h"

constexpr int BASELINE_FRAMES = 8;
/* A frame waits for the GPU work of up to this many earlier frames. */
constexpr uint32_t FRAMES_IN_FLIGHT = 3;
/* Further hitches of a slow run may become one change of level, so they displace no others yet. */
constexpr uint32_t MAX_RANKED_RUN_FRAMES = 3;

/* In bytes. It holds about three frames of packed spans; a thread's event ring covers six. */
static uint32_t get_timeline_capacity(const pclk_threads *threads)
{
    return (uint32_t)threads->short_calls * 2;
}

size_t pclk_hitch_recorder_get_storage_size(const pclk_threads *threads)
{
    return (size_t)PCLK_MAX_HITCHES * get_timeline_capacity(threads);
}

void pclk_hitch_recorder_clear(pclk_hitch_recorder *recorder)
{
    recorder->detector = (pclk_hitch_detector){};
    recorder->totals = (pclk_stutter_totals){};
    recorder->hitch_count = recorder->worst.count = recorder->pending_count = 0;
    recorder->incomplete_hitch = nullptr;
}

const pclk_stored_hitch *pclk_hitch_recorder_find(const pclk_hitch_recorder *recorder,
                                                  uint64_t frame_index)
{
    for (uint32_t i = 0; i < recorder->worst.count; i++) {
        if (recorder->stored[i].hitch.frame == frame_index && recorder->worst.frame_ns[i] >= 0)
            return &recorder->stored[i];
    }
    return nullptr;
}

int pclk_worst_hitches_insert(pclk_worst_hitches *worst, int64_t frame_ns)
{
    uint32_t index = worst->count;
    if (index < PCLK_MAX_HITCHES) {
        worst->count++;
    } else {
        index = 0;
        for (uint32_t i = 1; i < PCLK_MAX_HITCHES; i++)
            index = worst->frame_ns[i] < worst->frame_ns[index] ? i : index;
        if (frame_ns <= worst->frame_ns[index])
            return -1;
    }
    worst->frame_ns[index] = frame_ns;
    return (int)index;
}

void pclk_frame_timeline_collect_spans(const pclk_frame_timeline *timeline,
                                       const pclk_threads *threads, pclk_span_sink *sink)
{
    const pclk_closed_frame *closed = &timeline->closed;
    sink->truncated |= timeline->is_truncated;
    for (uint32_t i = 0; i < timeline->late_span_count; i++) {
        pclk_span span = timeline->late_spans[i];
        span.begin_ns -= closed->origin_ns;
        span.end_ns -= closed->origin_ns;
        pclk_span_sink_add(sink, &span);
    }
    pclk_threads_gather_spans(
        threads, (pclk_clock_sample){.ticks = closed->begin_ticks, .ns = closed->frame.begin_ns},
        closed->end_ticks, sink);
}

/* --- Evidence from the frames --- */

typedef struct frame_times {
    int64_t work_ns, present_cpu_ns, present_ns, wait_ns, gpu_ns;
} frame_times;

static void add_frame_times(frame_times *times, const pclk_frame *frame)
{
    times->work_ns += PCLK_MAX(frame->work_ns, 0);
    times->present_cpu_ns += PCLK_MAX(frame->present_cpu_ns, 0);
    times->present_ns += PCLK_MAX(frame->present_ns, 0);
    times->wait_ns += PCLK_MAX(frame->wait_ns, 0);
    times->gpu_ns += PCLK_MAX(frame->gpu_ns, 0);
}

static bool is_normal_frame(const pclk_frame *frame, const pclk_hitch *hitch)
{
    return frame->frame_ns <= hitch->median_ns * 3 / 2;
}

/* Computes the mean of the preceding frames of normal duration, and stores each node's mean in
 * node_baseline_ns. Returns false if the ring has evicted all their samples. */
static bool compute_baseline(pclk_hitch_recorder *recorder, const pclk_ring *ring,
                             const pclk_hitch *hitch, uint32_t node_count, frame_times *baseline)
{
    const pclk_nodes *nodes = recorder->threads->nodes;
    int64_t *baseline_ns = recorder->node_baseline_ns;
    memset(baseline_ns, 0, node_count * sizeof *baseline_ns);
    int64_t count = 0;
    bool has_evicted_frames = false;
    const uint32_t max_age = PCLK_MIN(ring->count - 1, PCLK_HITCH_WINDOW);
    for (uint32_t age = 1; age <= max_age && count < BASELINE_FRAMES; age++) {
        pclk_frame frame;
        const pclk_sample *samples = pclk_ring_get(ring, age, &frame);
        has_evicted_frames |= (frame.flags & PCLK_FRAME_NO_SAMPLES) != 0;
        if (!is_normal_frame(&frame, hitch) ||
            (frame.flags & (PCLK_FRAME_NO_SAMPLES | PCLK_FRAME_DETAILED)))
            continue;
        count++;
        add_frame_times(baseline, &frame);
        for (uint32_t i = 0; i < frame.sample_count; i++) {
            if (pclk_node_kind_is_time(pclk_node_get_kind(nodes, samples[i].node)))
                baseline_ns[samples[i].node] += samples[i].value;
        }
    }
    if (count == 0)
        return !has_evicted_frames;
    for (uint32_t node = 0; node < node_count; node++)
        baseline_ns[node] /= count;
    *baseline = (frame_times){baseline->work_ns / count, baseline->present_cpu_ns / count,
                              baseline->present_ns / count, baseline->wait_ns / count,
                              baseline->gpu_ns / count};
    return true;
}

static pclk_node_growth find_grown_node(pclk_hitch_recorder *recorder, const pclk_frame *frame,
                                        const pclk_sample *samples, uint32_t node_count,
                                        int64_t excess_ns, bool is_gpu)
{
    int64_t *growth_ns = recorder->node_growth_ns;
    for (uint32_t node = 0; node < node_count; node++)
        growth_ns[node] = -recorder->node_baseline_ns[node];
    /* The time of a pass that waited for CPU commands is only an upper bound. */
    for (const pclk_sample *sample = samples; sample < samples + frame->sample_count; sample++)
        growth_ns[sample->node] =
            sample->flags & PCLK_SAMPLE_CPU_FED ? 0 : growth_ns[sample->node] + sample->value;
    return pclk_find_grown_node(recorder->threads->nodes, growth_ns, node_count, excess_ns, is_gpu);
}

static void find_gpu_growth(pclk_hitch_recorder *recorder, const pclk_ring *ring,
                            uint32_t node_count, int64_t baseline_gpu_ns,
                            pclk_pending_hitch *pending)
{
    pclk_frame_evidence *evidence = &pending->evidence;
    const int64_t excess_ns = pclk_hitch_get_excess_ns(&pending->hitch);
    for (uint32_t age = 0; age <= FRAMES_IN_FLIGHT && age < ring->count; age++) {
        pclk_frame frame;
        const pclk_sample *samples = pclk_ring_get(ring, age, &frame);
        if (frame.flags & PCLK_FRAME_DETAILED)
            continue;
        if (age > 0 && !is_normal_frame(&frame, &pending->hitch))
            return; /* its GPU time belongs to its own hitch */
        const pclk_node_growth pass =
            find_grown_node(recorder, &frame, samples, node_count, excess_ns, true);
        const int64_t growth_ns =
            PCLK_MAX(pass.growth_ns,
                     frame.flags & PCLK_FRAME_GPU_CPU_FED ? 0 : frame.gpu_ns - baseline_gpu_ns);
        if (growth_ns > evidence->gpu_growth_ns) {
            evidence->gpu_growth_ns = growth_ns;
            evidence->pass = pass;
        }
    }
}

static void compare_with_baseline(pclk_hitch_recorder *recorder, const pclk_ring *ring,
                                  pclk_pending_hitch *pending)
{
    const pclk_nodes *nodes = recorder->threads->nodes;
    const uint32_t node_count = pclk_nodes_get_count(nodes);
    frame_times baseline = {}, times = {};
    /* Without a baseline, the largest node would be reported as the cause even if constant. */
    if (!compute_baseline(recorder, ring, &pending->hitch, node_count, &baseline))
        return;
    pclk_frame frame;
    const pclk_sample *samples = pclk_ring_get(ring, 0, &frame);
    add_frame_times(&times, &frame);
    const pclk_node_growth node = find_grown_node(recorder, &frame, samples, node_count,
                                                  pclk_hitch_get_excess_ns(&pending->hitch), false);
    const bool is_phase = pclk_node_get_kind(nodes, node.node) == PCLK_NODE_PHASE;
    pending->evidence = (pclk_frame_evidence){
        .baseline_cpu_ns = baseline.work_ns + baseline.present_cpu_ns,
        .work_growth_ns = times.work_ns - baseline.work_ns,
        .present_growth_ns = times.present_ns - baseline.present_ns,
        .wait_growth_ns = times.wait_ns - baseline.wait_ns,
        .cpu_node = node,
        .is_cpu_node_scope = node.node && !is_phase,
        .is_cpu_node_gpu_wait =
            is_phase && strcmp(pclk_name_get_text(nodes, pclk_node_get_name_id(nodes, node.node)),
                               PCLK_GPU_WAIT_PHASE_NAME) == 0};
    find_gpu_growth(recorder, ring, node_count, baseline.gpu_ns, pending);
}

/* --- The longest hitches --- */

static bool append_packed_span(void *pack, const pclk_span *span)
{
    return pclk_span_pack_add(pack, span);
}

static void store_timeline(const pclk_hitch_recorder *recorder, pclk_stored_hitch *stored,
                           const pclk_frame_timeline *timeline)
{
    if (!timeline->is_valid)
        return;
    pclk_span_sink sink = {.add = append_packed_span, .store = &stored->spans};
    pclk_frame_timeline_collect_spans(timeline, recorder->threads, &sink);
    stored->truncated |= sink.truncated;
    for (uint32_t i = 0; i < timeline->note_count; i++)
        stored->notes[stored->note_count++] = timeline->notes[i];
    if (timeline->omitted_note_count > 0) {
        pclk_note_record *count_note = &stored->notes[stored->note_count++];
        *count_note = timeline->notes[timeline->note_count - 1];
        pclk_format(count_note->text, sizeof count_note->text, "(%u more notes omitted)",
                    timeline->omitted_note_count);
    }
}

/* Returns the hitch's storage, without a timeline, or NULL if it is not among the longest. */
static pclk_stored_hitch *rank_hitch(pclk_hitch_recorder *recorder, pclk_pending_hitch *pending)
{
    pending->is_ranked = true;
    const int index = pclk_worst_hitches_insert(&recorder->worst, pending->hitch.frame_ns);
    if (index < 0)
        return nullptr;
    const uint32_t capacity = get_timeline_capacity(recorder->threads);
    pclk_stored_hitch *stored = &recorder->stored[index];
    if (stored == recorder->incomplete_hitch)
        recorder->incomplete_hitch = nullptr;
    stored->hitch = pending->hitch;
    stored->note_count = 0;
    stored->truncated = true;
    stored->spans = (pclk_span_pack){.bytes = recorder->span_storage + (size_t)index * capacity,
                                     .capacity = capacity};
    return stored;
}

static void update_stored_hitch(pclk_hitch_recorder *recorder, const pclk_pending_hitch *pending)
{
    const pclk_stored_hitch *stored = pclk_hitch_recorder_find(recorder, pending->hitch.frame);
    if (!stored)
        return;
    const ptrdiff_t index = stored - recorder->stored;
    recorder->stored[index].hitch = pending->hitch;
    if (pending->is_discarded)
        recorder->worst.frame_ns[index] = -1;
}

/* --- Pending hitches --- */

static uint32_t get_pending_position(const pclk_hitch_recorder *recorder, uint32_t index)
{
    return (recorder->first_pending + index) % PCLK_MAX_PENDING_HITCHES;
}

static pclk_pending_hitch *get_pending(pclk_hitch_recorder *recorder, uint32_t index)
{
    return &recorder->pending[get_pending_position(recorder, index)];
}

static void judge_initial_frames(pclk_hitch_recorder *recorder)
{
    for (uint32_t i = 0; i < recorder->pending_count; i++) {
        pclk_pending_hitch *pending = get_pending(recorder, i);
        if (!pending->is_provisional)
            continue;
        pending->hitch.median_ns =
            pclk_hitch_check_initial_frame(&recorder->detector, pending->hitch.frame_ns);
        pending->is_provisional = false;
        pending->is_discarded = pending->hitch.median_ns < 0;
        if (!pending->is_discarded)
            rank_hitch(recorder, pending);
    }
}

/* Of the hitches that are only frames at a new level, keeps the first as the change's entry. */
static void merge_level_change(pclk_hitch_recorder *recorder, int64_t budget_ns)
{
    const pclk_slow_run *run = &recorder->detector.run;
    bool has_entry = false;
    for (uint32_t i = 0; i < recorder->pending_count; i++) {
        pclk_pending_hitch *pending = get_pending(recorder, i);
        if (!pclk_hitch_is_at_new_level(&pending->hitch, run, budget_ns))
            continue;
        pending->is_discarded = has_entry;
        pending->hitch.median_ns = run->old_level_ns;
        pending->hitch.new_level_ns = run->new_level_ns;
        update_stored_hitch(recorder, pending);
        has_entry = true;
    }
}

/* Returns NULL if the newest frame cannot be a hitch. */
static pclk_pending_hitch *detect_hitch(pclk_hitch_recorder *recorder, const pclk_frame *frame,
                                        int64_t budget_ns)
{
    if (recorder->pending_count == 0)
        recorder->first_pending = 0; /* keeps the resident memory small */
    pclk_pending_hitch *pending = get_pending(recorder, recorder->pending_count);
    const bool is_hitch = pclk_hitch_detect(&recorder->detector, frame, budget_ns, &pending->hitch);
    if (!is_hitch) {
        if (frame->index >= recorder->detector.initial_count ||
            frame->frame_ns < PCLK_MIN_INITIAL_HITCH_NS)
            return nullptr;
        pending->hitch = (pclk_hitch){.frame = frame->index,
                                      .begin_ns = frame->begin_ns,
                                      .frame_ns = frame->frame_ns,
                                      .median_ns = PCLK_UNMEASURED,
                                      .is_loading = true};
    }
    pending->evidence = (pclk_frame_evidence){};
    pending->is_provisional = !is_hitch;
    pending->is_discarded = pending->is_ranked = false;
    recorder->pending_count++;
    return pending;
}

static bool may_become_level(const pclk_hitch_recorder *recorder, const pclk_frame *previous,
                             const pclk_frame *frame, int64_t budget_ns)
{
    return recorder->detector.run.frame_count > MAX_RANKED_RUN_FRAMES &&
           (budget_ns <= 0 || frame->frame_ns <= budget_ns) &&
           !pclk_is_long_frame((double)frame->frame_ns, (double)previous->frame_ns);
}

bool pclk_hitch_recorder_add_frame(pclk_hitch_recorder *recorder, const pclk_ring *ring,
                                   int64_t budget_ns, const pclk_frame_timeline *previous,
                                   const pclk_frame_timeline *timeline, bool awaits_evidence)
{
    if (recorder->incomplete_hitch)
        store_timeline(recorder, recorder->incomplete_hitch, timeline);
    recorder->incomplete_hitch = nullptr;
    const pclk_frame *frame = &timeline->closed.frame;
    const bool had_new_level = recorder->detector.run.new_level_ns > 0;
    pclk_pending_hitch *pending = detect_hitch(recorder, frame, budget_ns);
    const bool needs_timeline =
        pending && !pending->is_provisional &&
        !may_become_level(recorder, &previous->closed.frame, frame, budget_ns);
    if (pending) {
        pending->origin_ns = timeline->closed.origin_ns;
        pending->awaits_evidence = awaits_evidence;
        compare_with_baseline(recorder, ring, pending);
        pclk_hitch_choose_cause(&pending->hitch, &pending->evidence, nullptr);
        if (timeline->note_count > 0)
            pclk_copy_text(pending->hitch.note, sizeof pending->hitch.note,
                           timeline->notes[0].text);
    }
    pclk_stored_hitch *stored = needs_timeline ? rank_hitch(recorder, pending) : nullptr;
    if (stored) {
        stored->truncated = false;
        recorder->incomplete_hitch = stored;
        /* The hitch frame goes first, in case the capacity is too small for both. */
        store_timeline(recorder, stored, timeline);
        store_timeline(recorder, stored, previous);
    }
    if (frame->index >= PCLK_INITIAL_FRAMES - 1)
        judge_initial_frames(recorder);
    if (!had_new_level && recorder->detector.run.new_level_ns > 0)
        merge_level_change(recorder, budget_ns);
    return needs_timeline;
}

pclk_pending_hitch *pclk_hitch_recorder_find_unexplained(pclk_hitch_recorder *recorder)
{
    for (uint32_t i = 0; i < recorder->pending_count; i++) {
        pclk_pending_hitch *pending = get_pending(recorder, i);
        if (pending->awaits_evidence && !pending->is_discarded)
            return pending;
    }
    return nullptr;
}

void pclk_hitch_recorder_explain(pclk_hitch_recorder *recorder, pclk_pending_hitch *pending,
                                 const pclk_external_evidence *external)
{
    pclk_hitch_choose_cause(&pending->hitch, &pending->evidence, external);
    pending->awaits_evidence = false;
    update_stored_hitch(recorder, pending);
}

void pclk_hitch_recorder_end_frames(pclk_hitch_recorder *recorder)
{
    judge_initial_frames(recorder);
    recorder->detector.run = (pclk_slow_run){};
}

const pclk_hitch *pclk_hitch_recorder_pop(pclk_hitch_recorder *recorder)
{
    const pclk_slow_run *run = &recorder->detector.run;
    while (recorder->pending_count > 0) {
        pclk_pending_hitch *pending = get_pending(recorder, 0);
        const bool is_in_open_run =
            run->frame_count > 0 && !run->new_level_ns && pending->hitch.frame >= run->first_frame;
        if (!pending->is_discarded && recorder->pending_count < PCLK_MAX_PENDING_HITCHES &&
            (pending->awaits_evidence || pending->is_provisional || is_in_open_run))
            return nullptr;
        recorder->first_pending = get_pending_position(recorder, 1);
        recorder->pending_count--;
        if (pending->is_discarded)
            continue;
        if (!pending->is_ranked)
            rank_hitch(recorder, pending);
        recorder->hitch_count++;
        pclk_stutter_totals_add(&recorder->totals, &pending->hitch);
        return &pending->hitch;
    }
    return nullptr;
}

const pclk_hitch *pclk_hitch_recorder_get_pending(const pclk_hitch_recorder *recorder,
                                                  uint32_t index)
{
    const pclk_pending_hitch *pending = &recorder->pending[get_pending_position(recorder, index)];
    return pending->is_provisional || pending->is_discarded ? nullptr : &pending->hitch;
}

uint64_t pclk_hitch_recorder_get_totals(const pclk_hitch_recorder *recorder,
                                        pclk_stutter_totals *totals)
{
    *totals = recorder->totals;
    uint64_t count = recorder->hitch_count;
    for (uint32_t i = 0; i < recorder->pending_count; i++) {
        const pclk_hitch *hitch = pclk_hitch_recorder_get_pending(recorder, i);
        if (hitch)
            pclk_stutter_totals_add(totals, hitch);
        count += hitch != nullptr;
    }
    return count;
}
