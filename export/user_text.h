/* Users' text in the files that may be opened in a spreadsheet: CSV, TSV and logs. */
#ifndef PCLK_EXPORT_USER_TEXT_H
#define PCLK_EXPORT_USER_TEXT_H

#include "model/nodes.h"
#include "util/string_buffer.h"

typedef enum pclk_quoting {
    PCLK_QUOTE_NEVER,     /* in a log */
    PCLK_QUOTE_IF_NEEDED, /* in TSV: when it has a quote, or a separator of another dialect */
    PCLK_QUOTE_ALWAYS     /* in CSV */
} pclk_quoting;

/* As pclk_text_add_escaped, with an apostrophe before text that a spreadsheet would evaluate as a
 * formula. Quoting follows RFC 4180. */
void pclk_text_add_cell(pclk_text *text, const char *string, pclk_quoting quoting);

/* Adds `prefix` and the node's full path as one cell. */
void pclk_text_add_path_cell(pclk_text *text, const char *prefix, pclk_nodes *nodes,
                             pclk_node_id node, pclk_quoting quoting);

#endif
