/* An SDL2 + GL game with passclock. F8 cycles the overlay; an argument is a number of frames. */
#include <SDL.h>
#include <SDL_opengl.h>
#include <passclock/gl.h>
#include <passclock/sdl2.h>

int main(int argc, char **argv)
{
    const long frames = argc > 1 ? strtol(argv[1], NULL, 10) : -1;
    SDL_Window *window = SDL_CreateWindow("minimal", 64, 64, 800, 600, SDL_WINDOW_OPENGL);
    if (!window || !SDL_GL_CreateContext(window)) {
        SDL_Log("%s", SDL_GetError());
        return 1;
    }
    pclk_init(NULL);
    pclk_sdl2_attach();
    pclk_gl_desc desc = PCLK_ZERO_INIT;
    desc.get_proc = SDL_GL_GetProcAddress;
    pclk_gl *gl = pclk_gl_create(&desc);
    pclk_command("overlay compact", NULL, 0);

    for (long frame = 0; frame != frames && !SDL_QuitRequested(); frame++) {
        pclk_frame_begin();
        SDL_FlushEvents(SDL_WINDOWEVENT, SDL_LASTEVENT); /* a real game handles its input here */

        pclk_gl_pass_begin(gl, "clear");
        glClearColor(0.1F, 0.2F, 0.4F, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        pclk_gl_pass_end(gl);
        pclk_gl_draw_overlay(gl, 800, 600);

        pclk_phase_begin(PCLK_PHASE_PRESENT);
        SDL_GL_SwapWindow(window);
        pclk_phase_end(PCLK_PHASE_PRESENT);
        pclk_frame_end();
    }
    pclk_gl_destroy(gl);
    pclk_shutdown();
    SDL_Quit();
}
