#include "tests/gl/scene.h"

int start_capture(void **)
{
    profiler_open(nullptr);
    assert_command("start");
    return 0;
}

int end_capture(void **)
{
    profiler_close();
    return 0;
}

gl_scene scene_open(headless_api api, pclk_gl_desc desc)
{
    gl_scene scene = {.headless = headless_gl_open(api, SCENE_WIDTH, SCENE_HEIGHT)};
    scene.gl = &scene.headless->context.gl;
    scene.workload = gl_workload_create(scene.headless);
    if (!desc.get_proc && !desc.get_function)
        desc.get_proc = headless_gl_get_proc;
    scene.timer = pclk_gl_create(&desc);
    assert_non_null(scene.timer);
    return scene;
}

void scene_close(gl_scene *scene)
{
    headless_gl_make_current(scene->headless);
    scene->gl->Finish();
    pclk_gl_destroy(scene->timer);
    assert_int_equal(scene->gl->GetError(), GL_NO_ERROR);
    headless_gl_close(scene->headless);
}

void scene_draw_pass(const gl_scene *scene, const char *name, int rounds)
{
    pclk_gl_pass_begin(scene->timer, name);
    gl_workload_draw(&scene->workload, rounds);
    pclk_gl_pass_end(scene->timer);
}

void scene_run_frames(const gl_scene *scene, const char *name, int count)
{
    for (int i = 0; i < count; i++) {
        pclk_frame_begin();
        scene_draw_pass(scene, name, 1);
        scene->gl->Finish();
        pclk_frame_end();
    }
}

pclk_figure stop_and_get_metric(const char *path)
{
    if (pclk_is_active())
        assert_command("stop");
    pclk_figure metric = {};
    pclk_query(PCLK_OVER_HISTORY, path, &metric, 1);
    return metric;
}
