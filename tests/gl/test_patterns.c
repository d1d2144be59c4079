/* The GL usage patterns of real games, on a real driver. */
#include "tests/gl/scene.h"

#include "backends/gl/device.h"
#include "os/os.h"

#include <pthread.h>
#include <unistd.h>

constexpr int FRAME_COUNT = 20;

static void assert_timed_every_frame(const char *path)
{
    const pclk_figure metric = stop_and_get_metric(path);
    assert_int_equal(metric.per_frame.n, FRAME_COUNT);
    assert_true(metric.per_frame.min > 0);
}

static void results_are_collected_automatically(void **)
{
    gl_scene scene = scene_open(HEADLESS_CORE, (pclk_gl_desc){});
    scene_run_frames(&scene, "scene", FRAME_COUNT);
    pclk_figure metric = {};
    pclk_query(PCLK_OVER_HISTORY, "scene", &metric, 1);
    assert_in_range(metric.per_frame.n, FRAME_COUNT - 3, FRAME_COUNT);
    scene_close(&scene);
}

static void the_overlay_call_collects_once_passes_stop(void **)
{
    gl_scene scene = scene_open(HEADLESS_CORE, (pclk_gl_desc){});
    scene_run_frames(&scene, "scene", FRAME_COUNT);
    for (int i = 0; i < 4; i++) {
        pclk_frame_begin();
        pclk_gl_draw_overlay(scene.timer, 0, 0);
    }
    assert_timed_every_frame("scene");
    scene_close(&scene);
}

static void a_stall_is_excluded_and_a_wait_for_the_driver_is_not(void **)
{
    gl_scene scene = scene_open(HEADLESS_CORE, (pclk_gl_desc){});
    int64_t driver_ns = 0;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        pclk_gl_pass_begin(scene.timer, "starved");
        usleep(20000);
        gl_workload_draw(&scene.workload, 0);
        pclk_gl_pass_end(scene.timer);
        scene.gl->Finish();

        driver_ns -= pclk_os_get_other_threads_cpu_ns();
        pclk_gl_pass_begin(scene.timer, "busy");
        gl_workload_draw(&scene.workload, 100);
        scene.gl->Finish(); /* the thread waits as long, but the GPU is busy */
        pclk_gl_pass_end(scene.timer);
        driver_ns += pclk_os_get_other_threads_cpu_ns();
    }
    pclk_gl_collect(scene.timer);
    assert_true(stop_and_get_metric("starved").per_frame.min < 10);
    assert_true(stop_and_get_metric("busy").total > 0.7 * (double)driver_ns / 1e6);
    scene_close(&scene);
}

static void assert_each_context_has_its_own_time(void)
{
    const pclk_figure light = stop_and_get_metric("light"), heavy = stop_and_get_metric("heavy");
    assert_int_equal(light.per_frame.n, FRAME_COUNT);
    assert_int_equal(heavy.per_frame.n, FRAME_COUNT);
    assert_true(heavy.per_frame.p50 > 2 * light.per_frame.p50);
}

static void two_contexts_on_one_thread_are_timed_separately(void **)
{
    gl_scene scenes[] = {scene_open(HEADLESS_CORE, (pclk_gl_desc){}),
                         scene_open(HEADLESS_GLES, (pclk_gl_desc){})};
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        for (int i = 0; i < 2; i++) {
            headless_gl_make_current(scenes[i].headless);
            scene_draw_pass(&scenes[i], i ? "heavy" : "light", i ? 100 : 0);
            scenes[i].gl->Finish();
        }
    }
    scene_close(&scenes[0]);
    scene_close(&scenes[1]);
    assert_each_context_has_its_own_time();
}

typedef struct second_thread {
    gl_scene scene;
    pthread_barrier_t frame_barrier;
} second_thread;

static void *draw_on_second_thread(void *argument)
{
    second_thread *self = argument;
    headless_gl_make_current(self->scene.headless);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pthread_barrier_wait(&self->frame_barrier);
        scene_draw_pass(&self->scene, "heavy", 100);
        self->scene.gl->Finish();
        pthread_barrier_wait(&self->frame_barrier);
    }
    headless_gl_release(self->scene.headless);
    return nullptr;
}

static void two_contexts_on_two_threads_are_timed_separately(void **)
{
    second_thread second = {.scene = scene_open(HEADLESS_CORE, (pclk_gl_desc){})};
    gl_scene first = scene_open(HEADLESS_CORE, (pclk_gl_desc){});
    pthread_t thread;
    pthread_barrier_init(&second.frame_barrier, nullptr, 2);
    assert_int_equal(pthread_create(&thread, nullptr, draw_on_second_thread, &second), 0);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        scene_draw_pass(&first, "light", 0);
        first.gl->Finish();
        pthread_barrier_wait(&second.frame_barrier);
        pclk_gl_collect(first.timer); /* while the other thread issues and collects */
        pthread_barrier_wait(&second.frame_barrier);
    }
    pthread_join(thread, nullptr);
    pthread_barrier_destroy(&second.frame_barrier);
    scene_close(&first);
    scene_close(&second.scene);
    assert_each_context_has_its_own_time();
}

static void the_games_own_queries_keep_working(void **)
{
    gl_scene scene = scene_open(HEADLESS_CORE, (pclk_gl_desc){.statistics = true});
    const GladGLContext *gl = scene.gl;
    GLuint elapsed = 0, primitives = 0;
    gl->GenQueries(1, &elapsed);
    gl->GenQueries(1, &primitives);
    gl->BeginQuery(GL_TIME_ELAPSED, elapsed);
    gl->BeginQuery(GL_PRIMITIVES_SUBMITTED_ARB, primitives);
    scene_run_frames(&scene, "scene", FRAME_COUNT);
    gl->EndQuery(GL_PRIMITIVES_SUBMITTED_ARB);
    gl->EndQuery(GL_TIME_ELAPSED);

    GLuint64 elapsed_ns = 0, primitive_count = 0;
    gl->GetQueryObjectui64v(elapsed, GL_QUERY_RESULT, &elapsed_ns);
    gl->GetQueryObjectui64v(primitives, GL_QUERY_RESULT, &primitive_count);
    assert_true(elapsed_ns > 0);
    assert_int_equal(primitive_count, FRAME_COUNT);
    scene_close(&scene);
    assert_timed_every_frame("scene");
    assert_int_equal(stop_and_get_metric("scene/primitives").calls, 0);
}

static void a_bound_query_buffer_and_a_pending_error_are_preserved(void **)
{
    gl_scene scene = scene_open(HEADLESS_CORE, (pclk_gl_desc){});
    const GladGLContext *gl = scene.gl;
    if (!gl->ARB_query_buffer_object)
        skip_for_missing_dependency("ARB_query_buffer_object");
    GLuint buffer = 0;
    gl->GenBuffers(1, &buffer);
    gl->BindBuffer(GL_QUERY_BUFFER, buffer);
    gl->BufferData(GL_QUERY_BUFFER, 64, nullptr, GL_DYNAMIC_READ);
    gl->LineWidth(-1);

    scene_run_frames(&scene, "scene", FRAME_COUNT);
    assert_int_equal(gl->GetError(), GL_INVALID_VALUE);
    assert_int_equal(pclk_gl_get_integer(&scene.headless->context, GL_QUERY_BUFFER_BINDING),
                     buffer);
    scene_close(&scene);
    assert_timed_every_frame("scene");
}

static void statistics_count_what_was_drawn(void **)
{
    gl_scene scene = scene_open(HEADLESS_CORE, (pclk_gl_desc){.statistics = true});
    if (!scene.gl->ARB_pipeline_statistics_query)
        skip_for_missing_dependency("ARB_pipeline_statistics_query");
    scene_run_frames(&scene, "scene", FRAME_COUNT);
    scene_close(&scene);
    assert_near(stop_and_get_metric("scene/primitives").total, FRAME_COUNT, 0);
    assert_near(stop_and_get_metric("scene/fragment*").per_frame.p50, SCENE_WIDTH * SCENE_HEIGHT,
                SCENE_WIDTH * SCENE_HEIGHT / 10.0);
}

static void destroying_a_timer_deletes_its_queries(void **)
{
    gl_scene scene = scene_open(HEADLESS_CORE, (pclk_gl_desc){.statistics = true});
    scene_run_frames(&scene, "scene", FRAME_COUNT);
    pclk_gl_pass_begin(scene.timer, "left open");
    scene.gl->Finish(); /* its timestamp is available, but its statistics queries are active */
    pclk_gl_destroy(scene.timer);
    scene.timer = nullptr;
    for (GLuint name = 1; name < 1000; name++)
        assert_false(scene.gl->IsQuery(name));
    scene_close(&scene);
}

static void a_missing_loader_or_context_returns_a_usable_null(void **)
{
    assert_null(pclk_gl_create(nullptr));
    assert_true(was_logged(PCLK_DIAG_BAD_ARGUMENT));
    pclk_gl *timer = pclk_gl_create(&(pclk_gl_desc){.get_proc = headless_gl_get_proc});
    assert_null(timer);
    assert_true(was_logged(PCLK_DIAG_GPU_SETUP_FAILED));
    pclk_gl_pass_begin(timer, "scene");
    pclk_gl_pass_end(timer);
    pclk_gl_draw_overlay(timer, 640, 480);
    pclk_gl_collect(timer);
    assert_false(pclk_gl_was_disjoint(timer));
    pclk_gl_destroy(timer);
}

static void the_driver_has_one_name_in_every_profile(void **)
{
    static const char *const cases[][2] = {
        {"4.5 (Core Profile) Mesa 22.3.6", "Mesa 22.3.6"},
        {"4.5 (Compatibility Profile) Mesa 22.3.6", "Mesa 22.3.6"},
        {"OpenGL ES 3.2 Mesa 22.3.6", "Mesa 22.3.6"},
        {"4.6.0 NVIDIA 535.54.03", "NVIDIA 535.54.03"},
        {"4.6.0 Core Profile Context 23.7.1", "Context 23.7.1"},
        {"4.6.0 - Build 31.0.101", "Build 31.0.101"},
        {"", ""}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(pclk_gl_parse_driver_name(cases[i][0]), cases[i][1]);
}

int main(void)
{
    enter_scratch_directory();
    const struct CMUnitTest tests[] = {
        TEST_WITH_CAPTURE(a_missing_loader_or_context_returns_a_usable_null),
        TEST_WITH_CAPTURE(results_are_collected_automatically),
        TEST_WITH_CAPTURE(the_overlay_call_collects_once_passes_stop),
        TEST_WITH_CAPTURE(a_stall_is_excluded_and_a_wait_for_the_driver_is_not),
        TEST_WITH_CAPTURE(two_contexts_on_one_thread_are_timed_separately),
        TEST_WITH_CAPTURE(two_contexts_on_two_threads_are_timed_separately),
        TEST_WITH_CAPTURE(the_games_own_queries_keep_working),
        TEST_WITH_CAPTURE(a_bound_query_buffer_and_a_pending_error_are_preserved),
        TEST_WITH_CAPTURE(statistics_count_what_was_drawn),
        TEST_WITH_CAPTURE(destroying_a_timer_deletes_its_queries),
        cmocka_unit_test(the_driver_has_one_name_in_every_profile)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
