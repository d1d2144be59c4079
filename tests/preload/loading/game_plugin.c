/* A plugin that draws on the real driver, and sleeps in every frame. */
#include "tests/gl/workload.h"
#include "tests/preload/loading/module.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <unistd.h>

constexpr int FRAME_COUNT = 10;

void run_module(bool)
{
    headless_gl *window = headless_gl_open(HEADLESS_CORE, 16, 16);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        window->context.gl.Clear(GL_COLOR_BUFFER_BIT);
        usleep(1000);
        eglSwapBuffers(window->egl_display, window->egl_surface);
    }
    headless_gl_close(window);
}
