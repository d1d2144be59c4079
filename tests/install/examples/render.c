#include "tests/install/examples/check.h"

#include <SDL.h>
#include <SDL_opengl.h>

static pclk_gl *timer;

void draw_shadows(void)
{
    glClear(GL_DEPTH_BUFFER_BIT);
}

void draw_scene(void)
{
    glClear(GL_COLOR_BUFFER_BIT);
}

static void run_frame(void)
{
    render(timer, 64, 64);
    glFinish();
}

int main(void)
{
    assert(SDL_GL_CreateContext(SDL_CreateWindow("example", 0, 0, 64, 64, SDL_WINDOW_OPENGL)));
    timer = start_profiling(SDL_GL_GetProcAddress);
    run_frames(run_frame);
    pclk_gl_collect(timer);
    assert_measured("shadow");
    assert_measured("scene");
}
