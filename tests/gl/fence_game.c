/* fence-game flushes|one-pass: renders on while llvmpipe is paused in the signal of each of a
 * frame's batches in turn. It is built with passclock and, under PCLK_DISABLE, without. Exits with
 * 0 or a fence_probe_status. */
#include "tests/gl/fence_probe.h"
#include "tests/gl/workload.h"

#include <passclock/passclock.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <string.h>

constexpr int SIZE = 16;
constexpr unsigned CALIBRATION_FRAMES = 4;
/* Queries are reused within ten frames. llvmpipe blocks once 64 batches are queued, which limits
 * the frames that have many. */
constexpr int PAUSED_FRAMES = 12;
constexpr int PAUSED_FRAMES_WITH_FLUSHES = 3;

typedef struct game {
    headless_gl *surface;
    gl_workload workload;
    pclk_gl *timer;
    bool has_flushes;
} game;

/* The game itself submits a batch before a pass, and one at the end of a pass. */
static void render_with_flushes(const game *self)
{
    const GladGLContext *gl = self->workload.gl;
    gl_workload_draw(&self->workload, 1);
    gl->Flush();

    pclk_gl_pass_begin(self->timer, "flushed");
    gl_workload_draw(&self->workload, 1);
    gl->Flush();
    pclk_gl_pass_end(self->timer);
}

static void render_frame(const game *self)
{
    const GladGLContext *gl = self->workload.gl;
    pclk_frame_begin();
    if (self->has_flushes)
        render_with_flushes(self);
    pclk_gl_pass_begin(self->timer, "window");
    gl_workload_draw(&self->workload, 1);
    pclk_gl_pass_end(self->timer);
    eglSwapBuffers(self->surface->egl_display, self->surface->egl_surface);
    gl->Flush();
}

static unsigned count_batches_per_frame(const game *self)
{
    const unsigned first_count = fence_probe_get_signal_count();
    for (unsigned i = 0; i < CALIBRATION_FRAMES; i++) {
        render_frame(self);
        self->workload.gl->Finish();
    }
    /* Rounded, because glFinish can return just before the last signal is counted. */
    return (fence_probe_get_signal_count() - first_count + CALIBRATION_FRAMES / 2) /
           CALIBRATION_FRAMES;
}

int main(int argc, char **argv)
{
    game self = {.surface = headless_gl_open(HEADLESS_CORE, SIZE, SIZE),
                 .has_flushes = argc > 1 && strcmp(argv[1], "flushes") == 0};
    self.workload = gl_workload_create(self.surface);
    pclk_init(nullptr);
    self.timer = pclk_gl_create(&(pclk_gl_desc){.get_proc = headless_gl_get_proc});

    count_batches_per_frame(&self); /* injected timing starts during these frames */
    const unsigned batch_count = count_batches_per_frame(&self);
    for (unsigned batch = 0; batch < batch_count; batch++) {
        fence_probe_schedule_pause(batch);
        render_frame(&self);
        fence_probe_wait_until_paused();
        for (int i = 0; i < (self.has_flushes ? PAUSED_FRAMES_WITH_FLUSHES : PAUSED_FRAMES); i++)
            render_frame(&self);
        fence_probe_resume();
        self.workload.gl->Finish();
    }

    pclk_gl_destroy(self.timer);
    pclk_shutdown();
    headless_gl_close(self.surface);
    return batch_count > 0 ? 0 : FENCE_PROBE_UNSUPPORTED;
}
