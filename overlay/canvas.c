/* Chooses the font and the panel size, and lays out the widgets. */
#include "os/os.h"
#include "overlay/widgets.h"

#include <stdlib.h>

constexpr int FULL_COLUMNS = 84;
constexpr int MIN_FULL_COLUMNS = 66;
constexpr int MIN_FULL_ROWS = 21;
constexpr int MIN_ROWS_FOR_CHARTS = 28;
constexpr int MAX_PANEL_PIXELS = 4096;

struct pclk_canvas {
    pclk_overlay_view view;
    bool has_summary;
    pclk_quad_list list;
};

pclk_canvas *pclk_canvas_create(void)
{
    return calloc(1, sizeof(pclk_canvas));
}

void pclk_canvas_destroy(pclk_canvas *canvas)
{
    free(canvas);
}

const pclk_quad_list *pclk_canvas_get_quads(const pclk_canvas *canvas)
{
    return &canvas->list;
}

static const pclk_font *choose_font(uint32_t width, uint32_t height)
{
    /* 7 pixels at 720 and 800 rows, 10 at 1080 and 20 at 2160. */
    const uint32_t target_cell_width = (PCLK_MIN(width, height) + 100) / 113;
    const pclk_font *font = &pclk_fonts[PCLK_FONT_COUNT - 1];
    while (font > pclk_fonts && (uint32_t)font->cell_width > target_cell_width)
        font--;
    return font;
}

static int get_padding(const pclk_layout_cursor *cursor)
{
    return cursor->cell * 3 / 2;
}

/* The panel rectangle clips all quads. It starts at its maximum size; end_panel shrinks it. */
static pclk_layout_cursor begin_panel(pclk_quad_list *list, const pclk_overlay_view *view)
{
    const pclk_font *font = choose_font(view->width, view->height);
    const int width = (int)PCLK_MIN(view->width, MAX_PANEL_PIXELS);
    const int height = (int)PCLK_MIN(view->height, MAX_PANEL_PIXELS);
    const int margin = PCLK_MIN(font->cell_width, PCLK_MIN(width, height) / 32);
    list->font = font;
    list->panel = (pclk_rect){margin, margin, width - 2 * margin, height - 2 * margin};

    pclk_layout_cursor cursor = {.list = list,
                                 .cell = font->cell_width,
                                 .line = font->line_height,
                                 .stroke = (font->cell_width + 4) / 8,
                                 .y = margin + font->cell_width};
    cursor.left = margin + get_padding(&cursor);
    cursor.columns = PCLK_MIN((width - 2 * cursor.left) / cursor.cell, FULL_COLUMNS);
    cursor.bottom = PCLK_MIN(height - cursor.y, cursor.y + PCLK_MAX_ROWS * cursor.line);
    pclk_draw_rect(&cursor, list->panel, PCLK_COLOUR_PANEL);
    return cursor;
}

static void end_panel(pclk_layout_cursor *cursor)
{
    pclk_rect *panel = &cursor->list->panel;
    panel->width = PCLK_MIN(panel->width, cursor->columns * cursor->cell + 2 * get_padding(cursor));
    panel->height = PCLK_MIN(panel->height, cursor->y + cursor->cell - panel->y);
    cursor->list->quads[0].width = (int16_t)panel->width;
    cursor->list->quads[0].height = (int16_t)panel->height;

    /* The border separates the panel from a dark scene. */
    const int edge = PCLK_MIN(cursor->stroke, PCLK_MIN(panel->width, panel->height));
    for (int side = 0; side < 2; side++) {
        const int x = panel->x + side * (panel->width - edge);
        const int y = panel->y + side * (panel->height - edge);
        pclk_draw_rect(cursor, (pclk_rect){x, panel->y, edge, panel->height},
                       PCLK_COLOUR_FRAME_FILL);
        pclk_draw_rect(cursor, (pclk_rect){panel->x, y, panel->width, edge},
                       PCLK_COLOUR_FRAME_FILL);
    }
}

static void draw_full(pclk_layout_cursor *cursor, const pclk_overlay_view *view,
                      const pclk_summary *summary)
{
    const int rows = (cursor->bottom - cursor->y) / cursor->line;
    const int footer_height = 2 * cursor->line + cursor->line / 2;
    pclk_draw_header(cursor, view, summary);
    if (rows >= MIN_ROWS_FOR_CHARTS) {
        pclk_draw_separator(cursor);
        pclk_draw_histograms(cursor, summary->all);
        pclk_draw_separator(cursor);
        pclk_draw_shares(cursor, summary->all, rows / 7);
    }
    cursor->bottom -= footer_height;
    pclk_draw_tables(cursor, summary);
    pclk_draw_separator(cursor);
    pclk_draw_footer(cursor, summary);
}

static void draw_panel(pclk_layout_cursor *cursor, const pclk_overlay_view *view,
                       const pclk_summary *summary)
{
    const bool has_frames = summary && summary->all->frames;
    const bool full_fits = cursor->columns >= MIN_FULL_COLUMNS &&
                           cursor->bottom - cursor->y >= MIN_FULL_ROWS * cursor->line;
    if (view->mode == PCLK_OVERLAY_SHADERS && has_frames) {
        cursor->columns = PCLK_MAX(cursor->columns, PCLK_COMPACT_COLUMNS);
        pclk_draw_shader_page(cursor, summary);
        return;
    }
    if (view->mode == PCLK_OVERLAY_FULL && full_fits && summary) {
        if (has_frames) {
            draw_full(cursor, view, summary);
        } else {
            pclk_draw_placeholder(cursor, view, summary);
            pclk_draw_tables(cursor, summary);
        }
        return;
    }
    cursor->columns = PCLK_COMPACT_COLUMNS;
    if (has_frames)
        pclk_draw_compact(cursor, view, summary);
    else
        pclk_draw_placeholder(cursor, view, summary);
    if (view->mode == PCLK_OVERLAY_FULL && !full_fits)
        pclk_draw_paragraph(cursor, PCLK_COLOUR_LABEL, "no room for the full view", 1);
}

static bool is_same_view(const pclk_overlay_view *a, const pclk_overlay_view *b)
{
    return a->mode == b->mode && a->width == b->width && a->height == b->height &&
           a->recording == b->recording && a->capturing == b->capturing &&
           a->summary_serial == b->summary_serial;
}

void pclk_canvas_update(pclk_canvas *canvas, const pclk_overlay_view *view,
                        const pclk_summary *summary)
{
    if (is_same_view(&canvas->view, view) && canvas->has_summary == (summary != nullptr))
        return;
    canvas->view = *view;
    canvas->has_summary = summary != nullptr;

    pclk_quad_list *list = &canvas->list;
    list->serial++;
    list->count = 0;
    list->target_width = view->width;
    list->target_height = view->height;
    if (view->mode == PCLK_OVERLAY_OFF || !view->width || !view->height)
        return;
    pclk_layout_cursor cursor = begin_panel(list, view);
    draw_panel(&cursor, view, summary);
    end_panel(&cursor);
}
