#include "bench/overlay/game.h"

#include <SDL_opengl.h>
#include <passclock/gl.h>

const Uint32 renderer_window_flag = SDL_WINDOW_OPENGL;
const bool renderer_supports_baseline = false;

struct renderer {
    SDL_Window *window;
    int width, height;
    pclk_gl *timer;
    void (*clear)(GLbitfield);
};

renderer *renderer_open(SDL_Window *window, int width, int height, bool with_passclock)
{
    renderer *self = malloc(sizeof *self);
    REQUIRE(self && SDL_GL_CreateContext(window));
    *self = (renderer){.window = window, .width = width, .height = height};
    memcpy(&self->clear, &(void *){SDL_GL_GetProcAddress("glClear")}, sizeof self->clear);
    if (with_passclock)
        self->timer = pclk_gl_create(&(pclk_gl_desc){.get_proc = SDL_GL_GetProcAddress});
    return self;
}

void renderer_draw_frame(renderer *self)
{
    self->clear(GL_COLOR_BUFFER_BIT);
    pclk_gl_draw_overlay(self->timer, self->width, self->height);
    SDL_GL_SwapWindow(self->window);
}
