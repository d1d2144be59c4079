/* The OpenGL implementation of device_api. */
#include "api/shaders.h"
#include "backends/gl/context.h"
#include "cli/validate/device.h"
#include "cli/validate/window.h"
#include "cli/validate/workload_glsl.h"
#include "gpu/strategy.h"
#include "os/os.h"

#include <math.h>
#include <string.h>

typedef struct gl_program {
    GLuint name;
    GLint iterations;
} gl_program;

/* Only one device is open at a time. */
static struct gl_state {
    SDL_Window *window;
    bool cannot_present; /* there is a display, but the driver does not support it */
    SDL_GLContext sdl_context;
    pclk_gl_context context;
    void (*memory_barrier)(GLbitfield barriers);
    pclk_gl *timer;
    gl_program draw, compute;
    GLuint textures[TARGET_COUNT], framebuffers[TARGET_COUNT];
    GLuint timestamp_queries[MAX_FRAME_TIMESTAMPS];
    GLsync previous_frame_fence;
} state;

static const GladGLContext *const gl = &state.context.gl;

static void attach_shader(GLuint program, GLenum stage, const char *preamble)
{
    const GLuint shader = gl->CreateShader(stage);
    gl->ShaderSource(shader, 2, (const char *[]){preamble, WORKLOAD_GLSL}, nullptr);
    gl->CompileShader(shader);
    gl->AttachShader(program, shader);
    gl->DeleteShader(shader);
}

static gl_program build_program(test_device *self, work_kind kind)
{
    const GLuint program = gl->CreateProgram();
    if (kind == WORK_COMPUTE) {
        attach_shader(program, GL_COMPUTE_SHADER, "#version 430\n#define STAGE_comp\n");
    } else {
        attach_shader(program, GL_VERTEX_SHADER, "#version 330\n#define STAGE_vert\n");
        attach_shader(program, GL_FRAGMENT_SHADER, "#version 330\n#define STAGE_frag\n");
    }
    gl->LinkProgram(program);
    GLint linked = GL_FALSE;
    gl->GetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[ERROR_MESSAGE_SIZE] = "";
        gl->GetProgramInfoLog(program, sizeof log, nullptr, log);
        device_set_error(self, "glLinkProgram failed: %s", log);
    }
    return (gl_program){program, gl->GetUniformLocation(program, "iterations")};
}

/* Prefers OpenGL 4.3, which has compute shaders, to 3.3. */
static bool open_context(bool use_display)
{
    state.window = window_create(SDL_WINDOW_OPENGL, use_display);
    for (int major = 4; major >= 3 && state.window && !state.sdl_context; major--) {
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, major);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
        state.sdl_context = SDL_GL_CreateContext(state.window);
    }
    return state.sdl_context &&
           pclk_gl_context_load(&state.context, &(pclk_gl_desc){.get_proc = SDL_GL_GetProcAddress});
}

static void prepare_compute(test_device *self)
{
    void *const address = SDL_GL_GetProcAddress("glMemoryBarrier");
    memcpy(&state.memory_barrier, &address, sizeof address);
    state.compute = build_program(self, WORK_COMPUTE);
    GLuint sink;
    gl->GenBuffers(1, &sink);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, sink);
    gl->BufferData(GL_SHADER_STORAGE_BUFFER, 4 * sizeof(float), nullptr, GL_STATIC_DRAW);
}

/* Deleting the context deletes its objects. */
static void close_device(test_device *)
{
    if (state.sdl_context)
        SDL_GL_DeleteContext(state.sdl_context);
    state = (struct gl_state){};
    SDL_Quit();
}

static void open_device(test_device *self)
{
    bool is_open = open_context(true);
    if (!is_open && window_has_display()) {
        close_device(self);
        state.cannot_present = true;
        is_open = open_context(false);
    }
    if (!is_open) {
        device_set_error(self, "no OpenGL 3.3 context: %s", SDL_GetError());
        return;
    }
    self->is_software = pclk_gpu_is_software((const char *)gl->GetString(GL_RENDERER));

    state.draw = build_program(self, WORK_DRAW);
    self->has_compute = pclk_gl_is_at_least(&state.context, 43, 0) && gl->DispatchCompute;
    if (self->has_compute)
        prepare_compute(self);
    GLuint empty_vertex_array;
    gl->GenVertexArrays(1, &empty_vertex_array);
    gl->BindVertexArray(empty_vertex_array);
    gl->GenTextures(TARGET_COUNT, state.textures);
    gl->GenFramebuffers(TARGET_COUNT, state.framebuffers);
    gl->GenQueries(MAX_FRAME_TIMESTAMPS, state.timestamp_queries);
    /* Without blending, a driver may skip a layer that the next one covers. */
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    gl->Enable(GL_SCISSOR_TEST);
}

static void resize_targets(test_device *self, uint32_t extent)
{
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        gl->BindTexture(GL_TEXTURE_2D, state.textures[i]);
        gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, (GLsizei)extent, (GLsizei)extent, 0, GL_RGBA,
                       GL_UNSIGNED_BYTE, nullptr);
        gl->BindFramebuffer(GL_FRAMEBUFFER, state.framebuffers[i]);
        gl->FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                                 state.textures[i], 0);
        if (gl->CheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
            device_set_error(self, "the framebuffer of a %ux%u RGBA8 texture is incomplete", extent,
                             extent);
    }
    gl->BindTexture(GL_TEXTURE_2D, 0);
}

static bool create_timer(test_device *, pclk_strategy strategy)
{
    const pclk_gl_desc desc = {.get_proc = SDL_GL_GetProcAddress, .strategy = strategy};
    state.timer = pclk_gl_create(&desc);
    return state.timer != nullptr;
}

static void destroy_timer(test_device *)
{
    pclk_gl_destroy(state.timer);
}

static void begin_pass(test_device *, const char *name)
{
    pclk_gl_pass_begin(state.timer, name);
}

static void end_pass(test_device *)
{
    pclk_gl_pass_end(state.timer);
}

static void report_draw(test_device *, const pclk_shader_draw *draw)
{
    pclk_local_shader_timing.gl_draw(draw);
}

static void collect_results(test_device *)
{
    pclk_gl_collect(state.timer);
}

static void begin_target(test_device *, uint32_t target, uint32_t extent)
{
    gl->BindFramebuffer(GL_FRAMEBUFFER, state.framebuffers[target]);
    gl->Viewport(0, 0, (GLsizei)extent, (GLsizei)extent);
}

static void do_nothing(test_device *)
{
}

static void record_commands(test_device *, const gpu_work *work)
{
    const gl_program *program = work->kind == WORK_DRAW ? &state.draw : &state.compute;
    gl->UseProgram(program->name);
    gl->Uniform1i(program->iterations, (GLint)work->iterations);
    if (work->kind == WORK_DRAW) {
        gl->Scissor(0, 0, (GLsizei)work->extent, (GLsizei)work->extent);
        gl->DrawArraysInstanced(GL_TRIANGLES, 0, 3, (GLsizei)work->layer_count);
    } else {
        state.memory_barrier(GL_ALL_BARRIER_BITS);
        gl->DispatchCompute(work->extent / WORKGROUP_SIZE, work->extent / WORKGROUP_SIZE,
                            work->layer_count);
    }
}

static void submit(test_device *)
{
    gl->Flush();
}

static GLsync submit_with_fence(void)
{
    GLsync fence = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    gl->Flush();
    return fence;
}

static void wait_and_delete_fence(test_device *self, GLsync fence, bool poll)
{
    const int64_t deadline_ns = pclk_os_get_time_ns() + GPU_TIMEOUT_NS;
    GLenum status;
    do
        status = gl->ClientWaitSync(fence, 0, poll ? 0 : GPU_TIMEOUT_NS);
    while (status == GL_TIMEOUT_EXPIRED && device_is_ok(self) &&
           pclk_os_get_time_ns() < deadline_ns);
    gl->DeleteSync(fence);
    if (status == GL_TIMEOUT_EXPIRED || status == GL_WAIT_FAILED)
        device_set_error(self, "glClientWaitSync failed or timed out with status 0x%04x", status);
}

static void submit_and_throttle(test_device *self)
{
    GLsync fence = submit_with_fence();
    if (state.previous_frame_fence)
        wait_and_delete_fence(self, state.previous_frame_fence, false);
    state.previous_frame_fence = fence;
}

static void submit_and_wait(test_device *self)
{
    wait_and_delete_fence(self, submit_with_fence(), !self->is_software);
    const GLenum error = gl->GetError();
    if (error != GL_NO_ERROR)
        device_set_error(self, "OpenGL error 0x%04x", error);
}

static const char *show_window(test_device *, double *refresh_hz)
{
    if (!window_has_display())
        return state.cannot_present ? "the driver cannot present to this display" : "no display";
    if (SDL_GL_SetSwapInterval(1) != 0)
        return "the display has no vsync";
    *refresh_hz = window_set_visible(state.window, true);
    return nullptr;
}

static void hide_window(test_device *)
{
    window_set_visible(state.window, false);
}

static void present_image(test_device *)
{
    gl->BindFramebuffer(GL_FRAMEBUFFER, 0);
    gl->Scissor(0, 0, WINDOW_WIDTH, WINDOW_HEIGHT);
    gl->Clear(GL_COLOR_BUFFER_BIT);
    SDL_GL_SwapWindow(state.window);
    SDL_PumpEvents();
}

static void write_timestamp(test_device *, uint32_t index)
{
    gl->QueryCounter(state.timestamp_queries[index], GL_TIMESTAMP);
}

static double read_span_ms(test_device *, uint32_t index)
{
    const GLuint *timestamp_queries = state.timestamp_queries;
    GLuint64 begin_ns = 0, end_ns = 0;
    gl->GetQueryObjectui64v(timestamp_queries[index], GL_QUERY_RESULT, &begin_ns);
    gl->GetQueryObjectui64v(timestamp_queries[index + 1], GL_QUERY_RESULT, &end_ns);
    return end_ns > begin_ns ? (double)(end_ns - begin_ns) * 1e-6 : NAN;
}

const device_api gl_device_api = {
    .open = open_device,
    .close = close_device,
    .resize_targets = resize_targets,
    .create_timer = create_timer,
    .destroy_timer = destroy_timer,
    .begin_pass = begin_pass,
    .end_pass = end_pass,
    .collect_results = collect_results,
    .report_draw = report_draw,
    .begin_target = begin_target,
    .end_target = do_nothing,
    .record_commands = record_commands,
    .submit = submit,
    .submit_and_throttle = submit_and_throttle,
    .submit_and_wait = submit_and_wait,
    .wait_idle = submit_and_wait,
    .show_window = show_window,
    .hide_window = hide_window,
    .acquire_image = do_nothing,
    .present_image = present_image,
    .write_timestamp = write_timestamp,
    .read_span_ms = read_span_ms,
};
