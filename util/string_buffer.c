#include "util/string_buffer.h"

#include "os/os.h"
#include "util/array.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The C library's printf depends on the host's locale; stb_sprintf does not. */
#define STB_SPRINTF_IMPLEMENTATION
#define STB_SPRINTF_NOUNALIGNED
#define STB_SPRINTF_DECORATE(name) pclk_stb_##name
#include <stb/stb_sprintf.h>

bool pclk_text_grow(pclk_text *text, size_t length)
{
    constexpr size_t SPARE_BYTES = 64; /* includes the terminator */
    text->failed = text->failed || !pclk_array_grow((void *)&text->bytes, &text->capacity, 1,
                                                    text->length, length + SPARE_BYTES);
    return !text->failed;
}

void pclk_text_add(pclk_text *text, const char *string)
{
    pclk_text_append(text, string, strlen(string));
}

void pclk_text_add_unsigned(pclk_text *text, uint64_t value, size_t min_digits)
{
    size_t length = 1;
    for (uint64_t power = 1; power <= value / 10; power *= 10)
        length++;
    length = PCLK_MAX(length, min_digits);
    char *digits = pclk_text_reserve(text, length);
    if (!digits)
        return;
    pclk_text_set_end(text, digits + length);
    for (; length > 0; value /= 10)
        digits[--length] = (char)('0' + value % 10);
}

typedef struct print_context {
    pclk_text *text;
    char chunk[STB_SPRINTF_MIN];
} print_context;

static char *append_chunk(const char *chunk, void *user, int length)
{
    print_context *context = user;
    pclk_text_append(context->text, chunk, (size_t)length);
    return context->chunk;
}

void pclk_text_printf(pclk_text *text, const char *format, ...)
{
    print_context context;
    context.text = text;
    va_list args;
    va_start(args, format);
    pclk_stb_vsprintfcb(append_chunk, &context, context.chunk, format, args);
    va_end(args);
}

int pclk_vformat(char *buffer, size_t size, const char *format, va_list args)
{
    return pclk_stb_vsnprintf(size ? buffer : nullptr, (int)PCLK_MIN(size, INT_MAX), format, args);
}

int pclk_format(char *buffer, size_t size, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const int length = pclk_vformat(buffer, size, format, args);
    va_end(args);
    return length;
}

size_t pclk_utf8_decode(const char *string, uint32_t *code_point)
{
    static const uint32_t min_code_points[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;
    *code_point = bytes[0];
    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    const size_t length = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < min_code_points[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code_point = value;
    return length;
}

/* Returns the byte length of the next character, or 0 if it is not printable. Bidirectional
 * overrides are excluded because they would reorder the numbers that follow. */
static size_t get_printable_length(const char *string)
{
    uint32_t c;
    const size_t length = pclk_utf8_decode(string, &c);
    const bool is_control = c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
                            (c >= 0x2066 && c <= 0x2069);
    return is_control ? 0 : length;
}

size_t pclk_get_escaped_width(const char *string)
{
    size_t width = 0;
    while (*string) {
        const size_t length = get_printable_length(string);
        width += length ? 1 : strlen("\\xNN");
        string += length ? length : 1;
    }
    return width;
}

void pclk_text_add_escaped(pclk_text *text, const char *string, size_t width)
{
    for (const char *cursor = string; *cursor;) {
        const size_t length = get_printable_length(cursor);
        if (length)
            pclk_text_append(text, cursor, length);
        else
            pclk_text_printf(text, "\\x%02x", (unsigned char)*cursor);
        cursor += length ? length : 1;
    }
    const size_t text_width = width ? pclk_get_escaped_width(string) : 0;
    if (text_width < width)
        pclk_text_printf(text, "%*s", (int)(width - text_width), "");
}

bool pclk_pattern_matches(const char *pattern, const char *string)
{
    if (!pattern)
        return true;
    /* Only the last * ever needs to match more, so backtracking is not exponential. */
    const char *after_star = nullptr, *star_match_end = nullptr;
    while (*string) {
        uint32_t ignored;
        if (*pattern == '*') {
            after_star = ++pattern;
            star_match_end = string;
        } else if (*pattern == '?') {
            const size_t length = pclk_utf8_decode(string, &ignored);
            string += length ? length : 1;
            pattern++;
        } else if (*pattern == *string) {
            pattern++;
            string++;
        } else if (after_star) {
            pattern = after_star;
            string = ++star_match_end;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

const char *pclk_text_get_string(const pclk_text *text)
{
    return text->bytes ? text->bytes : "";
}

void pclk_text_clear(pclk_text *text)
{
    text->length = 0;
    text->failed = false;
    if (text->bytes)
        text->bytes[0] = '\0';
}

void pclk_text_free(pclk_text *text)
{
    free(text->bytes);
    *text = (pclk_text){};
}
