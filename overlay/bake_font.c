/* bake-font TEXT.ttf BOLD.ttf OUT.c: runs at build time, and writes the tables of font.h. */
#include "font.h"

#include <stdio.h>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

static const int cell_widths[PCLK_FONT_COUNT] = {6, 7, 8, 10, 12, 14, 20};

typedef struct face {
    stbtt_fontinfo info;
    unsigned char bytes[1 << 20];
} face;

typedef struct cell {
    int width, height, baseline;
    float scale_x, scale_y;
} cell;

typedef struct atlas {
    uint8_t texels[PCLK_ATLAS_MAX_HEIGHT][PCLK_ATLAS_WIDTH];
    int x, y, shelf_height;
} atlas;

[[noreturn]] static void fail(const char *subject, const char *message)
{
    fprintf(stderr, "bake-font: %s: %s\n", subject, message);
    exit(EXIT_FAILURE);
}

static void load_face(face *font, const char *path)
{
    FILE *file = fopen(path, "rb");
    const bool read = file && fread(font->bytes, 1, sizeof font->bytes, file) && feof(file);
    if (file)
        fclose(file);
    if (!read || !stbtt_InitFont(&font->info, font->bytes, 0))
        fail(path, "not a TrueType font of under 1 MiB");
}

/* stb_truetype has no hinting, so scale_y aligns the cap height to the pixel grid. */
static cell compute_cell(const face *font, int width)
{
    int advance, unused, cap_units;
    stbtt_GetCodepointHMetrics(&font->info, 'H', &advance, &unused);
    stbtt_GetCodepointBox(&font->info, 'H', &unused, &unused, &unused, &cap_units);
    const float scale_x = (float)width / (float)advance;
    const int cap_height = (int)ceilf((float)cap_units * scale_x);
    const int height = (width * 43 + 10) / 20;
    return (cell){width, height, (height + cap_height + 1) / 2 - (width < 8), scale_x,
                  (float)cap_height / (float)cap_units * 0.9999F};
}

static int clamp(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

static void bake_glyph(FILE *out, atlas *packer, const face *font, const cell *metrics, int code)
{
    int x0, y0, x1, y1, width, height;
    uint8_t *bitmap = stbtt_GetCodepointBitmap(&font->info, metrics->scale_x, metrics->scale_y,
                                               code, &width, &height, &x0, &y0);
    y0 += metrics->baseline;
    const int left = clamp(x0, 0, metrics->width);
    const int top = clamp(y0, 0, metrics->height);
    x1 = clamp(x0 + width, left, metrics->width);
    y1 = clamp(y0 + height, top, metrics->height);

    if (packer->x + x1 - left > PCLK_ATLAS_WIDTH) {
        packer->y += packer->shelf_height;
        packer->x = packer->shelf_height = 0;
    }
    if (y1 - top > packer->shelf_height)
        packer->shelf_height = y1 - top;
    if (packer->y + packer->shelf_height > PCLK_ATLAS_MAX_HEIGHT)
        fail("atlas", "the glyphs exceed PCLK_ATLAS_MAX_HEIGHT");

    /* The gamma of 0.8 offsets the thinning of light text that is blended in sRGB. */
    for (int y = top; bitmap && y < y1; y++)
        for (int x = left; x < x1; x++)
            packer->texels[packer->y + y - top][packer->x + x - left] =
                (uint8_t)lround(255 * pow(bitmap[(y - y0) * width + x - x0] / 255.0, 0.8));
    fprintf(out, "{%d,%d,%d,%d,%d,%d},\n", packer->x, packer->y, x1 - left, y1 - top, left, top);
    packer->x += x1 - left;
    stbtt_FreeBitmap(bitmap, nullptr);
}

static void bake_size(FILE *out, const face *text, const face *bold_face, int cell_width)
{
    static atlas packer;
    packer = (atlas){.texels = {{255}}, .x = 1, .shelf_height = 1};
    const cell small = compute_cell(text, cell_width);
    cell large = compute_cell(bold_face, 2 * cell_width);
    large.height = 2 * small.height;
    large.baseline = small.height + small.baseline - small.height / 3;

#define RANGE(first, last) {first, last},
    static const int ranges[][2] = {PCLK_FONT_RANGES(RANGE)};
    fprintf(out, "{%d,%d,%d,(const pclk_glyph[]){\n", small.width, small.height, small.baseline);
    for (size_t i = 0; i < sizeof ranges / sizeof ranges[0]; i++)
        for (int code = ranges[i][0]; code <= ranges[i][1]; code++)
            bake_glyph(out, &packer, text, &small, code);
    fputs("},(const pclk_glyph[]){\n", out);
    for (const char *c = PCLK_LARGE_CHARS; *c; c++)
        bake_glyph(out, &packer, bold_face, &large, *c == '-' ? PCLK_CHAR_DASH : *c);

    const int height = packer.y + packer.shelf_height;
    fputs("},(const uint8_t[]){\n", out);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < PCLK_ATLAS_WIDTH; x++)
            fprintf(out, "%d,", packer.texels[y][x]);
        fputc('\n', out);
    }
    fprintf(out, "},%d},\n", height);
}

int main(int argc, char **argv)
{
    static face text, bold_face;
    if (argc != 4)
        fail("usage", "bake-font TEXT.ttf BOLD.ttf OUT.c");
    load_face(&text, argv[1]);
    load_face(&bold_face, argv[2]);

    FILE *out = fopen(argv[3], "w");
    if (!out)
        fail(argv[3], "cannot be created");
    fputs("#include \"overlay/font.h\"\nconst pclk_font pclk_fonts[PCLK_FONT_COUNT] = {\n", out);
    for (int i = 0; i < PCLK_FONT_COUNT; i++)
        bake_size(out, &text, &bold_face, cell_widths[i]);
    fputs("};\n", out);
    if (fclose(out))
        fail(argv[3], "cannot be written");
    return EXIT_SUCCESS;
}
