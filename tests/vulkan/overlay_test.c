/* The lifetime of the overlay's objects. Validation reports one that is destroyed while in use. */
#include "backends/vulkan/draw/draw.h"
#include "tests/vulkan/game.h"

/* Without pclk_vk_commands_begin and pclk_vk_submit, passclock sees only the draw. */
static pclk_vk *submitting_vk;

static void start_game(unsigned headless_flags, bool is_tracked)
{
    game_start(headless_flags);
    assert_command("overlay compact");
    submitting_vk = is_tracked ? game.vk : nullptr;
    pclk_frame_begin();
}

static void record_overlay(VkCommandBuffer cmd)
{
    pclk_frame_begin();
    headless_vk_begin_commands(cmd, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    pclk_vk_commands_begin(submitting_vk, cmd, 0, 0);
    game_draw_overlay(cmd);
    game_end_commands(cmd);
}

static void check_stalled_queue(bool is_tracked)
{
    start_game(0, is_tracked);
    VkSemaphore semaphore = game_stall_queue();
    for (int frame = 0; frame < 70; frame++) {
        VkCommandBuffer cmd = game_allocate_primary();
        record_overlay(cmd);
        headless_vk_submit(game.headless, submitting_vk, cmd, VK_NULL_HANDLE);
    }
    game_resume_queue(semaphore);
    record_overlay(game_allocate_primary());
    game_stop();
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void draws_keep_their_objects_while_the_queue_is_stalled(void **)
{
    check_stalled_queue(true);
    check_stalled_queue(false);
}

static void check_late_submit(bool is_tracked)
{
    start_game(0, is_tracked);
    VkCommandBuffer late = game_allocate_primary(), cmd = game_allocate_primary();
    record_overlay(cmd);
    headless_vk_submit(game.headless, submitting_vk, cmd, VK_NULL_HANDLE);
    record_overlay(late);
    for (int frame = 0; frame < 70; frame++) {
        game_wait_idle();
        record_overlay(cmd);
        headless_vk_submit(game.headless, submitting_vk, cmd, VK_NULL_HANDLE);
    }
    headless_vk_submit(game.headless, submitting_vk, late, VK_NULL_HANDLE);
    game_stop();
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void a_draw_may_be_submitted_after_many_later_ones(void **)
{
    check_late_submit(true);
    check_late_submit(false);
}

/* Only one draw in 100 is submitted; the next recording discards each of the others. */
static void check_discarded_draws(bool is_tracked)
{
    start_game(HEADLESS_VK_UNVALIDATED, is_tracked);
    VkCommandBuffer cmd = game_allocate_primary();
    for (int frame = 0; frame < PCLK_VK_MAX_PENDING_DRAWS + 100; frame++) {
        record_overlay(cmd);
        if (frame % 100 == 0)
            headless_vk_submit(game.headless, submitting_vk, cmd, VK_NULL_HANDLE);
        game_wait_idle();
    }
    game_stop();
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void discarded_draws_release_their_objects(void **)
{
    check_discarded_draws(true);
    check_discarded_draws(false);
}

static void too_many_pending_draws_are_reported(void **)
{
    start_game(HEADLESS_VK_UNVALIDATED, true);
    for (int frame = 0; frame < PCLK_VK_MAX_PENDING_DRAWS + 10; frame++)
        record_overlay(game_allocate_primary());
    game_stop();
    assert_true(was_logged(PCLK_DIAG_OVERLAY_FAILED));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(draws_keep_their_objects_while_the_queue_is_stalled),
        cmocka_unit_test(a_draw_may_be_submitted_after_many_later_ones),
        cmocka_unit_test(discarded_draws_release_their_objects),
        cmocka_unit_test(too_many_pending_draws_are_reported),
    };
    enter_scratch_directory();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
