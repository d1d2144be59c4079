/* The shared suite on Vulkan: under validation, or with "timing", against the wall clock. */
#include "tests/gpu/driver.h"
#include "tests/vulkan/game.h"

#include <string.h>

constexpr int FRAMES_IN_FLIGHT = 3;

static unsigned headless_flags;
static VkCommandBuffer buffers[FRAMES_IN_FLIGHT];
static VkFence fences[FRAMES_IN_FLIGHT];
static int buffer_index;

static void open_gpu(const gpu_options *options)
{
    game_open(headless_flags);
    game.desc.max_passes = options->max_passes;
    game.desc.strategy = options->strategy;
    game.vk = pclk_vk_create(&game.desc);
    assert_non_null(game.vk);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        buffers[i] = game_allocate_primary();
        fences[i] = game_create_fence();
    }
}

static void close_gpu(void)
{
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        vkDestroyFence(game.headless->device, fences[i], nullptr);
    game_close();
}

static void begin_frame(void)
{
    buffer_index = (buffer_index + 1) % FRAMES_IN_FLIGHT;
    game_wait_and_reset_fence(fences[buffer_index]);
    game_begin_commands(buffers[buffer_index], 0);
}

static void begin_pass(const char *name)
{
    pclk_vk_pass_begin(game.vk, buffers[buffer_index], name);
}

static void end_pass(void)
{
    pclk_vk_pass_end(game.vk, buffers[buffer_index]);
}

static void draw_workload(int units)
{
    vk_workload_render(&game.load, buffers[buffer_index], units);
}

static void submit_frame(void)
{
    game_end_commands(buffers[buffer_index]);
    headless_vk_submit(game.headless, game.vk, buffers[buffer_index], fences[buffer_index]);
}

int main(int argc, char **argv)
{
    const gpu_driver driver = {.name = "vulkan",
                               .open = open_gpu,
                               .close = close_gpu,
                               .begin = begin_frame,
                               .pass_begin = begin_pass,
                               .pass_end = end_pass,
                               .draw = draw_workload,
                               .submit = submit_frame,
                               .wait_idle = game_wait_idle};
    if (argc < 2 || strcmp(argv[1], "timing") != 0)
        return run_gpu_suite(&driver);
    headless_flags = HEADLESS_VK_UNVALIDATED;
    return run_gpu_timing_suite(&driver);
}
