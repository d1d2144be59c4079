/* A game that draws nothing but the overlay. It reports keys to passclock only if it is given an
 * argument. Built with PCLK_DISABLE, it is an unmodified game. */
#include <SDL.h>
#include <SDL_opengl.h>
#include <passclock/gl.h>
#include <passclock/sdl2.h>

constexpr int WIDTH = 640;
constexpr int HEIGHT = 480;

int main(int argc, char **)
{
    pclk_init(nullptr);
    SDL_Window *window = SDL_CreateWindow("linked", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          WIDTH, HEIGHT, SDL_WINDOW_OPENGL);
    if (!window || !SDL_GL_CreateContext(window)) {
        SDL_Log("%s", SDL_GetError());
        return 1;
    }
    if (argc > 1)
        pclk_sdl2_attach();
    pclk_gl *gl = pclk_gl_create(&(pclk_gl_desc){.get_proc = SDL_GL_GetProcAddress});
    while (!SDL_QuitRequested()) {
        pclk_frame_begin();
        SDL_FlushEvents(SDL_WINDOWEVENT, SDL_LASTEVENT);
        glClear(GL_COLOR_BUFFER_BIT);
        pclk_gl_draw_overlay(gl, WIDTH, HEIGHT);
        SDL_GL_SwapWindow(window);
        SDL_Delay(80);
    }
    pclk_gl_destroy(gl);
    pclk_shutdown();
    SDL_Quit();
}
