/* Parses the lines of a capture, described in docs/formats.md, into items. */
#ifndef PCLK_CLI_REPORT_CAPTURE_READER_H
#define PCLK_CLI_REPORT_CAPTURE_READER_H

#include "cli/input.h"

typedef struct capture_reader capture_reader;

/* `input` must outlive it. NULL when out of memory. */
capture_reader *capture_reader_create(const cli_input *input);
void capture_reader_destroy(capture_reader *reader);

/* Accepts the file's UTF-8 in chunks below the line limit of 32 MiB. A line's items may be emitted
 * in a later call, always on the calling thread. Returns false after reporting an error. */
bool capture_reader_feed(capture_reader *reader, const char *bytes, size_t size);
/* Emits the items of all whole lines so far. Returns false after reporting an error. */
bool capture_reader_flush(capture_reader *reader);

/* Call it after the last chunk. Marks the info as truncated if the file has no end line. */
bool capture_reader_finish(capture_reader *reader);

#endif
