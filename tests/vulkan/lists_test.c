/* The shared record-and-submit suite on Vulkan. */
#include "backends/vulkan/backend.h"
#include "tests/gpu/list_driver.h"
#include "tests/vulkan/game.h"
#include "tests/vulkan/mock_driver.h"

static list_device open_device(pclk_strategy strategy, bool is_validated)
{
    game_open(is_validated ? 0 : HEADLESS_VK_UNVALIDATED);
    mock_driver_attach(&game.desc);
    game.desc.strategy = strategy;
    game.vk = pclk_vk_create(&game.desc);
    assert_non_null(game.vk);
    return (list_device){.tracker = game.vk->tracker,
                         .queue = game.desc.queue,
                         .ns_per_tick = game.vk->device.properties.limits.timestampPeriod};
}

static void *create_list(unsigned flags)
{
    return headless_vk_allocate_commands(game.headless, game.headless->pool,
                                         flags & PCLK_GPU_LIST_SECONDARY
                                             ? VK_COMMAND_BUFFER_LEVEL_SECONDARY
                                             : VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

static void begin_list(void *list, unsigned flags)
{
    game_begin_commands(list, flags);
}

static void end_list(void *list)
{
    game_end_commands(list);
}

/* A secondary continues the render pass that execute_secondaries begins. */
static void record_draw(void *list, unsigned flags)
{
    if (flags & PCLK_GPU_LIST_SECONDARY)
        vk_workload_draw(&game.load, list, RENDER_PASS_SINGLE_VIEW, 1);
    else
        vk_workload_render(&game.load, list, 1);
}

static const VkCommandBuffer *convert_handles(void *const *lists, uint32_t count)
{
    static VkCommandBuffer buffers[PCLK_GPU_MAX_BATCH_LISTS];
    for (uint32_t i = 0; i < count; i++)
        buffers[i] = lists[i];
    return buffers;
}

static void execute_secondaries(void *primary, void *const *secondaries, uint32_t count)
{
    const VkCommandBuffer *buffers = convert_handles(secondaries, count);
    vk_workload_begin_rendering(&game.load, primary, RENDER_PASS_SINGLE_VIEW,
                                VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(primary, count, buffers);
    pclk_vk_execute_commands(game.vk, primary, count, buffers);
    vk_workload_end_rendering(primary, RENDER_PASS_SINGLE_VIEW);
}

static bool submit_lists(void *const *lists, uint32_t count)
{
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = count,
                                .pCommandBuffers = convert_handles(lists, count)};
    return pclk_vk_submit(game.vk, mock_driver_queue_submit, game.desc.queue, 1, &batch,
                          VK_NULL_HANDLE) == VK_SUCCESS;
}

int main(void)
{
    const list_driver driver = {.name = "vulkan",
                                .open = open_device,
                                .close = game_close,
                                .create_list = create_list,
                                .begin_list = begin_list,
                                .end_list = end_list,
                                .draw = record_draw,
                                .execute = execute_secondaries,
                                .submit = submit_lists,
                                .wait_idle = game_wait_idle,
                                .fails_next_submit = &mock_driver.fails_next_submit,
                                .hides_fences = &mock_driver.hides_fences,
                                .scripted_ticks = &mock_driver.scripted_ticks,
                                .last_batch_size = &mock_driver.last_batch_size};
    return run_list_suite(&driver);
}
