#include "tests/gl/headless.h"

#include "tests/support/support.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <stdlib.h>

void *headless_gl_get_proc(const char *name)
{
    const union {
        void (*function)(void);
        void *object;
    } address = {eglGetProcAddress(name)};
    return address.object;
}

static EGLenum get_egl_api(bool is_es)
{
    return is_es ? EGL_OPENGL_ES_API : EGL_OPENGL_API;
}

static EGLContext create_context(EGLDisplay display, EGLConfig config, headless_api api)
{
    static const EGLint attributes[][7] = {
        [HEADLESS_CORE] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                           EGL_CONTEXT_OPENGL_PROFILE_MASK, EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                           EGL_NONE},
        [HEADLESS_COMPATIBILITY] = {EGL_NONE},
        [HEADLESS_GLES] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE}};
    eglBindAPI(get_egl_api(api == HEADLESS_GLES));
    return eglCreateContext(display, config, EGL_NO_CONTEXT, attributes[api]);
}

headless_gl *headless_gl_open(headless_api api, int width, int height)
{
    const EGLint config_attributes[][2] = {
        {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT},
        {EGL_RENDERABLE_TYPE, api == HEADLESS_GLES ? EGL_OPENGL_ES2_BIT : EGL_OPENGL_BIT},
        {EGL_RED_SIZE, 8},
        {EGL_ALPHA_SIZE, 8},
        {EGL_DEPTH_SIZE, 24},
        {EGL_STENCIL_SIZE, 8},
        {EGL_NONE, EGL_NONE}};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
    EGLConfig config = nullptr;
    EGLint config_count = 0;
    if (!eglInitialize(display, nullptr, nullptr) ||
        !eglChooseConfig(display, (const EGLint *)config_attributes, &config, 1, &config_count) ||
        !config_count)
        skip_for_missing_dependency("a surfaceless EGL display");
    EGLContext context = create_context(display, config, api);
    if (!context)
        skip_for_missing_dependency("a GL context");

    headless_gl *headless = calloc(1, sizeof *headless);
    assert_non_null(headless);
    const EGLint size[] = {EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE};
    *headless = (headless_gl){.context.is_es = api == HEADLESS_GLES,
                              .egl_display = display,
                              .egl_surface = eglCreatePbufferSurface(display, config, size),
                              .egl_context = context};
    headless_gl_make_current(headless);
    assert_true(pclk_gl_context_load(&headless->context,
                                     &(pclk_gl_desc){.get_function = eglGetProcAddress}));
    return headless;
}

void headless_gl_make_current(const headless_gl *headless)
{
    eglBindAPI(get_egl_api(headless->context.is_es));
    assert_true(eglMakeCurrent(headless->egl_display, headless->egl_surface, headless->egl_surface,
                               headless->egl_context));
}

void headless_gl_release(const headless_gl *headless)
{
    eglMakeCurrent(headless->egl_display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
}

void headless_gl_close(headless_gl *headless)
{
    if (eglGetCurrentContext() == headless->egl_context)
        headless_gl_release(headless);
    eglDestroyContext(headless->egl_display, headless->egl_context);
    eglDestroySurface(headless->egl_display, headless->egl_surface);
    free(headless);
}

static void attach_shader(const pclk_gl_context *context, GLuint program, GLenum stage,
                          const char *source)
{
    const GladGLContext *gl = &context->gl;
    const char *parts[] = {
        context->is_es ? "#version 300 es\nprecision highp float;\n" : "#version 330\n", source};
    const GLuint shader = gl->CreateShader(stage);
    gl->ShaderSource(shader, 2, parts, nullptr);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
}

GLuint headless_gl_create_program(const headless_gl *headless, const char *vertex,
                                  const char *fragment)
{
    const GladGLContext *gl = &headless->context.gl;
    const GLuint program = gl->CreateProgram();
    attach_shader(&headless->context, program, GL_VERTEX_SHADER, vertex);
    attach_shader(&headless->context, program, GL_FRAGMENT_SHADER, fragment);
    gl->LinkProgram(program);
    GLint linked = 0;
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    assert_true(linked);
    return program;
}
