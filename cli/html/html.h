/* A report as one self-contained HTML page. */
#ifndef PCLK_CLI_HTML_HTML_H
#define PCLK_CLI_HTML_HTML_H

#include "analysis/summary.h"
#include "util/string_buffer.h"

/* Accumulates what a summary does not contain, in about five bytes for each sample. */
typedef struct cli_html cli_html;

/* NULL when out of memory. */
cli_html *cli_html_create(pclk_nodes *nodes);
void cli_html_destroy(cli_html *html);

/* Takes the same items as the analyser, including notes, tracks and timelines. Returns false when
 * out of memory. */
bool cli_html_add(cli_html *html, const pclk_item *item);

/* Appends the page to `text`. `summary` must be computed from the same items. */
void cli_html_write(cli_html *html, const pclk_summary *summary, pclk_text *text);

#endif
