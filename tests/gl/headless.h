/* GL contexts that need no display, through EGL. */
#ifndef PCLK_TESTS_GL_HEADLESS_H
#define PCLK_TESTS_GL_HEADLESS_H

#include "backends/gl/context.h"

typedef enum headless_api {
    HEADLESS_CORE,          /* 3.3 or later */
    HEADLESS_COMPATIBILITY, /* whatever the driver gives by default */
    HEADLESS_GLES           /* 2.0 or later */
} headless_api;

typedef struct headless_gl {
    pclk_gl_context context; /* call GL through context.gl */
    void *egl_display, *egl_surface, *egl_context;
} headless_gl;

/* Makes a context current, with an RGBA8 default framebuffer that has depth and stencil. Skips the
 * test if none can be created. */
headless_gl *headless_gl_open(headless_api api, int width, int height);
void headless_gl_close(headless_gl *headless);

/* Both act on the calling thread. */
void headless_gl_make_current(const headless_gl *headless);
void headless_gl_release(const headless_gl *headless);

/* For pclk_gl_desc, and for functions that the table lacks. */
void *headless_gl_get_proc(const char *name);

/* The sources have no #version line, and are compiled as GLSL 3.30 or ES 3.00. Fails the test on an
 * error. */
GLuint headless_gl_create_program(const headless_gl *headless, const char *vertex,
                                  const char *fragment);

#endif
