/* The options of the text views, and the lines that they share. */
#ifndef PCLK_EXPORT_TEXT_STYLE_H
#define PCLK_EXPORT_TEXT_STYLE_H

#include "util/string_buffer.h"

constexpr int PCLK_DEFAULT_COLUMNS = 100;
constexpr int PCLK_PROPERTY_LABEL_WIDTH = 12;

typedef enum pclk_text_layout {
    /* For dumps and command replies, which programs may parse: rows in order of first use, exact
     * byte counts and unwrapped lines. */
    PCLK_LAYOUT_RAW,
    PCLK_LAYOUT_SORTED, /* rows by cost, bytes in MiB, wrapped lines */
    PCLK_LAYOUT_FOLDED  /* also without tiny and rare rows */
} pclk_text_layout;

/* All zeros is raw ASCII without colour, 100 columns wide. */
typedef struct pclk_text_style {
    uint32_t columns;    /* tables drop their least useful columns to fit */
    bool colour;         /* ANSI escapes */
    bool unicode;        /* block characters in histograms */
    const char *pattern; /* only entries whose path matches, with * and ? */
    pclk_text_layout layout;
} pclk_text_style;

static inline size_t pclk_get_column_count(const pclk_text_style *style)
{
    return style->columns ? style->columns : PCLK_DEFAULT_COLUMNS;
}

/* Starts or ends bold text, where the style has colour. */
void pclk_write_bold(pclk_text *text, bool bold, const pclk_text_style *style);

/* Writes `label` and the escaped `value`, or nothing if `value` is empty. A value that exceeds the
 * width is wrapped, unless the layout is raw. */
void pclk_write_property(pclk_text *text, const char *label, const char *value,
                         const pclk_text_style *style);

/* Like pclk_write_property, but on one line: a value that exceeds the width ends in "...". */
void pclk_write_truncated_property(pclk_text *text, const char *label, const char *value,
                                   const pclk_text_style *style);

#endif
