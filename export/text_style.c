#include "export/text_style.h"

#include "os/os.h"

constexpr int MIN_VALUE_WIDTH = 20;

void pclk_write_bold(pclk_text *text, bool bold, const pclk_text_style *style)
{
    if (style->colour)
        pclk_text_add(text, bold ? "\033[1m" : "\033[0m");
}

/* A long label is followed by one space. */
static size_t get_label_width(const char *label)
{
    return PCLK_MAX(strlen(label) + 1, PCLK_PROPERTY_LABEL_WIDTH);
}

static size_t get_value_width(size_t label_width, const pclk_text_style *style)
{
    if (style->layout == PCLK_LAYOUT_RAW)
        return SIZE_MAX;
    return PCLK_MAX(pclk_get_column_count(style), label_width + MIN_VALUE_WIDTH) - label_width;
}

/* Returns the end of the first `width` columns of `line`, which is valid UTF-8. East Asian scripts
 * and emoji take two columns in a terminal. */
static const char *skip_columns(const char *line, size_t width)
{
    for (size_t used = 0; *line;) {
        uint32_t code = 0;
        const size_t length = pclk_utf8_decode(line, &code);
        used += code >= 0x2e80 ? 2 : 1;
        if (used > width)
            break;
        line += PCLK_MAX(length, 1);
    }
    return line;
}

static void write_value(pclk_text *text, const char *label, const char *value, bool wraps,
                        const pclk_text_style *style)
{
    const size_t label_width = get_label_width(label), width = get_value_width(label_width, style);
    pclk_text escaped = {};
    pclk_text_add_escaped(&escaped, value, 0);
    for (const char *line = pclk_text_get_string(&escaped); *line; label = "") {
        const char *end = skip_columns(line, width);
        pclk_text_printf(text, "%-*s", (int)label_width, label);
        if (*end && !wraps) {
            pclk_text_printf(text, "%.*s...\n",
                             (int)(skip_columns(line, width - strlen("...")) - line), line);
            break;
        }
        const char *space = end;
        while (*end && space > line && *space != ' ')
            space--;
        end = space > line ? space : end;
        pclk_text_printf(text, "%.*s\n", (int)(end - line), line);
        line = end + strspn(end, " ");
    }
    text->failed |= escaped.failed;
    pclk_text_free(&escaped);
}

void pclk_write_property(pclk_text *text, const char *label, const char *value,
                         const pclk_text_style *style)
{
    write_value(text, label, value, true, style);
}

void pclk_write_truncated_property(pclk_text *text, const char *label, const char *value,
                                   const pclk_text_style *style)
{
    write_value(text, label, value, false, style);
}
