#include "bench/measure.h"
#include "bench/passes/api.h"
#include "tests/vulkan/workload.h"

static headless_vk *headless;
static pclk_vk *timer;
static vk_workload triangle;
static bool has_draws;
static VkQueryPool queries;
static VkCommandBuffer buffers[TIMING_MODE_COUNT];
/* Loaded from the device, so that the raw cost excludes the loader's dispatch. */
static PFN_vkCmdWriteTimestamp write_timestamp;

void api_open(pclk_strategy strategy, bool draw_in_passes)
{
    has_draws = draw_in_passes;
    headless = headless_vk_open(HEADLESS_VK_UNVALIDATED);
    if (has_draws)
        triangle = vk_workload_create(headless);
    pclk_vk_desc desc = headless_vk_get_desc(headless);
    desc.strategy = strategy;
    timer = pclk_vk_create(&desc);
    REQUIRE(timer != nullptr);

    queries = VULKAN_CREATE(headless->context, nullptr, QueryPool,
                            .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2 * MAX_PASSES);
    write_timestamp =
        (PFN_vkCmdWriteTimestamp)vkGetDeviceProcAddr(headless->device, "vkCmdWriteTimestamp");
    for (int mode = 0; mode < TIMING_MODE_COUNT; mode++)
        buffers[mode] = headless_vk_allocate_commands(headless, headless->pool,
                                                      VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

void api_submit_frame(timing_mode mode, int pass_count)
{
    VkCommandBuffer cmd = buffers[mode];
    headless_vk_begin_commands(cmd, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    if (mode == RAW)
        vkCmdResetQueryPool(cmd, queries, 0, 2 * (uint32_t)pass_count);
    else if (mode == PASSCLOCK)
        pclk_vk_commands_begin(timer, cmd, 0, 0);
    for (uint32_t i = 0; i < (uint32_t)pass_count; i++) {
        if (mode == RAW)
            write_timestamp(cmd, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * i);
        else if (mode == PASSCLOCK)
            pclk_vk_pass_begin(timer, cmd, pass_names[i]);
        if (has_draws)
            vk_workload_render(&triangle, cmd, 1);
        if (mode == RAW)
            write_timestamp(cmd, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 2 * i + 1);
        else if (mode == PASSCLOCK)
            pclk_vk_pass_end(timer, cmd);
    }
    REQUIRE(vkEndCommandBuffer(cmd) == VK_SUCCESS);
    headless_vk_submit(headless, mode == PASSCLOCK ? timer : nullptr, cmd, VK_NULL_HANDLE);
}

void api_wait_idle(void)
{
    REQUIRE(vkQueueWaitIdle(headless->queue) == VK_SUCCESS);
}

void api_collect_results(timing_mode mode, int pass_count)
{
    static uint64_t ticks[2 * MAX_PASSES];
    if (mode == RAW)
        REQUIRE(vkGetQueryPoolResults(headless->device, queries, 0, 2 * (uint32_t)pass_count,
                                      sizeof ticks, ticks, sizeof *ticks,
                                      VK_QUERY_RESULT_64_BIT) == VK_SUCCESS);
    else if (mode == PASSCLOCK)
        pclk_vk_collect(timer);
}
