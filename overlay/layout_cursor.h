/* Writes text and boxes on the panel's grid of character cells. */
#ifndef PCLK_OVERLAY_LAYOUT_CURSOR_H
#define PCLK_OVERLAY_LAYOUT_CURSOR_H

#include "overlay/quads.h"

/* The Okabe-Ito palette, which is distinguishable under each type of colour blindness. No
 * information is conveyed by colour alone. */
constexpr int PCLK_COLOUR_TEXT = 0xeceff4;
constexpr int PCLK_COLOUR_LABEL = 0x98a2b3;
constexpr int PCLK_COLOUR_FRAME = 0xc3cbd9;
constexpr int PCLK_COLOUR_FRAME_FILL = 0x2b323e;
constexpr int PCLK_COLOUR_IDLE = 0x566072;
constexpr int PCLK_COLOUR_GRID = 0x262c37;
constexpr int PCLK_COLOUR_CPU = 0x56b4e9;
constexpr int PCLK_COLOUR_GPU = 0xe69f00;
constexpr int PCLK_COLOUR_WARNING = 0xf0e442;
constexpr int PCLK_COLOUR_P95 = 0xcc79a7;
constexpr int PCLK_COLOUR_RECORDING = 0xf0641e;

#define PCLK_DASH "\xe2\x80\x93"
#define PCLK_BOX "\xe2\x96\xa1"
#define PCLK_DOT "\xe2\x97\x8f"

typedef struct pclk_layout_cursor {
    pclk_quad_list *list;
    int cell, line, stroke; /* pixels */
    int left;               /* of column 0 */
    int y;                  /* the top of the current row */
    int bottom;             /* no row should end below this */
    int columns;
} pclk_layout_cursor;

/* A range of columns. */
typedef struct pclk_cells {
    int first, count;
} pclk_cells;

static inline pclk_cells pclk_get_row_cells(const pclk_layout_cursor *cursor)
{
    return (pclk_cells){0, cursor->columns};
}

static inline pclk_cells pclk_skip_cells(pclk_cells cells, int skipped)
{
    return (pclk_cells){cells.first + skipped, cells.count - skipped};
}

/* The pixels of `cells`, from the current row down. */
pclk_rect pclk_get_cell_rect(const pclk_layout_cursor *cursor, pclk_cells cells, int height);
/* The rectangle from the baseline to the cap height, for bars beside text. */
pclk_rect pclk_get_bar_rect(const pclk_layout_cursor *cursor, pclk_cells cells);

void pclk_draw_rect(pclk_layout_cursor *cursor, pclk_rect box, pclk_colour colour);

/* Draws invalid UTF-8, and characters that the font lacks, as a box and a hash. Truncates long text
 * with an ellipsis. Returns the number of cells used. */
int pclk_draw_text(pclk_layout_cursor *cursor, pclk_cells cells, pclk_colour colour,
                   const char *text);
int pclk_draw_text_right(pclk_layout_cursor *cursor, pclk_cells cells, pclk_colour colour,
                         const char *text);
/* Draws a number at double size: two rows, two cells a character. Returns the cells used. */
int pclk_draw_large_text(pclk_layout_cursor *cursor, int column, pclk_colour colour,
                         const char *text);
/* Wraps at spaces, over at most `max_rows` rows, and advances the cursor past them. */
void pclk_draw_paragraph(pclk_layout_cursor *cursor, pclk_colour colour, const char *text,
                         int max_rows);

/* Draws a horizontal line across the panel, and advances the cursor by half a row. */
void pclk_draw_separator(pclk_layout_cursor *cursor);

/* A number in at most five characters, or a dash for NaN. */
typedef struct pclk_number_text {
    char text[8];
} pclk_number_text;

pclk_number_text pclk_format_metric(double value, int max_decimals);
pclk_number_text pclk_format_percent(double share);

#endif
