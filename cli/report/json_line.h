/* Parses lines of JSON into a flat list of values, allocating nothing per line. */
#ifndef PCLK_CLI_REPORT_JSON_LINE_H
#define PCLK_CLI_REPORT_JSON_LINE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef enum json_type {
    JSON_NULL,
    JSON_BOOL,
    JSON_INTEGER, /* any integer that fits in int64_t, in any notation */
    JSON_REAL,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
} json_type;

/* Not terminated. */
typedef struct json_string {
    const char *bytes;
    size_t length;
} json_string;

/* A container's elements follow it in the list. */
typedef struct json_value {
    json_string key; /* empty outside objects */
    json_type type;
    uint32_t extent; /* the number of values in its subtree, including itself */
    union {
        bool boolean;
        int64_t integer;
        double real;
        json_string string;
    };
} json_value;

#define JSON_FOR_EACH(member, container)               \
    for (const json_value *(member) = (container) + 1; \
         (member) < (container) + (container)->extent; (member) += (member)->extent)

static inline bool json_string_equals(json_string string, const char *literal)
{
    size_t i = 0;
    while (i < string.length && literal[i] && string.bytes[i] == literal[i])
        i++;
    return i == string.length && !literal[i];
}

/* NULL when it is absent or null. */
const json_value *json_get_member(const json_value *object, const char *key);

typedef struct json_line_parser json_line_parser;

/* NULL when out of memory. */
json_line_parser *json_line_parser_create(void);
void json_line_parser_destroy(json_line_parser *parser);

/* Returns an array with one element for each line of `text`: its object, or null if it is blank.
 * The array is valid as long as `text` and until the next call. `error` is set to NULL, or to the
 * reason why the line after the last element is invalid; then the parser cannot be used again. */
const json_value *json_line_parse(json_line_parser *parser, json_string text, const char **error);

#endif
