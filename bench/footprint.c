/* bench-footprint [memory=0] [long=0] [sites=50] [record=PATH]: the time of pclk_init and the
 * threads it starts. With memory=1, also the resident memory added, code included, as every buffer
 * fills; with long=1, after 10 million scopes and frames too. */
#include "bench/measure.h"

#include <glob.h>
#include <passclock/passclock.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

constexpr int MAX_SITES = 4000;
constexpr int HITCH_COUNT = 20; /* more than the hitch recorder retains */
constexpr int RING_FRAMES = 10000;
constexpr int OVERFLOW_SCOPE_COUNT = 10000;
constexpr int MILLION = 1000000;
constexpr int MAX_THREADS = 64;

static pclk_site sites[MAX_SITES];
static int site_count;

static size_t count_threads(void)
{
    glob_t tasks;
    REQUIRE(glob("/proc/self/task/*", 0, nullptr, &tasks) == 0);
    const size_t count = tasks.gl_pathc;
    globfree(&tasks);
    return count;
}

static void run_scopes(int count)
{
    for (int i = 0; i < count; i++) {
        pclk_scope_begin(&sites[i % site_count]);
        pclk_scope_end();
    }
}

static void run_frames(int count, int scopes_per_frame)
{
    for (int frame = 0; frame < count; frame++) {
        pclk_frame_begin();
        pclk_phase_begin(PCLK_PHASE_SCENE);
        run_scopes(scopes_per_frame);
        pclk_phase_end(PCLK_PHASE_SCENE);
        pclk_frame_end();
    }
}

static void *fill_thread_buffer(void *exit_barrier)
{
    run_scopes(OVERFLOW_SCOPE_COUNT);
    pthread_barrier_wait(exit_barrier);
    return nullptr;
}

static void fill_other_thread_buffers(int count)
{
    pthread_t threads[MAX_THREADS];
    pthread_barrier_t exit_barrier;
    REQUIRE(count <= MAX_THREADS && !pthread_barrier_init(&exit_barrier, nullptr, (unsigned)count));
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], nullptr, fill_thread_buffer, &exit_barrier) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], nullptr);
}

static void measure_memory(double before_mib)
{
    char command[256] = "start";
    const char *path = get_text_setting("record", nullptr);
    if (path)
        snprintf(command, sizeof command, "record %s", path);
    REQUIRE(pclk_command(command, nullptr, 0) == PCLK_OK);
    for (int frame = 0; frame < RING_FRAMES; frame++) {
        run_frames(1, site_count);
        if (path)
            usleep(250); /* a million frames a second would only measure the writer's backlog */
    }
    report_value("ordinary", get_resident_mib() - before_mib);
    for (int hitch = 0; hitch < HITCH_COUNT; hitch++) {
        run_frames(40, OVERFLOW_SCOPE_COUNT);
        usleep(30000);
    }
    run_frames(2, OVERFLOW_SCOPE_COUNT);
    report_value("full", get_resident_mib() - before_mib);
}

static void measure_long_run(double before_mib)
{
    run_frames(10 * MILLION / OVERFLOW_SCOPE_COUNT, OVERFLOW_SCOPE_COUNT);
    report_value("after_scopes", get_resident_mib() - before_mib);
    run_frames(10 * MILLION, 0);
    const double after_mib = get_resident_mib();
    report_value("after_frames", after_mib - before_mib);
    fill_other_thread_buffers(8);
    report_value("thread", (get_resident_mib() - after_mib) / 8);
}

int main([[maybe_unused]] int argc, char **argv)
{
    init_settings(argv);
    static char names[MAX_SITES][16];
    site_count = get_int_setting("sites", 50);
    REQUIRE(site_count > 0 && site_count <= MAX_SITES);
    for (int i = 0; i < site_count; i++) {
        snprintf(names[i], sizeof names[i], "site %d", i);
        sites[i].name = names[i];
    }
    report_value("own_threads",
                 (double)count_threads()); /* also pages in this program's part of libc */
    const double before_mib = get_resident_mib(), start_ns = get_wall_ns();
    REQUIRE(pclk_init(nullptr) == PCLK_OK);
    report_value("init", (get_wall_ns() - start_ns) / 1e6);
    run_frames(10, 0);
    report_value("threads", (double)count_threads() - 1);
    if (get_int_setting("memory", 0))
        measure_memory(before_mib);
    if (get_int_setting("long", 0))
        measure_long_run(before_mib);
    return 0;
}
