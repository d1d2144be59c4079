/* The scene in OpenGL 3.3. passclock's part is the pclk_gl calls and the present phase. */
#include "common/renderer.h"

#define GLAD_GL_IMPLEMENTATION
#include "glsl_sources.h"
#include "sample-glad.h"

#include <passclock/gl.h>

#include <stdlib.h>

const char renderer_name[] = "OpenGL";

typedef struct target {
    GLuint framebuffer, colour, depth;
    int width, height;
} target;

struct renderer {
    SDL_Window *window;
    SDL_GLContext context;
    pclk_gl *timer;
    bool has_debug_groups;

    GLuint shadow, geometry, bloom_horizontal, bloom_vertical, composite; /* programs */
    target shadow_map, scene, bloom[2];
    uint32_t vertex_count, caster_vertex_count;
};

/* A debug group of the same name shows the pass to debuggers, and to `passclock run`. */
static void begin_pass(const renderer *r, const char *name)
{
    if (r->has_debug_groups)
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
    pclk_gl_pass_begin(r->timer, name);
}

static void end_pass(const renderer *r)
{
    pclk_gl_pass_end(r->timer);
    if (r->has_debug_groups)
        glPopDebugGroup();
}

static void attach_shader(GLuint program, GLenum stage, const char *body)
{
    const char *const parts[] = {"#version 330 core\n", common_glsl, body};
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, parts, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static bool link_program(GLuint *program, const char *vertex, const char *fragment)
{
    *program = glCreateProgram();
    attach_shader(*program, GL_VERTEX_SHADER, vertex);
    attach_shader(*program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(*program);

    GLint linked = GL_FALSE;
    glGetProgramiv(*program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[512] = "";
        glGetProgramInfoLog(*program, sizeof log, nullptr, log);
        SDL_SetError("a shader failed to build: %s", log);
        return false;
    }
    glUseProgram(*program);
    glUniform1i(glGetUniformLocation(*program, "bloom"), 1);
    return true;
}

static GLuint attach_texture(const target *t, GLenum attachment, GLint format, GLenum channels)
{
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, format, t->width, t->height, 0, channels, GL_UNSIGNED_BYTE,
                 nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    if (channels == GL_DEPTH_COMPONENT)
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
    return texture;
}

/* `buffers` has GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT or both. */
static bool resize_target(target *t, int width, int height, GLbitfield buffers)
{
    if (t->width == width && t->height == height)
        return true;
    glDeleteFramebuffers(1, &t->framebuffer);
    glDeleteTextures(2, (GLuint[]){t->colour, t->depth});

    *t = (target){.width = width, .height = height};
    glGenFramebuffers(1, &t->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, t->framebuffer);
    if (buffers & GL_DEPTH_BUFFER_BIT)
        t->depth =
            attach_texture(t, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT);
    if (buffers & GL_COLOR_BUFFER_BIT) {
        t->colour = attach_texture(t, GL_COLOR_ATTACHMENT0, GL_RGBA8, GL_RGBA);
    } else {
        glDrawBuffer(GL_NONE);
        glReadBuffer(GL_NONE);
    }
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE)
        return true;
    SDL_SetError("cannot create a %dx%d render target", width, height);
    return false;
}

static bool resize_targets(renderer *r, int width, int height)
{
    const int shadow_size = get_shadow_map_size(width);
    return resize_target(&r->shadow_map, shadow_size, shadow_size, GL_DEPTH_BUFFER_BIT) &&
           resize_target(&r->scene, width, height, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT) &&
           resize_target(&r->bloom[0], get_bloom_size(width), get_bloom_size(height),
                         GL_COLOR_BUFFER_BIT) &&
           resize_target(&r->bloom[1], get_bloom_size(width), get_bloom_size(height),
                         GL_COLOR_BUFFER_BIT);
}

/* The vertex array and both buffers remain bound permanently. */
static void upload_mesh(renderer *r, const scene_mesh *mesh)
{
    GLuint vertex_array, buffers[2];
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glGenBuffers(2, buffers);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffers[0]);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ARRAY_BUFFER, sizeof mesh->vertices, mesh->vertices, GL_STATIC_DRAW);

    const GLsizei stride = sizeof(scene_vertex);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, stride, &((scene_vertex *)0)->position);
    glVertexAttribPointer(1, 3, GL_FLOAT, GL_FALSE, stride, &((scene_vertex *)0)->normal);
    glVertexAttribPointer(2, 1, GL_FLOAT, GL_FALSE, stride, &((scene_vertex *)0)->object);
    for (GLuint attribute = 0; attribute < 3; attribute++)
        glEnableVertexAttribArray(attribute);
    r->vertex_count = mesh->vertex_count;
    r->caster_vertex_count = mesh->caster_vertex_count;
}

static GLADapiproc load_function(const char *name)
{
    GLADapiproc function;
    *(void **)&function = SDL_GL_GetProcAddress(name);
    return function;
}

static bool init_renderer(renderer *r, const scene_mesh *mesh)
{
    r->context = SDL_GL_CreateContext(r->window);
    if (!r->context)
        return false;
    if (!gladLoadGL(load_function)) {
        SDL_SetError("cannot load OpenGL 3.3");
        return false;
    }
    r->has_debug_groups = GLAD_GL_KHR_debug;
    r->timer = pclk_gl_create(&(pclk_gl_desc){.get_proc = SDL_GL_GetProcAddress});

    upload_mesh(r, mesh);
    glEnable(GL_CULL_FACE);
    glEnable(GL_DEPTH_TEST);
    return link_program(&r->shadow, shadow_vert, shadow_frag) &&
           link_program(&r->geometry, geometry_vert, geometry_frag) &&
           link_program(&r->bloom_horizontal, screen_vert, bloom_horizontal_frag) &&
           link_program(&r->bloom_vertical, screen_vert, bloom_vertical_frag) &&
           link_program(&r->composite, screen_vert, composite_frag);
}

renderer *renderer_create(const char *title, int width, int height, Uint32 window_flags,
                          const scene_mesh *mesh)
{
    renderer *r = calloc(1, sizeof *r);
    if (!r) {
        SDL_OutOfMemory();
        return nullptr;
    }
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_DEPTH_SIZE, 0);
    r->window = SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width,
                                 height, window_flags | SDL_WINDOW_OPENGL);
    if (r->window && init_renderer(r, mesh))
        return r;
    renderer_destroy(r);
    return nullptr;
}

void renderer_destroy(renderer *r)
{
    if (!r)
        return;
    pclk_gl_destroy(r->timer);
    if (r->context)
        SDL_GL_DeleteContext(r->context); /* also deletes its objects */
    if (r->window)
        SDL_DestroyWindow(r->window);
    free(r);
}

SDL_Window *renderer_get_window(const renderer *r)
{
    return r->window;
}

pclk_present_mode renderer_set_vsync([[maybe_unused]] renderer *r, bool vsync)
{
    SDL_GL_SetSwapInterval(vsync);
    return SDL_GL_GetSwapInterval() ? PCLK_PRESENT_VSYNC : PCLK_PRESENT_IMMEDIATE;
}

void renderer_finish(renderer *r)
{
    glFinish();
    pclk_gl_collect(r->timer);
}

static void draw_into(const target *t, GLuint program, GLuint source, uint32_t vertices)
{
    glBindFramebuffer(GL_FRAMEBUFFER, t->framebuffer);
    glViewport(0, 0, t->width, t->height);
    if (t->depth)
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glUseProgram(program);
    glBindTexture(GL_TEXTURE_2D, source);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)vertices);
    count_draw(vertices);
}

static void draw_passes(const renderer *r, int width, int height)
{
    begin_pass(r, "shadow");
    draw_into(&r->shadow_map, r->shadow, 0, r->caster_vertex_count);
    end_pass(r);

    begin_pass(r, "geometry");
    draw_into(&r->scene, r->geometry, r->shadow_map.depth, r->vertex_count);
    end_pass(r);

    begin_pass(r, "post");
    begin_pass(r, "bloom");
    draw_into(&r->bloom[0], r->bloom_horizontal, r->scene.colour, 3);
    draw_into(&r->bloom[1], r->bloom_vertical, r->bloom[0].colour, 3);
    end_pass(r);

    begin_pass(r, "composite");
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, r->bloom[1].colour);
    glActiveTexture(GL_TEXTURE0);
    draw_into(&(target){.width = width, .height = height}, r->composite, r->scene.colour, 3);
    end_pass(r);
    end_pass(r);
}

static SDL_Surface *read_window(int width, int height)
{
    SDL_Surface *copy =
        SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_RGBA32);
    for (int y = 0; copy && y < height; y++)
        glReadPixels(0, height - 1 - y, width, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                     (Uint8 *)copy->pixels + (ptrdiff_t)y * copy->pitch);
    return copy;
}

bool renderer_draw(renderer *r, const scene_uniforms *uniforms, int width, int height,
                   SDL_Surface **screenshot)
{
    if (!resize_targets(r, width, height))
        return false;
    glBufferData(GL_UNIFORM_BUFFER, sizeof *uniforms, uniforms, GL_STREAM_DRAW);
    draw_passes(r, width, height);
    pclk_gl_draw_overlay(r->timer, width, height);
    if (screenshot)
        *screenshot = read_window(width, height);

    pclk_phase_begin(PCLK_PHASE_PRESENT);
    SDL_GL_SwapWindow(r->window);
    pclk_phase_end(PCLK_PHASE_PRESENT);
    return true;
}
