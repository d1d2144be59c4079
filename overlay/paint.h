/* Rasterises the panel on the CPU: a software driver copies pixels many times faster than it shades
 * them. Consecutive quad lists are similar, so only the dirty tiles are repainted. */
#ifndef PCLK_OVERLAY_PAINT_H
#define PCLK_OVERLAY_PAINT_H

#include "overlay/quads.h"

constexpr int PCLK_MAX_TILES = 4096;

typedef enum pclk_pixel_order {
    PCLK_PIXELS_RGBA,
    PCLK_PIXELS_BGRA
} pclk_pixel_order;

/* Describes the contents of one pixel buffer. Zero-initialised means empty. */
typedef struct pclk_paint_cache {
    uint64_t serial; /* of the painted quad list; set to 0 to invalidate the cache */
    pclk_pixel_order order;
    pclk_rect panel;
    const pclk_font *font;
    int tile_shift, columns, rows; /* a tile is 1 << tile_shift high, and twice as wide */
    bool is_dirty[PCLK_MAX_TILES];
    uint64_t hashes[PCLK_MAX_TILES], new_hashes[PCLK_MAX_TILES]; /* hashes of each tile's quads */
} pclk_paint_cache;

/* Updates `pixels`, which holds the panel's rows, top first, without padding. */
void pclk_paint_panel(pclk_paint_cache *cache, const pclk_quad_list *list, pclk_pixel_order order,
                      uint32_t *pixels);

/* Iterates over the rectangles that pclk_paint_panel last painted, relative to the panel's origin.
 * `cursor` starts at 0. */
bool pclk_paint_get_dirty_rect(const pclk_paint_cache *cache, int *cursor, pclk_rect *area);

#endif
