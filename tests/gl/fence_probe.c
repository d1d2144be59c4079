#include "tests/gl/fence_probe.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

constexpr int TIMEOUT_SECONDS = 30;

typedef int (*condition_function)(pthread_cond_t *);

static _Atomic unsigned signal_count;
static _Atomic int signals_until_pause;
static _Atomic(pthread_cond_t *) paused_condition;
static sem_t paused, resumed;

[[gnu::constructor]] static void init_semaphores(void)
{
    sem_init(&paused, 0, 0);
    sem_init(&resumed, 0, 0);
}

static void wait_with_timeout(sem_t *semaphore)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += TIMEOUT_SECONDS;
    if (TEMP_FAILURE_RETRY(sem_timedwait(semaphore, &deadline)) != 0)
        _exit(FENCE_PROBE_TIMEOUT);
}

static int call_next_definition(const char *name, pthread_cond_t *condition)
{
    /* Before glibc 2.36, dlsym finds the obsolete version on the architectures that have two. */
    void *symbol = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    if (!symbol)
        symbol = dlsym(RTLD_NEXT, name);
    condition_function next;
    memcpy((void *)&next, (const void *)&symbol, sizeof next);
    return next ? next(condition) : ENOSYS;
}

static bool is_rasteriser_thread(void)
{
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    return strcmp(name, "llvmpipe-0") == 0;
}

/* The rasteriser thread's only broadcast is the one in lp_fence_signal(). */
[[gnu::visibility("default")]] int pthread_cond_broadcast(pthread_cond_t *cond)
{
    const bool is_fence_signal = is_rasteriser_thread();
    signal_count += is_fence_signal;
    if (is_fence_signal && --signals_until_pause == 0) {
        paused_condition = cond;
        sem_post(&paused);
        wait_with_timeout(&resumed);
    }
    return call_next_definition("pthread_cond_broadcast", cond);
}

[[gnu::visibility("default")]] int pthread_cond_destroy(pthread_cond_t *cond)
{
    if (cond == paused_condition)
        _exit(FENCE_PROBE_USE_AFTER_FREE);
    return call_next_definition("pthread_cond_destroy", cond);
}

unsigned fence_probe_get_signal_count(void)
{
    return signal_count;
}

void fence_probe_schedule_pause(unsigned skipped_count)
{
    signals_until_pause = (int)skipped_count + 1;
}

void fence_probe_wait_until_paused(void)
{
    wait_with_timeout(&paused);
}

void fence_probe_resume(void)
{
    paused_condition = nullptr;
    sem_post(&resumed);
}
