#include "export/user_text.h"

#include <stdlib.h>

constexpr int STACK_PATH_BYTES = 512;

/* An importer may strip leading spaces and quotes before it looks for a formula. */
static bool is_formula(const char *string)
{
    return strspn(string + strspn(string, " \""), "=+-@") > 0;
}

static void escape_quotes(pclk_text *text, size_t offset)
{
    size_t quote_count = 0;
    for (size_t i = offset; i < text->length; i++)
        quote_count += text->bytes[i] == '"';
    char *end = pclk_text_reserve(text, quote_count);
    if (!end)
        return;
    pclk_text_set_end(text, end + quote_count);
    while (quote_count > 0) {
        end--;
        end[quote_count] = *end;
        if (*end == '"')
            end[--quote_count] = '"';
    }
}

void pclk_text_add_cell(pclk_text *text, const char *string, pclk_quoting quoting)
{
    const bool is_quoted = quoting == PCLK_QUOTE_ALWAYS ||
                           (quoting == PCLK_QUOTE_IF_NEEDED && strpbrk(string, "\",;"));
    if (is_quoted)
        pclk_text_add(text, "\"");
    const size_t offset = text->length;
    if (is_formula(string))
        pclk_text_add(text, "'");
    pclk_text_add_escaped(text, string, 0);
    if (is_quoted) {
        escape_quotes(text, offset);
        pclk_text_add(text, "\"");
    }
}

void pclk_text_add_path_cell(pclk_text *text, const char *prefix, pclk_nodes *nodes,
                             pclk_node_id node, pclk_quoting quoting)
{
    const size_t prefix_length = strlen(prefix);
    const size_t size = prefix_length + pclk_node_format_path(nodes, node, nullptr, 0) + 1;
    char stack_buffer[STACK_PATH_BYTES];
    char *buffer = size <= sizeof stack_buffer ? stack_buffer : malloc(size);
    if (!buffer) {
        text->failed = true;
        return;
    }
    memcpy(buffer, prefix, prefix_length + 1);
    pclk_node_format_path(nodes, node, buffer + prefix_length, size - prefix_length);
    pclk_text_add_cell(text, buffer, quoting);
    if (buffer != stack_buffer)
        free(buffer);
}
