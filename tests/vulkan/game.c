#include "tests/vulkan/game.h"

#include "tests/vulkan/mock_driver.h"

struct game game;

void game_open(unsigned headless_flags)
{
    game.headless = headless_vk_open(headless_flags);
    game.load = vk_workload_create(game.headless);
    game.desc = headless_vk_get_desc(game.headless);
    game.vk = nullptr;
}

void game_close(void)
{
    game_wait_idle();
    pclk_vk_destroy(game.vk);
    vk_workload_destroy(&game.load);
    headless_vk_close(game.headless);
}

void game_start(unsigned headless_flags)
{
    profiler_open(nullptr);
    game_open(headless_flags);
    game.vk = pclk_vk_create(&game.desc);
    assert_non_null(game.vk);
    assert_command("start");
}

void game_open_with_mock_driver(unsigned headless_flags)
{
    profiler_open(nullptr);
    game_open(headless_flags);
    mock_driver_attach(&game.desc);
    assert_command("start");
}

void game_stop(void)
{
    game_close();
    assert_command("stop");
}

VkCommandBuffer game_allocate_primary(void)
{
    return headless_vk_allocate_commands(game.headless, game.headless->pool,
                                         VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

VkFence game_create_fence(void)
{
    return VULKAN_CREATE(game.headless->context, nullptr, Fence,
                         .flags = VK_FENCE_CREATE_SIGNALED_BIT);
}

void game_wait_and_reset_fence(VkFence fence)
{
    assert_vk(vkWaitForFences(game.headless->device, 1, &fence, VK_TRUE, UINT64_MAX));
    assert_vk(vkResetFences(game.headless->device, 1, &fence));
}

void game_begin_commands(VkCommandBuffer cmd, unsigned flags)
{
    VkCommandBufferUsageFlags usage = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT;
    if (flags & PCLK_VK_SIMULTANEOUS)
        usage = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    else if (flags & PCLK_VK_REUSABLE)
        usage = 0;
    if (flags & PCLK_VK_SECONDARY)
        vk_workload_begin_secondary(&game.load, cmd, usage);
    else
        headless_vk_begin_commands(cmd, usage);
    pclk_vk_commands_begin(game.vk, cmd, 0, flags);
}

void game_record_pass(VkCommandBuffer cmd, const char *name, int triangle_count)
{
    pclk_vk_pass_begin(game.vk, cmd, name);
    if (triangle_count > 0)
        vk_workload_render(&game.load, cmd, triangle_count);
    pclk_vk_pass_end(game.vk, cmd);
}

void game_draw_overlay(VkCommandBuffer cmd)
{
    pclk_vk_draw_overlay(game.vk, cmd,
                         &(pclk_vk_overlay_target){.image = game.load.image,
                                                   .format = VK_FORMAT_R8G8B8A8_UNORM,
                                                   .extent = {WORKLOAD_EXTENT, WORKLOAD_EXTENT},
                                                   .layout = VK_IMAGE_LAYOUT_GENERAL});
}

void game_end_commands(VkCommandBuffer cmd)
{
    assert_vk(vkEndCommandBuffer(cmd));
}

void game_submit(VkCommandBuffer cmd)
{
    headless_vk_submit(game.headless, game.vk, cmd, VK_NULL_HANDLE);
}

void game_wait_idle(void)
{
    assert_vk(vkQueueWaitIdle(game.headless->queue));
}

VkSemaphore game_stall_queue(void)
{
    const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphore semaphore =
        VULKAN_CREATE(game.headless->context, nullptr, Semaphore, .pNext = &type);
    const VkSemaphoreSubmitInfo wait = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                        .semaphore = semaphore,
                                        .value = 1,
                                        .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
    const VkSubmitInfo2 batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                 .waitSemaphoreInfoCount = 1,
                                 .pWaitSemaphoreInfos = &wait};
    assert_vk(vkQueueSubmit2(game.headless->queue, 1, &batch, VK_NULL_HANDLE));
    return semaphore;
}

void game_resume_queue(VkSemaphore semaphore)
{
    const VkSemaphoreSignalInfo signal = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr,
                                          semaphore, 1};
    assert_vk(vkSignalSemaphore(game.headless->device, &signal));
    game_wait_idle();
    vkDestroySemaphore(game.headless->device, semaphore, nullptr);
}

void game_submit_all(const VkCommandBuffer *buffers, uint32_t count)
{
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = count,
                                .pCommandBuffers = buffers};
    assert_vk(
        pclk_vk_submit(game.vk, vkQueueSubmit, game.headless->queue, 1, &batch, VK_NULL_HANDLE));
}

VkCommandBuffer game_create_recorded_commands(unsigned flags, const char *name, int triangle_count)
{
    VkCommandBuffer cmd = game_allocate_primary();
    game_begin_commands(cmd, flags);
    game_record_pass(cmd, name, triangle_count);
    game_end_commands(cmd);
    return cmd;
}
