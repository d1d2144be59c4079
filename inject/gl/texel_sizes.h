/* The sizes of GL's image data, in bytes. 0 stands for a format that is unknown. */
#ifndef PCLK_INJECT_GL_TEXEL_SIZES_H
#define PCLK_INJECT_GL_TEXEL_SIZES_H

#include <stdint.h>

/* Of one pixel in the game's memory. */
uint64_t texel_sizes_get_pixel_size(unsigned format, unsigned type);

/* Of one texel or sample, without any padding or compression that the driver applies. */
uint64_t texel_sizes_get_texel_size(unsigned internal_format);

/* GL rejects a negative size. */
static inline uint64_t texel_sizes_clamp_size(int64_t size)
{
    return size > 0 ? (uint64_t)size : 0;
}

#endif
