/* The submission patterns of real engines, under the validation layers. */
#include "tests/vulkan/game.h"

constexpr int FRAME_COUNT = 10;

static void one_to_four_frames_may_be_in_flight(void **)
{
    game_start(HEADLESS_VK_UNCALIBRATED);
    for (int in_flight = 1; in_flight <= 4; in_flight++) {
        VkCommandBuffer buffers[4];
        VkFence fences[4];
        for (int i = 0; i < in_flight; i++) {
            buffers[i] = game_allocate_primary();
            fences[i] = game_create_fence();
        }
        for (int frame = 0; frame < FRAME_COUNT; frame++) {
            const int i = frame % in_flight;
            pclk_frame_begin();
            game_wait_and_reset_fence(fences[i]);
            game_begin_commands(buffers[i], 0);
            game_record_pass(buffers[i], "scene", 1);
            game_end_commands(buffers[i]);
            headless_vk_submit(game.headless, game.vk, buffers[i], fences[i]);
        }
        game_wait_idle();
        for (int i = 0; i < in_flight; i++)
            vkDestroyFence(game.headless->device, fences[i], nullptr);
    }
    game_stop();
    assert_int_equal(get_pass_metric("scene").per_frame.n, 4 * FRAME_COUNT);
    assert_true(get_device_info().timeline_approximate);
    assert_int_equal(count_logged_diagnostics(), 0);
}

/* Stale timestamps would repeat a duration, and new ones lie within their own frame. */
static void a_buffer_recorded_before_capture_is_timed_on_1000_submissions(void **)
{
    game_start(0);
    assert_command("stop");
    VkCommandBuffer cmd = game_create_recorded_commands(PCLK_VK_REUSABLE, "scene", 1);
    for (int frame = -3; frame < 1000; frame++) {
        if (frame == 0)
            assert_command("start");
        pclk_frame_begin();
        const int64_t start_ns = pclk_os_get_time_ns();
        game_submit(cmd);
        game_wait_idle();
        const double wall_ms = (double)(pclk_os_get_time_ns() - start_ns) / 1e6;
        if (frame % 10 != 5)
            continue;
        pclk_vk_collect(game.vk);
        assert_command("stop");
        pclk_overview last;
        assert_int_equal(pclk_query_overview(PCLK_OVER_LAST_FRAME, &last), PCLK_OK);
        assert_true(last.gpu_busy_ms.mean > 0 && last.gpu_busy_ms.mean < wall_ms);
        assert_command("start");
    }
    game_stop();
    assert_int_equal(get_pass_metric("scene").per_frame.n, 1000);
    assert_true(get_pass_metric("scene").per_frame.min < get_pass_metric("scene").per_frame.p50);
    assert_false(get_device_info().timeline_approximate);
    assert_int_equal(count_logged_diagnostics(), 0);
}

constexpr int BATCH_COUNT = 150;

static void submit2_times_each_of_many_batches(void **)
{
    game_start(0);
    pclk_frame_begin();
    VkCommandBufferSubmitInfo entries[BATCH_COUNT];
    VkSubmitInfo2 batches[BATCH_COUNT];
    for (uint32_t i = 0; i < BATCH_COUNT; i++) {
        entries[i] = (VkCommandBufferSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
            .commandBuffer = game_create_recorded_commands(0, "batch", 0)};
        batches[i] = (VkSubmitInfo2){.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                     .commandBufferInfoCount = i % 3 != 0,
                                     .pCommandBufferInfos = &entries[i]};
    }
    VkFence fence = game_create_fence();
    game_wait_and_reset_fence(fence);
    assert_vk(pclk_vk_submit2(game.vk, vkQueueSubmit2, game.headless->queue, BATCH_COUNT, batches,
                              fence));
    game_wait_and_reset_fence(fence);
    vkDestroyFence(game.headless->device, fence, nullptr);
    game_stop();
    assert_int_equal(get_pass_metric("batch").calls, BATCH_COUNT - BATCH_COUNT / 3);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void a_batch_with_device_masks_keeps_its_buffers(void **)
{
    game_start(0);
    pclk_frame_begin();
    VkCommandBuffer cmd = game_create_recorded_commands(0, "scene", 1);
    const uint32_t mask = 1;
    const VkDeviceGroupSubmitInfo group = {.sType = VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO,
                                           .commandBufferCount = 1,
                                           .pCommandBufferDeviceMasks = &mask};
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .pNext = &group,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &cmd};
    assert_vk(
        pclk_vk_submit(game.vk, vkQueueSubmit, game.headless->queue, 1, &batch, VK_NULL_HANDLE));
    game_stop();
    assert_int_equal(get_pass_metric("scene").calls, 1);
}

/* The queue is blocked until the test resumes it, so any wait would deadlock. */
static void nothing_waits_for_a_stalled_queue(void **)
{
    game_start(0);
    VkSemaphore semaphore = game_stall_queue();
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        game_submit(game_create_recorded_commands(0, "scene", 1));
    }
    assert_int_equal(get_pass_metric("scene").calls, 0);
    game_resume_queue(semaphore);
    game_stop();
    assert_int_equal(get_pass_metric("scene").per_frame.n, FRAME_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_to_four_frames_may_be_in_flight),
        cmocka_unit_test(a_buffer_recorded_before_capture_is_timed_on_1000_submissions),
        cmocka_unit_test(submit2_times_each_of_many_batches),
        cmocka_unit_test(a_batch_with_device_masks_keeps_its_buffers),
        cmocka_unit_test(nothing_waits_for_a_stalled_queue),
    };
    enter_scratch_directory();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
