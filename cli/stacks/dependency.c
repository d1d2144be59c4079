/* A mutex or a join names its thread. A condition variable or a semaphore does not, so the evidence
 * there is that exactly one thread's activity filled the wait and ended with it. */
#include "cli/stacks/dependency.h"

#include "os/os.h"

/* The CPU time that a waker may use before it blocks: one scheduler tick of lag, and a margin. */
constexpr int64_t WAKER_CPU_TOLERANCE_NS = 6'000'000;
/* An activity fills a wait if it has more than this share of the samples. */
constexpr uint32_t FILL_PERCENT = 85;
constexpr size_t MIN_SAMPLES_DURING_WAIT = 3;
constexpr size_t MIN_SAMPLES_AFTER_WAIT = 2;
/* A waker is noted just before it signals, so its note is on one of the wait's last samples. */
constexpr ptrdiff_t WAKER_SAMPLE_DISTANCE = 2;

typedef struct lock_wait {
    const thread_sample *first, *last; /* the waiter's samples in the wait */
    time_range sampled;                /* from `first` to `last` */
    time_range estimated;
    int64_t resumed_ns; /* the first sample after the wait; 0 if there is none */
} lock_wait;

static bool is_lock_sample(const thread_sample *sample)
{
    return sample->state == SAMPLE_BLOCKED && sample->activity == PCLK_ACTIVITY_LOCK;
}

static bool find_lock_wait(const thread_timeline *waiter, const call_tree *tree, time_range range,
                           const time_breakdown *breakdown, lock_wait *wait)
{
    *wait = (lock_wait){};
    const thread_sample *samples = waiter->samples.items;
    for (size_t i = 0; i < waiter->samples.count; i++) {
        if (is_lock_sample(&samples[i]) && time_range_contains(range, samples[i].time_ns) &&
            call_tree_is_within(tree, samples[i].stack_id,
                                breakdown->stack_ids[PCLK_ACTIVITY_LOCK])) {
            wait->first = wait->first ? wait->first : &samples[i];
            wait->last = &samples[i];
        }
    }
    if (!wait->first)
        return false;
    wait->sampled = wait->estimated = (time_range){wait->first->time_ns, wait->last->time_ns};
    time_range unsampled = {range.begin_ns, wait->first->time_ns};
    if (wait->first > samples && wait->first[-1].state != SAMPLE_BASELINE)
        unsampled.begin_ns = PCLK_MAX(range.begin_ns, wait->first[-1].time_ns);
    wait->estimated.begin_ns -=
        compute_breakdown(waiter, tree, unsampled).total_ns[PCLK_ACTIVITY_LOCK];
    if (wait->last + 1 < samples + waiter->samples.count) {
        const thread_sample *next = wait->last + 1;
        wait->estimated.end_ns = PCLK_MIN(next->time_ns, range.end_ns);
        const bool is_still_waiting = is_lock_sample(next) && next->times.timeslice_count ==
                                                                  wait->last->times.timeslice_count;
        wait->resumed_ns = is_still_waiting ? 0 : next->time_ns;
    }
    return true;
}

static const thread_timeline *find_thread(const timeline_list *threads, int32_t tid)
{
    for (size_t i = threads->count; i-- > 0;) {
        if (threads->items[i]->tid == tid)
            return threads->items[i];
    }
    return nullptr;
}

/* Returns the sample that names the awaited thread, or NULL. */
static const thread_sample *find_direct_evidence(const lock_wait *wait)
{
    /* The Boyer-Moore majority vote. */
    const thread_sample *candidate = wait->first;
    ptrdiff_t margin = 0, vote_count = 0;
    for (const thread_sample *sample = wait->first; sample <= wait->last; sample++) {
        if (margin == 0)
            candidate = sample;
        margin += sample->awaited_tid == candidate->awaited_tid ? 1 : -1;
    }
    for (const thread_sample *sample = wait->first; sample <= wait->last; sample++)
        vote_count += sample->awaited_tid == candidate->awaited_tid;
    if (candidate->awaited_tid && 2 * vote_count > wait->last - wait->first + 1)
        return candidate;
    for (ptrdiff_t i = 0; i <= PCLK_MIN(WAKER_SAMPLE_DISTANCE, wait->last - wait->first); i++) {
        if (wait->last[-i].evidence == PCLK_EVIDENCE_WAKER)
            return wait->last - i;
    }
    return nullptr;
}

/* Returns the last sample up to `time_ns`, or NULL. */
static const thread_sample *find_sample_before(const thread_timeline *thread, int64_t time_ns)
{
    for (size_t i = thread->samples.count; i-- > 0;) {
        if (thread->samples.items[i].time_ns <= time_ns)
            return &thread->samples.items[i];
    }
    return nullptr;
}

/* Whether the thread has been runnable without a break since before the frame. */
static bool is_background_work(const thread_timeline *thread, const lock_wait *wait,
                               time_range range)
{
    const int64_t margin_ns = wait->sampled.begin_ns - range.begin_ns;
    const thread_sample *before = find_sample_before(thread, range.begin_ns - margin_ns);
    const thread_sample *during = find_sample_before(thread, wait->sampled.begin_ns);
    return before && before->state == SAMPLE_BASELINE && during->state == SAMPLE_RUNNABLE &&
           during[-1].state == SAMPLE_BASELINE && before->is_runnable &&
           during->voluntary_switch_count == before->voluntary_switch_count;
}

static bool is_same_wait(const thread_sample *a, const thread_sample *b)
{
    return a->state == SAMPLE_BLOCKED && b->state == SAMPLE_BLOCKED && a->activity == b->activity &&
           a->stack_id == b->stack_id;
}

/* Whether the thread exited, or entered a wait that it was not in before, as `wait` ended. */
static bool has_become_idle(const thread_timeline *thread, const lock_wait *wait)
{
    const thread_sample *last = find_sample_before(thread, wait->sampled.end_ns);
    if (!last || last->state == SAMPLE_BASELINE || last->state == SAMPLE_EXITED)
        return false;
    const thread_sample *idle = last + 1, *end = thread->samples.items + thread->samples.count;
    /* A loaded host may delay it, so the tolerance is in CPU time. */
    while (idle < end && (idle->state == SAMPLE_RUNNABLE ||
                          (idle->time_ns <= wait->resumed_ns && is_same_wait(idle, last))))
        idle++;
    if (idle == end || idle->state == SAMPLE_BASELINE ||
        idle->times.running_ns - last->times.running_ns >
            wait->resumed_ns - wait->sampled.end_ns + WAKER_CPU_TOLERANCE_NS)
        return false;
    size_t sample_count = 0, active_count = 0;
    for (const thread_sample *sample = thread->samples.items; sample <= last; sample++) {
        if (sample->time_ns >= wait->sampled.begin_ns) {
            sample_count++;
            active_count += sample->state != SAMPLE_BASELINE && !is_same_wait(sample, idle);
        }
    }
    /* A thread that started late did not fill the wait. */
    const int64_t late_ns = thread->samples.items[0].time_ns - wait->sampled.begin_ns;
    return sample_count >= MIN_SAMPLES_DURING_WAIT &&
           active_count * 100 > sample_count * FILL_PERCENT &&
           late_ns * 100 <= (wait->sampled.end_ns - wait->sampled.begin_ns) * (100 - FILL_PERCENT);
}

/* Adds the stacks sampled in `range`. Returns their number; `last_id` gets the latest. */
static size_t collect_stacks(const thread_timeline *thread, time_range range, stack_counts *counts,
                             uint32_t *last_id)
{
    size_t count = 0;
    int64_t last_ns = INT64_MIN;
    const size_t blocked_count = thread->samples.count;
    for (size_t i = 0; i < blocked_count + thread->running_samples.count; i++) {
        const running_sample sample = i < blocked_count
                                          ? (running_sample){thread->samples.items[i].time_ns,
                                                             thread->samples.items[i].stack_id, 1}
                                          : thread->running_samples.items[i - blocked_count];
        if (!sample.stack_id || !time_range_contains(range, sample.time_ns))
            continue;
        stack_counts_add(counts, sample.stack_id, sample.sample_count);
        count++;
        if (sample.time_ns >= last_ns) {
            last_ns = sample.time_ns;
            *last_id = sample.stack_id;
        }
    }
    return count;
}

/* Whether the thread was in one function throughout `wait`, and in no sample after it. This finds a
 * thread that sets the pace and so never blocks. */
static bool has_left_function(const thread_timeline *thread, const call_tree *tree,
                              const lock_wait *wait)
{
    stack_counts during = {}, after = {};
    uint32_t last_during_id = 0, last_after_id = 0;
    const bool has_samples = collect_stacks(thread, wait->sampled, &during, &last_during_id) >=
                                 MIN_SAMPLES_DURING_WAIT &&
                             collect_stacks(thread, (time_range){wait->resumed_ns + 1, INT64_MAX},
                                            &after, &last_after_id) >= MIN_SAMPLES_AFTER_WAIT;
    const uint32_t function_id =
        has_samples ? call_tree_find_common_stack(tree, &during, FILL_PERCENT) : 0;
    bool has_left = function_id && call_tree_is_within(tree, last_during_id, function_id);
    for (size_t i = 0; has_left && i < after.count; i++)
        has_left = !call_tree_is_within(tree, after.items[i].stack_id, function_id);
    free(during.items);
    free(after.items);
    return has_left;
}

typedef struct candidate {
    const thread_timeline *thread;
    pclk_wait_evidence evidence;
    int32_t awaited_tid; /* the owner of a mutex that it waited for */
    uint32_t running_stack_id;
    int64_t running_ns;
} candidate;

typedef PCLK_ARRAY(candidate) candidate_list;

static candidate evaluate_candidate(const thread_timeline *thread, const call_tree *tree,
                                    const lock_wait *wait, time_range range)
{
    candidate result = {.thread = thread};
    if (has_become_idle(thread, wait)) {
        if (!is_background_work(thread, wait, range))
            result.evidence = PCLK_EVIDENCE_BECAME_IDLE;
    } else if (!wait->last->has_timeout && has_left_function(thread, tree, wait)) {
        /* This is weaker evidence, so it is used only where some thread must have ended the wait.
         */
        result.evidence = PCLK_EVIDENCE_LEFT_FUNCTION;
    }
    if (!result.evidence)
        return result;
    const time_breakdown breakdown = compute_breakdown(thread, tree, wait->sampled);
    result.running_ns = breakdown.total_ns[PCLK_ACTIVITY_RUNNING];
    result.running_stack_id = breakdown.stack_ids[PCLK_ACTIVITY_RUNNING];
    lock_wait own_wait;
    if (2 * breakdown.total_ns[PCLK_ACTIVITY_LOCK] >
            wait->sampled.end_ns - wait->sampled.begin_ns &&
        find_lock_wait(thread, tree, wait->sampled, &breakdown, &own_wait)) {
        /* Without a known owner, it may merely be another waiter for the same event. */
        const thread_sample *direct = find_direct_evidence(&own_wait);
        if (direct)
            result.awaited_tid = direct->awaited_tid;
        else
            result.evidence = PCLK_EVIDENCE_NONE;
    }
    return result;
}

static bool is_awaited_by_candidate(const candidate_list *candidates, int32_t tid)
{
    for (size_t i = 0; i < candidates->count; i++) {
        if (candidates->items[i].awaited_tid == tid)
            return true;
    }
    return false;
}

/* Several candidates are ambiguous, unless they ran the same code, as a job system's workers do. */
static candidate select_candidate(const candidate_list *candidates)
{
    candidate best = {};
    for (size_t i = 0; i < candidates->count; i++) {
        const candidate *other = &candidates->items[i];
        if (is_awaited_by_candidate(candidates, other->thread->tid))
            continue; /* it is the next link in the chain */
        if (best.thread &&
            (!best.running_stack_id || other->running_stack_id != best.running_stack_id))
            return (candidate){};
        if (!best.thread || other->running_ns > best.running_ns)
            best = *other;
    }
    return best;
}

thread_dependency find_dependency(const timeline_list *threads, const call_tree *tree,
                                  const thread_timeline *waiter, time_range range,
                                  const time_breakdown *breakdown)
{
    lock_wait wait;
    if (!find_lock_wait(waiter, tree, range, breakdown, &wait))
        return (thread_dependency){};
    const thread_sample *direct = find_direct_evidence(&wait);
    if (direct)
        return (thread_dependency){find_thread(threads, direct->awaited_tid), direct->evidence,
                                   wait.estimated};
    /* The end of the wait must be known more precisely than its length. */
    if (!wait.resumed_ns ||
        wait.resumed_ns - wait.sampled.end_ns > wait.sampled.end_ns - wait.sampled.begin_ns)
        return (thread_dependency){};
    candidate_list candidates = {};
    bool is_complete = true;
    for (size_t i = 0; is_complete && i < threads->count; i++) {
        if (threads->items[i] == waiter)
            continue;
        const candidate next = evaluate_candidate(threads->items[i], tree, &wait, range);
        is_complete = !next.evidence || pclk_array_append(&candidates, next);
    }
    const candidate best = is_complete ? select_candidate(&candidates) : (candidate){};
    free(candidates.items);
    return (thread_dependency){best.thread, best.evidence, wait.estimated};
}
