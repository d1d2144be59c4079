/* The font, baked at build time in several sizes. Glyphs are drawn one texel to a pixel. */
#ifndef PCLK_OVERLAY_FONT_H
#define PCLK_OVERLAY_FONT_H

#include <stdint.h>

constexpr int PCLK_FONT_COUNT = 7;
constexpr int PCLK_ATLAS_WIDTH = 256;
constexpr int PCLK_ATLAS_MAX_HEIGHT = 768;

/* Code points: ASCII, Latin-1, Cyrillic, then four symbols. */
constexpr int PCLK_CHAR_DASH = 0x2013;
constexpr int PCLK_CHAR_ELLIPSIS = 0x2026;
constexpr int PCLK_CHAR_DOT = 0x25cf;
constexpr int PCLK_CHAR_MISSING = 0x25a1;
#define PCLK_FONT_RANGES(X)                   \
    X(0x20, 0x7e)                             \
    X(0xa1, 0xff)                             \
    X(0x410, 0x44f)                           \
    X(PCLK_CHAR_DASH, PCLK_CHAR_DASH)         \
    X(PCLK_CHAR_ELLIPSIS, PCLK_CHAR_ELLIPSIS) \
    X(PCLK_CHAR_DOT, PCLK_CHAR_DOT)           \
    X(PCLK_CHAR_MISSING, PCLK_CHAR_MISSING)

/* The only characters of the double-size font, which the header's numbers use. */
#define PCLK_LARGE_CHARS "0123456789.-kMGTPE"

typedef struct pclk_glyph {
    uint16_t u, v;
    uint8_t width, height;
    uint8_t left, top; /* offset in the cell; the glyph is clipped to the cell */
} pclk_glyph;

typedef struct pclk_font {
    int cell_width, line_height, baseline;
    const pclk_glyph *glyphs;       /* in the order of PCLK_FONT_RANGES */
    const pclk_glyph *large_glyphs; /* in the order of PCLK_LARGE_CHARS */
    const uint8_t *atlas;           /* coverage, top row first; texel (0, 0) is 255 */
    uint32_t atlas_height;
} pclk_font;

static inline uint32_t pclk_get_atlas_size(const pclk_font *font)
{
    return PCLK_ATLAS_WIDTH * font->atlas_height;
}

/* Smallest first. */
extern const pclk_font pclk_fonts[PCLK_FONT_COUNT];

#endif
