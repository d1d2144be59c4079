/* Tests the samples' flags and screenshots, and the plain, minimal and instrumented variants. */
#include "tests/samples/sample_run.h"

#include <stb_image.h>
#include <stdlib.h>

constexpr int WIDTH = 640;
constexpr int HEIGHT = 360;

/* Runs a sample and checks its exit status and a part of what it prints. */
static void assert_prints(const char *command, int status, const char *part)
{
    char *output;
    const int actual = run_shell(&output, "\"$SAMPLES\"/%s 2>&1", command);
    assert_contains(output, part);
    assert_int_equal(actual, status);
    free(output);
}

static void help_lists_flags_and_keys(void **)
{
    assert_prints("sample-gl --help", 0, "--hitch-at FRAME");
    assert_prints("sample-vulkan --help", 0, "Shift+F8");
}

static void invalid_flags_are_reported(void **)
{
    static const char *const cases[][2] = {
        {"sample-gl --fast", "unknown flag '--fast'"},
        {"sample-gl -xy", "unknown flag '-xy'"},
        {"sample-gl --frames", "--frames needs a value"},
        {"sample-gl --frames 0", "--frames needs a number from 1"},
        {"sample-gl --frames 1.5", "--frames needs a whole number"},
        {"sample-gl --seconds nan", "--seconds needs a number"},
        {"sample-gl --limit -60", "not '-60'"},
        {"sample-gl --size 640", "--size needs a value like 800x600"},
        {"sample-gl --size 640x99999", "not '99999'"},
        {"sample-gl --vsync maybe", "--vsync needs on or off"},
        {"sample-gl --press 5:", "--press needs one of"},
        {"sample-gl --press 5:Q", "not 'Q'"},
        {"sample-gl --exec start --exec stop", "--exec once"},
        {"sample-gl $(yes -- --hitch-at=1 | head -257)", "at most 256"},
        {"sample-gl 100", "unexpected argument '100'"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_prints(cases[i][0], 2, cases[i][1]);
}

static void a_screenshot_that_cannot_be_saved_is_an_error(void **)
{
    assert_prints("sample-gl --size 64x36 --frames 1 --screenshot absent/a.png", 1,
                  "cannot save absent/a.png: No such file");
}

static void an_unbounded_run_without_a_display_is_rejected(void **)
{
    char *output;
    assert_int_equal(
        run_shell(&output, "SDL_VIDEODRIVER=offscreen timeout 60 \"$SAMPLES\"/sample-gl 2>&1"), 1);
    assert_contains(output, "there is no display");
    free(output);
}

static uint8_t *capture_screenshot(const char *sample)
{
    assert_int_equal(run_shell(nullptr,
                               "\"$SAMPLES\"/%s --size %dx%d --paused --screenshot screenshot.png",
                               sample, WIDTH, HEIGHT),
                     0);
    int width, height;
    uint8_t *pixels = stbi_load("screenshot.png", &width, &height, nullptr, 3);
    assert_non_null(pixels);
    assert_int_equal(width, WIDTH);
    assert_int_equal(height, HEIGHT);
    return pixels;
}

/* The fraction of colour values that clearly differ, from column `left` up to `right`. */
static double get_image_difference(const uint8_t *a, const uint8_t *b, int left, int right)
{
    int differing = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int i = (y * WIDTH + left) * 3; i < (y * WIDTH + right) * 3; i++)
            differing += abs(a[i] - b[i]) > 24;
    return differing / (3.0 * HEIGHT * (right - left));
}

static void both_apis_draw_the_same_scene_under_the_overlay(void **)
{
    static const uint8_t black[WIDTH * HEIGHT * 3];
    uint8_t *scene = capture_screenshot("sample-gl-plain --frames 1");
    assert_true(get_image_difference(scene, black, WIDTH / 2, WIDTH) > 0.5);

    uint8_t *other = capture_screenshot("sample-vulkan-plain --frames 1");
    assert_near(get_image_difference(scene, other, 0, WIDTH), 0, 0.01);
    stbi_image_free(other);

    static const char *const linked[] = {"sample-gl --seconds 0.5", "sample-vulkan --seconds 0.5"};
    for (int i = 0; i < 2; i++) {
        other = capture_screenshot(linked[i]);
        assert_true(get_image_difference(scene, other, 0, WIDTH / 4) > 0.01);
        assert_near(get_image_difference(scene, other, WIDTH * 3 / 4, WIDTH), 0, 0.01);
        stbi_image_free(other);
    }
    stbi_image_free(scene);
}

static void plain_samples_do_not_load_passclock(void **)
{
    char *loaded;
    assert_int_equal(
        run_shell(&loaded,
                  "LD_DEBUG=files \"$SAMPLES\"/sample-gl-plain --size 64x36 --frames 1 2>&1"),
        0);
    assert_contains(loaded, "sample-weather-plain.so");
    assert_not_contains(loaded, "libpassclock");
    free(loaded);
}

static void the_minimal_sample_times_its_pass_and_ends(void **)
{
    assert_int_equal(run_shell(nullptr,
                               "PASSCLOCK='record minimal.jsonl' \"$SAMPLES\"/sample-minimal 30 && "
                               "\"$PASSCLOCK_CLI\" report minimal.jsonl --json >report.json"),
                     0);
    assert_near(query_report_number(".frames"), 30, 0);
    /* It does not wait for the last frames' results. */
    assert_near(query_report_number(".gpu.passes[] | select(.name == \"clear\").ms.n"), 30, 3);
}

#ifdef HAVE_FUNCTIONS_SAMPLE
static void the_instrumented_sample_names_static_functions(void **)
{
    assert_prints("sample-gl-functions --size 64x36 --frames 5 --cpu-load 5", 0, "update_ai");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_lists_flags_and_keys),
        cmocka_unit_test(invalid_flags_are_reported),
        cmocka_unit_test(a_screenshot_that_cannot_be_saved_is_an_error),
        cmocka_unit_test(an_unbounded_run_without_a_display_is_rejected),
        cmocka_unit_test(both_apis_draw_the_same_scene_under_the_overlay),
        cmocka_unit_test(plain_samples_do_not_load_passclock),
        cmocka_unit_test(the_minimal_sample_times_its_pass_and_ends),
#ifdef HAVE_FUNCTIONS_SAMPLE
        cmocka_unit_test(the_instrumented_sample_names_static_functions),
#endif
    };
    return cmocka_run_group_tests(tests, set_up_working_directory, nullptr);
}
