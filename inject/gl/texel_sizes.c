#include "inject/gl/texel_sizes.h"

#include "backends/gl/context.h"

static uint64_t get_component_count(GLenum format)
{
    switch (format) {
    case GL_RGBA:
    case GL_BGRA:
    case GL_RGBA_INTEGER:
    case GL_BGRA_INTEGER:
        return 4;
    case GL_RGB:
    case GL_BGR:
    case GL_RGB_INTEGER:
    case GL_BGR_INTEGER:
        return 3;
    case GL_RG:
    case GL_RG_INTEGER:
    case GL_LUMINANCE_ALPHA:
        return 2;
    default:
        return 1;
    }
}

uint64_t texel_sizes_get_pixel_size(unsigned format, unsigned type)
{
    switch (type) {
    case GL_BYTE:
    case GL_UNSIGNED_BYTE:
        return get_component_count(format);
    case GL_SHORT:
    case GL_UNSIGNED_SHORT:
    case GL_HALF_FLOAT:
        return 2 * get_component_count(format);
    case GL_INT:
    case GL_UNSIGNED_INT:
    case GL_FLOAT:
        return 4 * get_component_count(format);
    case GL_UNSIGNED_SHORT_5_6_5:
    case GL_UNSIGNED_SHORT_5_6_5_REV:
    case GL_UNSIGNED_SHORT_4_4_4_4:
    case GL_UNSIGNED_SHORT_4_4_4_4_REV:
    case GL_UNSIGNED_SHORT_5_5_5_1:
    case GL_UNSIGNED_SHORT_1_5_5_5_REV:
        return 2;
    case GL_UNSIGNED_INT_8_8_8_8:
    case GL_UNSIGNED_INT_8_8_8_8_REV:
    case GL_UNSIGNED_INT_10_10_10_2:
    case GL_UNSIGNED_INT_2_10_10_10_REV:
    case GL_UNSIGNED_INT_24_8:
    case GL_UNSIGNED_INT_10F_11F_11F_REV:
    case GL_UNSIGNED_INT_5_9_9_9_REV:
        return 4;
    case GL_FLOAT_32_UNSIGNED_INT_24_8_REV:
        return 8;
    default:
        return 0;
    }
}

uint64_t texel_sizes_get_texel_size(unsigned internal_format)
{
    switch (internal_format) {
    case GL_R8:
    case GL_R8UI:
    case GL_STENCIL_INDEX8:
        return 1;
    case GL_RG8:
    case GL_R16:
    case GL_R16F:
    case GL_R16UI:
    case GL_RGB565:
    case GL_RGBA4:
    case GL_RGB5_A1:
    case GL_DEPTH_COMPONENT16:
        return 2;
    case GL_RGB8:
    case GL_SRGB8:
    case GL_DEPTH_COMPONENT24:
        return 3;
    case GL_RGBA8:
    case GL_RGBA8UI:
    case GL_SRGB8_ALPHA8:
    case GL_RGB10_A2:
    case GL_R11F_G11F_B10F:
    case GL_RGB9_E5:
    case GL_RG16:
    case GL_RG16F:
    case GL_R32F:
    case GL_R32UI:
    case GL_DEPTH_COMPONENT32F:
    case GL_DEPTH24_STENCIL8:
        return 4;
    case GL_DEPTH32F_STENCIL8:
        return 5;
    case GL_RGB16F:
        return 6;
    case GL_RGBA16:
    case GL_RGBA16F:
    case GL_RG32F:
    case GL_RG32UI:
        return 8;
    case GL_RGB32F:
        return 12;
    case GL_RGBA32F:
    case GL_RGBA32UI:
        return 16;
    default:
        return 0;
    }
}
