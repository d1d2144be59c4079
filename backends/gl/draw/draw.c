/* On hardware the quads are drawn with a shader. On a software driver, or when a draw call would
 * have side effects on the game, they are rasterised on the CPU and the result is blitted. */
#include "backends/gl/draw/draw.h"

#include "backends/gl/draw/state.h"
#include "gpu/strategy.h"
#include "os/os.h"
#include "overlay/paint.h"

#include <stdlib.h>
#include <string.h>

typedef struct quad_objects {
    GLuint program, vertex_array, vertices, atlas;
    GLint scale_location, style_location;
    const pclk_font *font;
    uint64_t serial;
} quad_objects;

typedef struct blit_objects {
    GLuint texture, framebuffer;
    int width, height;
    uint32_t *pixels; /* width * height elements */
    pclk_paint_cache paint_cache;
} blit_objects;

struct pclk_gl_overlay_renderer {
    const pclk_gl_context *context;
    pclk_diags *diags;
    bool is_software, failed;
    quad_objects quads;
    blit_objects blit;
    pclk_vertex vertices[PCLK_MAX_VERTICES]; /* unused pages are never touched */
};

static const char vertex_source[] =
    "uniform vec4 scale;\n" /* from pixels to clip space, and from texels to the unit square */
    "attribute vec4 vertex;\n"
    "attribute vec4 rgba;\n"
    "varying vec2 texel;\n"
    "varying vec3 colour;\n"
    "void main() {\n"
    "    gl_Position = vec4(vertex.xy * scale.xy - sign(scale.xy), 0.0, 1.0);\n"
    "    texel = vertex.zw * scale.zw;\n"
    "    colour = rgba.rgb;\n"
    "}\n";

static const char fragment_source[] =
    "uniform sampler2D atlas;\n"
    "uniform vec4 style;\n" /* the panel's colour, and 1 for a linear target */
    "varying vec2 texel;\n"
    "varying vec3 colour;\n"
    "void main() {\n"
    "    vec3 srgb = mix(style.rgb, colour, texture2D(atlas, texel).r);\n"
    "    vec3 linear = mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)),\n"
    "                      step(0.04045, srgb));\n"
    "    result = vec4(mix(srgb, linear, style.a), 1.0);\n"
    "}\n";

static void report_failure(pclk_gl_overlay_renderer *renderer, const char *message)
{
    renderer->failed = true;
    pclk_diag_report(renderer->diags, PCLK_DIAG_OVERLAY_FAILED, message);
}

static void attach_shader(const pclk_gl_context *context, GLuint program, GLenum stage,
                          const char *body)
{
    const GladGLContext *gl = &context->gl;
    const char *version = context->version >= 32 ? "#version 150\n" : "#version 130\n";
    const char *names = stage == GL_VERTEX_SHADER
                            ? "#define attribute in\n#define varying out\n"
                            : "#define varying in\n#define texture2D texture\nout vec4 result;\n";
    if (context->is_es && context->version >= 30) {
        version = "#version 300 es\nprecision highp float;\n";
    } else if (context->is_es) {
        version = "#version 100\n#ifdef GL_FRAGMENT_PRECISION_HIGH\nprecision highp float;\n"
                  "#else\nprecision mediump float;\n#endif\n";
        names = "#define result gl_FragColor\n";
    }
    const GLuint shader = gl->CreateShader(stage);
    if (!shader)
        return;
    gl->ShaderSource(shader, 3, (const char *const[]){version, names, body}, nullptr);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
}

/* Leaves the texture bound. */
static GLuint create_texture(const pclk_gl_context *context)
{
    const GladGLContext *gl = &context->gl;
    /* Legacy games choose their own texture names from 1 up, which a generated name would clash
     * with. */
    GLuint texture = 1 << 18;
    if (context->has_fixed_function)
        while (gl->IsTexture(texture))
            texture++;
    else
        gl->GenTextures(1, &texture);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

static void bind_vertices(const GladGLContext *gl, const quad_objects *quads)
{
    (gl->BindVertexArray ? gl->BindVertexArray : gl->BindVertexArrayOES)(quads->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, quads->vertices);
}

static bool create_quad_objects(const pclk_gl_context *context, quad_objects *quads)
{
    const GladGLContext *gl = &context->gl;
    quads->program = gl->CreateProgram();
    if (!quads->program)
        return false;
    attach_shader(context, quads->program, GL_VERTEX_SHADER, vertex_source);
    attach_shader(context, quads->program, GL_FRAGMENT_SHADER, fragment_source);
    gl->BindAttribLocation(quads->program, 0, "vertex");
    gl->BindAttribLocation(quads->program, 1, "rgba");
    gl->LinkProgram(quads->program);
    GLint linked = GL_FALSE;
    gl->GetProgramiv(quads->program, GL_LINK_STATUS, &linked);
    if (!linked)
        return false;
    quads->scale_location = gl->GetUniformLocation(quads->program, "scale");
    quads->style_location = gl->GetUniformLocation(quads->program, "style");
    quads->atlas = create_texture(context);

    (gl->GenVertexArrays ? gl->GenVertexArrays : gl->GenVertexArraysOES)(1, &quads->vertex_array);
    gl->GenBuffers(1, &quads->vertices);
    bind_vertices(gl, quads);
    gl->EnableVertexAttribArray(0);
    gl->EnableVertexAttribArray(1);
    gl->VertexAttribPointer(0, 4, GL_SHORT, GL_FALSE, sizeof(pclk_vertex), nullptr);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes the offset as a pointer */
    const void *colour_offset = (const void *)offsetof(pclk_vertex, rgba);
    gl->VertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(pclk_vertex), colour_offset);
    return true;
}

static void upload_quads(pclk_gl_overlay_renderer *renderer, const pclk_quad_list *list)
{
    const GladGLContext *gl = &renderer->context->gl;
    quad_objects *quads = &renderer->quads;
    if (quads->font != list->font) {
        const bool has_red = renderer->context->version >= 30;
        gl->TexImage2D(GL_TEXTURE_2D, 0, has_red ? GL_R8 : GL_LUMINANCE, PCLK_ATLAS_WIDTH,
                       (GLsizei)list->font->atlas_height, 0, has_red ? GL_RED : GL_LUMINANCE,
                       GL_UNSIGNED_BYTE, list->font->atlas);
        quads->font = list->font;
    }
    if (quads->serial != list->serial) {
        const size_t count = pclk_quads_to_vertices(list, renderer->vertices);
        gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof(pclk_vertex)),
                       renderer->vertices, GL_DYNAMIC_DRAW);
        quads->serial = list->serial;
    }
}

static void draw_quads(pclk_gl_overlay_renderer *renderer, const pclk_quad_list *list,
                       bool is_linear)
{
    const pclk_gl_context *context = renderer->context;
    const GladGLContext *gl = &context->gl;
    const quad_objects *quads = &renderer->quads;
    const GLfloat width = (GLfloat)list->target_width;
    const GLfloat height = (GLfloat)list->target_height;
    pclk_gl_texture_state texture;
    pclk_gl_pipeline_state pipeline;
    pclk_gl_save_texture(context, &texture);
    pclk_gl_save_pipeline(context, &pipeline, width, height);

    if (quads->program || create_quad_objects(context, &renderer->quads)) {
        gl->UseProgram(quads->program);
        gl->BindTexture(GL_TEXTURE_2D, quads->atlas);
        bind_vertices(gl, quads);
        upload_quads(renderer, list);
        gl->Uniform4f(quads->scale_location, 2 / width,
                      (pclk_gl_origin_is_upper_left(context) ? 2.0F : -2.0F) / height,
                      1.0F / PCLK_ATLAS_WIDTH, 1.0F / (GLfloat)list->font->atlas_height);
        gl->Uniform4f(quads->style_location, pclk_get_channel(PCLK_COLOUR_PANEL, 0),
                      pclk_get_channel(PCLK_COLOUR_PANEL, 1),
                      pclk_get_channel(PCLK_COLOUR_PANEL, 2), is_linear);
        gl->DrawArrays(GL_TRIANGLES, 0, (GLsizei)(list->count * PCLK_QUAD_VERTICES));
    } else {
        report_failure(renderer, "GL_LINK_STATUS of its program is GL_FALSE");
    }
    pclk_gl_restore_pipeline(context, &pipeline);
    pclk_gl_restore_texture(context, &texture);
}

/* A software driver's window is top-down BGRA, so a blit from a texture in that layout is a plain
 * copy. `blit->framebuffer` must be bound for reading. */
static void upload_panel(pclk_gl_overlay_renderer *renderer, const pclk_quad_list *list)
{
    const pclk_gl_context *context = renderer->context;
    const GladGLContext *gl = &context->gl;
    blit_objects *blit = &renderer->blit;
    const bool is_bgra =
        renderer->is_software && (!context->is_es || gl->EXT_texture_format_BGRA8888);
    const GLenum format = is_bgra ? GL_BGRA : GL_RGBA;
    const pclk_rect *panel = &list->panel;

    if (blit->texture)
        gl->BindTexture(GL_TEXTURE_2D, blit->texture);
    else
        blit->texture = create_texture(context);
    if (panel->width > blit->width || panel->height > blit->height) {
        blit->width = PCLK_MAX(blit->width, panel->width);
        blit->height = PCLK_MAX(blit->height, panel->height);
        blit->paint_cache.serial = 0;
        free(blit->pixels);
        blit->pixels = malloc((size_t)blit->width * (size_t)blit->height * sizeof *blit->pixels);
        gl->TexImage2D(GL_TEXTURE_2D, 0, context->is_es ? (GLint)format : GL_RGBA, blit->width,
                       blit->height, 0, format, GL_UNSIGNED_BYTE, nullptr);
        gl->FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                                 blit->texture, 0);
        if (!blit->pixels ||
            gl->CheckFramebufferStatus(GL_READ_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
            report_failure(renderer, "its texture could not be created");
            return;
        }
    }
    pclk_paint_panel(&blit->paint_cache, list, is_bgra ? PCLK_PIXELS_BGRA : PCLK_PIXELS_RGBA,
                     blit->pixels);
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, panel->width);
    pclk_rect area;
    for (int cursor = 0; pclk_paint_get_dirty_rect(&blit->paint_cache, &cursor, &area);)
        gl->TexSubImage2D(GL_TEXTURE_2D, 0, area.x, area.y, area.width, area.height, format,
                          GL_UNSIGNED_BYTE,
                          &blit->pixels[(ptrdiff_t)area.y * panel->width + area.x]);
}

static void blit_panel(pclk_gl_overlay_renderer *renderer, const pclk_quad_list *list)
{
    const GladGLContext *gl = &renderer->context->gl;
    if (!renderer->blit.framebuffer)
        gl->GenFramebuffers(1, &renderer->blit.framebuffer);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, renderer->blit.framebuffer);
    if (renderer->blit.paint_cache.serial != list->serial) {
        pclk_gl_texture_state texture;
        pclk_gl_save_texture(renderer->context, &texture);
        upload_panel(renderer, list);
        pclk_gl_restore_texture(renderer->context, &texture);
    }
    const pclk_rect *panel = &list->panel;
    const int top = (int)list->target_height - panel->y;
    if (!renderer->failed)
        gl->BlitFramebuffer(0, 0, panel->width, panel->height, panel->x, top,
                            panel->x + panel->width, top - panel->height, GL_COLOR_BUFFER_BIT,
                            GL_NEAREST);
}

void pclk_gl_overlay_draw(pclk_gl_overlay_renderer *renderer, const pclk_canvas *canvas,
                          pclk_gl_target target)
{
    const pclk_gl_context *context = renderer->context;
    const pclk_quad_list *list = pclk_canvas_get_quads(canvas);
    if (renderer->failed || !list->count)
        return;
    pclk_gl_output_state output;
    pclk_gl_save_output(context, &output);
    if (target == PCLK_GL_TARGET_WINDOW && output.draw_framebuffer)
        context->gl.BindFramebuffer(GL_FRAMEBUFFER, 0);

    const pclk_gl_surface surface = pclk_gl_inspect_surface(
        context, target == PCLK_GL_TARGET_WINDOW || !output.draw_framebuffer);
    const bool can_copy = surface == PCLK_GL_SURFACE_COPYABLE;
    if (surface == PCLK_GL_SURFACE_NONE)
        pclk_diag_report(
            renderer->diags, PCLK_DIAG_OVERLAY_FAILED,
            "the framebuffer is incomplete or has no float or normalised colour buffer");
    else if (!(can_copy && renderer->is_software) && !pclk_gl_draw_has_side_effects(context))
        draw_quads(renderer, list, surface == PCLK_GL_SURFACE_LINEAR);
    else if (can_copy)
        blit_panel(renderer, list);
    else
        pclk_diag_report(
            renderer->diags, PCLK_DIAG_OVERLAY_FAILED,
            "a draw call would affect an active query, transform feedback or the current program");
    pclk_gl_restore_output(context, &output);
}

pclk_gl_overlay_renderer *pclk_gl_overlay_create(const pclk_gl_context *context, pclk_diags *diags)
{
    if (context->version < 30 && !(context->is_es && context->gl.OES_vertex_array_object)) {
        pclk_diag_report(diags, PCLK_DIAG_OVERLAY_FAILED,
                         "it needs GL 3.0, GLES 3.0, or GLES 2.0 with vertex array objects");
        return nullptr;
    }
    pclk_gl_overlay_renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        pclk_diag_report(diags, PCLK_DIAG_OUT_OF_MEMORY, "for the overlay");
        return nullptr;
    }
    const char *name = (const char *)context->gl.GetString(GL_RENDERER);
    renderer->context = context;
    renderer->diags = diags;
    renderer->is_software = name && pclk_gpu_is_software(name);
    return renderer;
}

void pclk_gl_overlay_destroy(pclk_gl_overlay_renderer *renderer, bool context_is_current)
{
    if (!renderer)
        return;
    if (context_is_current) {
        const GladGLContext *gl = &renderer->context->gl;
        gl->DeleteProgram(renderer->quads.program);
        (gl->DeleteVertexArrays ? gl->DeleteVertexArrays
                                : gl->DeleteVertexArraysOES)(1, &renderer->quads.vertex_array);
        gl->DeleteBuffers(1, &renderer->quads.vertices);
        gl->DeleteFramebuffers(1, &renderer->blit.framebuffer);
        gl->DeleteTextures(2, (const GLuint[]){renderer->quads.atlas, renderer->blit.texture});
    }
    free(renderer->blit.pixels);
    free(renderer);
}
