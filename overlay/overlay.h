/* Lays a summary out as a list of textured quads. */
#ifndef PCLK_OVERLAY_OVERLAY_H
#define PCLK_OVERLAY_OVERLAY_H

#include "analysis/summary.h"

typedef enum pclk_overlay_mode {
    PCLK_OVERLAY_OFF,
    PCLK_OVERLAY_COMPACT,
    PCLK_OVERLAY_FULL,
    PCLK_OVERLAY_SHADERS
} pclk_overlay_mode;

/* The layout's inputs other than the summary. */
typedef struct pclk_overlay_view {
    pclk_overlay_mode mode;
    uint32_t width, height;
    bool recording, capturing;
    uint64_t summary_serial; /* changes with the summary */
} pclk_overlay_view;

/* The quads for one target. Each GL context or Vulkan device has its own. */
typedef struct pclk_canvas pclk_canvas;

/* NULL when out of memory. */
pclk_canvas *pclk_canvas_create(void);
void pclk_canvas_destroy(pclk_canvas *canvas);

/* Does nothing if the canvas already shows `view`. Never allocates. `summary` is NULL until the
 * first is ready. */
void pclk_canvas_update(pclk_canvas *canvas, const pclk_overlay_view *view,
                        const pclk_summary *summary);

#endif
