/* The recording patterns of real engines, under the validation layers. */
#include "backends/vulkan/backend.h"
#include "tests/vulkan/game.h"

#include <stdio.h>

constexpr int FRAME_COUNT = 10;
constexpr int THREAD_COUNT = 4;

static VkCommandBuffer allocate_secondary(VkCommandPool pool)
{
    return headless_vk_allocate_commands(game.headless, pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
}

static void draw_pass(VkCommandBuffer cmd, const char *name, render_pass_kind kind, int units)
{
    pclk_vk_pass_begin(game.vk, cmd, name);
    vk_workload_draw(&game.load, cmd, kind, units);
    pclk_vk_pass_end(game.vk, cmd);
}

static void a_pass_inside_a_multiview_render_pass_is_timed(void **)
{
    game_start(0);
    VkCommandBuffer cmd = game_allocate_primary();
    for (int frame = 0; frame < 15 * FRAME_COUNT; frame++) {
        pclk_frame_begin();
        game_begin_commands(cmd, 0);
        pclk_vk_pass_begin(game.vk, cmd, "eyes");
        vk_workload_begin_rendering(&game.load, cmd, RENDER_PASS_MULTIVIEW, 0);
        pclk_vk_set_view_mask(game.vk, cmd, 3);
        for (int i = 0; i < 5; i++)
            game_record_pass(cmd, "small", 0);
        draw_pass(cmd, "opaque", RENDER_PASS_MULTIVIEW, 1);
        pclk_vk_set_view_mask(game.vk, cmd, 0);
        vk_workload_end_rendering(cmd, RENDER_PASS_MULTIVIEW);
        pclk_vk_pass_end(game.vk, cmd);
        game_record_pass(cmd, "one view", 1);
        game_end_commands(cmd);
        game_submit(cmd);
        game_wait_idle();
    }
    game_stop();
    assert_int_equal(get_pass_metric("eyes/opaque").calls, 15 * FRAME_COUNT);
    /* The fastest of many short runs is one that no other program interrupted. */
    assert_near(get_pass_metric("eyes/opaque").per_frame.min /
                    get_pass_metric("one view").per_frame.min,
                2, 0.7);
    assert_int_equal(count_logged_diagnostics(), 0);
}

/* Together, these buffers allocate several times the queries of one pool. */
static void unsubmitted_buffers_release_their_queries(void **)
{
    game_start(0);
    VkCommandPool pool = headless_vk_create_pool(game.headless);
    VkCommandBuffer reused = game_allocate_primary();
    for (int frame = 0; frame < 45; frame++) {
        pclk_frame_begin();
        VkCommandBuffer cmd = frame % 3 ? headless_vk_allocate_commands(
                                              game.headless, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY)
                                        : reused;
        game_begin_commands(cmd, frame % 2 ? PCLK_VK_REUSABLE : 0);
        for (int i = 0; i < 100; i++)
            game_record_pass(cmd, "unsubmitted", 0);
        game_end_commands(cmd);
        if (frame % 3 == 1)
            vkFreeCommandBuffers(game.headless->device, pool, 1, &cmd);
        else if (frame % 3 == 2)
            assert_vk(vkResetCommandPool(game.headless->device, pool, 0));
        if (frame % 3)
            pclk_vk_commands_forget(game.vk, cmd);
    }
    assert_in_range(get_overview().frames, 43, 45);
    assert_true(game.vk->query_pools[PCLK_GPU_QUERY_TIMESTAMP][1] == VK_NULL_HANDLE);
    game_begin_commands(reused, 0);
    game_record_pass(reused, "submitted", 1);
    game_end_commands(reused);
    game_submit(reused);
    vkDestroyCommandPool(game.headless->device, pool, nullptr);
    game_stop();
    assert_int_equal(get_pass_metric("unsubmitted").calls, 0);
    assert_int_equal(get_pass_metric("submitted").calls, 1);
    assert_int_equal(get_overview().gpu_busy_ms.n, 1);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void a_buffer_recorded_again_without_tracking_is_untimed(void **)
{
    game_start(0);
    pclk_frame_begin();
    VkCommandBuffer cmd = game_create_recorded_commands(0, "scene", 1);
    game_submit(cmd);
    game_wait_idle();
    headless_vk_begin_commands(cmd, 0);
    game_record_pass(cmd, "untracked", 1);
    game_end_commands(cmd);
    game_submit(cmd);
    game_stop();
    assert_int_equal(get_pass_metric("scene").calls, 1);
    assert_int_equal(get_pass_metric("untracked").calls, 0);
    assert_true(was_logged(PCLK_DIAG_GPU_UNTIMED));
}

typedef struct worker {
    VkCommandPool pool;
    VkCommandBuffer cmd;
    char name[16];
} worker;

static void record_secondary(pclk_os_thread *, void *argument)
{
    const worker *self = argument;
    game_begin_commands(self->cmd, PCLK_VK_SECONDARY);
    draw_pass(self->cmd, self->name, RENDER_PASS_SINGLE_VIEW, 1);
    for (int i = 0; i < 20; i++)
        game_record_pass(self->cmd, "small", 0);
    game_end_commands(self->cmd);
}

static void execute_in_scene(VkCommandBuffer cmd, const VkCommandBuffer *secondaries,
                             uint32_t count)
{
    game_begin_commands(cmd, 0);
    pclk_vk_pass_begin(game.vk, cmd, "scene");
    vk_workload_begin_rendering(&game.load, cmd, RENDER_PASS_SINGLE_VIEW,
                                VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
    vkCmdExecuteCommands(cmd, count, secondaries);
    pclk_vk_execute_commands(game.vk, cmd, count, secondaries);
    vk_workload_end_rendering(cmd, RENDER_PASS_SINGLE_VIEW);
    pclk_vk_pass_end(game.vk, cmd);
    game_end_commands(cmd);
    game_submit(cmd);
    game_wait_idle();
}

static void secondaries_from_several_threads_nest_in_the_primary(void **)
{
    game_start(0);
    VkCommandBuffer cmd = game_allocate_primary(), secondaries[THREAD_COUNT + 1];
    worker workers[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        workers[i].pool = headless_vk_create_pool(game.headless);
        workers[i].cmd = secondaries[i] = allocate_secondary(workers[i].pool);
        snprintf(workers[i].name, sizeof workers[i].name, "part %d", i);
    }
    secondaries[THREAD_COUNT] = allocate_secondary(game.headless->pool);
    game_begin_commands(secondaries[THREAD_COUNT], PCLK_VK_SECONDARY | PCLK_VK_REUSABLE);
    draw_pass(secondaries[THREAD_COUNT], "static", RENDER_PASS_SINGLE_VIEW, 1);
    game_end_commands(secondaries[THREAD_COUNT]);

    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        pclk_os_thread *threads[THREAD_COUNT];
        for (int i = 0; i < THREAD_COUNT; i++)
            threads[i] = pclk_os_thread_start("recorder", record_secondary, &workers[i]);
        for (int i = 0; i < THREAD_COUNT; i++)
            pclk_os_thread_join(threads[i]);
        execute_in_scene(cmd, secondaries, THREAD_COUNT + 1);
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        vkDestroyCommandPool(game.headless->device, workers[i].pool, nullptr);
    game_stop();
    assert_int_equal(get_pass_metric("scene/part 3").calls, FRAME_COUNT);
    assert_int_equal(get_pass_metric("scene/static").calls, FRAME_COUNT);
    assert_int_equal(get_pass_metric("scene/small").calls, 20 * THREAD_COUNT * FRAME_COUNT);
    assert_true(get_pass_metric("scene").own >= 0);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void a_pass_spans_suspended_rendering_and_two_buffers(void **)
{
    game_start(0);
    VkCommandBuffer first = game_allocate_primary(), second = game_allocate_primary();
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        game_begin_commands(second, 0);
        vk_workload_begin_rendering(&game.load, second, RENDER_PASS_DYNAMIC,
                                    VK_RENDERING_RESUMING_BIT);
        draw_pass(second, "late", RENDER_PASS_DYNAMIC, 1);
        vk_workload_end_rendering(second, RENDER_PASS_DYNAMIC);
        pclk_vk_pass_end(game.vk, second);
        game_end_commands(second);

        game_begin_commands(first, 0);
        pclk_vk_pass_begin(game.vk, first, "scene");
        vk_workload_begin_rendering(&game.load, first, RENDER_PASS_DYNAMIC,
                                    VK_RENDERING_SUSPENDING_BIT);
        draw_pass(first, "early", RENDER_PASS_DYNAMIC, 1);
        vk_workload_end_rendering(first, RENDER_PASS_DYNAMIC);
        game_end_commands(first);
        game_submit_all((VkCommandBuffer[]){first, second}, 2);
        game_wait_idle();
    }
    game_stop();
    assert_int_equal(get_pass_metric("scene/early").calls, FRAME_COUNT);
    assert_int_equal(get_pass_metric("scene/late").calls, FRAME_COUNT);
    assert_true(get_pass_metric("scene").total >=
                get_pass_metric("scene/early").total + get_pass_metric("scene/late").total);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void statistics_are_counted_for_each_outermost_pass(void **)
{
    profiler_open(nullptr);
    game_open(0);
    game.desc.pipeline_statistics = true;
    game.vk = pclk_vk_create(&game.desc);
    assert_command("start");
    VkCommandBuffer cmd = game_allocate_primary();
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        game_begin_commands(cmd, PCLK_VK_STATISTICS);
        pclk_vk_pass_begin(game.vk, cmd, "scene");
        game_record_pass(cmd, "opaque", 2);
        game_record_pass(cmd, "glass", 1);
        pclk_vk_pass_end(game.vk, cmd);
        pclk_vk_pass_begin(game.vk, cmd, "cull");
        vk_workload_dispatch(&game.load, cmd, 5);
        pclk_vk_pass_end(game.vk, cmd);
        game_end_commands(cmd);
        game_submit(cmd);
        game_wait_idle();
    }
    game_stop();
    assert_near(get_metric(PCLK_LIST_PASS_STATS, "scene/primitives").total, 3 * FRAME_COUNT, 0);
    /* Drivers may count helper invocations too. */
    const double pixels = 3 * WORKLOAD_EXTENT * WORKLOAD_EXTENT;
    assert_in_range(get_metric(PCLK_LIST_PASS_STATS, "scene/fragment invocations").per_frame.min,
                    pixels, 4 * pixels);
    assert_near(get_metric(PCLK_LIST_PASS_STATS, "cull/compute invocations").per_frame.mean,
                5 * WORKLOAD_GROUP_SIZE, 0);
    assert_int_equal(get_metric(PCLK_LIST_PASS_STATS, "scene/opaque/primitives").calls, 0);
}

static void the_overlay_may_be_drawn_inside_a_pass(void **)
{
    game_start(0);
    assert_command("overlay full");
    VkCommandBuffer cmd = game_allocate_primary();
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        game_begin_commands(cmd, 0);
        pclk_vk_pass_begin(game.vk, cmd, "frame");
        game_record_pass(cmd, "scene", 1);
        game_draw_overlay(cmd);
        pclk_vk_pass_end(game.vk, cmd);
        game_end_commands(cmd);
        game_submit(cmd);
        game_wait_idle();
    }
    game_stop();
    assert_int_equal(get_pass_metric("frame/scene").calls, FRAME_COUNT);
    assert_near(get_overview().gpu_busy_ms.mean, get_pass_metric("frame").per_frame.mean, 0.001);
    assert_int_equal(count_logged_diagnostics(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pass_inside_a_multiview_render_pass_is_timed),
        cmocka_unit_test(unsubmitted_buffers_release_their_queries),
        cmocka_unit_test(a_buffer_recorded_again_without_tracking_is_untimed),
        cmocka_unit_test(secondaries_from_several_threads_nest_in_the_primary),
        cmocka_unit_test(a_pass_spans_suspended_rendering_and_two_buffers),
        cmocka_unit_test(statistics_are_counted_for_each_outermost_pass),
        cmocka_unit_test(the_overlay_may_be_drawn_inside_a_pass),
    };
    enter_scratch_directory();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
