/* A GL game that does not link passclock. Its argument selects what sets the frame time. */
#include "tests/gl/headless.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

/* Long enough to outweigh the scheduling delays of a busy host. */
constexpr long PERIOD_NS = 50'000'000;

static sem_t job_queued, result_ready;

static int64_t get_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1'000'000'000) + now.tv_nsec;
}

static void compute_for_one_period(void)
{
    for (const int64_t end_ns = get_time_ns() + PERIOD_NS; get_time_ns() < end_ns;) {
    }
}

[[noreturn]] static void *run_logic(void *)
{
    for (;;) {
        compute_for_one_period();
        sem_post(&result_ready);
    }
}

[[noreturn]] static void *run_worker(void *)
{
    for (;;) {
        sem_wait(&job_queued);
        compute_for_one_period();
        sem_post(&result_ready);
    }
}

[[noreturn]] static void *run_decoy(void *)
{
    for (;;)
        compute_for_one_period();
}

static void start_thread(const char *name, void *(*run)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, nullptr, run, nullptr) != 0 ||
        pthread_setname_np(thread, name) != 0)
        abort();
    pthread_detach(thread);
}

static void wait_for_period(const char *mode, int timer)
{
    uint64_t expiration_count;
    if (strstr(mode, "read")) {
        if (read(timer, &expiration_count, sizeof expiration_count) < 0)
            abort();
    } else if (strstr(mode, "sleep")) {
        /* No hook sees this call, as none sees a Vulkan game's sleep. */
        syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){.tv_nsec = PERIOD_NS},
                nullptr);
    } else {
        sem_post(&job_queued);
        sem_wait(&result_ready);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: game logic|worker|read|sleep[+decoy]\n", stderr);
        return 2;
    }
    const char *mode = argv[1];
    const headless_gl *headless = headless_gl_open(HEADLESS_CORE, 16, 16);

    sem_init(&job_queued, 0, 0);
    sem_init(&result_ready, 0, 0);
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    timerfd_settime(timer, 0, &(struct itimerspec){{.tv_nsec = PERIOD_NS}, {.tv_nsec = PERIOD_NS}},
                    nullptr);
    if (strstr(mode, "logic"))
        start_thread("game-logic", run_logic);
    if (strstr(mode, "worker"))
        start_thread("game-worker", run_worker);
    if (strstr(mode, "decoy"))
        start_thread("game-decoy", run_decoy);
    for (;;) { /* passclock run ends it */
        wait_for_period(mode, timer);
        headless->context.gl.Clear(GL_COLOR_BUFFER_BIT);
        eglSwapBuffers(headless->egl_display, headless->egl_surface);
    }
}
