/* A stall for each kind of cause. The names of these functions are expected in the stacks. */
#include "tests/stutter/game.h"

#include <X11/Xlib.h>
#include <math.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

constexpr int COMPETITOR_COUNT = 3;

static const renderer *active_renderer;
static double triangle_ns;

int64_t read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000 * MILLISECOND_NS + now.tv_nsec;
}

#define REPEAT_FOR(clock, duration_ns)                                \
    for (const int64_t end_ns = read_clock_ns(clock) + (duration_ns); \
         read_clock_ns(clock) < end_ns;)

static struct timespec to_timespec(int64_t time_ns)
{
    return (struct timespec){(time_t)(time_ns / 1'000'000'000), (long)(time_ns % 1'000'000'000)};
}

[[gnu::always_inline]] static inline void compute_for(clockid_t clock, int64_t duration_ns)
{
    volatile uint32_t state = 1;
    REPEAT_FOR(clock, duration_ns)
    {
        for (int i = 0; i < 20000; i++)
            state = state * 1664525 + 1013904223;
    }
}

void use_cpu(int64_t duration_ns)
{
    compute_for(CLOCK_THREAD_CPUTIME_ID, duration_ns);
}

pthread_t start_thread(const char *name, void *(*run)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, nullptr, run, argument) == 0);
    pthread_setname_np(thread, name);
    return thread;
}

/* --- The graphics API --- */

void initialize_stalls(const renderer *selected_renderer)
{
    constexpr uint32_t TRIANGLE_COUNT = 8;
    active_renderer = selected_renderer;
    triangle_ns = INFINITY;
    for (int i = 0; i < 5; i++) {
        const int64_t begin_ns = read_clock_ns(CLOCK_MONOTONIC);
        active_renderer->draw(TRIANGLE_COUNT, true);
        triangle_ns =
            fmin(triangle_ns, (double)(read_clock_ns(CLOCK_MONOTONIC) - begin_ns) / TRIANGLE_COUNT);
    }
}

static void compile_water(int64_t duration_ns)
{
    REPEAT_FOR(CLOCK_MONOTONIC, duration_ns)
    {
        active_renderer->compile("water");
    }
}

static void stream_textures(int64_t duration_ns)
{
    REPEAT_FOR(CLOCK_MONOTONIC, duration_ns)
    {
        active_renderer->upload();
    }
}

static void draw_explosion(int64_t duration_ns)
{
    active_renderer->draw((uint32_t)ceil((double)duration_ns / triangle_ns), true);
}

/* --- The thread itself --- */

static void rebuild_navmesh(int64_t duration_ns)
{
    compute_for(CLOCK_THREAD_CPUTIME_ID, duration_ns);
}

[[gnu::noinline]] static void throttle_loading(int64_t duration_ns)
{
    const struct timespec duration = to_timespec(duration_ns);
    REQUIRE(nanosleep(&duration, nullptr) == 0);
}

/* A read that blocks for an exact time, which no file on a disk would. */
static void read_archive(int64_t duration_ns)
{
    const int fd = timerfd_create(CLOCK_MONOTONIC, 0);
    uint64_t expiration_count;
    timerfd_settime(fd, 0, &(struct itimerspec){.it_value = to_timespec(duration_ns)}, nullptr);
    REQUIRE(read(fd, &expiration_count, sizeof expiration_count) > 0);
    close(fd);
}

static void touch_pages(int64_t duration_ns)
{
    constexpr size_t SIZE = 1 << 20; /* too small for a huge page */
    char *pages = mmap(nullptr, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    REPEAT_FOR(CLOCK_THREAD_CPUTIME_ID, duration_ns)
    {
        for (size_t i = 0; i < SIZE; i += 4096)
            ((volatile char *)pages)[i] = 1;
        madvise(pages, SIZE, MADV_DONTNEED);
    }
    munmap(pages, SIZE);
}

/* --- Stalls that another thread imposes. One runs at a time. --- */

static _Atomic int64_t hold_ns;
static sem_t is_held;
static pthread_mutex_t cache_mutex = PTHREAD_MUTEX_INITIALIZER;

/* Returns once `hold` has acquired its resource. */
static void start_holder(void *(*hold)(void *), int64_t duration_ns)
{
    hold_ns = duration_ns;
    sem_init(&is_held, 0, 0);
    pthread_detach(start_thread("holder", hold, nullptr));
    sem_wait(&is_held);
}

static void *hold_mutex(void *)
{
    pthread_mutex_lock(&cache_mutex);
    sem_post(&is_held);
    throttle_loading(hold_ns);
    pthread_mutex_unlock(&cache_mutex);
    return nullptr;
}

static void lock_cache(int64_t duration_ns)
{
    start_holder(hold_mutex, duration_ns);
    pthread_mutex_lock(&cache_mutex);
    pthread_mutex_unlock(&cache_mutex);
}

static void *hold_x_server(void *)
{
    Display *display = XOpenDisplay(nullptr);
    REQUIRE(display);
    XGrabServer(display);
    XSync(display, False);
    sem_post(&is_held);
    throttle_loading(hold_ns);
    XCloseDisplay(display);
    return nullptr;
}

/* The test's own X server serves no other client meanwhile, so the next present blocks. */
static void block_display(int64_t duration_ns)
{
    start_holder(hold_x_server, duration_ns);
}

static void *compete_for_core(void *end_ns)
{
    compute_for(CLOCK_MONOTONIC, *(const int64_t *)end_ns - read_clock_ns(CLOCK_MONOTONIC));
    return nullptr;
}

/* The competitors inherit the affinity, and the thread stays runnable but yields its core to them.
 */
static void share_core(int64_t duration_ns)
{
    cpu_set_t allowed_cores, current_core = {};
    REQUIRE(sched_getaffinity(0, sizeof allowed_cores, &allowed_cores) == 0);
    CPU_SET((size_t)sched_getcpu(), &current_core);
    REQUIRE(sched_setaffinity(0, sizeof current_core, &current_core) == 0);
    int64_t end_ns = read_clock_ns(CLOCK_MONOTONIC) + duration_ns;
    pthread_t competitors[COMPETITOR_COUNT];
    for (int i = 0; i < COMPETITOR_COUNT; i++)
        competitors[i] = start_thread("competitor", compete_for_core, &end_ns);
    while (read_clock_ns(CLOCK_MONOTONIC) < end_ns)
        sched_yield();
    REQUIRE(sched_setaffinity(0, sizeof allowed_cores, &allowed_cores) == 0);
    for (int i = 0; i < COMPETITOR_COUNT; i++)
        pthread_join(competitors[i], nullptr);
}

stall_function *find_stall(const char *kind)
{
    static const struct {
        const char *kind;
        stall_function *run;
    } stalls[] = {{"compile", compile_water},  {"upload", stream_textures},
                  {"cpu", rebuild_navmesh},    {"gpu", draw_explosion},
                  {"lock", lock_cache},        {"io", read_archive},
                  {"sleep", throttle_loading}, {"page_faults", touch_pages},
                  {"preempted", share_core},   {"present", block_display}};
    for (size_t i = 0; i < sizeof stalls / sizeof *stalls; i++) {
        if (strcmp(kind, stalls[i].kind) == 0)
            return stalls[i].run;
    }
    return nullptr;
}
