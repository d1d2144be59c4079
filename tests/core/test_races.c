/* Instrumented threads that race with commands, mainly for ThreadSanitizer. */
#include "tests/core/fixture.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>

constexpr int WORKER_COUNT = 8;
constexpr int JOB_COUNT = 20000;

static atomic_bool should_stop;
static _Atomic int finished_worker_count;

static void run_job(int number)
{
    PCLK_SCOPE("job");
    char name[16];
    snprintf(name, sizeof name, "kind %d", number % 50);
    pclk_scope_begin_named(name);
    PCLK_COUNT("jobs/done", 1);
    pclk_scope_end();
}

static void *run_fixed_job_count(void *unused)
{
    pclk_thread_name("worker");
    for (int i = 0; i < JOB_COUNT; i++)
        run_job(i);
    finished_worker_count++;
    return unused;
}

static void *call_every_entry_point(void *unused)
{
    const pclk_plugin plugin = pclk_plugin_register("racer", "test");
    for (int i = 0; !should_stop; i++) {
        run_job(i);
        pclk_plugin_begin(plugin);
        pclk_gauge("level", i);
        pclk_track_alloc(8);
        pclk_plugin_end(plugin);
        if (i % 64 == 0) {
            pclk_note("at %d", i);
            pclk_thread_name("racer");
            pclk_tag(i % 128 ? "odd" : "even");
            sched_yield();
        }
    }
    return unused;
}

static void *run_frames(void *unused)
{
    for (unsigned frame = 0; !should_stop; frame++) {
        pclk_frame_begin();
        run_phase(PCLK_PHASE_SCENE, 0, 0);
        if (frame % 8 == 0) {
            pclk_range_begin("level");
            pclk_key_pressed("F8", frame % 32 ? 0 : PCLK_KEY_SHIFT);
            pclk_query(PCLK_OVER_WINDOW, "*", nullptr, 0);
            pclk_range_end("level");
        }
        pclk_frame_end();
        sched_yield();
    }
    return unused;
}

static void *run_random_commands(void *seed)
{
    static const char *const commands[] = {"start",
                                           "start",
                                           "stop",
                                           "reset",
                                           "summary",
                                           "range begin r",
                                           "range end r",
                                           "checkpoint c",
                                           "overlay",
                                           "budget 0.01",
                                           "hitch 1",
                                           "dump d.txt",
                                           "record r.jsonl",
                                           "record stop",
                                           "trace 3",
                                           "capture 5",
                                           "capture range level",
                                           "window 10",
                                           "key overlay F8",
                                           "log frames f.log",
                                           "log off"};
    for (int i = 0; i < 400; i++)
        pclk_command(commands[random_below(seed, sizeof commands / sizeof *commands)], nullptr, 0);
    return nullptr;
}

static void nothing_is_lost_while_frames_and_readers_run(void **)
{
    restart_session((pclk_desc){}, true);
    assert_command("start");
    pthread_t workers[WORKER_COUNT];
    pclk_frame_begin();
    for (int i = 0; i < WORKER_COUNT; i++)
        pthread_create(&workers[i], nullptr, run_fixed_job_count, nullptr);
    double counted_job_count = 0;
    for (bool is_last_frame = false; !is_last_frame;) {
        is_last_frame = finished_worker_count == WORKER_COUNT;
        pclk_frame_begin();
        pclk_figure jobs;
        counted_job_count +=
            pclk_query(PCLK_OVER_LAST_FRAME, "jobs/done", &jobs, 1) ? jobs.total : 0;
    }
    for (int i = 0; i < WORKER_COUNT; i++)
        pthread_join(workers[i], nullptr);
    assert_near(counted_job_count, WORKER_COUNT * JOB_COUNT, 0);
    assert_int_equal(query_metric(PCLK_OVER_CAPTURE, "job").calls, WORKER_COUNT * JOB_COUNT);
    assert_int_equal(query_metric(PCLK_OVER_CAPTURE, "job/kind 7").calls,
                     WORKER_COUNT * JOB_COUNT / 50);
}

static void start_stop_reset_and_shutdown_race_with_eight_threads(void **)
{
    restart_session((pclk_desc){}, true);
    pthread_t workers[WORKER_COUNT + 1], command_threads[2];
    uint64_t seeds[] = {1, 2};
    for (int i = 0; i <= WORKER_COUNT; i++)
        pthread_create(&workers[i], nullptr, i ? call_every_entry_point : run_frames, nullptr);
    for (int i = 0; i < 2; i++)
        pthread_create(&command_threads[i], nullptr, run_random_commands, &seeds[i]);
    for (int i = 0; i < 10; i++) {
        restart_session((pclk_desc){}, true);
        pclk_command("start; summary", nullptr, 0);
    }
    for (int i = 0; i < 2; i++)
        pthread_join(command_threads[i], nullptr);
    should_stop = true;
    for (int i = 0; i <= WORKER_COUNT; i++)
        pthread_join(workers[i], nullptr);

    /* Counts are still exact afterwards. */
    pclk_command("record stop", nullptr, 0);
    assert_command("stop; reset; start");
    for (int i = 0; i < 10; i++) {
        pclk_frame_begin();
        run_scope("afterwards", 0);
    }
    assert_command("stop");
    assert_int_equal(query_overview(PCLK_OVER_CAPTURE).frames, 10);
    assert_int_equal(query_metric(PCLK_OVER_CAPTURE, "afterwards").calls, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(nothing_is_lost_while_frames_and_readers_run),
        SESSION_TEST(start_stop_reset_and_shutdown_race_with_eight_threads),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
