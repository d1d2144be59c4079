/* Reads a file as chunks of UTF-8, converting from the encoding that its byte-order mark names. */
#ifndef PCLK_CLI_IMPORT_SOURCE_H
#define PCLK_CLI_IMPORT_SOURCE_H

#include "cli/input.h"

#include <iconv.h>
#include <stdio.h>

constexpr int IMPORT_CHUNK_SIZE = 1 << 16;
constexpr int IMPORT_MAX_LINE = 1 << 20; /* bytes in a CSV row or a JSON value */

typedef struct import_source {
    const cli_input *input;
    const char *text; /* the current chunk; size is 0 at the end */
    size_t size;

    FILE *file;
    double bytes_read, file_size;
    const char *encoding; /* NULL for UTF-8, which needs no decoder */
    iconv_t decoder;
    size_t raw_size;
    char raw[IMPORT_CHUNK_SIZE], decoded[IMPORT_CHUNK_SIZE * 2];
} import_source;

/* Reads the first chunk. `file` may be a pipe, and is not closed. On failure these two functions
 * print an error and return NULL or false. */
import_source *import_source_open(const cli_input *input, FILE *file);
bool import_source_advance(import_source *source);
void import_source_close(import_source *source);

/* Print "PATH: MESSAGE" on stderr. import_fail returns false; `quiet` suppresses import_notice. */
PCLK_PRINTF(2, 3) bool import_fail(const cli_input *input, const char *format, ...);
#define import_notice(input, ...) ((void)((input)->quiet || import_fail(input, __VA_ARGS__)))

#endif
