#include "backends/gl/draw/state.h"

#include "os/os.h"

/* Not in the generated header, which has the core profile only. */
constexpr int POLYGON_STIPPLE = 0x0B42;
constexpr int ALPHA_TEST = 0x0BC0;

constexpr GLenum CLIP_DISTANCE_COUNT = 8;

/* A GL enum, and whether the current context accepts it. */
typedef struct gated_enum {
    GLenum name;
    bool is_supported;
} gated_enum;

static bool has_srgb_write_control(const pclk_gl_context *context)
{
    return !context->is_es || context->gl.EXT_sRGB_write_control;
}

static bool has_indexed_buffers(const pclk_gl_context *context)
{
    return pclk_gl_is_at_least(context, 30, 32);
}

static bool has_viewport_array(const pclk_gl_context *context)
{
    return context->gl.ARB_viewport_array;
}

/* glEnable and glDisable set every draw buffer or viewport, but glIsEnabled reads index 0 only. */
static void set_capability(const pclk_gl_context *context, GLenum name, bool is_enabled)
{
    const GladGLContext *gl = &context->gl;
    if ((name == GL_BLEND && has_indexed_buffers(context)) ||
        (name == GL_SCISSOR_TEST && has_viewport_array(context)))
        (is_enabled ? gl->Enablei : gl->Disablei)(name, 0);
    else
        (is_enabled ? gl->Enable : gl->Disable)(name);
}

static void disable_capability(const pclk_gl_context *context, pclk_gl_capabilities *saved,
                               GLenum name, bool is_supported)
{
    if (is_supported && context->gl.IsEnabled(name)) {
        set_capability(context, name, false);
        saved->names[saved->count++] = name;
    }
}

static void enable_capabilities(const pclk_gl_context *context, const pclk_gl_capabilities *saved)
{
    for (size_t i = 0; i < saved->count; i++)
        set_capability(context, saved->names[i], true);
}

void pclk_gl_save_output(const pclk_gl_context *context, pclk_gl_output_state *saved)
{
    saved->draw_framebuffer = pclk_gl_get_integer(context, GL_DRAW_FRAMEBUFFER_BINDING);
    saved->read_framebuffer = context->version >= 30
                                  ? pclk_gl_get_integer(context, GL_READ_FRAMEBUFFER_BINDING)
                                  : saved->draw_framebuffer;
    saved->capabilities.count = 0;
    disable_capability(context, &saved->capabilities, GL_SCISSOR_TEST, true);
    disable_capability(context, &saved->capabilities, GL_RASTERIZER_DISCARD,
                       context->version >= 30);
    disable_capability(context, &saved->capabilities, GL_FRAMEBUFFER_SRGB,
                       has_srgb_write_control(context));
}

void pclk_gl_restore_output(const pclk_gl_context *context, const pclk_gl_output_state *saved)
{
    enable_capabilities(context, &saved->capabilities);
    context->gl.BindFramebuffer(GL_FRAMEBUFFER, (GLuint)saved->draw_framebuffer);
    if (saved->read_framebuffer != saved->draw_framebuffer)
        context->gl.BindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)saved->read_framebuffer);
}

static const GLenum unpack_parameters[] = {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH,
                                           GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS,
                                           GL_UNPACK_SWAP_BYTES};

/* GLES 2 has only the first parameter, and GLES 3 lacks the last. */
static size_t count_unpack_parameters(const pclk_gl_context *context)
{
    return context->version < 30 ? 1 : PCLK_LENGTH(unpack_parameters) - context->is_es;
}

static void set_texture(const pclk_gl_context *context, const pclk_gl_texture_state *state)
{
    const GladGLContext *gl = &context->gl;
    gl->BindTexture(GL_TEXTURE_2D, (GLuint)state->texture);
    if (gl->BindSampler)
        gl->BindSampler(0, (GLuint)state->sampler);
    if (context->version >= 30)
        gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)state->unpack_buffer);
    for (size_t i = 0; i < count_unpack_parameters(context); i++)
        gl->PixelStorei(unpack_parameters[i], state->unpack[i]);
}

void pclk_gl_save_texture(const pclk_gl_context *context, pclk_gl_texture_state *saved)
{
    *saved =
        (pclk_gl_texture_state){.active_unit = pclk_gl_get_integer(context, GL_ACTIVE_TEXTURE)};
    context->gl.ActiveTexture(GL_TEXTURE0);
    saved->texture = pclk_gl_get_integer(context, GL_TEXTURE_BINDING_2D);
    if (context->gl.BindSampler)
        saved->sampler = pclk_gl_get_integer(context, GL_SAMPLER_BINDING);
    if (context->version >= 30)
        saved->unpack_buffer = pclk_gl_get_integer(context, GL_PIXEL_UNPACK_BUFFER_BINDING);
    for (size_t i = 0; i < count_unpack_parameters(context); i++)
        saved->unpack[i] = pclk_gl_get_integer(context, unpack_parameters[i]);
    set_texture(context, &(pclk_gl_texture_state){.unpack = {4}});
}

void pclk_gl_restore_texture(const pclk_gl_context *context, const pclk_gl_texture_state *saved)
{
    set_texture(context, saved);
    context->gl.ActiveTexture((GLenum)saved->active_unit);
}

static void set_raster(const pclk_gl_context *context, const pclk_gl_pipeline_state *state)
{
    const GladGLContext *gl = &context->gl;
    const GLfloat *box = state->viewport;
    if (has_viewport_array(context))
        gl->ViewportIndexedfv(0, box);
    else
        gl->Viewport((GLint)box[0], (GLint)box[1], (GLsizei)box[2], (GLsizei)box[3]);

    const GLboolean *mask = state->colour_mask;
    if (has_indexed_buffers(context))
        gl->ColorMaski(0, mask[0], mask[1], mask[2], mask[3]);
    else
        gl->ColorMask(mask[0], mask[1], mask[2], mask[3]);

    if (context->is_es)
        return;
    if (context->has_fixed_function && state->polygon_mode[0] != state->polygon_mode[1]) {
        gl->PolygonMode(GL_FRONT, (GLenum)state->polygon_mode[0]);
        gl->PolygonMode(GL_BACK, (GLenum)state->polygon_mode[1]);
    } else {
        gl->PolygonMode(GL_FRONT_AND_BACK, (GLenum)state->polygon_mode[0]);
    }
}

void pclk_gl_save_pipeline(const pclk_gl_context *context, pclk_gl_pipeline_state *saved,
                           GLfloat width, GLfloat height)
{
    const GladGLContext *gl = &context->gl;
    const pclk_gl_pipeline_state defaults = {.polygon_mode = {GL_FILL, GL_FILL},
                                             .viewport = {0, 0, width, height},
                                             .colour_mask = {GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE}};
    *saved = defaults;
    saved->program = pclk_gl_get_integer(context, GL_CURRENT_PROGRAM);
    saved->vertex_array = pclk_gl_get_integer(context, GL_VERTEX_ARRAY_BINDING);
    saved->array_buffer = pclk_gl_get_integer(context, GL_ARRAY_BUFFER_BINDING);
    gl->GetFloatv(GL_VIEWPORT, saved->viewport);
    gl->GetBooleanv(GL_COLOR_WRITEMASK, saved->colour_mask);
    if (!context->is_es)
        gl->GetIntegerv(GL_POLYGON_MODE, saved->polygon_mode);
    const gated_enum capabilities[] = {{GL_BLEND, true},
                                       {GL_CULL_FACE, true},
                                       {GL_DEPTH_TEST, true},
                                       {GL_STENCIL_TEST, true},
                                       {GL_DITHER, true},
                                       {GL_SAMPLE_COVERAGE, true},
                                       {GL_SAMPLE_MASK, pclk_gl_is_at_least(context, 32, 31)},
                                       {GL_COLOR_LOGIC_OP, !context->is_es},
                                       {GL_POLYGON_SMOOTH, !context->is_es},
                                       {GL_DEPTH_BOUNDS_TEST_EXT, gl->EXT_depth_bounds_test},
                                       {POLYGON_STIPPLE, context->has_fixed_function},
                                       {ALPHA_TEST, context->has_fixed_function}};
    static_assert(PCLK_LENGTH(capabilities) + CLIP_DISTANCE_COUNT <=
                  PCLK_LENGTH(saved->capabilities.names));
    for (size_t i = 0; i < PCLK_LENGTH(capabilities); i++)
        disable_capability(context, &saved->capabilities, capabilities[i].name,
                           capabilities[i].is_supported);
    for (GLenum i = 0; i < CLIP_DISTANCE_COUNT; i++)
        disable_capability(context, &saved->capabilities, GL_CLIP_DISTANCE0 + i,
                           !context->is_es || gl->EXT_clip_cull_distance);
    set_raster(context, &defaults);
}

void pclk_gl_restore_pipeline(const pclk_gl_context *context, const pclk_gl_pipeline_state *saved)
{
    const GladGLContext *gl = &context->gl;
    set_raster(context, saved);
    enable_capabilities(context, &saved->capabilities);
    gl->UseProgram((GLuint)saved->program);
    (gl->BindVertexArray ? gl->BindVertexArray
                         : gl->BindVertexArrayOES)((GLuint)saved->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)saved->array_buffer);
}

static bool has_active_query(const pclk_gl_context *context)
{
    const bool has_statistics = context->gl.ARB_pipeline_statistics_query;
    const gated_enum queries[] = {
        {GL_SAMPLES_PASSED, !context->is_es},
        {GL_ANY_SAMPLES_PASSED, pclk_gl_is_at_least(context, 33, 30)},
        {GL_ANY_SAMPLES_PASSED_CONSERVATIVE, pclk_gl_is_at_least(context, 43, 30)},
        {GL_PRIMITIVES_GENERATED, pclk_gl_is_at_least(context, 30, 32)},
        {GL_VERTICES_SUBMITTED_ARB, has_statistics},
        {GL_PRIMITIVES_SUBMITTED_ARB, has_statistics},
        {GL_VERTEX_SHADER_INVOCATIONS_ARB, has_statistics},
        {GL_CLIPPING_INPUT_PRIMITIVES_ARB, has_statistics},
        {GL_CLIPPING_OUTPUT_PRIMITIVES_ARB, has_statistics},
        {GL_FRAGMENT_SHADER_INVOCATIONS_ARB, has_statistics}};
    GLint active = 0;
    for (size_t i = 0; i < PCLK_LENGTH(queries) && !active; i++)
        if (queries[i].is_supported)
            context->gl.GetQueryiv(queries[i].name, GL_CURRENT_QUERY, &active);
    return active != 0;
}

static bool is_program_pinned(const pclk_gl_context *context)
{
    const GladGLContext *gl = &context->gl;
    const GLuint program = (GLuint)pclk_gl_get_integer(context, GL_CURRENT_PROGRAM);
    GLint found = 0;
    if (program)
        gl->GetProgramiv(program, GL_DELETE_STATUS, &found);
    if (!program || !gl->ARB_shader_subroutine)
        return found != 0;
    static const GLenum stages[] = {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER};
    for (size_t i = 0; i < PCLK_LENGTH(stages) && !found; i++)
        gl->GetProgramStageiv(program, stages[i], GL_ACTIVE_SUBROUTINE_UNIFORMS, &found);
    return found != 0;
}

bool pclk_gl_draw_has_side_effects(const pclk_gl_context *context)
{
    const bool can_query_feedback =
        pclk_gl_is_at_least(context, 40, 30) || context->gl.ARB_transform_feedback2;
    return (can_query_feedback && pclk_gl_get_integer(context, GL_TRANSFORM_FEEDBACK_ACTIVE)) ||
           has_active_query(context) || is_program_pinned(context);
}

static GLint get_attachment_parameter(const pclk_gl_context *context, GLenum attachment,
                                      GLenum name)
{
    GLint value = 0;
    context->gl.GetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment, name, &value);
    return value;
}

pclk_gl_surface pclk_gl_inspect_surface(const pclk_gl_context *context, bool is_window)
{
    if (context->gl.CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return PCLK_GL_SURFACE_NONE;
    if (context->version < 30)
        return PCLK_GL_SURFACE_ENCODED;

    GLenum colour = (GLenum)pclk_gl_get_integer(context, GL_DRAW_BUFFER0);
    if (colour != GL_NONE && is_window && !context->is_es)
        colour = pclk_gl_get_integer(context, GL_DOUBLEBUFFER) ? GL_BACK_LEFT : GL_FRONT_LEFT;
    if (colour == GL_NONE ||
        get_attachment_parameter(context, colour, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_NONE)
        return PCLK_GL_SURFACE_NONE;

    const GLint type =
        get_attachment_parameter(context, colour, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
    if (type == GL_INT || type == GL_UNSIGNED_INT)
        return PCLK_GL_SURFACE_NONE;
    if (type == GL_FLOAT ||
        (!has_srgb_write_control(context) &&
         get_attachment_parameter(context, colour, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) ==
             GL_SRGB))
        return PCLK_GL_SURFACE_LINEAR;
    return pclk_gl_get_integer(context, GL_SAMPLE_BUFFERS) ? PCLK_GL_SURFACE_ENCODED
                                                           : PCLK_GL_SURFACE_COPYABLE;
}

bool pclk_gl_origin_is_upper_left(const pclk_gl_context *context)
{
    return (context->gl.ARB_clip_control || context->gl.EXT_clip_control) &&
           pclk_gl_get_integer(context, GL_CLIP_ORIGIN) == GL_UPPER_LEFT;
}
