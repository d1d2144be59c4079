#include "tests/install/examples/check.h"

int main(void)
{
    assert(SDL_Init(SDL_INIT_VIDEO));
    assert(SDL_GL_CreateContext(SDL_CreateWindow("example", 64, 64, SDL_WINDOW_OPENGL)));
    assert(start_profiling_sdl3());
    run_frames(run_physics_scope);
    assert_measured("update/physics");
}
