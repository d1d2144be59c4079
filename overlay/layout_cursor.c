#include "overlay/layout_cursor.h"

#include "os/os.h"
#include "util/hash.h"
#include "util/string_buffer.h"

#include <math.h>
#include <string.h>

pclk_rect pclk_get_cell_rect(const pclk_layout_cursor *cursor, pclk_cells cells, int height)
{
    return (pclk_rect){cursor->left + cells.first * cursor->cell, cursor->y,
                       cells.count * cursor->cell, height};
}

pclk_rect pclk_get_bar_rect(const pclk_layout_cursor *cursor, pclk_cells cells)
{
    pclk_rect area = pclk_get_cell_rect(cursor, cells, cursor->cell + cursor->cell / 4);
    area.y += cursor->list->font->baseline - area.height;
    return area;
}

static void add_quad(pclk_layout_cursor *cursor, pclk_rect box, int u, int v, pclk_colour colour)
{
    pclk_quad_list *list = cursor->list;
    const int width = PCLK_MIN(box.width, list->panel.x + list->panel.width - box.x);
    const int height = PCLK_MIN(box.height, list->panel.y + list->panel.height - box.y);
    if (width > 0 && height > 0 && list->count < PCLK_MAX_QUADS)
        list->quads[list->count++] =
            (pclk_quad){(int16_t)box.x, (int16_t)box.y, (int16_t)width, (int16_t)height,
                        (uint16_t)u,    (uint16_t)v,    colour};
}

void pclk_draw_rect(pclk_layout_cursor *cursor, pclk_rect box, pclk_colour colour)
{
    add_quad(cursor, box, 0, 0, colour);
}

static void add_glyph(pclk_layout_cursor *cursor, int column, const pclk_glyph *glyph,
                      pclk_colour colour)
{
    const pclk_rect box = {cursor->left + column * cursor->cell + glyph->left,
                           cursor->y + glyph->top, glyph->width, glyph->height};
    add_quad(cursor, box, glyph->u, glyph->v, colour);
}

static const pclk_glyph *find_glyph(const pclk_font *font, uint32_t code)
{
#define RANGE(first, last) {first, last},
    static const uint32_t ranges[][2] = {PCLK_FONT_RANGES(RANGE)};
    const pclk_glyph *glyphs = font->glyphs;
    for (size_t i = 0; i < PCLK_LENGTH(ranges); i++) {
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return &glyphs[code - ranges[i][0]];
        glyphs += ranges[i][1] - ranges[i][0] + 1;
    }
    return glyphs - 1; /* PCLK_CHAR_MISSING */
}

static uint32_t decode_character(const char **text)
{
    uint32_t code = (unsigned char)**text;
    const size_t length = code < 0x80 ? 1 : pclk_utf8_decode(*text, &code);
    *text += length ? length : 1;
    return length ? code : PCLK_CHAR_MISSING;
}

/* Holds the text of the longest paragraph. */
typedef struct drawable_text {
    char bytes[512];
} drawable_text;

static bool starts_with_missing_glyph(const pclk_font *font, const char *text)
{
    return *text &&
           find_glyph(font, decode_character(&text)) == find_glyph(font, PCLK_CHAR_MISSING);
}

/* Replaces each run of characters that the font lacks with a box and four hexadecimal digits of the
 * run's hash, so that names in other scripts differ. Returns `text` or `storage`. */
static const char *replace_missing_glyphs(const pclk_font *font, const char *text,
                                          drawable_text *storage)
{
    constexpr size_t MAX_REPLACEMENT_SIZE = sizeof PCLK_BOX "0000";
    const char *rest = text;
    while (*rest >= ' ' && *rest <= '~')
        rest++;
    if (!*rest)
        return text;
    size_t length = 0;
    while (*text && length + MAX_REPLACEMENT_SIZE <= sizeof storage->bytes) {
        const char *begin = text;
        if (!starts_with_missing_glyph(font, text)) {
            decode_character(&text);
            while (begin < text)
                storage->bytes[length++] = *begin++;
            continue;
        }
        while (starts_with_missing_glyph(font, text))
            decode_character(&text);
        const uint64_t hash = pclk_hash_combine(0, pclk_hash_bytes(begin, (size_t)(text - begin)));
        length += (size_t)pclk_format(storage->bytes + length, MAX_REPLACEMENT_SIZE,
                                      PCLK_BOX "%04x", (unsigned)(hash >> 48));
    }
    storage->bytes[length] = '\0';
    return storage->bytes;
}

static int draw_glyphs(pclk_layout_cursor *cursor, pclk_cells cells, pclk_colour colour,
                       const char *text)
{
    int cell_count = 0;
    for (; *text && cell_count < cells.count; cell_count++) {
        uint32_t code = decode_character(&text);
        if (*text && cell_count == cells.count - 1)
            code = PCLK_CHAR_ELLIPSIS;
        add_glyph(cursor, cells.first + cell_count, find_glyph(cursor->list->font, code), colour);
    }
    return cell_count;
}

int pclk_draw_text(pclk_layout_cursor *cursor, pclk_cells cells, pclk_colour colour,
                   const char *text)
{
    drawable_text storage;
    return draw_glyphs(cursor, cells, colour,
                       replace_missing_glyphs(cursor->list->font, text, &storage));
}

int pclk_draw_text_right(pclk_layout_cursor *cursor, pclk_cells cells, pclk_colour colour,
                         const char *text)
{
    drawable_text storage;
    text = replace_missing_glyphs(cursor->list->font, text, &storage);
    int padding = cells.count;
    for (const char *rest = text; *rest && padding > 0; padding--)
        decode_character(&rest);
    return draw_glyphs(cursor, pclk_skip_cells(cells, padding), colour, text);
}

int pclk_draw_large_text(pclk_layout_cursor *cursor, int column, pclk_colour colour,
                         const char *text)
{
    static const char characters[] = PCLK_LARGE_CHARS;
    int cell_count = 0;
    for (; *text; cell_count += 2) {
        const uint32_t code = decode_character(&text);
        const char *found = strchr(characters, code < 0x80 ? (int)code : '-');
        if (found)
            add_glyph(cursor, column + cell_count,
                      &cursor->list->font->large_glyphs[found - characters], colour);
    }
    return cell_count;
}

/* Returns the end of the row that starts at `text`. */
static const char *find_line_break(const char *text, int columns)
{
    const char *space = nullptr;
    for (int cell_count = 0; *text && cell_count < columns; cell_count++) {
        decode_character(&text);
        if (*text == ' ')
            space = text;
    }
    return *text && space ? space : text;
}

void pclk_draw_paragraph(pclk_layout_cursor *cursor, pclk_colour colour, const char *text,
                         int max_rows)
{
    drawable_text storage;
    text = replace_missing_glyphs(cursor->list->font, text, &storage);
    for (int row = 1; *text && row <= max_rows; row++, cursor->y += cursor->line) {
        if (row == max_rows) {
            draw_glyphs(cursor, pclk_get_row_cells(cursor), colour, text);
            continue;
        }
        const char *end = find_line_break(text, cursor->columns);
        for (int column = 0; text < end; column++)
            add_glyph(cursor, column, find_glyph(cursor->list->font, decode_character(&text)),
                      colour);
        text += *text == ' ';
    }
}

void pclk_draw_separator(pclk_layout_cursor *cursor)
{
    pclk_rect rule = pclk_get_cell_rect(cursor, pclk_get_row_cells(cursor), cursor->stroke);
    rule.y += cursor->line / 4;
    pclk_draw_rect(cursor, rule, PCLK_COLOUR_GRID);
    cursor->y += cursor->line / 2;
}

/* Writes `digits` as a fixed-point number with `decimals` fractional digits. A table has hundreds
 * of numbers, and printf would dominate the layout time. */
static char *write_fixed(char *out, unsigned digits, int decimals)
{
    char reversed[8];
    int length = 0;
    for (; digits || length <= decimals; digits /= 10)
        reversed[length++] = (char)('0' + digits % 10);
    while (length--) {
        *out++ = reversed[length];
        if (decimals && length == decimals)
            *out++ = '.';
    }
    return out;
}

pclk_number_text pclk_format_metric(double value, int max_decimals)
{
    static const char prefixes[] = "kMGTPE";
    static const double powers[] = {1, 10, 100, 1000, 10000, 100000};
    if (!(fabs(value) < 9e20))
        return (pclk_number_text){PCLK_DASH};

    pclk_number_text number = {""};
    char *out = number.text;
    int max_length = 5;
    if (value < 0) {
        *out++ = '-';
        value = -value;
        max_length--;
    }
    char prefix = '\0';
    if (value + 0.5 >= powers[max_length]) {
        for (int i = 0; value >= 999.5; i++) {
            value /= 1000;
            prefix = prefixes[i];
        }
        max_length--;
        max_decimals = 2;
    }
    int decimals = PCLK_MIN(max_decimals, max_length - 2);
    while (decimals > 0 && value * powers[decimals] + 0.5 >= powers[max_length - 1])
        decimals--;
    *write_fixed(out, (unsigned)lround(value * powers[decimals]), decimals) = prefix;
    return number;
}

pclk_number_text pclk_format_percent(double share)
{
    if (!(share >= 0 && share < 99))
        return (pclk_number_text){PCLK_DASH};
    pclk_number_text number = {""};
    const int decimals = share < 0.0995;
    *write_fixed(number.text, (unsigned)lround(share * (decimals ? 1000 : 100)), decimals) = '%';
    return number;
}
