/* The game behind the scene. It exists to show scopes, counters, plugins and ranges in use. */
#ifndef SAMPLES_GAME_H
#define SAMPLES_GAME_H

#include "common/scene.h"

typedef struct game game;

typedef struct game_input {
    float elapsed_seconds; /* since the last update */
    double cpu_load_ms;
    bool load_level; /* which takes long enough to be a hitch */
} game_input;

/* Loads the plugin and the first level. NULL on failure, with the cause in SDL_GetError. */
game *game_create(void);
void game_destroy(game *g);

/* The returned state is valid until the next call. */
const scene_state *game_update(game *g, game_input input);

/* Seconds on a monotonic clock. */
double get_time_seconds(void);

#endif
