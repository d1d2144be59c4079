/* Writes compact JSON into a string buffer, independently of the host's locale.
 *
 * Every value takes a `key`: its name inside an object, or NULL in an array or at the top level. */
#ifndef PCLK_EXPORT_JSON_H
#define PCLK_EXPORT_JSON_H

#include "model/fields.h"
#include "util/string_buffer.h"

/* Start as {.text = &text}. The text may be written out and cleared between any two calls. */
typedef struct pclk_json {
    pclk_text *text;
    bool needs_comma;
} pclk_json;

void pclk_json_begin_object(pclk_json *json, const char *key);
void pclk_json_end_object(pclk_json *json);
void pclk_json_begin_array(pclk_json *json, const char *key);
void pclk_json_end_array(pclk_json *json);
/* Ends the line after a top-level value, so that another can follow. */
void pclk_json_end_line(pclk_json *json);

/* `string` may contain any bytes; NULL gives null. The result is UTF-8 without raw control
 * characters or '<', so it is safe in a terminal and in a <script>. Invalid UTF-8 becomes the text
 * \xNN. */
void pclk_json_string(pclk_json *json, const char *key, const char *string);
/* As pclk_json_string, but "" also gives null. */
static inline void pclk_json_text_or_null(pclk_json *json, const char *key, const char *text)
{
    pclk_json_string(json, key, text && text[0] ? text : nullptr);
}
void pclk_json_int(pclk_json *json, const char *key, int64_t value);
void pclk_json_uint(pclk_json *json, const char *key, uint64_t value);
/* To six decimals, a nanosecond in milliseconds. NaN and the infinities give null. */
void pclk_json_number(pclk_json *json, const char *key, double value);
/* Writes exactly value / 10^decimals, without trailing zeros. `decimals` is at most 18. */
void pclk_json_fixed(pclk_json *json, const char *key, int64_t value, unsigned decimals);
void pclk_json_bool(pclk_json *json, const char *key, bool value);
void pclk_json_null(pclk_json *json, const char *key);
/* Writes `value`, which is already JSON, unchanged. */
void pclk_json_raw(pclk_json *json, const char *key, const char *value, size_t length);

/* Adds the fields of `record` to the open object, omitting optional ones that have their default.
 */
void pclk_json_fields(pclk_json *json, const pclk_field *fields, const void *record);
/* Adds "diagnostics": the non-zero counts, by name. */
void pclk_json_diagnostics(pclk_json *json, const pclk_info *info);

/* If `text` starts with a \xNN escape from pclk_json_string, returns its byte; otherwise 0. A
 * backslash that would look like such an escape is itself written as \x5c, so the encoding is
 * lossless. */
unsigned char pclk_json_unescape_byte(const char *text, size_t length);

#endif
