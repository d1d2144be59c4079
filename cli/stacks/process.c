#include "cli/stacks/process.h"

#include "cli/stacks/publish.h"
#include "os/os.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int64_t MILLISECOND_NS = 1'000'000;
/* The sampling interval is this fraction of the frame's length so far, within these bounds. */
constexpr int64_t SAMPLING_INTERVAL_DIVISOR = 200;
constexpr int64_t MIN_SAMPLING_INTERVAL_NS = 2 * MILLISECOND_NS;
constexpr int64_t MAX_UPDATE_INTERVAL_NS = 25 * MILLISECOND_NS;
/* A longer frame is taken for a pause, and its samples are discarded. */
constexpr int64_t MAX_SAMPLED_FRAME_NS = 60'000 * MILLISECOND_NS;
constexpr int64_t BASELINE_INTERVAL_NS = 100 * MILLISECOND_NS;
constexpr int64_t BATCH_INTERVAL_NS = 250 * MILLISECOND_NS;
constexpr int64_t MAPPINGS_MAX_AGE_NS = 250 * MILLISECOND_NS;
/* After a lock wait, sampling continues to show which thread's activity ended with it: until each
 * thread has this many further stacks, or has had this much CPU time without giving them. */
constexpr size_t FOLLOW_UP_SAMPLE_COUNT = 4;
constexpr int64_t FOLLOW_UP_CPU_NS = 48 * MILLISECOND_NS;
constexpr int64_t MAX_FOLLOW_UP_NS = 1000 * MILLISECOND_NS;

typedef struct frame {
    uint64_t mark_position, index;
    time_range range; /* end_ns is set when it ends */
    int64_t overdue_ns;
    int32_t tid; /* 0 before the first frame */
} frame;

struct watched_process {
    thread_set threads;
    int directory_fd; /* in procfs; unlike the PID, it never refers to another process */
    uint64_t mark_count;
    frame current_frame;
    PCLK_ARRAY(frame) unreported_frames; /* overdue and ended, oldest first */
    bool is_sampling;
    int64_t baseline_ns, batch_begin_ns, update_ns;
    uint32_t sampling_epoch;
};

static bool has_same_clock(int directory_fd)
{
    struct stat ours, theirs;
    return stat("/proc/self/ns/time", &ours) != 0 ||
           fstatat(directory_fd, "ns/time", &theirs, 0) != 0 || ours.st_ino == theirs.st_ino;
}

static pclk_stacks_channel *map_channel(int memory_fd)
{
    struct stat status;
    const int seals = fcntl(memory_fd, F_GET_SEALS);
    if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(memory_fd, &status) != 0 ||
        status.st_size != sizeof(pclk_stacks_channel))
        return nullptr;
    void *memory = mmap(nullptr, sizeof(pclk_stacks_channel), PROT_READ | PROT_WRITE, MAP_SHARED,
                        memory_fd, 0);
    return memory == MAP_FAILED ? nullptr : memory;
}

watched_process *process_attach(int32_t pid, int memory_fd)
{
    watched_process *process = calloc(1, sizeof *process);
    if (!process)
        return nullptr;
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    process->directory_fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    pclk_stacks_channel *channel = map_channel(memory_fd);
    process->threads = (thread_set){.pid = pid,
                                    .pointer_size = channel && channel->pointer_size == 4 ? 4 : 8,
                                    .channel = channel,
                                    .space = address_space_create(pid)};
    if (process->directory_fd < 0 || !channel || channel->version != PCLK_CHANNEL_VERSION ||
        !process->threads.space || !has_same_clock(process->directory_fd)) {
        process_detach(process);
        return nullptr;
    }
    return process;
}

void process_detach(watched_process *process)
{
    if (process->threads.channel) {
        threads_request_snapshots(&process->threads, false);
        munmap(process->threads.channel, sizeof(pclk_stacks_channel));
    }
    threads_free(&process->threads);
    if (process->directory_fd >= 0)
        close(process->directory_fd);
    free(process->unreported_frames.items);
    free(process);
}

int32_t process_get_pid(const watched_process *process)
{
    return process->threads.pid;
}

static void read_marks(watched_process *process)
{
    const pclk_stacks_channel *channel = process->threads.channel;
    const uint64_t available_count = channel->mark_count;
    if (available_count - process->mark_count > PCLK_CHANNEL_MARK_CAPACITY) {
        /* The end of the current frame has been overwritten. */
        process->mark_count = available_count - PCLK_CHANNEL_MARK_CAPACITY / 2;
        process->current_frame.tid = 0;
    }
    for (; process->mark_count != available_count; process->mark_count++) {
        const uint64_t position = process->mark_count;
        const pclk_frame_mark *mark = &channel->marks[position % PCLK_CHANNEL_MARK_CAPACITY];
        if (mark->sequence != position + 1)
            return;
        const frame next = {
            position, mark->frame_index, {mark->begin_ns, 0}, mark->overdue_ns, (int32_t)mark->tid};
        if (mark->sequence != position + 1)
            return;
        frame ended = process->current_frame;
        process->current_frame = next;
        if (!ended.tid || next.range.begin_ns <= PCLK_MAX(ended.overdue_ns, ended.range.begin_ns))
            continue;
        ended.range.end_ns = next.range.begin_ns;
        ended.tid = next.tid; /* the thread that ended the frame is the one that was late */
        (void)pclk_array_append(&process->unreported_frames, ended);
    }
}

static bool has_lock_sample(const watched_thread *thread, time_range range)
{
    for (size_t i = 0; thread && i < thread->timeline.samples.count; i++) {
        const thread_sample *sample = &thread->timeline.samples.items[i];
        if (sample->activity == PCLK_ACTIVITY_LOCK && time_range_contains(range, sample->time_ns))
            return true;
    }
    return false;
}

static bool needs_follow_up(const thread_timeline *thread, int64_t end_ns)
{
    const thread_sample *first = nullptr, *last = nullptr;
    size_t stack_count = 0;
    for (size_t i = thread->samples.count; i-- > 0 && thread->samples.items[i].time_ns > end_ns;) {
        first = &thread->samples.items[i];
        last = last ? last : first;
        stack_count += first->state != SAMPLE_RUNNABLE;
    }
    for (size_t i = thread->running_samples.count;
         i-- > 0 && thread->running_samples.items[i].time_ns > end_ns;)
        stack_count++;
    return last && last->state != SAMPLE_EXITED && stack_count < FOLLOW_UP_SAMPLE_COUNT &&
           last->times.running_ns - first->times.running_ns < FOLLOW_UP_CPU_NS;
}

static bool is_ready_to_report(const watched_process *process, const frame *ended, int64_t now_ns)
{
    const thread_set *set = &process->threads;
    if (now_ns - ended->range.end_ns > MAX_FOLLOW_UP_NS ||
        !has_lock_sample(threads_find(set, ended->tid), ended->range))
        return true;
    for (size_t i = 0; i < set->threads.count; i++) {
        if (needs_follow_up(&set->threads.items[i]->timeline, ended->range.end_ns))
            return false;
    }
    return true;
}

static void report_ended_frames(watched_process *process, int64_t now_ns)
{
    frame *frames = process->unreported_frames.items;
    while (process->unreported_frames.count && is_ready_to_report(process, frames, now_ns)) {
        publish_stall_report(&process->threads, frames->index, frames->tid, frames->range);
        memmove(frames, frames + 1, --process->unreported_frames.count * sizeof *frames);
    }
    process->threads.channel->reported_mark_count =
        process->unreported_frames.count ? frames->mark_position : process->mark_count;
}

static void update_batches(watched_process *process, int64_t now_ns)
{
    const uint32_t epoch = process->threads.channel->sampling_epoch;
    if (epoch == process->sampling_epoch && now_ns - process->batch_begin_ns < BATCH_INTERVAL_NS)
        return;
    if (process->sampling_epoch % 2)
        publish_sample_batches(&process->threads, process->sampling_epoch,
                               (time_range){process->batch_begin_ns, now_ns});
    process->sampling_epoch = epoch;
    process->batch_begin_ns = now_ns;
}

/* Records the counters from which the start of a later overdue frame is estimated. */
static void sample_baselines(watched_process *process, bool includes_all_threads)
{
    thread_set *set = &process->threads;
    for (size_t i = 0; i < set->threads.count; i++) {
        watched_thread *thread = set->threads.items[i];
        if (includes_all_threads || thread->timeline.tid == process->current_frame.tid)
            threads_sample_baseline(set, thread, includes_all_threads);
    }
}

int64_t process_update(watched_process *process)
{
    const int64_t now_ns = pclk_os_get_time_ns();
    if (now_ns < process->update_ns)
        return process->update_ns;
    if (faccessat(process->directory_fd, "stat", F_OK, 0) != 0)
        return -1;
    thread_set *set = &process->threads;
    const frame *current = &process->current_frame;
    read_marks(process);
    const int64_t elapsed_ns = now_ns - current->range.begin_ns;
    const bool is_active = current->tid && elapsed_ns < MAX_SAMPLED_FRAME_NS;
    const bool is_overdue = is_active && now_ns > current->overdue_ns;
    const bool is_stalled = is_overdue || process->unreported_frames.count;
    const bool is_continuous = process->sampling_epoch % 2;
    const bool is_baseline_due = now_ns - process->baseline_ns >= BASELINE_INTERVAL_NS;

    if (is_stalled || is_baseline_due)
        threads_discover(set, current->range.begin_ns);
    if (is_stalled || is_continuous)
        address_space_refresh(set->space,
                              is_stalled && !process->is_sampling ? 0 : MAPPINGS_MAX_AGE_NS);
    /* Snapshots from before the stall was detected may belong to an earlier frame. */
    threads_collect_snapshots(set, is_stalled && process->is_sampling, is_continuous);
    if (is_stalled)
        threads_sample_all(set, threads_find(set, current->tid));
    else
        sample_baselines(process, is_baseline_due);
    process->is_sampling = is_stalled;
    threads_request_snapshots(set, is_stalled || is_continuous);
    if (!is_stalled && set->channel->awaited_address)
        set->channel->awaited_address = 0;

    report_ended_frames(process, now_ns);
    update_batches(process, now_ns);
    if (is_baseline_due) {
        const frame *oldest =
            process->unreported_frames.count ? process->unreported_frames.items : current;
        const bool is_needed = process->unreported_frames.count || is_overdue ||
                               (is_active && current->overdue_ns != INT64_MAX);
        threads_discard_before(set, is_needed ? oldest->range.begin_ns : now_ns);
        process->baseline_ns = now_ns;
    }

    int64_t interval_ns = MAX_UPDATE_INTERVAL_NS;
    if (is_stalled)
        interval_ns = elapsed_ns / SAMPLING_INTERVAL_DIVISOR;
    else if (is_active)
        interval_ns = current->overdue_ns - now_ns;
    interval_ns = PCLK_MIN(PCLK_MAX(interval_ns, MIN_SAMPLING_INTERVAL_NS), MAX_UPDATE_INTERVAL_NS);
    /* With many threads, sampling takes at most half of a core. */
    const int64_t end_ns = pclk_os_get_time_ns();
    process->update_ns = PCLK_MAX(now_ns + interval_ns,
                                  end_ns + PCLK_MIN(end_ns - now_ns, MIN_SAMPLING_INTERVAL_NS));
    return process->update_ns;
}
