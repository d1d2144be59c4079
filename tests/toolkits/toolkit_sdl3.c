#include "tests/toolkits/toolkit.h"

#include <passclock/sdl3.h>

static SDL_Window *window;
static SDL_GLContext context;

bool open_window(pclk_gl_desc *desc)
{
    if (!SDL_Init(SDL_INIT_VIDEO) ||
        !(window = SDL_CreateWindow("toolkit", 64, 64, SDL_WINDOW_OPENGL)) ||
        !(context = SDL_GL_CreateContext(window))) {
        SDL_Log("%s", SDL_GetError());
        return false;
    }
    desc->get_function = SDL_GL_GetProcAddress;
    return true;
}

void close_window(void)
{
    SDL_GL_DestroyContext(context);
    SDL_Quit();
}

void attach_toolkit(void)
{
    pclk_sdl3_attach();
}

void detach_toolkit(void)
{
    pclk_sdl3_detach();
}

void poll_events(void)
{
    for (SDL_Event event; SDL_PollEvent(&event);) {
        game_key_events.presses += event.type == SDL_EVENT_KEY_DOWN && !event.key.repeat;
        game_key_events.repeats += event.type == SDL_EVENT_KEY_DOWN && event.key.repeat;
        game_key_events.releases += event.type == SDL_EVENT_KEY_UP;
    }
}

void set_context_current(bool is_current)
{
    SDL_GL_MakeCurrent(window, is_current ? context : nullptr);
}

bool set_swap_interval(int interval)
{
    return SDL_GL_SetSwapInterval(interval);
}
