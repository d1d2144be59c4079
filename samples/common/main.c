/* The main loop of both samples: all of passclock's integration except the GPU passes. */
#include "common/game.h"
#include "common/options.h"
#include "common/renderer.h"

#include <passclock/passclock.h>
#include <passclock/sdl2.h>

#include <errno.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

constexpr int MINIMISED_HZ = 20;

typedef struct app {
    options options;
    settings settings;
    game *game;
    renderer *renderer;
    SDL_Surface *screenshot;
    pclk_phase input_phase, update_phase;
    pclk_present_mode present_mode;
    bool quit, load_level, conditions_changed;
    double next_frame_seconds;
} app;

static char reply[1 << 20];

static bool is_minimised(const app *a)
{
    const Uint32 flags = SDL_GetWindowFlags(renderer_get_window(a->renderer));
    return (flags & (SDL_WINDOW_MINIMIZED | SDL_WINDOW_HIDDEN)) != 0;
}

static double get_frame_cap_hz(const app *a)
{
    return is_minimised(a) ? MINIMISED_HZ : a->settings.limit_hz;
}

static const char *get_load_tag(const settings *s)
{
    if (s->cpu_load_ms > 0)
        return s->gpu_load > 0 ? "cpu and gpu load" : "cpu load";
    return s->gpu_load > 0 ? "gpu load" : "no load";
}

/* Frames with different conditions or tags are summarised separately. */
static void report_conditions(const app *a)
{
    SDL_Window *window = renderer_get_window(a->renderer);
    SDL_DisplayMode display = {};
    SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window), &display);
    int width, height;
    SDL_GetWindowSizeInPixels(window, &width, &height);

    pclk_set_present_mode(a->present_mode, display.refresh_rate);
    pclk_set_frame_cap(get_frame_cap_hz(a));
    pclk_set_resolution(width, height);
    pclk_tag(is_minimised(a) ? "minimised" : get_load_tag(&a->settings));

    char title[200];
    snprintf(title, sizeof title,
             "%s | [F8] overlay  [V] vsync %s  [L] limit %g Hz  [C] CPU +%g ms  [G] GPU +%d  "
             "[R] %dx%d  [H] hitch",
             renderer_name, a->present_mode == PCLK_PRESENT_VSYNC ? "on" : "off",
             get_frame_cap_hz(a), a->settings.cpu_load_ms, a->settings.gpu_load, width, height);
    SDL_SetWindowTitle(window, title);
}

/* Returns the index of the first of the ascending `steps` that exceeds `value`, or 0. */
static size_t find_next_step(const int *steps, size_t count, double value)
{
    for (size_t i = 0; i < count; i++)
        if (steps[i] > value)
            return i;
    return 0;
}

static void resize_to_next(SDL_Window *window)
{
    static const int widths[] = {640, 960, 1280, 1920};
    int width;
    SDL_GetWindowSize(window, &width, nullptr);
    width = widths[find_next_step(widths, LENGTH(widths), width)];
    SDL_SetWindowSize(window, width, width * 9 / 16);
}

static void handle_key(app *a, SDL_Keycode key)
{
    static const int limits[] = {0, 32, 60, 144};
    static const int cpu_loads[] = {0, 5, 20, 60};
    static const int gpu_loads[] = {0, 2, 8, 32};
    settings *s = &a->settings;

    pclk_event("key %s", SDL_GetKeyName(key));
    switch (key) {
    case SDLK_ESCAPE:
        a->quit = true;
        return;
    case SDLK_h:
        a->load_level = true;
        return;
    case SDLK_SPACE:
        s->paused = !s->paused;
        return;
    case SDLK_v:
        s->vsync = !s->vsync;
        a->present_mode = renderer_set_vsync(a->renderer, s->vsync);
        break;
    case SDLK_l:
        s->limit_hz = limits[find_next_step(limits, LENGTH(limits), s->limit_hz)];
        break;
    case SDLK_c:
        s->cpu_load_ms = cpu_loads[find_next_step(cpu_loads, LENGTH(cpu_loads), s->cpu_load_ms)];
        break;
    case SDLK_g:
        s->gpu_load = gpu_loads[find_next_step(gpu_loads, LENGTH(gpu_loads), s->gpu_load)];
        break;
    case SDLK_r:
        resize_to_next(renderer_get_window(a->renderer));
        break;
    default:
        return;
    }
    a->conditions_changed = true;
}

static void handle_input(app *a, long frame)
{
    for (int i = 0; i < a->options.press_count; i++)
        if (a->options.presses[i].frame == frame)
            handle_key(a, a->options.presses[i].key);

    SDL_Event event;
    while (SDL_PollEvent(&event)) {
        if (event.type == SDL_QUIT)
            a->quit = true;
        else if (event.type == SDL_KEYDOWN && !event.key.repeat)
            handle_key(a, event.key.keysym.sym);
        else if (event.type == SDL_WINDOWEVENT)
            a->conditions_changed = true;
    }
    if (a->conditions_changed)
        report_conditions(a);
    a->conditions_changed = false;
}

static bool draw_frame(app *a, const scene_state *state, SDL_Surface **screenshot)
{
    int width, height;
    SDL_GetWindowSizeInPixels(renderer_get_window(a->renderer), &width, &height);
    if (is_minimised(a) || width <= 0 || height <= 0)
        return true;

    scene_uniforms uniforms = {};
    pclk_phase_begin(PCLK_PHASE_SCENE);
    PCLK_SCOPE_BEGIN("pose");
    scene_pose(&uniforms, state, width, height, a->settings.gpu_load);
    PCLK_SCOPE_END();
    /* The renderer marks its waits as PCLK_PHASE_PRESENT, which leaves the scene its own time. */
    const bool drawn = renderer_draw(a->renderer, &uniforms, width, height, screenshot);
    pclk_phase_end(PCLK_PHASE_SCENE);
    return drawn;
}

static void limit_frame_rate(app *a)
{
    const double hz = get_frame_cap_hz(a);
    const double now = get_time_seconds();
    a->next_frame_seconds = hz > 0 ? fmax(a->next_frame_seconds + 1 / hz, now) : now;
    const double seconds = a->next_frame_seconds - now;
    if (seconds <= 0)
        return;

    pclk_phase_begin(PCLK_PHASE_WAIT);
    nanosleep(&(struct timespec){(time_t)seconds, (long)(fmod(seconds, 1) * 1e9)}, nullptr);
    pclk_phase_end(PCLK_PHASE_WAIT);
}

static bool run_frames(app *a)
{
    const options *o = &a->options;
    const double start_seconds = a->next_frame_seconds = get_time_seconds();
    double previous = start_seconds;

    long frame = 0;
    for (; !a->quit; frame++) {
        pclk_frame_begin();
        const double now = get_time_seconds();
        a->quit = frame + 1 == o->frames || (o->seconds > 0 && now - start_seconds >= o->seconds);

        pclk_phase_begin(a->input_phase);
        handle_input(a, frame);
        pclk_phase_end(a->input_phase);

        pclk_phase_begin(a->update_phase);
        const scene_state *state =
            game_update(a->game, (game_input){.elapsed_seconds =
                                                  a->settings.paused ? 0 : (float)(now - previous),
                                              .cpu_load_ms = a->settings.cpu_load_ms,
                                              .load_level = a->load_level});
        a->load_level = false;
        previous = now;
        pclk_phase_end(a->update_phase);

        if (!draw_frame(a, state, a->quit && o->screenshot ? &a->screenshot : nullptr))
            return false;
        pclk_frame_end();
        limit_frame_rate(a);
    }
    printf(SAMPLE_NAME " drew %ld frames\n", frame);
    return true;
}

static bool start_app(app *a)
{
    static scene_mesh mesh;
    scene_build_mesh(&mesh);
    mesh.vertex_count = SDL_min(mesh.vertex_count, 3 * (uint32_t)a->options.max_triangles);
    mesh.caster_vertex_count = SDL_min(mesh.caster_vertex_count, mesh.vertex_count);
    if (SDL_Init(SDL_INIT_VIDEO) != 0)
        return false;
    /* Without a display SDL uses its offscreen driver, whose window cannot be closed. */
    if (strcmp(SDL_GetCurrentVideoDriver(), "offscreen") == 0 && !a->options.frames &&
        a->options.seconds == 0) {
        SDL_SetError("there is no display; give --frames or --seconds to run without one");
        return false;
    }
    pclk_sdl2_attach();
    a->renderer = renderer_create(renderer_name, a->options.width, a->options.height,
                                  SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI, &mesh);
    a->game = a->renderer ? game_create() : nullptr;
    if (!a->game)
        return false;

    a->present_mode = renderer_set_vsync(a->renderer, a->settings.vsync);
    report_conditions(a);
    /* Drivers compile shaders on first use, so draw once before the first measured frame. */
    return draw_frame(a, game_update(a->game, (game_input){}), nullptr);
}

/* Starts capture with the compact overlay, unless PASSCLOCK has started it, then runs `commands`.
 */
static bool start_passclock([[maybe_unused]] const char *commands)
{
#ifdef PCLK_DISABLE
    return true;
#else
    pclk_init(&(pclk_desc){.app = SAMPLE_NAME});
    if (!pclk_is_active())
        pclk_command("start; overlay compact", nullptr, 0);
    if (!commands)
        return true;
    const bool succeeded = pclk_command(commands, reply, sizeof reply) == PCLK_OK;
    if (!succeeded)
        fprintf(stderr, SAMPLE_NAME ": --exec: %s\n", reply);
    else if (reply[0])
        puts(reply);
    return succeeded;
#endif
}

static bool save_screenshot(SDL_Surface *screenshot, const char *path)
{
    SDL_Surface *rgb =
        screenshot ? SDL_ConvertSurfaceFormat(screenshot, SDL_PIXELFORMAT_RGB24, 0) : nullptr;
    const bool saved = rgb && stbi_write_png(path, rgb->w, rgb->h, 3, rgb->pixels, rgb->pitch);
    if (!saved)
        SDL_SetError("cannot save %s: %s", path,
                     screenshot ? strerror(errno) : "the last frame was not drawn");
    SDL_FreeSurface(rgb);
    return saved;
}

int main(int argc, char **argv)
{
    static app a;
    options_parse(&a.options, SAMPLE_NAME, argc, argv);
    a.settings = a.options.initial;
    if (!start_passclock(a.options.commands))
        return EXIT_USAGE;
    a.input_phase = pclk_phase_register("input");
    a.update_phase = pclk_phase_register("update");

    bool succeeded = start_app(&a) && run_frames(&a);
    if (succeeded) {
        renderer_finish(a.renderer);
        pclk_command("stop", nullptr, 0);
        if (pclk_command("summary", reply, sizeof reply) == PCLK_OK)
            puts(reply);
        succeeded = !a.options.screenshot || save_screenshot(a.screenshot, a.options.screenshot);
    }
    if (!succeeded)
        fprintf(stderr, SAMPLE_NAME ": %s\n", SDL_GetError());

    SDL_FreeSurface(a.screenshot);
    game_destroy(a.game);
    renderer_destroy(a.renderer);
    pclk_shutdown();
    SDL_Quit();
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
