/* Writes items as a capture file: JSON Lines, described in docs/formats.md. */
#ifndef PCLK_EXPORT_CAPTURE_H
#define PCLK_EXPORT_CAPTURE_H

#include "model/records.h"
#include "util/string_buffer.h"

typedef struct pclk_capture_writer pclk_capture_writer;

/* NULL when out of memory. */
pclk_capture_writer *pclk_capture_writer_create(pclk_nodes *nodes);
void pclk_capture_writer_destroy(pclk_capture_writer *writer);

/* Appends complete lines to `text`, or defers them. The first item must be an info; further infos
 * follow when it changes and just before the end. */
void pclk_capture_write(pclk_capture_writer *writer, const pclk_item *item, pclk_text *text);
/* Appends any deferred lines, and the line that marks the file as complete. */
void pclk_capture_write_end(pclk_capture_writer *writer, pclk_text *text);

#endif
