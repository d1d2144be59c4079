#include "tests/stutter/game.h"

#define GL_GLEXT_PROTOTYPES
#include <SDL.h>
#include <SDL_opengl.h>
#include <stdatomic.h>

constexpr int TEXTURE_SIZE = 1024;

static SDL_Window *windows[ROLE_COUNT];
static SDL_GLContext contexts[ROLE_COUNT];
static thread_local GLuint scene_program;

static void create_contexts(void)
{
    REQUIRE(SDL_Init(SDL_INIT_VIDEO) == 0);
    for (int role = 0; role < ROLE_COUNT; role++) {
        const Uint32 flags = SDL_WINDOW_OPENGL | (role == ROLE_PRESENTER ? 0 : SDL_WINDOW_HIDDEN);
        windows[role] = SDL_CreateWindow("stutter", 0, 0, WINDOW_SIZE, WINDOW_SIZE, flags);
        /* The decoy shares no objects, and so none of the driver's locks on them. */
        SDL_GL_SetAttribute(SDL_GL_SHARE_WITH_CURRENT_CONTEXT, role == ROLE_WORKER);
        contexts[role] = SDL_GL_CreateContext(windows[role]);
        REQUIRE(contexts[role]);
    }
}

static void attach_shader(GLuint program, GLenum type, const char *source)
{
    const GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

/* No two programs have the same code, so that no cache has them. */
static GLuint create_program(void)
{
    static atomic_uint program_count;
    char fragment[256];
    SDL_snprintf(fragment, sizeof fragment,
                 "#version 130\nvoid main() { float value = gl_FragCoord.x + %u.0;"
                 " for (int i = 0; i < 8; i++) value = sin(value + gl_FragCoord.y);"
                 " gl_FragColor = vec4(value, value, value, 0.5); }",
                 ++program_count);
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER,
                  "#version 130\nvoid main() { int i = gl_VertexID % 3;"
                  " gl_Position = vec4(i == 1 ? 3 : -1, i == 2 ? 3 : -1, 0, 1); }");
    attach_shader(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);
    GLint is_linked;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    REQUIRE(is_linked);
    return program;
}

static void attach_thread(thread_role role)
{
    REQUIRE(SDL_GL_MakeCurrent(windows[role], contexts[role]) == 0);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    scene_program = create_program();
}

static void draw_triangles(uint32_t count, bool should_wait)
{
    glUseProgram(scene_program);
    glDrawArrays(GL_TRIANGLES, 0, (GLsizei)(3 * count));
    if (should_wait)
        glFinish();
}

static void present_frame(void)
{
    SDL_GL_SwapWindow(windows[ROLE_PRESENTER]);
}

/* On llvmpipe most of the time is in the draw, which generates the machine code. */
static void compile_program(const char *name)
{
    const GLuint program = create_program();
    glObjectLabel(GL_PROGRAM, program, -1, name);
    glUseProgram(program);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 1, 1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_SCISSOR_TEST);
    glDeleteProgram(program);
}

/* The driver converts the texels, which is slow. */
static void upload_texture(void)
{
    static uint8_t pixels[TEXTURE_SIZE][TEXTURE_SIZE][3];
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB10_A2, TEXTURE_SIZE, TEXTURE_SIZE, 0, GL_RGB,
                 GL_UNSIGNED_BYTE, pixels);
}

const renderer gl_renderer = {create_contexts, attach_thread,   draw_triangles,
                              present_frame,   compile_program, upload_texture};
