/* The quad list that a backend draws. The panel is opaque and blending is off: a quad's pixel is
 * its colour interpolated with the panel's by the atlas coverage, so every target looks the same.
 */
#ifndef PCLK_OVERLAY_QUADS_H
#define PCLK_OVERLAY_QUADS_H

#include "overlay/font.h"
#include "overlay/overlay.h"

constexpr int PCLK_MAX_QUADS = 8192;
constexpr int PCLK_QUAD_VERTICES = 6;
constexpr int PCLK_MAX_VERTICES = PCLK_MAX_QUADS * PCLK_QUAD_VERTICES;

/* 0xRRGGBB, in sRGB. */
typedef uint32_t pclk_colour;

constexpr int PCLK_COLOUR_PANEL = 0x14171d;

/* Red is channel 0. From 0 to 1. */
static inline float pclk_get_channel(pclk_colour colour, int channel)
{
    return (float)(colour >> (16 - 8 * channel) & 0xff) / 255;
}

/* Pixels, from the target's top left corner. */
typedef struct pclk_rect {
    int x, y, width, height;
} pclk_rect;

typedef struct pclk_quad {
    int16_t x, y, width, height;
    uint16_t u, v; /* its corner in the atlas; (0, 0) makes it solid */
    pclk_colour colour;
} pclk_quad;

static inline bool pclk_quad_is_solid(const pclk_quad *quad)
{
    return (quad->u | quad->v) == 0;
}

typedef struct pclk_quad_list {
    uint64_t serial; /* changes with the quads; never 0 while there are any */
    const pclk_font *font;
    uint32_t target_width, target_height;
    pclk_rect panel; /* inside the target; the first quad fills it, and the others are inside it */
    uint32_t count;
    pclk_quad quads[PCLK_MAX_QUADS]; /* back to front */
} pclk_quad_list;

const pclk_quad_list *pclk_canvas_get_quads(const pclk_canvas *canvas);

typedef struct pclk_vertex {
    int16_t x, y, u, v; /* pixels and texels */
    uint8_t rgba[4];
} pclk_vertex;

/* Two triangles for each quad. Returns the number of vertices. */
uint32_t pclk_quads_to_vertices(const pclk_quad_list *list, pclk_vertex *vertices);

#endif
