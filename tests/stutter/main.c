/* stutter-game gl|vulkan KIND:presenter|worker:MILLISECONDS...
 *
 * Plants each stall in one frame, on the presenting thread or on a worker that it waits for, while
 * one decoy thread computes and another compiles. For each it prints a line of JSON with the
 * frame's index, the stall's duration and, from the kernel, the time that those two threads waited
 * for a core. Built without PCLK_DISABLE, it also profiles itself. */
#include "tests/stutter/game.h"

#include <passclock/passclock.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

constexpr int WARMUP_FRAME_COUNT = 40;
constexpr int GAP_FRAME_COUNT = 12;
constexpr int64_t FRAME_WORK_NS = 2 * MILLISECOND_NS;
/* The decoys yield to the stalls, which would otherwise really be preempted on two cores. */
constexpr int DECOY_NICE_VALUE = 15;

typedef struct planned_stall {
    char kind[16], thread[16];
    stall_function *run;
    int64_t duration_ns;
} planned_stall;

static const renderer *active_renderer;
static int64_t latest_stall_ns;
static atomic_bool is_stopping;
static pthread_barrier_t threads_attached;

static struct {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    const planned_stall *stall; /* NULL while the worker is idle */
    int64_t preempted_ns;
} job = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

void fail_requirement(const char *expression)
{
    fprintf(stderr, "stutter-game: %s is false\n", expression);
    _exit(EXIT_FAILURE);
}

/* The calling thread's total time on a run queue; 0 if the kernel does not count it. */
static int64_t read_preempted_ns(void)
{
    char line[96] = "";
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    const char *field = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : nullptr;
    if (file)
        fclose(file);
    return field ? strtoll(field, nullptr, 10) : 0;
}

static void *run_worker(void *)
{
    active_renderer->attach_thread(ROLE_WORKER);
    active_renderer->draw(1, true);
    pthread_barrier_wait(&threads_attached);
    for (;;) {
        const int64_t preempted_ns = read_preempted_ns();
        pthread_mutex_lock(&job.mutex);
        while (!job.stall)
            pthread_cond_wait(&job.changed, &job.mutex);
        const planned_stall *stall = job.stall;
        pthread_mutex_unlock(&job.mutex);
        stall->run(stall->duration_ns);
        const int64_t end_preempted_ns = read_preempted_ns();
        pthread_mutex_lock(&job.mutex);
        job.stall = nullptr;
        job.preempted_ns = end_preempted_ns - preempted_ns;
        pthread_mutex_unlock(&job.mutex);
        pthread_cond_broadcast(&job.changed);
    }
    return nullptr;
}

[[gnu::noinline]] static void wait_for_worker(const planned_stall *stall)
{
    pthread_mutex_lock(&job.mutex);
    job.stall = stall;
    pthread_cond_broadcast(&job.changed);
    while (job.stall)
        pthread_cond_wait(&job.changed, &job.mutex);
    pthread_mutex_unlock(&job.mutex);
}

static void *run_busy_decoy(void *)
{
    setpriority(PRIO_PROCESS, (id_t)gettid(), DECOY_NICE_VALUE);
    while (!is_stopping)
        use_cpu(MILLISECOND_NS);
    return nullptr;
}

static void *run_compile_decoy(void *)
{
    active_renderer->attach_thread(ROLE_COMPILE_DECOY);
    pthread_barrier_wait(&threads_attached);
    setpriority(PRIO_PROCESS, (id_t)gettid(), DECOY_NICE_VALUE);
    while (!is_stopping)
        active_renderer->compile("decoy");
    return nullptr;
}

/* `stall` may be NULL. Returns the number of the frame, which is the count of earlier presents. */
[[gnu::noinline]] static uint32_t run_frame(const planned_stall *stall)
{
    static uint32_t present_count;
    pclk_frame_begin();
    use_cpu(FRAME_WORK_NS);
    active_renderer->draw(1, false);
    const int64_t begin_ns = read_clock_ns(CLOCK_MONOTONIC);
    if (stall && strcmp(stall->thread, "worker") == 0)
        wait_for_worker(stall);
    else if (stall)
        stall->run(stall->duration_ns);
    latest_stall_ns = read_clock_ns(CLOCK_MONOTONIC) - begin_ns;
    pclk_phase_begin(PCLK_PHASE_PRESENT);
    active_renderer->present();
    pclk_phase_end(PCLK_PHASE_PRESENT);
    pclk_frame_end();
    return present_count++;
}

static void run_smooth_frames(int count)
{
    for (int i = 0; i < count; i++)
        run_frame(nullptr);
}

static void plant_stall(const char *argument)
{
    planned_stall stall = {};
    int length = 0;
    REQUIRE(sscanf(argument, "%15[^:]:%15[^:]:%n", stall.kind, stall.thread, &length) == 2 &&
            length);
    stall.duration_ns = strtol(argument + length, nullptr, 10) * MILLISECOND_NS;
    stall.run = find_stall(stall.kind);
    REQUIRE(stall.run && stall.duration_ns > 0);
    job.preempted_ns = 0;
    const int64_t begin_preempted_ns = read_preempted_ns();
    const uint32_t frame = run_frame(&stall);
    const int64_t preempted_ns = read_preempted_ns() - begin_preempted_ns + job.preempted_ns;
    printf("{\"stall\": \"%s\", \"frame\": %u, \"ms\": %.3f, \"preempted_ms\": %.3f}\n", argument,
           frame, (double)latest_stall_ns / MILLISECOND_NS, (double)preempted_ns / MILLISECOND_NS);
    run_smooth_frames(GAP_FRAME_COUNT);
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 1);
    pclk_init(nullptr);
    active_renderer = strcmp(argv[1], "gl") == 0 ? &gl_renderer : &vulkan_renderer;
    active_renderer->create();
    active_renderer->attach_thread(ROLE_PRESENTER);
    initialize_stalls(active_renderer);
    pthread_barrier_init(&threads_attached, nullptr, ROLE_COUNT);
    start_thread("worker", run_worker, nullptr);
    start_thread("compile-decoy", run_compile_decoy, nullptr);
    pthread_barrier_wait(&threads_attached);
    start_thread("busy-decoy", run_busy_decoy, nullptr);

    run_smooth_frames(WARMUP_FRAME_COUNT);
    for (int i = 2; i < argc; i++)
        plant_stall(argv[i]);
    run_smooth_frames(GAP_FRAME_COUNT);
    is_stopping = true;
    pclk_shutdown();
    fflush(stdout);
    /* The driver's exit handlers would race with a decoy's last compile. */
    _exit(EXIT_SUCCESS);
}
