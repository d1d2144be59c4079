#include "export/compare.h"

#include "export/compare_document.h"
#include "os/os.h"

#include <string.h>

constexpr size_t MAX_NODE_ROWS = 56;
constexpr size_t VALUE_COLUMNS_WIDTH = 60; /* a row without its name */
constexpr size_t MIN_NAME_WIDTH = 14;

typedef struct text_writer {
    pclk_text *text;
    size_t columns;
    bool uses_colour;
} text_writer;

/* Escapes `paragraph` and wraps it at spaces. */
static void render_paragraph(void *user, pclk_paragraph_kind kind, const char *paragraph)
{
    const text_writer *writer = user;
    const bool is_item = kind == PCLK_PARAGRAPH_LIST_ITEM;
    pclk_text_add(writer->text, is_item ? " " : kind == PCLK_PARAGRAPH_CONCLUSION ? "" : "\n");
    pclk_text word = {};
    size_t column = is_item;
    for (const char *next = paragraph; *next; next += *next == ' ') {
        pclk_text_clear(&word);
        const size_t length = strcspn(next, " ");
        pclk_text_append(&word, next, length);
        const size_t width = pclk_get_escaped_width(pclk_text_get_string(&word));
        const bool fits = next == paragraph || column + 1 + width <= writer->columns;
        const char *separator = fits ? (column > 0 ? " " : "") : (is_item ? "\n    " : "\n");
        column = (fits ? column + strlen(separator) : strlen(separator) - 1) + width;
        pclk_text_add(writer->text, separator);
        pclk_text_add_escaped(writer->text, pclk_text_get_string(&word), 0);
        writer->text->failed |= word.failed;
        next += length;
    }
    pclk_text_add(writer->text, "\n");
    pclk_text_free(&word);
}

static void render_row(const text_writer *writer, const pclk_compare_row *row, size_t name_width)
{
    const char *name = row->cells[PCLK_COMPARE_COLUMN_NAME];
    const char *interval = row->cells[PCLK_COMPARE_COLUMN_INTERVAL];
    const char *colour = !writer->uses_colour                  ? ""
                         : row->outcome == PCLK_OUTCOME_SLOWER ? "\033[31m"
                         : row->outcome == PCLK_OUTCOME_FASTER ? "\033[32m"
                                                               : "";
    pclk_text_add_escaped(writer->text, name, name_width);
    if (pclk_get_escaped_width(name) > name_width)
        pclk_text_printf(writer->text, "\n%*s", (int)name_width, "");
    pclk_text_printf(writer->text, " %8s %8s  %s%20s%s%s%s\n", row->cells[PCLK_COMPARE_COLUMN_A],
                     row->cells[PCLK_COMPARE_COLUMN_B], colour,
                     row->cells[PCLK_COMPARE_COLUMN_CHANGE], *colour ? "\033[0m" : "",
                     *interval ? "  " : "", interval);
}

static void render_table(void *user, const pclk_compare_row *rows, size_t row_count)
{
    const text_writer *writer = user;
    size_t name_width = MIN_NAME_WIDTH;
    for (size_t i = 0; i < row_count; i++) {
        const size_t width = pclk_get_escaped_width(rows[i].cells[PCLK_COMPARE_COLUMN_NAME]);
        if (width + VALUE_COLUMNS_WIDTH <= writer->columns)
            name_width = PCLK_MAX(name_width, width);
    }
    for (size_t i = 0; i < row_count; i++) {
        if (i == 0 || rows[i].is_node != rows[i - 1].is_node)
            pclk_text_add(writer->text, "\n");
        render_row(writer, &rows[i], name_width);
    }
}

void pclk_write_comparison(pclk_text *text, const pclk_comparison *comparison,
                           const pclk_gate *gate, const pclk_text_style *style)
{
    text_writer writer = {text, style->columns ? style->columns : 100, style->colour};
    const pclk_document_renderer renderer = {render_paragraph, render_table, &writer,
                                             MAX_NODE_ROWS};
    if (!pclk_render_comparison(comparison, gate, &renderer))
        text->failed = true;
}
