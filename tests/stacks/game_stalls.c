/* The planted stalls, the threads that a frame waits for, and the decoys. */
#include "tests/stacks/game.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

typedef struct stall {
    void (*run)(int64_t duration_ns);
    int64_t duration_ns;
    bool notes_wake, is_finished;
    atomic_bool is_stopping;
    pthread_mutex_t mutex;
    pthread_cond_t finished;
    sem_t ready, started, released;
} stall;

static sem_t compile_requested;
static atomic_bool is_compiling;

static struct timespec to_timespec(int64_t time_ns)
{
    return (struct timespec){(time_t)(time_ns / 1'000'000'000), (long)(time_ns % 1'000'000'000)};
}

static pthread_t start_thread(const char *name, void *(*run)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, nullptr, run, argument) == 0);
    pthread_setname_np(thread, name);
    return thread;
}

PCLK_NOINLINE static void rebuild_navmesh(int64_t duration_ns)
{
    use_cpu(duration_ns);
}

PCLK_NOINLINE static void throttle_loading(int64_t duration_ns)
{
    const struct timespec duration = to_timespec(duration_ns);
    REQUIRE(nanosleep(&duration, nullptr) == 0);
}

PCLK_NOINLINE static void read_archive(int64_t duration_ns)
{
    const int fd = timerfd_create(CLOCK_MONOTONIC, 0);
    uint64_t expiration_count;
    timerfd_settime(fd, 0, &(struct itimerspec){.it_value = to_timespec(duration_ns)}, nullptr);
    REQUIRE(read(fd, &expiration_count, sizeof expiration_count) > 0);
    close(fd);
}

PCLK_NOINLINE static void touch_pages(int64_t duration_ns)
{
    constexpr size_t SIZE = 4 << 20;
    char *pages = pclk_os_map_pages(SIZE);
    REQUIRE(pages);
    for (const int64_t end_ns = pclk_os_get_thread_cpu_ns() + duration_ns;
         pclk_os_get_thread_cpu_ns() < end_ns;) {
        for (size_t i = 0; i < SIZE; i += 4096)
            ((volatile char *)pages)[i] = 1;
        madvise(pages, SIZE, MADV_DONTNEED);
    }
    pclk_os_unmap_pages(pages, SIZE);
}

static void *hold_mutex(void *argument)
{
    stall *state = argument;
    pthread_mutex_lock(&state->mutex);
    sem_post(&state->ready);
    sem_wait(&state->started);
    state->run(state->duration_ns);
    pthread_mutex_unlock(&state->mutex);
    sem_wait(&state->released);
    return nullptr;
}

static void init_stall(stall *state, void (*run)(int64_t), int64_t duration_ns)
{
    *state = (stall){.run = run,
                     .duration_ns = duration_ns,
                     .mutex = PTHREAD_MUTEX_INITIALIZER,
                     .finished = PTHREAD_COND_INITIALIZER};
    sem_init(&state->ready, 0, 0);
    sem_init(&state->started, 0, 0);
    sem_init(&state->released, 0, 0);
}

/* The stall of kind `lock`: a third thread holds the mutex while it sleeps. */
PCLK_NOINLINE static void lock_cache(int64_t duration_ns)
{
    static stall state;
    static pthread_t holder;
    if (state.run) {
        sem_post(&state.released);
        pthread_join(holder, nullptr);
    }
    init_stall(&state, throttle_loading, duration_ns);
    holder = start_thread("holder", hold_mutex, &state);
    sem_wait(&state.ready);
    sem_post(&state.started);
    pthread_mutex_lock(&state.mutex);
    pthread_mutex_unlock(&state.mutex);
}

static void run_and_signal(stall *state)
{
    state->run(state->duration_ns);
    pthread_mutex_lock(&state->mutex);
    state->is_finished = true;
    pthread_mutex_unlock(&state->mutex);
    if (state->notes_wake)
        pclk_stacks_note_wake(&state->finished, sizeof state->finished);
    pthread_cond_signal(&state->finished);
}

static void *run_job(void *argument)
{
    stall *state = argument;
    sem_post(&state->ready);
    sem_wait(&state->started);
    run_and_signal(state);
    sem_wait(&state->released);
    return nullptr;
}

static void *run_joined_job(void *argument)
{
    stall *state = argument;
    sem_post(&state->ready);
    sem_wait(&state->started);
    state->run(state->duration_ns);
    return nullptr;
}

PCLK_NOINLINE static void simulate_step(void)
{
    use_cpu(MILLISECOND_NS / 2);
}

/* Sets the pace: it is busy before and after the stall, and never waits for the frame's thread. */
static void *run_logic(void *argument)
{
    stall *state = argument;
    sem_post(&state->ready);
    while (sem_trywait(&state->started) != 0)
        simulate_step();
    run_and_signal(state);
    while (!state->is_stopping)
        simulate_step();
    return nullptr;
}

static void *run_busy_decoy(void *)
{
    for (;;)
        use_cpu(MILLISECOND_NS);
    return nullptr;
}

/* Starts with each stall, and continues until the stall has been reported. */
static void *run_compile_decoy(void *)
{
    while (sem_wait(&compile_requested) == 0) {
        while (is_compiling)
            use_cpu(MILLISECOND_NS);
    }
    return nullptr;
}

void start_decoys(void)
{
    sem_init(&compile_requested, 0, 0);
    start_thread("busy-decoy", run_busy_decoy, nullptr);
    start_thread("compile-decoy", run_compile_decoy, nullptr);
}

PCLK_NOINLINE static void wait_for_assets(stall *state, const char *relation, pthread_t worker)
{
    sem_post(&state->started);
    if (strcmp(relation, "join") == 0) {
        pthread_join(worker, nullptr);
        return;
    }
    pthread_mutex_lock(&state->mutex);
    while (strcmp(relation, "mutex") != 0 && !state->is_finished)
        pthread_cond_wait(&state->finished, &state->mutex);
    pthread_mutex_unlock(&state->mutex);
}

PCLK_NOINLINE void plant_stall(const char *kind, const char *relation, int64_t duration_ns)
{
    static const struct {
        const char *name;
        void (*run)(int64_t);
    } kinds[] = {{"cpu", rebuild_navmesh},
                 {"sleep", throttle_loading},
                 {"io", read_archive},
                 {"faults", touch_pages},
                 {"lock", lock_cache}};
    static const struct {
        const char *name;
        void *(*run)(void *);
    } relations[] = {{"mutex", hold_mutex},
                     {"join", run_joined_job},
                     {"condition", run_job},
                     {"waker", run_job},
                     {"logic", run_logic}};
    stall state = {};
    for (size_t i = 0; i < PCLK_LENGTH(kinds); i++) {
        if (strcmp(kind, kinds[i].name) == 0)
            init_stall(&state, kinds[i].run, duration_ns);
    }
    REQUIRE(state.run);
    state.notes_wake = strcmp(relation, "waker") == 0;
    pthread_t worker = {};
    const bool has_worker = strcmp(relation, "self") != 0;
    for (size_t i = 0; i < PCLK_LENGTH(relations); i++) {
        if (strcmp(relation, relations[i].name) == 0) {
            worker = start_thread("worker", relations[i].run, &state);
            sem_wait(&state.ready);
        }
    }

    begin_watched_frame();
    is_compiling = true;
    sem_post(&compile_requested);
    if (has_worker)
        wait_for_assets(&state, relation, worker);
    else
        state.run(duration_ns);
    end_watched_frame();

    is_compiling = false;
    state.is_stopping = true;
    sem_post(&state.released);
    if (has_worker && strcmp(relation, "join") != 0)
        pthread_join(worker, nullptr);
}
