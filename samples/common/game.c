#include "common/game.h"

#include <SDL.h>
#include <passclock/passclock.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int LEVEL_CELLS = 1 << 18;
constexpr int FIRST_LEVEL_LOAD_MS = 10;
constexpr int LEVEL_LOAD_MS = 150; /* long enough to be a hitch */

/* A job on a worker thread. The two semaphores pass ownership of its data between the threads. */
typedef struct wave_job {
    SDL_Thread *thread;
    SDL_sem *job_ready, *result_ready;
    bool quit;
    float seconds;
    float heights[SCENE_BARS];
} wave_job;

struct game {
    scene_state state;
    float bar_targets[SCENE_BARS];
    wave_job waves;

    void *weather_object;
    weather_tick_fn *weather_tick;
    pclk_plugin weather_slot;

    uint32_t *level;
    int levels_loaded;
};

double get_time_seconds(void)
{
    return (double)SDL_GetPerformanceCounter() / (double)SDL_GetPerformanceFrequency();
}

/* A game's allocator reports to passclock like this. */
static void *tracked_alloc(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (memory)
        pclk_track_alloc(bytes);
    else
        SDL_OutOfMemory();
    return memory;
}

static void tracked_free(void *memory, size_t bytes)
{
    if (memory)
        pclk_track_free(bytes);
    free(memory);
}

/* Simulates CPU work for `ms` by updating `level`. */
static void simulate_work(uint32_t *level, double ms)
{
    const double end = get_time_seconds() + ms / 1000;
    uint32_t visited = 0;
    do {
        for (int i = 0; i < 4096; i++, visited++)
            level[visited % LEVEL_CELLS] = level[(visited - 1) % LEVEL_CELLS] * 1664525U + 1;
    } while (get_time_seconds() < end);
}

static void compute_waves(float *heights, float seconds)
{
    for (int i = 0; i < SCENE_BARS; i++) {
        const float angle = TAU * (float)i / SCENE_BARS;
        const float swell = 0.5F + 0.5F * sinf(3 * angle - seconds * 0.9F + 0.8F);
        const float ripple = 0.5F + 0.5F * sinf(7 * angle + seconds * 1.3F);
        const float far_side = 0.62F + 0.38F * cosf(angle);
        heights[i] = far_side * (0.8F * swell * swell + 0.2F * ripple);
    }
}

static int run_wave_worker(void *user)
{
    wave_job *job = user;
    pclk_thread_name("worker");
    while (SDL_SemWait(job->job_ready) == 0 && !job->quit) {
        PCLK_SCOPE_BEGIN("waves");
        compute_waves(job->heights, job->seconds);
        PCLK_SCOPE_END();
        SDL_SemPost(job->result_ready);
    }
    return 0;
}

static bool start_wave_worker(wave_job *job)
{
    job->job_ready = SDL_CreateSemaphore(1);
    job->result_ready = SDL_CreateSemaphore(0);
    if (job->job_ready && job->result_ready)
        job->thread = SDL_CreateThread(run_wave_worker, "worker", job);
    return job->thread != nullptr;
}

static void stop_wave_worker(wave_job *job)
{
    if (job->thread) {
        SDL_SemWait(job->result_ready);
        job->quit = true;
        SDL_SemPost(job->job_ready);
        SDL_WaitThread(job->thread, nullptr);
    }
    SDL_DestroySemaphore(job->job_ready);
    SDL_DestroySemaphore(job->result_ready);
}

static bool load_weather_plugin(game *g)
{
    char *directory = SDL_GetBasePath();
    char path[4096];
    snprintf(path, sizeof path, "%s%s", directory ? directory : "./", WEATHER_PLUGIN_FILE);
    SDL_free(directory);

    g->weather_object = SDL_LoadObject(path);
    if (!g->weather_object)
        return false;
    weather_load_fn *load;
    /* ISO C has no cast from void * to a function pointer. */
    *(void **)&load = SDL_LoadFunction(g->weather_object, "weather_load");
    *(void **)&g->weather_tick = SDL_LoadFunction(g->weather_object, "weather_tick");
    if (!load || !g->weather_tick)
        return false;
    g->weather_slot = load();
    return true;
}

/* On failure the old level stays. */
static bool load_level(game *g)
{
    uint32_t *level = tracked_alloc(LEVEL_CELLS * sizeof *level);
    if (!level)
        return false;

    pclk_range_begin("level load");
    PCLK_SCOPE_BEGIN("load");
    simulate_work(level, g->levels_loaded ? LEVEL_LOAD_MS : FIRST_LEVEL_LOAD_MS);
    tracked_free(g->level, LEVEL_CELLS * sizeof *level);
    g->level = level;
    g->levels_loaded++;
    PCLK_SCOPE_END();
    pclk_range_end("level load");

    pclk_note("level %d loaded: %d cells", g->levels_loaded, LEVEL_CELLS);
    pclk_gauge("levels loaded", g->levels_loaded);
    /* Each load leaves a checkpoint, so a leak shows as a gauge that grows between them. */
    pclk_command("checkpoint loaded", nullptr, 0);
    return true;
}

game *game_create(void)
{
    game *g = tracked_alloc(sizeof *g);
    if (!g)
        return nullptr;
    compute_waves(g->bar_targets, 0);
    memcpy(g->state.bars, g->bar_targets, sizeof g->bar_targets);
    if (load_weather_plugin(g) && load_level(g) && start_wave_worker(&g->waves))
        return g;
    game_destroy(g);
    return nullptr;
}

void game_destroy(game *g)
{
    if (!g)
        return;
    stop_wave_worker(&g->waves);
    SDL_UnloadObject(g->weather_object);
    tracked_free(g->level, LEVEL_CELLS * sizeof *g->level);
    tracked_free(g, sizeof *g);
}

/* Takes the worker's result if it is ready; the frame never waits for it. */
static void update_physics(game *g, float elapsed_seconds)
{
    PCLK_SCOPE("physics");
    if (SDL_SemTryWait(g->waves.result_ready) == 0) {
        memcpy(g->bar_targets, g->waves.heights, sizeof g->bar_targets);
        g->waves.seconds = g->state.seconds;
        SDL_SemPost(g->waves.job_ready);
    }
    const float smoothing = 1 - expf(-12 * elapsed_seconds);
    for (int i = 0; i < SCENE_BARS; i++)
        g->state.bars[i] += (g->bar_targets[i] - g->state.bars[i]) * smoothing;
}

static void update_ai(game *g, double ms)
{
    PCLK_SCOPE("ai");
    simulate_work(g->level, ms);
}

const scene_state *game_update(game *g, game_input input)
{
    PCLK_SCOPE("update");
    g->state.seconds += input.elapsed_seconds;
    if (input.load_level && !load_level(g))
        pclk_note("level not loaded: %s", SDL_GetError());
    update_physics(g, input.elapsed_seconds);
    update_ai(g, input.cpu_load_ms);

    pclk_plugin_begin(g->weather_slot);
    g->weather_tick(&g->state.weather, g->state.seconds);
    pclk_plugin_end(g->weather_slot);
    return &g->state;
}
