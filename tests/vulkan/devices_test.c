/* Simulated devices and injected failures. */
#include "api/graphics.h"
#include "backends/vulkan/backend.h"
#include "backends/vulkan/labels.h"
#include "tests/vulkan/game.h"
#include "tests/vulkan/mock_driver.h"

constexpr int FRAME_COUNT = 6;

/* Handles that passclock only compares. */
static VkQueue get_fake_queue(int number)
{
    static char storage[4];
    return (VkQueue)&storage[number];
}

static VkCommandBuffer record_dispatch(uint32_t family, unsigned flags, const char *name)
{
    VkCommandBuffer cmd = game_allocate_primary();
    headless_vk_begin_commands(cmd, 0);
    pclk_vk_commands_begin(game.vk, cmd, family, flags);
    pclk_vk_pass_begin(game.vk, cmd, name);
    vk_workload_dispatch(&game.load, cmd, 3);
    pclk_vk_pass_end(game.vk, cmd);
    game_end_commands(cmd);
    return cmd;
}

static void run_frames(int frames, VkFence fence)
{
    for (int frame = 0; frame < frames; frame++) {
        pclk_frame_begin();
        if (fence)
            game_wait_and_reset_fence(fence);
        assert_vk(
            mock_driver_submit(game.vk, game.desc.queue, record_dispatch(0, 0, "scene"), fence));
        game_wait_idle();
    }
}

static void each_queue_has_its_own_busy_time(void **)
{
    game_open_with_mock_driver(0);
    game.desc.pipeline_statistics = true;
    game.vk = pclk_vk_create(&game.desc);
    assert_int_equal(pclk_vk_add_queue(game.vk, get_fake_queue(0), MOCK_FAMILY_COMPUTE, "async"),
                     PCLK_OK);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        run_frames(1, VK_NULL_HANDLE);
        assert_vk(mock_driver_submit(
            game.vk, get_fake_queue(0),
            record_dispatch(MOCK_FAMILY_COMPUTE, PCLK_VK_STATISTICS, "cull"), VK_NULL_HANDLE));
        assert_vk(mock_driver_submit(game.vk, get_fake_queue(1),
                                     record_dispatch(MOCK_FAMILY_COMPUTE, 0, "implicit"),
                                     VK_NULL_HANDLE));
    }
    game_stop();
    assert_int_equal(get_pass_metric("cull").calls, FRAME_COUNT);
    assert_int_equal(get_pass_metric("implicit").calls, FRAME_COUNT);
    assert_near(get_metric(PCLK_LIST_QUEUES, "graphics").total, get_pass_metric("scene").total,
                1e-6);
    assert_near(get_metric(PCLK_LIST_QUEUES, "async").total, get_pass_metric("cull").total, 1e-6);
    assert_near(get_metric(PCLK_LIST_QUEUES, "compute 2").total, get_pass_metric("implicit").total,
                1e-6);
    assert_near(get_overview().gpu_busy_ms.mean * FRAME_COUNT,
                get_pass_metric("scene").total + get_pass_metric("cull").total +
                    get_pass_metric("implicit").total,
                1e-4);
    assert_near(get_metric(PCLK_LIST_PASS_STATS, "cull/compute invocations").per_frame.mean,
                3 * WORKLOAD_GROUP_SIZE, 0);
    assert_near(get_metric(PCLK_LIST_PASS_STATS, "cull/primitives").total, 0, 0);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void assert_inner_pass_count(VkDriverId driver_id, uint64_t expected_count)
{
    game_open_with_mock_driver(0);
    mock_driver.driver_id = driver_id;
    game.vk = pclk_vk_create(&game.desc);
    assert_int_equal(pclk_vk_is_tiling(game.vk), expected_count == 0);
    pclk_frame_begin();
    VkCommandBuffer cmd = game_allocate_primary();
    game_begin_commands(cmd, 0);
    pclk_vk_pass_begin(game.vk, cmd, "outer");
    pclk_vk_set_rendering(game.vk, cmd, true);
    game_record_pass(cmd, "inner", 1);
    pclk_vk_set_rendering(game.vk, cmd, false);
    pclk_vk_pass_end(game.vk, cmd);
    game_end_commands(cmd);
    assert_vk(mock_driver_submit(game.vk, game.desc.queue, cmd, VK_NULL_HANDLE));
    game_stop();
    assert_int_equal(get_pass_metric("outer").calls, 1);
    assert_int_equal(get_pass_metric("outer/inner").calls, expected_count);
    assert_int_equal(was_logged(PCLK_DIAG_GPU_UNTIMED), expected_count == 0);
}

static void a_tiling_gpu_times_no_pass_inside_a_render_pass(void **)
{
    assert_inner_pass_count(VK_DRIVER_ID_MESA_TURNIP, 0);
    assert_inner_pass_count(VK_DRIVER_ID_MESA_RADV, 1);
}

static void untimeable_passes_are_counted_as_dropped(void **)
{
    game_open_with_mock_driver(0);
    game.vk = pclk_vk_create(&game.desc);
    for (int i = 0; i < 2; i++)
        assert_int_equal(
            pclk_vk_add_queue(game.vk, get_fake_queue(i), MOCK_FAMILY_COMPUTE, nullptr), PCLK_OK);
    run_frames(1, VK_NULL_HANDLE);
    assert_vk(mock_driver_submit(
        game.vk, get_fake_queue(0),
        record_dispatch(MOCK_FAMILY_COMPUTE, PCLK_VK_SIMULTANEOUS, "shared"), VK_NULL_HANDLE));
    assert_vk(mock_driver_submit(game.vk, get_fake_queue(2),
                                 record_dispatch(MOCK_FAMILY_TRANSFER, 0, "upload"),
                                 VK_NULL_HANDLE));
    game_stop();
    assert_int_equal(get_pass_metric("scene").calls, 1);
    assert_int_equal(get_pass_metric("shared").calls + get_pass_metric("upload").calls, 0);
    assert_true(was_logged(PCLK_DIAG_GPU_UNTIMED));
    assert_contains(assert_command(""), "2 passes dropped");
}

static void a_device_without_timestamps_reports_the_reason(void **)
{
    game_open_with_mock_driver(0);
    mock_driver.lacks_timestamps = true;
    game.vk = pclk_vk_create(&game.desc);
    assert_non_null(game.vk);
    run_frames(FRAME_COUNT, VK_NULL_HANDLE);
    game_stop();
    assert_int_equal(mock_driver.created_object_count, 0);
    assert_int_equal(get_overview().frames, FRAME_COUNT);
    assert_int_equal(get_overview().gpu_busy_ms.n, 0);
    assert_contains(get_device_info().unmeasured, "timestamps");
    assert_int_equal(count_logged_diagnostics(), 1);
}

static void gpu_memory_comes_from_the_budget_extension(void **)
{
    for (VkDeviceSize usage = 0; usage <= 12345; usage += 12345) {
        game_open_with_mock_driver(0);
        mock_driver.heap_usage = usage;
        game.vk = pclk_vk_create(&game.desc);
        run_frames(1, VK_NULL_HANDLE);
        assert_int_equal(pclk_gpu_registry_get_memory_bytes(pclk_instance_get_timer_registry()),
                         usage ? (int64_t)usage : -1);
        game_stop();
    }
}

static void steady_state_creates_no_objects(void **)
{
    game_open_with_mock_driver(0);
    game.vk = pclk_vk_create(&game.desc);
    const int initial_object_count = mock_driver.created_object_count;
    run_frames(100, VK_NULL_HANDLE);
    game_stop();
    assert_int_equal(mock_driver.created_object_count, initial_object_count);
}

static void a_typical_game_has_one_query_pool_and_one_result_buffer(void **)
{
    game_open_with_mock_driver(HEADLESS_VK_UNVALIDATED);
    game.vk = pclk_vk_create(&game.desc);
    for (int frame = 0; frame < 300; frame++) {
        pclk_frame_begin();
        game_submit(game_create_recorded_commands(0, "scene", 0));
        game_wait_idle();
    }
    assert_in_range(sizeof(pclk_vk_results), 1, 300 << 10);
    assert_null(game.vk->queues[0]->result_buffers[1].bytes);
    assert_true(game.vk->query_pools[PCLK_GPU_QUERY_TIMESTAMP][1] == VK_NULL_HANDLE);
    game_stop();
}

static void a_pass_is_two_timestamps_and_none_while_capture_is_off(void **)
{
    game_open_with_mock_driver(0);
    game.desc.strategy = PCLK_STRATEGY_PLAIN;
    game.vk = pclk_vk_create(&game.desc);
    run_frames(FRAME_COUNT, VK_NULL_HANDLE);
    assert_command("stop");
    run_frames(FRAME_COUNT, VK_NULL_HANDLE);
    game_stop();
    assert_int_equal(mock_driver.timestamp_count, 2 * FRAME_COUNT);
}

/* Debian's validation layer does not check this. */
static void each_timestamp_has_a_query_for_every_view(void **)
{
    game_open_with_mock_driver(0);
    game.vk = pclk_vk_create(&game.desc);
    pclk_frame_begin();
    VkCommandBuffer cmd = game_allocate_primary();
    game_begin_commands(cmd, 0);
    pclk_vk_set_view_mask(game.vk, cmd, 0x15);
    for (int i = 0; i < 10; i++)
        game_record_pass(cmd, "three views", 0);
    game_stop();
    assert_true(mock_driver.timestamp_count >= 20);
    for (int i = 1; i < mock_driver.timestamp_count; i++)
        assert_true(mock_driver.timestamp_queries[i] >= mock_driver.timestamp_queries[i - 1] + 3);
}

static void validation_detects_a_missing_reset(void **)
{
    game_open_with_mock_driver(0);
    game.vk = pclk_vk_create(&game.desc);
    pclk_frame_begin();
    headless_vk_submit(game.headless, nullptr, record_dispatch(0, 0, "past passclock"),
                       VK_NULL_HANDLE);
    game_wait_idle();
    assert_true(atomic_exchange(&game.headless->validation_message_count, 0) > 0);
    game_stop();
}

static void submit_stale_handle(unsigned flags)
{
    game_open_with_mock_driver(0);
    game.desc.pipeline_statistics = true;
    game.vk = pclk_vk_create(&game.desc);
    pclk_frame_begin();
    VkCommandBuffer stale = game_create_recorded_commands(flags, "stale", 1),
                    valid = game_allocate_primary();
    const bool has_run = flags & (PCLK_VK_REUSABLE | PCLK_VK_SIMULTANEOUS);
    for (int frame = 0; frame <= FRAME_COUNT; frame++) {
        pclk_frame_begin();
        game_begin_commands(valid, 0);
        game_record_pass(valid, "valid", 1);
        game_end_commands(valid);
        if (frame == FRAME_COUNT) {
            mock_driver.rerecorded_buffer = stale;
            headless_vk_begin_commands(stale, 0);
            game_end_commands(stale);
        }
        if (has_run || frame == FRAME_COUNT)
            game_submit_all((VkCommandBuffer[]){stale, valid}, 2);
        else
            game_submit(valid);
        game_wait_idle();
        pclk_vk_collect(game.vk);
    }
    game_stop();
    assert_int_equal(mock_driver.infinite_wait_count, 0);
    assert_int_equal(get_pass_metric("valid").calls, FRAME_COUNT + 1);
    assert_int_equal(get_pass_metric("stale").calls, has_run ? FRAME_COUNT : 0);
    assert_int_equal(get_metric(PCLK_LIST_PASS_STATS, "stale/primitives").calls,
                     flags & PCLK_VK_STATISTICS ? FRAME_COUNT : 0);
    assert_true(was_logged(PCLK_DIAG_GPU_INVALID_RESULT));
    assert_int_equal(count_logged_diagnostics(), 1);
}

/* A GPU would wait for the missing timestamps until the system reset it, which lavapipe does not
 * do. */
static void a_stale_handle_invalidates_only_its_own_passes(void **)
{
    submit_stale_handle(PCLK_VK_REUSABLE);
    submit_stale_handle(PCLK_VK_REUSABLE | PCLK_VK_STATISTICS);
    submit_stale_handle(PCLK_VK_SIMULTANEOUS);
    submit_stale_handle(0);
}

static void a_lost_device_drops_what_is_in_flight_and_returns_the_error(void **)
{
    game_open_with_mock_driver(0);
    game.vk = pclk_vk_create(&game.desc);
    run_frames(FRAME_COUNT, VK_NULL_HANDLE);
    pclk_vk_collect(game.vk);
    mock_driver.is_lost = true;
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        assert_int_equal(mock_driver_submit(game.vk, game.desc.queue,
                                            record_dispatch(0, 0, "scene"), VK_NULL_HANDLE),
                         VK_ERROR_DEVICE_LOST);
    }
    game_stop();
    assert_int_equal(get_overview().frames, 2 * FRAME_COUNT);
    assert_int_equal(get_overview().gpu_busy_ms.n, FRAME_COUNT);
    assert_true(was_logged(PCLK_DIAG_GPU_LOST));
    assert_int_equal(count_logged_diagnostics(), 1);
}

static void a_failed_submit_can_be_retried(void **)
{
    game_open_with_mock_driver(0);
    game.vk = pclk_vk_create(&game.desc);
    pclk_frame_begin();
    VkCommandBuffer cmd = record_dispatch(0, 0, "retried");
    mock_driver.fails_next_submit = true;
    assert_int_equal(mock_driver_submit(game.vk, game.desc.queue, cmd, VK_NULL_HANDLE),
                     VK_ERROR_OUT_OF_DEVICE_MEMORY);
    assert_vk(mock_driver_submit(game.vk, game.desc.queue, cmd, VK_NULL_HANDLE));
    run_frames(FRAME_COUNT, VK_NULL_HANDLE);
    game_stop();
    assert_int_equal(get_pass_metric("retried").calls, 1);
    assert_int_equal(get_pass_metric("scene").calls, FRAME_COUNT);
}

/* Validation reports any object that a failure leaks. */
static void every_creation_may_fail(void **)
{
    game_open_with_mock_driver(0);
    game.desc.pipeline_statistics = true;
    int failing_call = 0;
    while (!game.vk) {
        profiler_open(nullptr);
        assert_command("start");
        mock_driver.calls_until_failure = ++failing_call;
        game.vk = pclk_vk_create(&game.desc);
        assert_int_equal(was_logged(PCLK_DIAG_GPU_SETUP_FAILED), !game.vk);
        assert_int_equal(count_logged_diagnostics(), !game.vk);
        mock_driver.calls_until_failure = 0;
        run_frames(1, VK_NULL_HANDLE);
    }
    game_stop();
    assert_true(failing_call > 10);
    assert_int_equal(get_pass_metric("scene").calls, 1);
}

/* Unvalidated, since without an internal list the game's queries are not reset. */
static void every_call_in_a_submit_may_fail(void **)
{
    game_open_with_mock_driver(HEADLESS_VK_UNVALIDATED);
    VkFence fence = game_create_fence();
    for (int failing_call = 1; failing_call <= 20; failing_call++) {
        assert_command("stop; reset; start");
        game.vk = pclk_vk_create(&game.desc);
        mock_driver.calls_until_failure = failing_call;
        run_frames(FRAME_COUNT, fence);
        assert_int_equal(mock_driver.calls_until_failure, 0);
        pclk_vk_destroy(game.vk);
        assert_command("stop");
        assert_in_range(get_pass_metric("scene").calls, FRAME_COUNT - 1, FRAME_COUNT);
    }
    game.vk = nullptr;
    vkDestroyFence(game.headless->device, fence, nullptr);
    game_stop();
}

static void invalid_arguments_are_reported(void **)
{
    game_open_with_mock_driver(0);
    assert_null(pclk_vk_create(nullptr));
    assert_null(pclk_vk_create(&(pclk_vk_desc){}));
    game.desc.queue_family = MOCK_FAMILY_COUNT;
    assert_null(pclk_vk_create(&game.desc));
    game.desc.queue_family = 0;
    game.vk = pclk_vk_create(&game.desc);
    assert_int_equal(pclk_vk_add_queue(game.vk, get_fake_queue(0), 99, nullptr),
                     PCLK_ERROR_INVALID);
    pclk_vk_commands_begin(game.vk, nullptr, 0, 0);
    pclk_vk_commands_begin(game.vk, game_allocate_primary(), UINT32_MAX, 0);
    game_stop();
    assert_int_equal(pclk_instance_get_diags()->counts[PCLK_DIAG_BAD_ARGUMENT], 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_queue_has_its_own_busy_time),
        cmocka_unit_test(a_tiling_gpu_times_no_pass_inside_a_render_pass),
        cmocka_unit_test(untimeable_passes_are_counted_as_dropped),
        cmocka_unit_test(a_device_without_timestamps_reports_the_reason),
        cmocka_unit_test(gpu_memory_comes_from_the_budget_extension),
        cmocka_unit_test(steady_state_creates_no_objects),
        cmocka_unit_test(a_typical_game_has_one_query_pool_and_one_result_buffer),
        cmocka_unit_test(a_pass_is_two_timestamps_and_none_while_capture_is_off),
        cmocka_unit_test(each_timestamp_has_a_query_for_every_view),
        cmocka_unit_test(validation_detects_a_missing_reset),
        cmocka_unit_test(a_stale_handle_invalidates_only_its_own_passes),
        cmocka_unit_test(a_lost_device_drops_what_is_in_flight_and_returns_the_error),
        cmocka_unit_test(a_failed_submit_can_be_retried),
        cmocka_unit_test(every_creation_may_fail),
        cmocka_unit_test(every_call_in_a_submit_may_fail),
        cmocka_unit_test(invalid_arguments_are_reported),
    };
    enter_scratch_directory();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
