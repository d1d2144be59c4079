/* GPU timers and the overlay across sessions, and out of memory. Built once for each API. */
#include "tests/faults/allocation_fault_injector.h"
#include "tests/faults/graphics.h"
#include "tests/gpu/metrics.h"

#include "api/instance.h"

constexpr int FRAME_COUNT = 6;

static void run_frames(int frames)
{
    for (int i = 0; i < frames; i++) {
        pclk_frame_begin();
        graphics_draw();
        pclk_frame_end();
    }
}

static void a_timer_may_come_before_init_and_outlive_sessions(void **)
{
    graphics_open();
    graphics_create_timer();
    for (int session = 0; session < 5; session++) {
        run_frames(3);
        profiler_open(nullptr);
        assert_command("overlay full");
        run_frames(FRAME_COUNT + session);
        pclk_frame_begin();
        graphics_draw(); /* collects the last frame's results, and leaves its own in flight */
        assert_int_equal(get_pass_metric("scene").calls, FRAME_COUNT + session);
        assert_int_equal(count_logged_diagnostics(), 0);
        profiler_close();
    }
    run_frames(3);
    graphics_destroy_timer();
    graphics_close();
}

/* Waits until the background thread publishes a summary or logs a failure. */
static void wait_for_summary(uint64_t previous_serial)
{
    pclk_overlay_source *source = &pclk_default_session.overlay;
    for (bool has_arrived = false; !has_arrived && !count_logged_diagnostics();
         pclk_os_sleep_ns(MS(1))) {
        pclk_mutex_lock(&source->lock);
        has_arrived = source->serial != previous_serial;
        pclk_mutex_unlock(&source->lock);
    }
}

/* Whether an allocation failed. */
static bool run_session_with_failure(long failing_index)
{
    profiler_open(nullptr);
    assert_command("start");
    const uint64_t serial = pclk_default_session.overlay.serial;
    fault_injector_start(failing_index, false);
    graphics_create_timer();
    run_frames(FRAME_COUNT / 2);
    pclk_key_pressed("F8", 0);
    wait_for_summary(serial);
    run_frames(FRAME_COUNT / 2);
    graphics_destroy_timer();
    const bool has_failed = fault_injector_stop();

    assert_command("stop");
    assert_int_equal(get_overview().frames, FRAME_COUNT);
    assert_in_range(count_logged_diagnostics(), 0, has_failed);
    if (!count_logged_diagnostics())
        assert_int_equal(get_pass_metric("scene").calls, FRAME_COUNT);
    profiler_close();
    return has_failed;
}

static void each_allocation_may_fail(void **)
{
    graphics_open();
    run_session_with_failure(0);
    const long live_allocation_count = count_live_allocations();
    long failing_index = 1;
    while (run_session_with_failure(failing_index))
        failing_index++;
    assert_int_equal(count_live_allocations(), live_allocation_count);
    print_message("%ld allocations\n", failing_index - 1);
    assert_true(failing_index > 5);
    graphics_close();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timer_may_come_before_init_and_outlive_sessions),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
