/* Splits command text. Double quotes preserve spaces and semicolons; inside them, "" is a quote.
 * There is no backslash escape, so Windows paths are written as they are. */
#ifndef PCLK_API_ARGUMENTS_H
#define PCLK_API_ARGUMENTS_H

#include <stddef.h>
#include <stdint.h>

/* The unread part of one command. */
typedef struct pclk_arguments {
    const char *cursor, *end;
} pclk_arguments;

/* Advances `*commands` past one command. False if that has an unterminated quote. */
bool pclk_consume_command(const char **commands, pclk_arguments *command);

bool pclk_arguments_are_empty(pclk_arguments *arguments);
/* Consumes the next token if it equals `keyword`, unquoted and ignoring case. */
bool pclk_consume_keyword(pclk_arguments *arguments, const char *keyword);
/* Consumes all remaining text and removes its quotes. False if it exceeds `size`. */
bool pclk_consume_remainder(pclk_arguments *arguments, char *value, size_t size);
/* Consumes digits with an optional decimal point, in any locale. False if there are none. */
bool pclk_consume_number(pclk_arguments *arguments, double *value);
/* Consumes an integer from 1 to `max`. */
bool pclk_consume_count(pclk_arguments *arguments, uint64_t max, uint64_t *count);

/* strncasecmp for ASCII, independent of the host's locale. */
bool pclk_equals_ignoring_case(const char *a, const char *b, size_t length);

#endif
