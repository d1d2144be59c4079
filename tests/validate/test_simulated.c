/* All of validate on simulated devices, whose costs and timer errors are known exactly. The
 * optional argument is the number of seeds for each rate. */
#include "cli/validate/output.h"
#include "tests/support/support.h"
#include "tests/validate/simulated_device.h"

#include <math.h>
#include <stdlib.h>

constexpr double TIMEOUT_SECONDS = 60; /* one API's share of the default */

constexpr size_t HOST_COUNT = 5;

static int seed_count = 1;
static validation_result result;

static const gpu_model discrete_gpu = {.iterations_per_ms = 1e10,
                                       .lane_count = 2e5,
                                       .latency_ms = 0.02,
                                       .wake_ms = 0.8,
                                       .ramp_ms = 60,
                                       .refresh_hz = 240};
static const gpu_model software_driver = {.iterations_per_ms = 1e6,
                                          .lane_count = 8,
                                          .latency_ms = 0.05,
                                          .refresh_hz = 60,
                                          .is_software = true};
static const gpu_model slow_software_driver = {
    .iterations_per_ms = 1e5, .lane_count = 8, .latency_ms = 0.25, .is_software = true};

static const noise_model drifting = {.drift = 0.3, .jitter = 0.3, .latency_jitter_ms = 0.1};
static const noise_model noisy = {.drift = 0.3,
                                  .jitter = 0.3,
                                  .latency_jitter_ms = 0.1,
                                  .burst_fraction = 0.4,
                                  .stall_probability = 0.01};
static const noise_model overloaded = {.drift = 0.3,
                                       .jitter = 0.3,
                                       .latency_jitter_ms = 0.1,
                                       .burst_fraction = 1,
                                       .stall_probability = 0.003};

static check_outcome run_simulation(const simulation *settings, pclk_strategy strategy)
{
    start_simulation(settings);
    validate_api(&result, &simulated_api, &simulated_clock, strategy, TIMEOUT_SECONDS);
    pclk_shutdown();
    assert_string_equal(result.error_message, "");
    return result.outcome;
}

/* Every seed on the first `host_count` hosts must give `expected`. Prints the rates. */
static void assert_outcome_rates(const char *title, timer_fault fault, double gain,
                                 size_t host_count, check_outcome expected)
{
    const simulation hosts[HOST_COUNT] = {{discrete_gpu, drifting, fault, gain, 0},
                                          {discrete_gpu, noisy, fault, gain, 0},
                                          {slow_software_driver, drifting, fault, gain, 0},
                                          {software_driver, noisy, fault, gain, 0},
                                          {software_driver, overloaded, fault, gain, 0}};
    int counts[OUTCOME_FAIL + 1] = {};
    for (size_t host = 0; host < host_count; host++) {
        for (int seed = 0; seed < seed_count; seed++) {
            simulation settings = hosts[host];
            settings.seed = (uint64_t)seed;
            const check_outcome outcome = run_simulation(&settings, PCLK_STRATEGY_PLAIN);
            counts[outcome]++;
            if (outcome != expected)
                print_message("host %zu, seed %d: outcome %d\n", host, seed, outcome);
        }
    }
    print_message("%s: %d pass, %d inconclusive, %d fail\n", title, counts[OUTCOME_PASS],
                  counts[OUTCOME_INCONCLUSIVE], counts[OUTCOME_FAIL]);
    assert_int_equal(counts[expected], seed_count * (int)host_count);
}

static void a_correct_timer_passes_under_noise(void **)
{
    assert_outcome_rates("exact", TIMER_SCALES, 1, HOST_COUNT, OUTCOME_PASS);
    assert_outcome_rates("1% high", TIMER_SCALES, 1.01, HOST_COUNT, OUTCOME_PASS);
}

static void a_timer_with_a_scale_error_fails_under_noise(void **)
{
    assert_outcome_rates("8% high", TIMER_SCALES, 1.08, HOST_COUNT, OUTCOME_FAIL);
    assert_outcome_rates("a sixteenth", TIMER_SCALES, 1.0 / 16, HOST_COUNT, OUTCOME_FAIL);
    /* On the last host every pass is preempted, which could explain a slightly low reading. */
    assert_outcome_rates("8% low", TIMER_SCALES, 0.92, HOST_COUNT - 1, OUTCOME_FAIL);
}

static void a_low_reading_never_passes_however_often_it_is_preempted(void **)
{
    start_simulation(&(simulation){software_driver, overloaded, .gain = 0.92});
    validate_api(&result, &simulated_api, &simulated_clock, PCLK_STRATEGY_PLAIN, 15);
    pclk_shutdown();
    for (size_t i = 0; i < CONDITION_COUNT; i++) {
        const sample_log *log = &result.conditions[i].samples[METRIC_GPU_BUSY];
        assert_true(log->discarded_count >= PASS_SCORE);
        assert_int_equal(log->scored_count, log->mismatch_count);
    }
}

static void a_timer_with_misplaced_timestamps_fails_under_noise(void **)
{
    assert_outcome_rates("misses some", TIMER_SCALES_SOMETIMES, 0.05, HOST_COUNT, OUTCOME_FAIL);
    assert_outcome_rates("includes queued work", TIMER_INCLUDES_QUEUED, 1, HOST_COUNT,
                         OUTCOME_FAIL);
    assert_outcome_rates("includes idle time", TIMER_INCLUDES_IDLE, 1, HOST_COUNT, OUTCOME_FAIL);
    assert_outcome_rates("swaps passes", TIMER_SWAPS_PASSES, 1, HOST_COUNT, OUTCOME_FAIL);
}

static void the_reference_excludes_latency_and_waking_and_follows_drift(void **)
{
    const simulation settings = {discrete_gpu, {.drift = 0.3, .jitter = 0.3}, .gain = 1};
    assert_int_equal(run_simulation(&settings, PCLK_STRATEGY_PLAIN), OUTCOME_PASS);
    for (size_t i = 0; i < CONDITION_COUNT; i++) {
        const condition_check *check = &result.conditions[i];
        assert_int_equal(check->round_count, PASS_SCORE);
        assert_int_equal(check->verdict.outcome, OUTCOME_PASS);
        if (conditions[i].limit_hz > 0)
            assert_near(check->verdict.frame_query_ms, 1000 / conditions[i].limit_hz, 0.001);
        for (size_t metric = 0; metric < check->metric_count; metric++) {
            const evaluation evaluated = evaluate_samples(&check->samples[metric]);
            assert_near(get_relative_error(&evaluated.median_sample), 0, 0.001);
        }
    }
}

static void the_table_shows_each_reference_time_beside_its_reading(void **)
{
    gpu_model gpu = discrete_gpu;
    gpu.refresh_hz = 0;
    assert_int_equal(run_simulation(&(simulation){gpu, .gain = 1.02}, PCLK_STRATEGY_PLAIN),
                     OUTCOME_PASS);
    pclk_text text = {};
    write_result_table(&text, &result, &(pclk_text_style){});
    write_conclusion(&text, &result, 1, result.outcome, &(pclk_text_style){});
    /* Three layers of 0.7 ms, read 2% high. */
    assert_contains(
        text.bytes,
        "\n  uncapped        light         2.10      2.14    +2.0%               pass\n");
    assert_contains(text.bytes, "        31.25  pass\n");
    assert_contains(text.bytes, " not tested: no display\n\n  Collection never blocks: pass. ");
    assert_contains(text.bytes, "ms.\n  A CPU stall is not GPU time: pass. Passes of 0.20 and 1.0");
    assert_contains(text.bytes, ".\n  Strategy 'plain': its timings are correct.\n\nResult: "
                                "pass. Not tested: Simulated vsync.\n");
    pclk_text_free(&text);
}

static void a_shader_charged_for_its_neighbour_fails(void **)
{
    simulation settings = {discrete_gpu, .gain = 1};
    assert_int_equal(run_simulation(&settings, PCLK_STRATEGY_PLAIN), OUTCOME_PASS);
    assert_int_equal(result.shaders.outcome, OUTCOME_PASS);
    settings.fault = TIMER_LAGS_ONE_DRAW;
    assert_int_equal(run_simulation(&settings, PCLK_STRATEGY_PLAIN), OUTCOME_FAIL);
    assert_int_equal(result.shaders.outcome, OUTCOME_FAIL);
}

static void the_first_correct_strategy_is_stored(void **)
{
    enter_scratch_directory();
    const simulation settings = {software_driver, noisy, .gain = 0.1};
    assert_int_equal(run_simulation(&settings, PCLK_STRATEGY_AUTO), OUTCOME_PASS);
    assert_int_equal(result.trials[0].evaluated.outcome, OUTCOME_FAIL);
    assert_int_equal(pclk_strategy_load(PCLK_GPU_API_GL, &result.device), PCLK_STRATEGY_FLUSH);
}

static void a_verdict_under_constant_preemption_is_listed_as_not_tested(void **)
{
    const simulation settings = {software_driver, overloaded, .gain = 1};
    assert_int_equal(run_simulation(&settings, PCLK_STRATEGY_PLAIN), OUTCOME_PASS);
    pclk_text text = {};
    write_conclusion(&text, &result, 1, result.outcome, &(pclk_text_style){});
    assert_contains(text.bytes, "Simulated CPU load verdict");
    pclk_text_free(&text);
}

static test_device open_calibrated_device(gpu_model gpu, gpu_work unit_work[WORK_KIND_COUNT])
{
    start_simulation(&(simulation){gpu, .gain = 1});
    test_device device = open_simulated_device();
    calibrate_work(&device, unit_work);
    return device;
}

/* An inflated GPU time makes the verdict "gpu" for frames in which the GPU is mostly idle. */
static void an_incorrect_verdict_over_steady_frames_fails(void **)
{
    static condition_check check;
    start_simulation(&(simulation){discrete_gpu, .gain = 100});
    test_device device = open_simulated_device();
    gpu_work unit_work[WORK_KIND_COUNT];
    calibrate_work(&device, unit_work);
    device.api->create_timer(&device, PCLK_STRATEGY_PLAIN);
    for (size_t i = 0; i < CONDITION_COUNT; i++) {
        if (conditions[i].verdict == PCLK_BOUND_GPU)
            continue;
        condition_check_init(&check, &device, &conditions[i], unit_work);
        for (int window = 1; window <= 3; window++) {
            check_verdict(&check, INFINITY);
            assert_int_equal(check.verdict.outcome,
                             window < 3 ? OUTCOME_INCONCLUSIVE : OUTCOME_FAIL);
        }
    }
    device.api->destroy_timer(&device);
    pclk_shutdown();
}

static void work_is_calibrated_across_a_millionfold_range_of_gpu_speeds(void **)
{
    for (int power = 5; power <= 11; power++) {
        gpu_model model = discrete_gpu;
        model.iterations_per_ms = pow(10, power);
        model.lane_count = model.iterations_per_ms / 5e4;
        gpu_work unit_work[WORK_KIND_COUNT];
        const test_device device = open_calibrated_device(model, unit_work);
        for (size_t kind = 0; kind < WORK_KIND_COUNT; kind++) {
            const double cost_ms = get_full_speed_cost_ms(&unit_work[kind]);
            const double iteration_ms = cost_ms / unit_work[kind].iterations;
            assert_near(cost_ms, LAYER_MS, fmax(0.05 * LAYER_MS, iteration_ms / 2));
            assert_true((double)unit_work[kind].extent * unit_work[kind].extent >=
                        model.lane_count);
        }
        /* In one tile of a binning driver, timestamps are correct under any strategy. */
        assert_true(unit_work[WORK_DRAW].extent >= 2 * 64);
        assert_true(device_get_time_ms(&device) < 500);
        pclk_shutdown();
    }
}

static check_outcome get_blocking_outcome(bool collect_waits, bool submit_waits)
{
    gpu_model model = discrete_gpu;
    model.collect_waits = collect_waits;
    model.submit_waits = submit_waits;
    gpu_work unit_work[WORK_KIND_COUNT];
    test_device device = open_calibrated_device(model, unit_work);
    device.api->create_timer(&device, PCLK_STRATEGY_PLAIN);
    const blocking_check check = check_blocking(&device, &unit_work[WORK_DRAW]);
    device.api->destroy_timer(&device);
    pclk_shutdown();
    assert_true(device_is_ok(&device));
    return check.outcome;
}

static void blocking_collection_fails(void **)
{
    assert_int_equal(get_blocking_outcome(false, false), OUTCOME_PASS);
    assert_int_equal(get_blocking_outcome(true, false), OUTCOME_FAIL);
}

static void a_driver_that_always_waits_leaves_collection_untested(void **)
{
    assert_int_equal(get_blocking_outcome(true, true), OUTCOME_NOT_TESTED);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        seed_count = (int)strtol(argv[1], nullptr, 10);
    /* The simulated software driver has one rasteriser thread. */
    setenv("LP_NUM_THREADS", "1", true);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_is_calibrated_across_a_millionfold_range_of_gpu_speeds),
        cmocka_unit_test(the_reference_excludes_latency_and_waking_and_follows_drift),
        cmocka_unit_test(blocking_collection_fails),
        cmocka_unit_test(a_driver_that_always_waits_leaves_collection_untested),
        cmocka_unit_test(the_table_shows_each_reference_time_beside_its_reading),
        cmocka_unit_test(a_shader_charged_for_its_neighbour_fails),
        cmocka_unit_test(the_first_correct_strategy_is_stored),
        cmocka_unit_test(a_verdict_under_constant_preemption_is_listed_as_not_tested),
        cmocka_unit_test(an_incorrect_verdict_over_steady_frames_fails),
        cmocka_unit_test(a_correct_timer_passes_under_noise),
        cmocka_unit_test(a_timer_with_a_scale_error_fails_under_noise),
        cmocka_unit_test(a_low_reading_never_passes_however_often_it_is_preempted),
        cmocka_unit_test(a_timer_with_misplaced_timestamps_fails_under_noise),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
