/* A texture that receives only the dirty rectangles must always equal the reference image. */
#include "os/os.h"
#include "overlay/paint.h"
#include "tests/overlay/example.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

constexpr int MAX_PIXELS = 2560 * 1440;

static pclk_paint_cache paint_cache;
static pclk_quad_list list;
static uint32_t painted[MAX_PIXELS], texture[MAX_PIXELS];

/* Returns the number of pixels uploaded. */
static size_t update_texture(void)
{
    list.serial++;
    pclk_paint_panel(&paint_cache, &list, PCLK_PIXELS_RGBA, painted);
    size_t uploaded_count = 0;
    pclk_rect area;
    for (int cursor = 0; pclk_paint_get_dirty_rect(&paint_cache, &cursor, &area);) {
        for (int y = area.y; y < area.y + area.height; y++) {
            const size_t offset = (size_t)y * (size_t)list.panel.width + (size_t)area.x;
            memcpy(&texture[offset], &painted[offset], (size_t)area.width * sizeof *texture);
            uploaded_count += (size_t)area.width;
        }
    }
    return uploaded_count;
}

static void check_texture(void)
{
    const pclk_rect *panel = &list.panel;
    float *actual = calloc((size_t)3 * list.target_width * list.target_height, sizeof *actual);
    assert_non_null(actual);
    const uint8_t *bytes = (const uint8_t *)texture;
    for (int y = panel->y; y < panel->y + panel->height; y++) {
        for (int x = panel->x; x < panel->x + panel->width; x++, bytes += sizeof *texture) {
            for (size_t i = 0; i < 3; i++)
                actual[3 * ((size_t)y * list.target_width + (size_t)x) + i] = bytes[i];
        }
    }
    check_image(&list, actual, render_reference_image(&list, (const float[3]){0}), 1.5F);
}

static void mutate_quad(uint64_t *seed)
{
    pclk_quad *quad = &list.quads[1 + random_below(seed, list.count - 2)];
    const pclk_quad original = *quad;
    switch (random_below(seed, 4)) {
    case 0:
        quad->colour = random_below(seed, 1 << 24);
        break;
    case 1:
        quad->width = (int16_t)(1 + random_below(seed, (uint32_t)quad->width));
        break;
    case 2: /* replace it with the last quad */
        *quad = list.quads[--list.count];
        break;
    default: /* move it, possibly over other quads */
        quad->x =
            (int16_t)(list.panel.x +
                      (int)random_below(seed, (uint32_t)(list.panel.width - original.width + 1)));
        quad->y =
            (int16_t)(list.panel.y +
                      (int)random_below(seed, (uint32_t)(list.panel.height - original.height + 1)));
    }
}

static void dirty_rects_cover_random_changes(void **state)
{
    const uint32_t sizes[][2] = {{1280, 720}, {333, 251}, {2560, 1440}, {1280, 720}};
    uint64_t seed = 5;
    for (size_t i = 0; i < PCLK_LENGTH(sizes); i++) {
        list = *example_update_canvas(*state, PCLK_OVERLAY_FULL, sizes[i][0], sizes[i][1]);
        for (int step = 0; step < 5; step++) {
            update_texture();
            check_texture();
            for (int changes = 0; changes < 25; changes++)
                mutate_quad(&seed);
        }
    }
}

static void only_dirty_tiles_are_uploaded(void **state)
{
    paint_cache.serial = 0;
    list = *example_update_canvas(*state, PCLK_OVERLAY_FULL, 1280, 720);
    const size_t pixel_count = (size_t)list.panel.width * (size_t)list.panel.height;
    assert_int_equal(update_texture(), pixel_count);
    assert_int_equal(update_texture(), 0);
    pclk_quad *glyph = list.quads;
    while (pclk_quad_is_solid(glyph))
        glyph++;
    glyph->colour ^= 0xff;
    assert_in_range(update_texture(), 1, pixel_count / 100);
    check_texture();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(dirty_rects_cover_random_changes),
                                       cmocka_unit_test(only_dirty_tiles_are_uploaded)};
    return cmocka_run_group_tests(tests, example_set_up, example_tear_down);
}
