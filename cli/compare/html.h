/* The page that passclock compare --html writes. */
#ifndef PCLK_CLI_COMPARE_HTML_H
#define PCLK_CLI_COMPARE_HTML_H

#include "analysis/compare_gate.h"
#include "util/string_buffer.h"

typedef struct compare_point {
    double seconds, frame_ms;
} compare_point;

/* The frame times of one run. In a long run a point is the slowest of several consecutive frames.
 * All zeros is empty; the owner frees points.items. */
typedef struct compare_plot {
    PCLK_ARRAY(compare_point) points;
    size_t frame_count;
} compare_plot;

/* `run` is classified. Returns false when out of memory. */
bool compare_plot_add(compare_plot *plot, const pclk_run *run, const pclk_frame *frame);

/* `plots` is indexed like the comparison's runs. */
void compare_write_html(pclk_text *text, const pclk_comparison *comparison, const pclk_gate *gate,
                        const compare_plot plots[2][PCLK_COMPARE_MAX_RUNS]);

#endif
