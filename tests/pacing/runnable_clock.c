/* A preload that adds the time a thread was runnable but descheduled to its CPU clock. Without it,
 * a CPU-bound game on a shared core correctly gets the verdict `waiting`, and no test could require
 * the verdict `cpu`. */
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

constexpr int64_t NS_PER_SECOND = 1'000'000'000;

static int64_t read_kernel_clock_ns(clockid_t clock_id)
{
    struct timespec time = {};
    syscall(SYS_clock_gettime, clock_id, &time);
    return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/* Between two calls, a thread that never blocked was runnable all the time. */
static int64_t update_runnable_ns(void)
{
    static thread_local struct {
        int64_t wall_ns, cpu_ns, runnable_ns;
        long block_count;
    } previous = {.block_count = -1};
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    const int64_t wall_ns = read_kernel_clock_ns(CLOCK_MONOTONIC);
    const int64_t cpu_ns = read_kernel_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    const bool has_blocked = usage.ru_nvcsw != previous.block_count;
    previous.runnable_ns += has_blocked ? cpu_ns - previous.cpu_ns : wall_ns - previous.wall_ns;
    previous.wall_ns = wall_ns;
    previous.cpu_ns = cpu_ns;
    previous.block_count = usage.ru_nvcsw;
    return previous.runnable_ns;
}

/* Reads of any clock update it, since the sample's CPU load polls the wall clock. */
int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
    const int64_t runnable_ns = update_runnable_ns();
    if (clock_id != CLOCK_THREAD_CPUTIME_ID)
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    *tp = (struct timespec){runnable_ns / NS_PER_SECOND, runnable_ns % NS_PER_SECOND};
    return 0;
}
