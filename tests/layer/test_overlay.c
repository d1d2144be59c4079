/* Tests the injected overlay, which the game reads back from its reacquired swapchain images. */
#include "tests/layer/harness.h"

#include "os/os.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define READ_BACK " -o run.jsonl --" GAME "nothing read_back=1 "
/* The overlay shows little text until a background thread has made the first summary. */
#define WITH_OVERLAY VALIDATED RUN "--overlay" READ_BACK "until_text=200 presents=3000 sleep_ms=10"

constexpr int BACKGROUND = 128;

/* Colours are displayed RGB values from 0 to 255. */
typedef struct overlay_metrics {
    uint32_t left, top, right, bottom; /* bounding box; `right` is 0 if it is empty */
    int darkest[3], brightest[3];      /* the panel and its text */
    size_t text_pixels;
} overlay_metrics;

static void decode_pixel(uint32_t pixel, VkFormat format, int colour[3])
{
    const unsigned bits = format == VK_FORMAT_A2R10G10B10_UNORM_PACK32 ? 10 : 8;
    const uint32_t max_value = (1U << bits) - 1;
    for (unsigned channel = 0; channel < 3; channel++)
        colour[channel] =
            (int)(((pixel >> (2 - channel) * bits & max_value) * 255 + max_value / 2) / max_value);
}

static int sum_channels(const int colour[3])
{
    return colour[0] + colour[1] + colour[2];
}

static void add_pixel(overlay_metrics *metrics, uint32_t x, uint32_t y, const int colour[3])
{
    if (abs(colour[0] - BACKGROUND) <= 1 && abs(colour[2] - BACKGROUND) <= 1)
        return;
    metrics->left = PCLK_MIN(metrics->left, x);
    metrics->top = PCLK_MIN(metrics->top, y);
    metrics->right = PCLK_MAX(metrics->right, x + 1);
    metrics->bottom = PCLK_MAX(metrics->bottom, y + 1);
    metrics->text_pixels += sum_channels(colour) > 3 * 180;
    if (sum_channels(colour) < sum_channels(metrics->darkest))
        memcpy(metrics->darkest, colour, sizeof metrics->darkest);
    if (sum_channels(colour) > sum_channels(metrics->brightest))
        memcpy(metrics->brightest, colour, sizeof metrics->brightest);
}

/* Returns false if the surface does not support `format`. */
static bool measure_overlay(overlay_metrics *metrics, const char *command, VkFormat format,
                            uint32_t width, uint32_t height)
{
    require_layer("VK_LAYER_KHRONOS_validation");
    const char *output =
        expect_status(0, "%s format=%d width=%u height=%u", command, format, width, height);
    if (strstr(output, "format not offered"))
        return false;
    assert_not_contains(output, "Validation");
    uint32_t *pixels = (uint32_t *)read_whole_file("shown.raw");
    *metrics = (overlay_metrics){.left = width, .top = height, .darkest = {255, 255, 255}};
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            int colour[3];
            decode_pixel(pixels[(size_t)y * width + x], format, colour);
            add_pixel(metrics, x, y, colour);
        }
    }
    free(pixels);
    return true;
}

static void the_image_is_unchanged_with_the_overlay_off(void **)
{
    overlay_metrics metrics = {};
    assert_true(measure_overlay(&metrics, VALIDATED RUN READ_BACK "presents=8",
                                VK_FORMAT_B8G8R8A8_UNORM, 320, 200));
    assert_int_equal(metrics.right, 0);
}

static void every_format_shows_the_same_colours(void **)
{
    static const VkFormat other_formats[] = {VK_FORMAT_B8G8R8A8_SRGB,
                                             VK_FORMAT_A2R10G10B10_UNORM_PACK32};
    overlay_metrics unorm = {}, other = {};
    assert_true(measure_overlay(&unorm, WITH_OVERLAY, VK_FORMAT_B8G8R8A8_UNORM, 640, 480));
    assert_true(sum_channels(unorm.darkest) < 3 * 64 && sum_channels(unorm.brightest) > 3 * 200);
    for (size_t i = 0; i < PCLK_LENGTH(other_formats); i++) {
        if (!measure_overlay(&other, WITH_OVERLAY, other_formats[i], 640, 480)) {
            assert_int_not_equal(other_formats[i], VK_FORMAT_B8G8R8A8_SRGB);
            continue;
        }
        for (int channel = 0; channel < 3; channel++) {
            assert_near(other.darkest[channel], unorm.darkest[channel], 2);
            assert_near(other.brightest[channel], unorm.brightest[channel], 2);
        }
    }
}

static void the_overlay_is_unclipped_and_scales_with_the_resolution(void **)
{
    static const uint32_t sizes[][2] = {{640, 480}, {1280, 800}, {3840, 2160}};
    for (size_t i = 0; i < PCLK_LENGTH(sizes); i++) {
        const uint32_t width = sizes[i][0], height = sizes[i][1];
        overlay_metrics metrics = {};
        assert_true(
            measure_overlay(&metrics, WITH_OVERLAY, VK_FORMAT_B8G8R8A8_UNORM, width, height));
        assert_true(metrics.left > 0 && metrics.top > 0 && metrics.right < width &&
                    metrics.bottom < height);
        assert_in_range(metrics.right - metrics.left, PCLK_MAX(width / 12, 150), width / 2);
        assert_true(metrics.text_pixels > 200);
    }
}

static void the_overlay_coexists_with_mangohud(void **)
{
    require_layer("VK_LAYER_MANGOHUD_overlay");
    overlay_metrics metrics = {};
    measure_overlay(&metrics,
                    "MANGOHUD=1 MANGOHUD_CONFIG=position=bottom-right " RUN "--overlay" READ_BACK
                    "presents=8",
                    VK_FORMAT_B8G8R8A8_UNORM, 1000, 600);
    assert_true(metrics.left < 50 && metrics.top < 50 && metrics.right > 900 &&
                metrics.bottom > 500);
    const pclk_summary *summary = read_capture("run.jsonl");
    assert_int_equal(summary->frames, 7);
    assert_int_equal(find_entry(summary, PCLK_LIST_PASSES, "swapchain")->series.stats.n, 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_image_is_unchanged_with_the_overlay_off),
        TEST(every_format_shows_the_same_colours),
        TEST(the_overlay_is_unclipped_and_scales_with_the_resolution),
        TEST(the_overlay_coexists_with_mangohud),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
