/* stall-game: two draws on one framebuffer with 30 ms of CPU work between them. It is
 * built with passclock and, under PCLK_DISABLE, without. Prints the minimum wall time of the two
 * draws without the stall, in milliseconds. */
#include "os/os.h"
#include "tests/gl/workload.h"

#include <passclock/passclock.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <stdio.h>

constexpr int FRAME_COUNT = 12;
constexpr int DRAW_ROUNDS = 8;
constexpr int64_t STALL_NS = 30'000'000;

static void draw_scene(const gl_workload *workload, int64_t stall_ns)
{
    gl_workload_draw(workload, DRAW_ROUNDS);
    const int64_t end_ns = pclk_os_get_thread_cpu_ns() + stall_ns;
    while (pclk_os_get_thread_cpu_ns() < end_ns)
        continue;
    gl_workload_draw(workload, DRAW_ROUNDS);
}

int main(void)
{
    headless_gl *surface = headless_gl_open(HEADLESS_CORE, 128, 128);
    const gl_workload workload = gl_workload_create(surface);
    int64_t reference_ns = INT64_MAX;
    for (int trial = 0; trial < FRAME_COUNT; trial++) {
        const int64_t start_ns = pclk_os_get_time_ns();
        draw_scene(&workload, 0);
        workload.gl->Finish();
        reference_ns = PCLK_MIN(reference_ns, pclk_os_get_time_ns() - start_ns);
    }
    printf("reference_ms=%f\n", (double)reference_ns / 1e6);

    pclk_init(nullptr);
    pclk_gl *timer = pclk_gl_create(&(pclk_gl_desc){.get_proc = headless_gl_get_proc});
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_frame_begin();
        pclk_gl_pass_begin(timer, "window");
        draw_scene(&workload, STALL_NS);
        pclk_gl_pass_end(timer);
        pclk_phase_begin(PCLK_PHASE_PRESENT);
        workload.gl->Finish();
        eglSwapBuffers(surface->egl_display, surface->egl_surface);
        pclk_phase_end(PCLK_PHASE_PRESENT);
    }
    pclk_gl_destroy(timer);
    pclk_shutdown();
    headless_gl_close(surface);
    return 0;
}
