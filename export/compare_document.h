/* A comparison as a sequence of paragraphs and tables, which the text, Markdown and HTML formats
 * render. No string is escaped yet. */
#ifndef PCLK_EXPORT_COMPARE_DOCUMENT_H
#define PCLK_EXPORT_COMPARE_DOCUMENT_H

#include "analysis/compare_gate.h"
#include "export/labels.h"

typedef enum pclk_paragraph_kind {
    PCLK_PARAGRAPH_CONCLUSION,
    PCLK_PARAGRAPH_HEADING,
    PCLK_PARAGRAPH_BODY,
    PCLK_PARAGRAPH_LIST_ITEM
} pclk_paragraph_kind;

typedef enum pclk_compare_column {
    PCLK_COMPARE_COLUMN_NAME,
    PCLK_COMPARE_COLUMN_A,
    PCLK_COMPARE_COLUMN_B,
    PCLK_COMPARE_COLUMN_CHANGE,
    PCLK_COMPARE_COLUMN_INTERVAL,
    PCLK_COMPARE_COLUMN_COUNT
} pclk_compare_column;

typedef struct pclk_compare_row {
    char cells[PCLK_COMPARE_COLUMN_COUNT][PCLK_LABEL_SIZE];
    pclk_outcome outcome;
    bool is_node;
} pclk_compare_row;

typedef struct pclk_document_renderer {
    void (*render_paragraph)(void *user, pclk_paragraph_kind kind, const char *text);
    /* rows[0] is the header. */
    void (*render_table)(void *user, const pclk_compare_row *rows, size_t row_count);
    void *user;
    size_t max_node_rows; /* in each table */
} pclk_document_renderer;

/* Returns false when out of memory. */
bool pclk_render_comparison(const pclk_comparison *comparison, const pclk_gate *gate,
                            const pclk_document_renderer *renderer);

#endif
