/* A synthetic summary, and a reference rasteriser for quad lists. */
#ifndef PCLK_TESTS_OVERLAY_EXAMPLE_H
#define PCLK_TESTS_OVERLAY_EXAMPLE_H

#include "overlay/quads.h"

/* 300 frames at 60 Hz vsync, with every node kind. CPU busy is 5 ms, and the passes shadow,
 * geometry and post take 1, 4 and 2 ms. The last frame has 2 ms of shadow and 3 of geometry. */
typedef struct example {
    pclk_nodes *nodes;
    pclk_summary *summary;
    pclk_canvas *canvas;
    uint64_t serial;
} example;

/* For cmocka. */
int example_set_up(void **state);
int example_tear_down(void **state);

/* Forces a new layout of the summary. */
const pclk_quad_list *example_update_canvas(example *game, pclk_overlay_mode mode, uint32_t width,
                                            uint32_t height);

/* Rasterises the quads in floating point: sRGB from 0 to 255, three floats a pixel, top row first,
 * with `background` outside the panel. The caller frees the image. */
float *render_reference_image(const pclk_quad_list *list, const float background[3]);

/* Fails at the first pixel that differs by more than `tolerance`. Frees both images. */
void check_image(const pclk_quad_list *list, float *actual, float *expected, float tolerance);

/* From linear light to sRGB, 0 to 255. */
float encode_srgb(float linear);

#endif
