/* The definition of pclk_gl, and the internal functions that the preload library calls. */
#ifndef PCLK_API_GL_H
#define PCLK_API_GL_H

#include "backends/gl/draw/draw.h"
#include "backends/gl/queries.h"

struct pclk_gl {
    pclk_gl_queries queries;
    pclk_canvas *canvas; /* these two are created when the overlay is first shown */
    pclk_gl_overlay_renderer *overlay_renderer;
    bool has_overlay_failed;
    pclk_gl_context context;
};

/* Draws the overlay if it is on. Unlike pclk_gl_draw_overlay, it collects no results. */
void pclk_gl_show_overlay(pclk_gl *gl, uint32_t width, uint32_t height, pclk_gl_target target);

/* If `context_is_current` is false, makes no GL call; the objects are freed with the context. */
void pclk_gl_release(pclk_gl *gl, bool context_is_current);

#endif
