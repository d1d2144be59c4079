/* bench-overlay-API [mode=off] [width=1280] [height=720] [hz=0]: reports, in milliseconds, the time
 * to the end of the third frame, and a frame's mean wall time and CPU time on the game's thread.
 * If hz is set, the sleeps between frames are excluded.
 *
 * The machine's speed drifts between runs. Where the API allows it, frames therefore alternate with
 * a baseline window that has no overlay, and its times are subtracted. */
#include "bench/overlay/game.h"

#include <passclock/passclock.h>
#include <stdio.h>

static const double WARM_UP_NS = 6e8, MEASURED_NS = 1e9;

typedef struct game {
    renderer *overlay;
    renderer *baseline; /* may be NULL */
    int counter_count;  /* the counters fill the rows of the full overlay */
    int hz;
} game;

typedef struct frame_times {
    double wall_ns, cpu_ns;
} frame_times;

static void draw_overlay_frame(const game *self)
{
    pclk_frame_begin();
    for (int i = 0; i < self->counter_count; i++)
        pclk_count(&"counter with a name of any length at all"[i], (int64_t)1000 * i);
    SDL_PumpEvents();
    renderer_draw_frame(self->overlay);
    pclk_frame_end();
}

static void draw_baseline_frame(const game *self)
{
    SDL_PumpEvents();
    renderer_draw_frame(self->baseline);
}

static void time_frame(const game *self, void (*frame)(const game *), frame_times *sum)
{
    if (self->hz)
        SDL_Delay((Uint32)(1000 / self->hz / (self->baseline ? 2 : 1) - 1));
    const double wall_before = get_wall_ns(), cpu_before = get_thread_cpu_ns();
    frame(self);
    sum->cpu_ns += get_thread_cpu_ns() - cpu_before;
    sum->wall_ns += get_wall_ns() - wall_before;
}

/* Returns the mean times per frame, minus those of the baseline window. */
static frame_times measure_frames(const game *self, double duration_ns)
{
    const double deadline_ns = get_wall_ns() + duration_ns,
                 background_before = get_passclock_threads_cpu_ns();
    frame_times overlay = {}, baseline = {};
    int frame_count = 0;
    for (; get_wall_ns() < deadline_ns; frame_count++) {
        time_frame(self, draw_overlay_frame, &overlay);
        if (self->baseline)
            time_frame(self, draw_baseline_frame, &baseline);
    }
    /* The background thread delays both windows equally, so the subtraction would cancel its cost.
     */
    if (self->baseline)
        overlay.wall_ns += get_passclock_threads_cpu_ns() - background_before;
    return (frame_times){(overlay.wall_ns - baseline.wall_ns) / frame_count,
                         (overlay.cpu_ns - baseline.cpu_ns) / frame_count};
}

static renderer *open_window(int x, int width, int height, bool with_passclock)
{
    SDL_Window *window = SDL_CreateWindow("bench", x, 0, width, height, renderer_window_flag);
    REQUIRE(window != nullptr);
    return renderer_open(window, width, height, with_passclock);
}

int main([[maybe_unused]] int argc, char **argv)
{
    const double start_ns = get_wall_ns();
    init_settings(argv);
    const char *mode = get_text_setting("mode", "off");
    const bool with_passclock = strcmp(mode, "off") != 0;
    const int width = get_int_setting("width", 1280), height = get_int_setting("height", 720);
    if (with_passclock) {
        char command[32];
        snprintf(command, sizeof command, "overlay %s", mode);
        REQUIRE(!pclk_init(nullptr) && !pclk_command(command, nullptr, 0));
    }
    REQUIRE(SDL_Init(SDL_INIT_VIDEO) == 0);
    game self = {.overlay = open_window(0, width, height, with_passclock),
                 .counter_count = strcmp(mode, "full") == 0 ? 40 : 0,
                 .hz = get_int_setting("hz", 0)};
    for (int i = 0; i < 3; i++)
        draw_overlay_frame(&self);
    report_value("start", (get_wall_ns() - start_ns) / 1e6);

    if (renderer_supports_baseline) {
        setenv("DISABLE_MANGOHUD", "1", 1);
        self.baseline = open_window(width, width, height, false);
    }
    measure_frames(&self, WARM_UP_NS);
    const frame_times mean = measure_frames(&self, MEASURED_NS);
    report_value("frame", mean.wall_ns / 1e6);
    report_value("thread", mean.cpu_ns / 1e6);
    return 0;
}
