/* GPU work of adjustable cost. */
#ifndef PCLK_TESTS_GL_WORKLOAD_H
#define PCLK_TESTS_GL_WORKLOAD_H

#include "tests/gl/headless.h"

typedef struct gl_workload {
    const GladGLContext *gl;
    GLint rounds_location;
} gl_workload;

/* Leaves its program and vertex array bound in the current context. They are freed with it. */
gl_workload gl_workload_create(const headless_gl *headless);

/* One triangle over the whole viewport. Its cost rises with `rounds`. */
void gl_workload_draw(const gl_workload *workload, int rounds);

#endif
