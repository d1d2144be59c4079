#include "api/arguments.h"

#include <string.h>

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static int to_lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool pclk_equals_ignoring_case(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (to_lower_case(a[i]) != to_lower_case(b[i]))
            return false;
        if (!a[i])
            break;
    }
    return true;
}

bool pclk_consume_command(const char **commands, pclk_arguments *command)
{
    const char *end = *commands;
    bool is_quoted = false;
    for (; *end && (is_quoted || (*end != ';' && *end != '\n')); end++)
        is_quoted ^= *end == '"';
    *command = (pclk_arguments){.cursor = *commands, .end = end};
    *commands = *end ? end + 1 : end;
    while (command->end > command->cursor && is_space(command->end[-1]))
        command->end--;
    return !is_quoted;
}

bool pclk_arguments_are_empty(pclk_arguments *arguments)
{
    while (arguments->cursor < arguments->end && is_space(*arguments->cursor))
        arguments->cursor++;
    return arguments->cursor == arguments->end;
}

bool pclk_consume_keyword(pclk_arguments *arguments, const char *keyword)
{
    const size_t length = strlen(keyword);
    if (pclk_arguments_are_empty(arguments) ||
        (size_t)(arguments->end - arguments->cursor) < length)
        return false;
    const char *keyword_end = arguments->cursor + length;
    if (!pclk_equals_ignoring_case(arguments->cursor, keyword, length) ||
        (keyword_end < arguments->end && !is_space(*keyword_end)))
        return false;
    arguments->cursor = keyword_end;
    return true;
}

bool pclk_consume_remainder(pclk_arguments *arguments, char *value, size_t size)
{
    size_t length = 0;
    bool is_quoted = false;
    pclk_arguments_are_empty(arguments);
    for (const char *cursor = arguments->cursor; cursor < arguments->end; cursor++) {
        const bool is_escaped_quote =
            is_quoted && *cursor == '"' && cursor + 1 < arguments->end && cursor[1] == '"';
        if (*cursor == '"' && !is_escaped_quote) {
            is_quoted = !is_quoted;
        } else if (length + 1 < size) {
            value[length++] = *cursor;
            cursor += is_escaped_quote;
        } else {
            value[length] = '\0';
            return false;
        }
    }
    value[length] = '\0';
    arguments->cursor = arguments->end;
    return true;
}

bool pclk_consume_number(pclk_arguments *arguments, double *value)
{
    pclk_arguments_are_empty(arguments);
    double digits = 0, divisor = 1;
    bool has_digit = false, has_point = false;
    const char *cursor = arguments->cursor;
    for (; cursor < arguments->end; cursor++) {
        if (*cursor == '.' && !has_point) {
            has_point = true;
        } else if (*cursor >= '0' && *cursor <= '9') {
            has_digit = true;
            digits = 10 * digits + (*cursor - '0');
            divisor *= has_point ? 10 : 1;
        } else {
            break;
        }
    }
    if (has_digit) {
        arguments->cursor = cursor;
        *value = digits / divisor;
    }
    return has_digit;
}

bool pclk_consume_count(pclk_arguments *arguments, uint64_t max, uint64_t *count)
{
    double value;
    if (!pclk_consume_number(arguments, &value) || !(value >= 1 && value <= (double)max))
        return false;
    *count = (uint64_t)value;
    return (double)*count == value;
}
