/* Accumulates the detailed frames of one segment, and summarises their shaders. */
#ifndef PCLK_ANALYSIS_SHADERS_H
#define PCLK_ANALYSIS_SHADERS_H

#include "analysis/entries.h"
#include "analysis/series.h"

/* All zeros is empty. */
typedef struct pclk_shader_columns {
    uint64_t frame_count;
    double total_frame_ns;
    pclk_hash_map columns; /* by node: of shaders, their statistics and the passes that have them */
} pclk_shader_columns;

/* Both return false when out of memory. */
bool pclk_shader_columns_add_frame(pclk_shader_columns *columns, const pclk_nodes *nodes,
                                   const pclk_frame *frame, const pclk_sample *samples);
/* Sets `shaders` and the list of shaders in `group`, whose other metrics must be complete. */
bool pclk_shader_columns_summarise(const pclk_shader_columns *columns, pclk_list_builder *builder,
                                   pclk_group *group);
void pclk_shader_columns_free(pclk_shader_columns *columns);

#endif
