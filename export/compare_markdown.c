#include "export/compare.h"

#include "export/compare_document.h"

#include <string.h>

constexpr size_t MAX_NODE_ROWS = 15;

/* Escapes markup. GitHub links "@name", "#1" and URLs even when they are escaped, unless an HTML
 * comment interrupts them. */
static void append_escaped(pclk_text *text, const char *string)
{
    pclk_text plain = {};
    pclk_text_add_escaped(&plain, string, 0);
    for (const char *next = pclk_text_get_string(&plain); *next; next++) {
        if (strchr("\\`*_[]<>|&~$", *next))
            pclk_text_add(text, "\\");
        if (next[0] != ' ' || next[1] != ' ')
            pclk_text_append(text, next, 1);
        if (strchr("@#", *next) || (*next == ':' && next[1] != ' ') || strncmp(next, "ww.", 3) == 0)
            pclk_text_add(text, "<!-- -->");
    }
    text->failed |= plain.failed;
    pclk_text_free(&plain);
}

static void render_paragraph(void *user, pclk_paragraph_kind kind, const char *paragraph)
{
    static const char *const prefixes[] = {[PCLK_PARAGRAPH_CONCLUSION] = "**",
                                           [PCLK_PARAGRAPH_HEADING] = "\n#### ",
                                           [PCLK_PARAGRAPH_BODY] = "\n",
                                           [PCLK_PARAGRAPH_LIST_ITEM] = "- "};
    pclk_text *text = user;
    pclk_text_add(text, prefixes[kind]);
    append_escaped(text, paragraph);
    pclk_text_add(text, kind == PCLK_PARAGRAPH_CONCLUSION ? "**\n" : "\n");
}

static void render_table(void *user, const pclk_compare_row *rows, size_t row_count)
{
    pclk_text *text = user;
    pclk_text_add(text, "\n");
    for (size_t i = 0; i < row_count; i++) {
        for (int column = 0; column < PCLK_COMPARE_COLUMN_COUNT; column++) {
            const bool is_bold =
                column == PCLK_COMPARE_COLUMN_CHANGE && rows[i].outcome == PCLK_OUTCOME_SLOWER;
            pclk_text_add(text, is_bold ? "| **" : "| ");
            append_escaped(text, rows[i].cells[column]);
            pclk_text_add(text, is_bold ? "** " : " ");
        }
        pclk_text_add(text, i == 0 ? "|\n|---|--:|--:|--:|--:|\n" : "|\n");
    }
}

void pclk_write_comparison_markdown(pclk_text *text, const pclk_comparison *comparison,
                                    const pclk_gate *gate)
{
    const pclk_document_renderer renderer = {render_paragraph, render_table, text, MAX_NODE_ROWS};
    if (!pclk_render_comparison(comparison, gate, &renderer))
        text->failed = true;
}
