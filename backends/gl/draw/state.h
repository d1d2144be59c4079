/* Saves and restores the game's GL state, querying only what the context supports. Each save
 * function also sets the default state that the overlay needs. */
#ifndef PCLK_BACKENDS_GL_DRAW_STATE_H
#define PCLK_BACKENDS_GL_DRAW_STATE_H

#include "backends/gl/context.h"

/* The capabilities that the game had enabled. */
typedef struct pclk_gl_capabilities {
    GLenum names[20];
    size_t count;
} pclk_gl_capabilities;

/* State that affects both a blit and a draw call. */
typedef struct pclk_gl_output_state {
    GLint draw_framebuffer, read_framebuffer;
    pclk_gl_capabilities capabilities;
} pclk_gl_output_state;

void pclk_gl_save_output(const pclk_gl_context *context, pclk_gl_output_state *saved);
void pclk_gl_restore_output(const pclk_gl_context *context, const pclk_gl_output_state *saved);

/* Texture unit 0 and the pixel unpack state. */
typedef struct pclk_gl_texture_state {
    GLint active_unit, texture, sampler, unpack_buffer;
    GLint unpack[5];
} pclk_gl_texture_state;

void pclk_gl_save_texture(const pclk_gl_context *context, pclk_gl_texture_state *saved);
void pclk_gl_restore_texture(const pclk_gl_context *context, const pclk_gl_texture_state *saved);

typedef struct pclk_gl_pipeline_state {
    GLint program, vertex_array, array_buffer, polygon_mode[2];
    GLfloat viewport[4];
    GLboolean colour_mask[4];
    pclk_gl_capabilities capabilities;
} pclk_gl_pipeline_state;

void pclk_gl_save_pipeline(const pclk_gl_context *context, pclk_gl_pipeline_state *saved,
                           GLfloat width, GLfloat height);
void pclk_gl_restore_pipeline(const pclk_gl_context *context, const pclk_gl_pipeline_state *saved);

/* Whether a draw call would change state that cannot be restored: an active query's result,
 * transform feedback, a program flagged for deletion, or its subroutine uniforms. */
bool pclk_gl_draw_has_side_effects(const pclk_gl_context *context);

typedef enum pclk_gl_surface {
    PCLK_GL_SURFACE_NONE,     /* no usable colour attachment */
    PCLK_GL_SURFACE_COPYABLE, /* takes sRGB values, also from a blit */
    PCLK_GL_SURFACE_ENCODED,  /* takes sRGB values */
    PCLK_GL_SURFACE_LINEAR    /* floats, or sRGB whose encoding cannot be turned off */
} pclk_gl_surface;

/* The framebuffer that is bound for drawing, after pclk_gl_save_output. */
pclk_gl_surface pclk_gl_inspect_surface(const pclk_gl_context *context, bool is_window);

/* Whether row 0 of clip space is the top. */
bool pclk_gl_origin_is_upper_left(const pclk_gl_context *context);

#endif
