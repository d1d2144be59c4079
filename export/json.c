#include "export/json.h"

#include <math.h>
#include <stdlib.h>

unsigned char pclk_json_unescape_byte(const char *text, size_t length)
{
    if (length < 4 || text[0] != '\\' || text[1] != 'x')
        return 0;
    const char digits[] = {text[2], text[3], '\0'};
    const long byte = strspn(digits, "0123456789abcdef") == 2 ? strtol(digits, nullptr, 16) : 0;
    return byte >= 0x80 || byte == '\\' ? (unsigned char)byte : 0;
}

static bool is_plain_ascii(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

/* Adds the character that `cursor` starts with and returns how many bytes it had. */
static size_t add_escaped_character(pclk_text *text, const char *cursor)
{
    uint32_t code = 0;
    const size_t length = pclk_utf8_decode(cursor, &code);
    if (length == 0 || pclk_json_unescape_byte(cursor, strnlen(cursor, 4))) {
        pclk_text_printf(text, "\\\\x%02x", (unsigned)(unsigned char)*cursor);
        return 1;
    }
    if (code == '"' || code == '\\')
        pclk_text_printf(text, "\\%c", *cursor);
    else if (code < 0xa0 || code == 0x2028 || code == 0x2029)
        pclk_text_printf(text, "\\u%04x", (unsigned)code);
    else
        pclk_text_append(text, cursor, length);
    return length;
}

static void add_quoted(pclk_text *text, const char *string)
{
    pclk_text_append(text, "\"", 1);
    while (*string) {
        size_t plain_length = 0;
        while (is_plain_ascii(string[plain_length]))
            plain_length++;
        pclk_text_append(text, string, plain_length);
        string += plain_length;
        if (*string)
            string += add_escaped_character(text, string);
    }
    pclk_text_append(text, "\"", 1);
}

static void begin_value(pclk_json *json, const char *key)
{
    if (json->needs_comma)
        pclk_text_append(json->text, ",", 1);
    json->needs_comma = true;
    if (key) {
        add_quoted(json->text, key);
        pclk_text_append(json->text, ":", 1);
    }
}

void pclk_json_raw(pclk_json *json, const char *key, const char *value, size_t length)
{
    begin_value(json, key);
    pclk_text_append(json->text, value, length);
}

void pclk_json_begin_object(pclk_json *json, const char *key)
{
    pclk_json_raw(json, key, "{", 1);
    json->needs_comma = false;
}

void pclk_json_end_object(pclk_json *json)
{
    pclk_text_append(json->text, "}", 1);
    json->needs_comma = true;
}

void pclk_json_begin_array(pclk_json *json, const char *key)
{
    pclk_json_raw(json, key, "[", 1);
    json->needs_comma = false;
}

void pclk_json_end_array(pclk_json *json)
{
    pclk_text_append(json->text, "]", 1);
    json->needs_comma = true;
}

void pclk_json_end_line(pclk_json *json)
{
    pclk_text_append(json->text, "\n", 1);
    json->needs_comma = false;
}

void pclk_json_string(pclk_json *json, const char *key, const char *string)
{
    if (!string) {
        pclk_json_null(json, key);
        return;
    }
    begin_value(json, key);
    add_quoted(json->text, string);
}

void pclk_json_fixed(pclk_json *json, const char *key, int64_t value, unsigned decimals)
{
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value, scale = 1;
    for (; decimals > 0 && magnitude % 10 == 0; decimals--)
        magnitude /= 10;
    for (unsigned i = 0; i < decimals; i++)
        scale *= 10;
    pclk_json_raw(json, key, "-", value < 0);
    pclk_text_add_unsigned(json->text, magnitude / scale, 1);
    if (decimals > 0) {
        pclk_text_append(json->text, ".", 1);
        pclk_text_add_unsigned(json->text, magnitude % scale, decimals);
    }
}

void pclk_json_int(pclk_json *json, const char *key, int64_t value)
{
    if (value >= 0)
        pclk_json_uint(json, key, (uint64_t)value);
    else
        pclk_json_fixed(json, key, value, 0);
}

void pclk_json_uint(pclk_json *json, const char *key, uint64_t value)
{
    begin_value(json, key);
    pclk_text_add_unsigned(json->text, value, 1);
}

void pclk_json_number(pclk_json *json, const char *key, double value)
{
    if (!isfinite(value)) {
        pclk_json_null(json, key);
    } else if (fabs(value) < 1e9) {
        pclk_json_fixed(json, key, llround(value * 1e6), 6);
    } else if (fabs(value) < 9e18) {
        pclk_json_int(json, key, llround(value));
    } else {
        begin_value(json, key);
        pclk_text_printf(json->text, "%.15g", value);
    }
}

void pclk_json_bool(pclk_json *json, const char *key, bool value)
{
    const char *literal = value ? "true" : "false";
    pclk_json_raw(json, key, literal, strlen(literal));
}

void pclk_json_null(pclk_json *json, const char *key)
{
    pclk_json_raw(json, key, "null", 4);
}
