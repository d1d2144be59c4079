#include "cli/report/json_line.h"

#include "util/array.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <yajl/yajl_parse.h>

constexpr int MAX_DEPTH = 32;
constexpr int MAX_VALUES = 1 << 20; /* on one line */
constexpr int MAX_NUMBER_LENGTH = 63;
constexpr int SAFE_DIGITS = 18; /* cannot overflow int64_t */

struct json_line_parser {
    yajl_handle yajl;
    json_string text, key;
    PCLK_ARRAY(json_value) values;
    size_t line_index; /* of the current line's first value */
    uint32_t depth;
    size_t open[MAX_DEPTH];
    PCLK_ARRAY(char) unescaped; /* reserved for all of `text`, so that it does not move */
    char error[160];
};

static int set_error(json_line_parser *parser, const char *reason)
{
    snprintf(parser->error, sizeof parser->error, "%s", reason);
    return 0;
}

static inline json_value *add_value(json_line_parser *parser, json_type type)
{
    const size_t count = parser->values.count - parser->line_index;
    if (parser->depth == 0 && (type != JSON_OBJECT || count > 0)) {
        set_error(parser, "a line must be one JSON object");
        return nullptr;
    }
    if (count == MAX_VALUES) {
        set_error(parser, "the line has more than 1048576 values");
        return nullptr;
    }
    json_value *value = &parser->values.items[parser->values.count++];
    value->key = parser->key;
    value->type = type;
    value->extent = 1;
    parser->key.length = 0;
    return value;
}

/* yajl points into the text, except for a string with escapes, which it will overwrite. */
static json_string retain_string(json_line_parser *parser, const unsigned char *bytes,
                                 size_t length)
{
    if ((uintptr_t)bytes - (uintptr_t)parser->text.bytes < parser->text.length)
        return (json_string){(const char *)bytes, length};
    char *copy = memcpy(parser->unescaped.items + parser->unescaped.count, bytes, length);
    parser->unescaped.count += length;
    return (json_string){copy, length};
}

static int handle_null(void *parser)
{
    return add_value(parser, JSON_NULL) != nullptr;
}

static int handle_boolean(void *parser, int boolean)
{
    json_value *value = add_value(parser, JSON_BOOL);
    if (value)
        value->boolean = boolean;
    return value != nullptr;
}

static int parse_general_number(json_line_parser *parser, json_value *value, const char *text,
                                size_t length)
{
    if (length > MAX_NUMBER_LENGTH)
        return set_error(parser, "a number is longer than 63 characters");
    char number[MAX_NUMBER_LENGTH + 1] = {};
    memcpy(number, text, length);
    char *end = nullptr;
    errno = 0;
    value->integer = strtoll(number, &end, 10);
    if (*end == '\0' && errno == 0)
        return 1;
    const double real = strtod(number, nullptr);
    if (real == floor(real) && fabs(real) < 0x1p63) {
        value->integer = (int64_t)real;
    } else {
        value->type = JSON_REAL;
        value->real = real;
    }
    return 1;
}

static int handle_number(void *parser, const char *text, size_t length)
{
    json_value *value = add_value(parser, JSON_INTEGER);
    if (!value)
        return 0;
    int64_t integer = 0;
    for (size_t i = 0; i < length; i++) {
        const unsigned digit = (unsigned char)text[i] - (unsigned)'0';
        if (digit > 9 || i == SAFE_DIGITS)
            return parse_general_number(parser, value, text, length);
        integer = integer * 10 + digit;
    }
    value->integer = integer;
    return 1;
}

static int handle_string(void *parser, const unsigned char *bytes, size_t length)
{
    json_value *value = add_value(parser, JSON_STRING);
    if (value)
        value->string = retain_string(parser, bytes, length);
    return value != nullptr;
}

static int handle_key(void *user, const unsigned char *bytes, size_t length)
{
    json_line_parser *parser = user;
    parser->key = retain_string(parser, bytes, length);
    return 1;
}

static int open_container(json_line_parser *parser, json_type type)
{
    if (parser->depth == MAX_DEPTH)
        return set_error(parser, "values are nested more than 32 levels deep");
    if (!add_value(parser, type))
        return 0;
    parser->open[parser->depth++] = parser->values.count - 1;
    return 1;
}

static int handle_object_begin(void *parser)
{
    return open_container(parser, JSON_OBJECT);
}

static int handle_array_begin(void *parser)
{
    return open_container(parser, JSON_ARRAY);
}

static int handle_container_end(void *user)
{
    json_line_parser *parser = user;
    const size_t container = parser->open[--parser->depth];
    parser->values.items[container].extent = (uint32_t)(parser->values.count - container);
    return 1;
}

json_line_parser *json_line_parser_create(void)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = handle_null,
        .yajl_boolean = handle_boolean,
        .yajl_number = handle_number,
        .yajl_string = handle_string,
        .yajl_start_map = handle_object_begin,
        .yajl_map_key = handle_key,
        .yajl_end_map = handle_container_end,
        .yajl_start_array = handle_array_begin,
        .yajl_end_array = handle_container_end,
    };
    json_line_parser *parser = calloc(1, sizeof *parser);
    if (!parser)
        return nullptr;
    parser->yajl = yajl_alloc(&callbacks, nullptr, parser);
    if (!pclk_array_reserve(&parser->values, 1U) || !parser->yajl) {
        json_line_parser_destroy(parser);
        return nullptr;
    }
    yajl_config(parser->yajl, yajl_allow_multiple_values, 1);
    /* Names may be any bytes; each output escapes them. */
    yajl_config(parser->yajl, yajl_dont_validate_strings, 1);
    return parser;
}

void json_line_parser_destroy(json_line_parser *parser)
{
    if (!parser)
        return;
    if (parser->yajl)
        yajl_free(parser->yajl);
    free(parser->values.items);
    free(parser->unescaped.items);
    free(parser);
}

static void describe_syntax_error(json_line_parser *parser)
{
    unsigned char *message = yajl_get_error(parser->yajl, 0, nullptr, 0);
    const char *reason = message ? (const char *)message : "";
    snprintf(parser->error, sizeof parser->error, "invalid JSON (%.*s)",
             (int)strcspn(reason, ".\n"), reason);
    if (message)
        yajl_free_error(parser->yajl, message);
}

static bool parse_line(json_line_parser *parser, const char *line, size_t length)
{
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        length--;
    /* Each value takes at least one byte. */
    if (!pclk_array_reserve(&parser->values, length < MAX_VALUES ? length + 1 : MAX_VALUES))
        return set_error(parser, "out of memory");
    if (length == 0) {
        parser->values.items[parser->values.count++] = (json_value){.extent = 1};
        return true;
    }
    yajl_status status = yajl_parse(parser->yajl, (const unsigned char *)line, length);
    /* Ends an incomplete token, which yajl would otherwise continue on the next line. */
    if (status == yajl_status_ok && parser->depth == 0)
        status = yajl_parse(parser->yajl, (const unsigned char *)"\n", 1);
    if (status == yajl_status_error)
        describe_syntax_error(parser);
    if (status != yajl_status_ok)
        return false;
    if (parser->values.count == parser->line_index || parser->depth > 0)
        return set_error(parser, "the line is not a complete JSON object (from jq, use -c)");
    return true;
}

const json_value *json_line_parse(json_line_parser *parser, json_string text, const char **error)
{
    parser->text = text;
    parser->key = (json_string){text.bytes, 0};
    parser->line_index = parser->values.count = 1;
    parser->unescaped.count = 0;
    bool valid =
        pclk_array_reserve(&parser->unescaped, text.length) || set_error(parser, "out of memory");
    for (size_t offset = 0; valid && offset < text.length;) {
        const char *line = text.bytes + offset, *end = memchr(line, '\n', text.length - offset);
        const size_t length = end ? (size_t)(end - line) : text.length - offset;
        valid = parse_line(parser, line, length);
        if (valid)
            parser->line_index = parser->values.count;
        offset += length + 1;
    }
    *error = valid ? nullptr : parser->error;
    parser->values.items[0] =
        (json_value){.type = JSON_ARRAY, .extent = (uint32_t)parser->line_index};
    return parser->values.items;
}

const json_value *json_get_member(const json_value *object, const char *key)
{
    JSON_FOR_EACH(member, object)
    {
        if (json_string_equals(member->key, key))
            return member->type == JSON_NULL ? nullptr : member;
    }
    return nullptr;
}
