/* Threads record, label, submit and wait on an internally synchronized queue, while another
 * presents on it with the overlay. ThreadSanitizer runs this too. */
#include "tests/layer/harness.h"

constexpr unsigned THREAD_COUNT = 3;

static void check_shared_queue(const char *extra_layers, unsigned frame_count,
                               unsigned buffer_count)
{
    const char *output = expect_status(0,
                                       "VK_ADD_LAYER_PATH=\"$SPY_DIRECTORY\" "
                                       "VK_INSTANCE_LAYERS=VK_LAYER_PASSCLOCK_queue_lock%s " RUN
                                       "--overlay -o run.jsonl --" GAME
                                       "submitters presents=%u threads=%u buffers=%u",
                                       extra_layers, frame_count + 2, THREAD_COUNT, buffer_count);
    assert_not_contains(output, "Validation");
    const pclk_summary *summary = read_capture("run.jsonl");
    assert_no_diagnostics(summary, output);
    assert_int_equal(summary->frames, frame_count + 1);
    assert_int_equal(count_pass_calls(summary, "/list/compute"),
                     frame_count * THREAD_COUNT * buffer_count);
    assert_int_equal(count_pass_calls(summary, "/list/transfer"),
                     frame_count * THREAD_COUNT * buffer_count);
    assert_int_equal(count_pass_calls(summary, "swapchain"), frame_count + 1);
}

static void threads_that_share_a_queue_drop_no_pass(void **)
{
    check_shared_queue("", 12, 16);
}

/* Validation reports a command pool or fence that two threads use at once. */
static void threads_that_share_a_queue_pass_validation(void **)
{
#ifdef __SANITIZE_THREAD__
    skip(); /* the validation layer is not instrumented */
#endif
    require_layer("VK_LAYER_KHRONOS_validation");
    check_shared_queue(":VK_LAYER_KHRONOS_validation", 6, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(threads_that_share_a_queue_drop_no_pass),
        TEST(threads_that_share_a_queue_pass_validation),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
