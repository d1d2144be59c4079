/* A context with a timer and a workload, and access to the resulting metrics. */
#ifndef PCLK_TESTS_GL_SCENE_H
#define PCLK_TESTS_GL_SCENE_H

#include "tests/gl/workload.h"
#include "tests/gpu/metrics.h"

constexpr int SCENE_WIDTH = 320;
constexpr int SCENE_HEIGHT = 240;

typedef struct gl_scene {
    headless_gl *headless;
    const GladGLContext *gl;
    gl_workload workload;
    pclk_gl *timer;
} gl_scene;

/* cmocka fixtures: capture is on in between. */
int start_capture(void **state);
int end_capture(void **state);
#define TEST_WITH_CAPTURE(test) cmocka_unit_test_setup_teardown(test, start_capture, end_capture)

/* A `desc` without a loader gets the real one. */
gl_scene scene_open(headless_api api, pclk_gl_desc desc);
/* Fails the test if a GL error is pending. */
void scene_close(gl_scene *scene);

void scene_draw_pass(const gl_scene *scene, const char *name, int rounds);
/* Each frame has one cheap pass, and completes before the next begins. */
void scene_run_frames(const gl_scene *scene, const char *name, int count);

/* Stops capture, so that every frame counts. Returns all zeros if `path` is absent. */
pclk_figure stop_and_get_metric(const char *path);

#endif
