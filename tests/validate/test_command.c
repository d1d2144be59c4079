/* `passclock validate` as a user runs it, on the real drivers. Arguments: the passclock command,
 * with-display, the API to check, and "command" for the quick tests or "full" for whole runs. */
#include "gpu/strategy.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <yajl/yajl_tree.h>

#define NO_DISPLAY "env -u DISPLAY -u WAYLAND_DISPLAY -u SDL_VIDEODRIVER"
#define NO_DRIVERS                                              \
    NO_DISPLAY " VK_ICD_FILENAMES=/none VK_DRIVER_FILES=/none " \
               "__EGL_VENDOR_LIBRARY_FILENAMES=/none"

static const char *passclock, *with_display, *api_name;
static pclk_gpu_api api;
static yajl_val document;

static int set_up(void **)
{
    enter_scratch_directory();
    return 0;
}

static int tear_down(void **)
{
    yajl_tree_free(document);
    document = nullptr;
    return 0;
}

static yajl_val get_member(yajl_val object, const char *key, yajl_type type)
{
    yajl_val value = yajl_tree_get(object, (const char *[]){key, nullptr}, type);
    if (!value) {
        fail_msg("no '%s' of the expected type", key);
        abort();
    }
    return value;
}

static const char *get_string(yajl_val object, const char *key)
{
    return get_member(object, key, yajl_t_string)->u.string;
}

static double get_number(yajl_val object, const char *key)
{
    return get_member(object, key, yajl_t_number)->u.number.d;
}

static yajl_val find_by_name(yajl_val object, const char *list, const char *name)
{
    yajl_val array = get_member(object, list, yajl_t_array);
    for (size_t i = 0; i < array->u.array.len; i++)
        if (strcmp(get_string(array->u.array.values[i], "name"), name) == 0)
            return array->u.array.values[i];
    fail_msg("no '%s' in '%s'", name, list);
    abort();
}

/* Returns the API's part of the JSON. */
static yajl_val run_validate(const char *prefix, const char *options, int expected_status)
{
    char *output;
    const int status = run_shell(&output, "%s '%s' validate --json --api %s %s", prefix, passclock,
                                 api_name, options);
    yajl_tree_free(document);
    document = yajl_tree_parse(output, nullptr, 0);
    if (!document || status != expected_status)
        fprintf(stderr, "%s\n", output);
    free(output);
    yajl_val result = get_member(document, "apis", yajl_t_array)->u.array.values[0];
    if (strcmp(get_string(result, "result"), "not tested") == 0)
        skip_for_missing_dependency(get_string(result, "reason"));
    assert_int_equal(status, expected_status);
    return result;
}

static yajl_val run_validate_on_display(const char *display, const char *options,
                                        int expected_status)
{
    if (run_shell(nullptr, "command -v Xvfb && command -v weston") != 0)
        skip_for_missing_dependency("Xvfb and Weston");
    char prefix[4096];
    snprintf(prefix, sizeof prefix, "'%s' %s", with_display, display);
    return run_validate(prefix, options, expected_status);
}

static pclk_device_info get_device_info(yajl_val result)
{
    pclk_device_info device = {};
    snprintf(device.gpu, sizeof device.gpu, "%s", get_string(result, "gpu"));
    snprintf(device.driver, sizeof device.driver, "%s", get_string(result, "driver"));
    return device;
}

static void require_software_driver(yajl_val result)
{
    if (!strstr(get_string(result, "gpu"), "llvmpipe"))
        skip();
}

static yajl_val assert_condition_passes(yajl_val result, const char *name, const char *verdict)
{
    yajl_val condition = find_by_name(result, "conditions", name);
    assert_string_equal(get_string(condition, "result"), "pass");
    yajl_val checked = get_member(condition, "verdict", yajl_t_object);
    /* Other processes can really change what limits a paced frame. The simulation is exact. */
    if (strcmp(verdict, "gpu") != 0 && strcmp(get_string(checked, "result"), "not tested") == 0)
        assert_contains(get_string(checked, "reason"), "too busy");
    else
        assert_string_equal(get_string(checked, "measured"), verdict);
    yajl_val timings = get_member(condition, "timings", yajl_t_array);
    assert_true(timings->u.array.len >= 4);
    for (size_t i = 0; i < timings->u.array.len; i++) {
        const double reference_ms = get_number(timings->u.array.values[i], "truth_ms");
        assert_true(reference_ms > 0.2);
        assert_near(get_number(timings->u.array.values[i], "measured_ms"), reference_ms,
                    fmax(0.05 * reference_ms, 0.05) + 1e-5);
    }
    return condition;
}

static void passes_without_a_display_and_caches_its_strategy(void **)
{
    yajl_val result = run_validate(NO_DISPLAY, "", 0);
    assert_condition_passes(result, "uncapped", "gpu");
    assert_condition_passes(result, "shared_target", "gpu");
    assert_condition_passes(result, "compute", "gpu");
    assert_condition_passes(result, "twice_the_work", "gpu");
    assert_condition_passes(result, "sleep_between_passes", "limiter");
    assert_condition_passes(result, "cpu_load", "cpu");
    yajl_val at_60 = assert_condition_passes(result, "limiter_60", "limiter");
    yajl_val at_32 = assert_condition_passes(result, "limiter_32", "limiter");
    assert_true(get_number(at_60, "frame_query_ms") > 1000.0 / 60 - 4);
    assert_true(get_number(at_32, "frame_query_ms") > 1000.0 / 32 - 4);
    assert_string_equal(get_string(find_by_name(result, "conditions", "vsync"), "result"),
                        "not tested");
    assert_string_equal(get_string(get_member(result, "cpu_stall", yajl_t_object), "result"),
                        "pass");
    assert_string_equal(get_string(get_member(result, "collection", yajl_t_object), "result"),
                        "pass");

    const pclk_device_info device = get_device_info(result);
    assert_string_equal(pclk_strategy_get_name(pclk_strategy_load(api, &device)),
                        get_string(result, "strategy"));
    require_software_driver(result);
    assert_string_equal(get_string(find_by_name(result, "strategies", "plain"), "result"), "fail");
    assert_string_equal(get_string(result, "strategy"),
                        api == PCLK_GPU_API_GL ? "flush" : "spare-stamp");
}

static void passes_under_a_compositors_vsync_and_a_forced_strategy_is_not_stored(void **)
{
    yajl_val result = run_validate_on_display(
        "wayland", api == PCLK_GPU_API_GL ? "--strategy flush" : "--strategy spare-stamp", 0);
    yajl_val vsync = assert_condition_passes(result, "vsync", "vsync");
    assert_true(get_number(vsync, "frame_query_ms") > 15);
    const pclk_device_info device = get_device_info(result);
    assert_int_equal(pclk_strategy_load(api, &device), PCLK_STRATEGY_AUTO);
}

static void an_incorrect_strategy_fails_and_xvfb_is_not_detected_as_vsync(void **)
{
    /* Plain timestamps are correct on most hardware GPUs. */
    require_software_driver(run_validate_on_display("x11", "--seconds 1", 1));
    yajl_val result = run_validate_on_display("x11", "--strategy plain", 1);
    assert_string_equal(get_string(document, "result"), "fail");
    assert_string_equal(get_string(find_by_name(result, "conditions", "shared_target"), "result"),
                        "fail");
    assert_string_equal(get_string(find_by_name(result, "conditions", "vsync"), "result"),
                        "not tested");
}

static void the_validation_layers_report_no_messages(void **)
{
    char *output;
    run_shell(
        &output,
        "'%s' wayland env VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LOADER_DEBUG=layer "
        "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT "
        "'%s' validate --strategy spare-stamp --seconds 30 2>&1",
        with_display, passclock);
    if (!strstr(output, "Insert instance layer \"VK_LAYER_KHRONOS_validation")) {
        free(output);
        skip_for_missing_dependency("Weston and the Vulkan validation layers");
        return;
    }
    assert_contains(output, "Result:");
    assert_not_contains(output, "Validation Error");
    assert_not_contains(output, "Validation Warning");
    free(output);
}

static void reaching_the_time_limit_is_inconclusive(void **)
{
    yajl_val result = run_validate(NO_DISPLAY, "--seconds 1", 1);
    assert_string_equal(get_string(find_by_name(result, "conditions", "cpu_load"), "result"),
                        "inconclusive");
    const pclk_device_info device = get_device_info(result);
    assert_int_equal(pclk_strategy_load(api, &device), PCLK_STRATEGY_AUTO);
}

static void a_missing_device_exits_with_status_1(void **)
{
    char *output;
    assert_int_equal(run_shell(&output, NO_DRIVERS " '%s' validate --api %s", passclock, api_name),
                     1);
    assert_contains(output,
                    api == PCLK_GPU_API_GL ? "OpenGL: not tested: no" : "Vulkan: not tested: no");
    assert_not_contains(output, "pass");
    free(output);
}

static void usage_errors_name_the_argument(void **)
{
    static const char *const cases[][2] = {{"--api metal", "metal"},
                                           {"--api", "--api needs"},
                                           {"--strategy best", "best"},
                                           {"--api gl --strategy spare-stamp", "gl has no"},
                                           {"--seconds soon", "--seconds"},
                                           {"--fast", "--fast"},
                                           {"gl", "'gl'"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *output;
        assert_int_equal(run_shell(&output, "'%s' validate %s 2>&1", passclock, cases[i][0]), 2);
        assert_contains(output, cases[i][1]);
        free(output);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    passclock = argv[1];
    with_display = argv[2];
    api_name = argv[3];
    api = strcmp(api_name, "gl") == 0 ? PCLK_GPU_API_GL : PCLK_GPU_API_VULKAN;
    const struct CMUnitTest command_tests[] = {
        TEST(usage_errors_name_the_argument),
        TEST(a_missing_device_exits_with_status_1),
        TEST(reaching_the_time_limit_is_inconclusive),
    };
    if (strcmp(argv[4], "command") == 0)
        return cmocka_run_group_tests(command_tests, nullptr, nullptr);
    const struct CMUnitTest tests[] = {
        TEST(passes_without_a_display_and_caches_its_strategy),
        TEST(passes_under_a_compositors_vsync_and_a_forced_strategy_is_not_stored),
        TEST(an_incorrect_strategy_fails_and_xvfb_is_not_detected_as_vsync),
    };
    const struct CMUnitTest vulkan_tests[] = {TEST(the_validation_layers_report_no_messages)};
    const int failed =
        api == PCLK_GPU_API_VULKAN ? cmocka_run_group_tests(vulkan_tests, nullptr, nullptr) : 0;
    return failed + cmocka_run_group_tests(tests, nullptr, nullptr);
}
