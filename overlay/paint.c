#include "overlay/paint.h"

#include "os/os.h"
#include "util/hash.h"

#include <string.h>

constexpr int MIN_TILE_SHIFT = 3;

/* In pixels relative to the panel's origin, or in tiles. `right` and `bottom` are exclusive. */
typedef struct box {
    int left, top, right, bottom;
} box;

static uint32_t pack_pixel(pclk_colour colour, pclk_pixel_order order)
{
    uint8_t bytes[4] = {0, (uint8_t)(colour >> 8), 0, 255};
    bytes[order == PCLK_PIXELS_RGBA ? 0 : 2] = (uint8_t)(colour >> 16);
    bytes[order == PCLK_PIXELS_RGBA ? 2 : 0] = (uint8_t)colour;
    uint32_t pixel;
    memcpy(&pixel, bytes, sizeof pixel);
    return pixel;
}

/* Blends two channels per multiplication. */
static uint32_t blend_pixel(uint32_t background, uint32_t foreground, uint32_t coverage)
{
    const uint32_t mask = 0x00ff00ff;
    const uint32_t half = 0x00800080;
    const uint32_t weight = coverage + (coverage >> 7);
    const uint32_t even =
        (background & mask) * (256 - weight) + (foreground & mask) * weight + half;
    const uint32_t odd =
        (background >> 8 & mask) * (256 - weight) + (foreground >> 8 & mask) * weight + half;
    return (even >> 8 & mask) | (odd & ~mask);
}

static box get_quad_box(const pclk_quad_list *list, const pclk_quad *quad)
{
    const int left = quad->x - list->panel.x, top = quad->y - list->panel.y;
    return (box){left, top, left + quad->width, top + quad->height};
}

static box intersect_boxes(box a, box b)
{
    return (box){PCLK_MAX(a.left, b.left), PCLK_MAX(a.top, b.top), PCLK_MIN(a.right, b.right),
                 PCLK_MIN(a.bottom, b.bottom)};
}

static void paint_clipped_quad(const pclk_quad_list *list, const pclk_quad *quad, box tiles,
                               pclk_pixel_order order, uint32_t *pixels)
{
    const box bounds = get_quad_box(list, quad), clipped = intersect_boxes(bounds, tiles);
    const size_t stride = (size_t)list->panel.width;
    const int width = clipped.right - clipped.left;
    const uint32_t background = pack_pixel(PCLK_COLOUR_PANEL, order),
                   foreground = pack_pixel(quad->colour, order);
    uint32_t *out = &pixels[(size_t)clipped.top * stride + (size_t)clipped.left];
    if (pclk_quad_is_solid(quad)) {
        for (int y = clipped.top; y < clipped.bottom; y++, out += stride)
            for (int x = 0; x < width; x++)
                out[x] = foreground;
        return;
    }
    const uint8_t *coverage =
        &list->font->atlas[(quad->v + clipped.top - bounds.top) * PCLK_ATLAS_WIDTH + quad->u +
                           clipped.left - bounds.left];
    for (int y = clipped.top; y < clipped.bottom; y++, out += stride, coverage += PCLK_ATLAS_WIDTH)
        for (int x = 0; x < width; x++)
            out[x] = blend_pixel(background, foreground, coverage[x]);
}

/* --- Tiles --- */

static box get_tile_range(const pclk_paint_cache *cache, box area)
{
    if (area.left >= area.right || area.top >= area.bottom)
        return (box){};
    const int shift = cache->tile_shift;
    return (box){area.left >> (shift + 1), area.top >> shift, ((area.right - 1) >> (shift + 1)) + 1,
                 ((area.bottom - 1) >> shift) + 1};
}

static box get_run_box(const pclk_paint_cache *cache, int row, int first, int end)
{
    const int shift = cache->tile_shift;
    return (box){first << (shift + 1), row << shift, end << (shift + 1), (row + 1) << shift};
}

/* Finds the next run of dirty tiles in [*first, limit) of `row`. Returns its end, which equals
 * `*first` when there is none. */
static int find_dirty_run(const pclk_paint_cache *cache, int row, int *first, int limit)
{
    const bool *is_dirty = &cache->is_dirty[(ptrdiff_t)row * cache->columns];
    while (*first < limit && !is_dirty[*first])
        ++*first;
    int end = *first;
    while (end < limit && is_dirty[end])
        end++;
    return end;
}

static void size_tile_grid(pclk_paint_cache *cache, const pclk_rect *panel)
{
    cache->panel = *panel;
    cache->tile_shift = MIN_TILE_SHIFT - 1;
    do {
        cache->tile_shift++;
        const box all = get_tile_range(cache, (box){0, 0, panel->width, panel->height});
        cache->columns = all.right;
        cache->rows = all.bottom;
    } while (cache->columns * cache->rows > PCLK_MAX_TILES);
}

static void hash_tiles(pclk_paint_cache *cache, const pclk_quad_list *list)
{
    memset(cache->new_hashes, 0,
           (size_t)(cache->columns * cache->rows) * sizeof *cache->new_hashes);
    /* The first quad is the background, the same everywhere. */
    for (const pclk_quad *quad = list->quads + 1; quad < list->quads + list->count; quad++) {
        uint64_t words[2];
        static_assert(sizeof words == sizeof *quad, "a quad is hashed whole");
        memcpy(words, quad, sizeof words);
        const uint64_t hash = pclk_hash_combine(pclk_hash_combine(0, words[0]), words[1]);
        const box tiles = get_tile_range(cache, get_quad_box(list, quad));
        for (int row = tiles.top; row < tiles.bottom; row++) {
            uint64_t *new_hashes = &cache->new_hashes[(ptrdiff_t)row * cache->columns];
            for (int column = tiles.left; column < tiles.right; column++)
                new_hashes[column] = pclk_hash_combine(new_hashes[column], hash);
        }
    }
}

void pclk_paint_panel(pclk_paint_cache *cache, const pclk_quad_list *list, pclk_pixel_order order,
                      uint32_t *pixels)
{
    const bool is_new = !cache->serial || cache->order != order || cache->font != list->font ||
                        memcmp(&cache->panel, &list->panel, sizeof list->panel) != 0;
    cache->serial = list->serial;
    cache->order = order;
    cache->font = list->font;
    size_tile_grid(cache, &list->panel);
    hash_tiles(cache, list);
    for (int tile = 0; tile < cache->columns * cache->rows; tile++) {
        cache->is_dirty[tile] = is_new || cache->hashes[tile] != cache->new_hashes[tile];
        cache->hashes[tile] = cache->new_hashes[tile];
    }

    for (const pclk_quad *quad = list->quads; quad < list->quads + list->count; quad++) {
        const box tiles = get_tile_range(cache, get_quad_box(list, quad));
        for (int row = tiles.top; row < tiles.bottom; row++) {
            for (int first = tiles.left, end;
                 (end = find_dirty_run(cache, row, &first, tiles.right)) != first; first = end)
                paint_clipped_quad(list, quad, get_run_box(cache, row, first, end), order, pixels);
        }
    }
}

bool pclk_paint_get_dirty_rect(const pclk_paint_cache *cache, int *cursor, pclk_rect *area)
{
    const int columns = cache->columns;
    while (*cursor < columns * cache->rows) {
        const int row = *cursor / columns;
        int first = *cursor % columns;
        const int end = find_dirty_run(cache, row, &first, columns);
        *cursor = row * columns + end;
        if (end == first)
            continue;
        const box clipped = intersect_boxes(get_run_box(cache, row, first, end),
                                            (box){0, 0, cache->panel.width, cache->panel.height});
        *area = (pclk_rect){clipped.left, clipped.top, clipped.right - clipped.left,
                            clipped.bottom - clipped.top};
        return true;
    }
    return false;
}
