/* The unpaced conditions on a real driver, without a display. DEVICE_API names the device. */
#include "cli/validate/affinity.h"
#include "cli/validate/checks.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

constexpr double TIMEOUT_MS = 120000; /* a check ends as soon as it has decided */

static test_device *const device = &(test_device){.api = &DEVICE_API};
static gpu_work unit_work[WORK_KIND_COUNT];
static condition_check check;

static int open_device(void **)
{
    enter_scratch_directory();
    setenv("SDL_VIDEODRIVER", "offscreen", true);
    setenv("LP_NUM_THREADS", "1", true);
    if (pclk_init(nullptr) != PCLK_OK)
        return 1;
    device->clock = get_system_clock();
    device->api->open(device);
    if (device_is_ok(device)) {
        configure_rasterisers(device);
        calibrate_work(device, unit_work);
    }
    return 0;
}

static int close_device(void **)
{
    device->api->close(device);
    pclk_shutdown();
    return 0;
}

static void create_timer(pclk_strategy strategy)
{
    if (!device_is_ok(device))
        skip_for_missing_dependency(device->error);
    assert_true(device->api->create_timer(device, strategy));
}

static void destroy_timer(void)
{
    device->api->destroy_timer(device);
    assert_string_equal(device->error, "");
}

static check_outcome check_condition(pclk_strategy strategy, const char *key)
{
    const test_condition *condition = conditions;
    while (strcmp(condition->key, key) != 0)
        condition++;
    create_timer(strategy);
    condition_check_init(&check, device, condition, unit_work);
    check_timings(&check, UINT32_MAX, device_get_time_ms(device) + TIMEOUT_MS);
    destroy_timer();
    const check_outcome outcome = evaluate_timings(&check);
    for (uint32_t i = 0; i < check.metric_count; i++) {
        const timing_pair median = evaluate_samples(&check.samples[i]).median_sample;
        print_message("%s, %s: %.3f ms measured as %.3f; %u mismatches, %u discarded\n", key,
                      get_metric_name(&check, i), median.reference_ms, median.measured_ms,
                      check.samples[i].mismatch_count, check.samples[i].discarded_count);
    }
    return outcome;
}

static void the_default_strategy_passes(void **)
{
    assert_int_equal(check_condition(PCLK_STRATEGY_AUTO, "shared_target"), OUTCOME_PASS);
    assert_int_equal(check_condition(PCLK_STRATEGY_AUTO, "compute"), OUTCOME_PASS);
}

static void plain_timestamps_fail_on_a_software_driver_and_pass_on_hardware(void **)
{
    assert_int_equal(check_condition(PCLK_STRATEGY_PLAIN, "shared_target"),
                     device->is_software ? OUTCOME_FAIL : OUTCOME_PASS);
}

static void collection_does_not_block(void **)
{
    create_timer(PCLK_STRATEGY_AUTO);
    const blocking_check blocking = check_blocking(device, &unit_work[WORK_DRAW]);
    destroy_timer();
    assert_int_equal(blocking.outcome, OUTCOME_PASS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_strategy_passes),
        cmocka_unit_test(plain_timestamps_fail_on_a_software_driver_and_pass_on_hardware),
        cmocka_unit_test(collection_does_not_block),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
