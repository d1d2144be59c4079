/* The shared suite, on the fake GPU. */
#include "api/graphics.h"
#include "tests/gpu/driver.h"
#include "tests/gpu/fake.h"

static fake_time time_now;
static fake_gpu *gpu;

static void open_gpu(const gpu_options *options)
{
    gpu = fake_gpu_create(
        pclk_instance_get_timer_registry(), &time_now,
        (fake_gpu_desc){.max_passes = options->max_passes, .strategy = options->strategy});
}

static void close_gpu(void)
{
    fake_gpu_destroy(gpu);
}

static void begin_pass(const char *name)
{
    fake_gpu_begin(gpu, 0, name);
}

static void end_pass(void)
{
    fake_gpu_end(gpu, 0);
}

static void draw_workload(int units)
{
    fake_gpu_draw(gpu, 0, 0.5 * units);
}

static void submit_frame(void)
{
    fake_work(&time_now, 0.1);
}

static void wait_idle(void)
{
    fake_gpu_wait_idle(gpu);
}

int main(void)
{
    const gpu_driver driver = {.name = "fake",
                               .time = &time_now,
                               .open = open_gpu,
                               .close = close_gpu,
                               .pass_begin = begin_pass,
                               .pass_end = end_pass,
                               .draw = draw_workload,
                               .submit = submit_frame,
                               .wait_idle = wait_idle};
    return run_gpu_suite(&driver) + run_gpu_timing_suite(&driver);
}
