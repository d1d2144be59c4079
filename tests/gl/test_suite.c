/* test-gl-suite [timing]: runs the suite that all backends share on GL. */
#include "tests/gl/scene.h"
#include "tests/gpu/driver.h"

constexpr int ROUNDS_PER_UNIT = 3;

static gl_scene scene;
static headless_api api;

static void open_scene(const gpu_options *options)
{
    scene = scene_open(
        api, (pclk_gl_desc){.max_passes = options->max_passes, .strategy = options->strategy});
}

static void close_scene(void)
{
    scene_close(&scene);
}

static void begin_pass(const char *name)
{
    pclk_gl_pass_begin(scene.timer, name);
}

static void end_pass(void)
{
    pclk_gl_pass_end(scene.timer);
}

static void draw_workload(int units)
{
    gl_workload_draw(&scene.workload, units * ROUNDS_PER_UNIT);
}

static void submit_frame(void)
{
    scene.gl->Flush();
}

static void wait_idle(void)
{
    scene.gl->Finish();
}

int main(int argc, [[maybe_unused]] char **argv)
{
    gpu_driver driver = {.open = open_scene,
                         .close = close_scene,
                         .pass_begin = begin_pass,
                         .pass_end = end_pass,
                         .draw = draw_workload,
                         .submit = submit_frame,
                         .wait_idle = wait_idle};
    static const char *const names[] = {[HEADLESS_CORE] = "gl",
                                        [HEADLESS_COMPATIBILITY] = "gl compatibility",
                                        [HEADLESS_GLES] = "gles"};
    int failures = 0;
    for (api = HEADLESS_CORE; api <= HEADLESS_GLES; api++) {
        driver.name = names[api];
        failures += argc > 1 ? run_gpu_timing_suite(&driver) : run_gpu_suite(&driver);
    }
    return failures != 0;
}
