/* Finds the loading period at the start of a sequence of frames. Never allocates. */
#ifndef PCLK_ANALYSIS_LOADING_H
#define PCLK_ANALYSIS_LOADING_H

#include <stddef.h>

/* Whether `frame_ns` is at least 2.5 times `typical_ns`, and at least 4 ms longer. */
static inline bool pclk_is_long_frame(double frame_ns, double typical_ns)
{
    return frame_ns >= 2.5 * typical_ns && frame_ns >= typical_ns + 4e6;
}

/* Returns the number of leading frames that are loading: those up to the last long frame before the
 * frame time reaches its steady state. `frame_ns` has `frame_count` frame times in order, all under
 * the same conditions. */
size_t pclk_count_loading_frames(const float *frame_ns, size_t frame_count);

#endif
