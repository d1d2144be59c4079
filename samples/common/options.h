/* The samples' command line. */
#ifndef SAMPLES_OPTIONS_H
#define SAMPLES_OPTIONS_H

#include <SDL.h>

constexpr int MAX_PRESSES = 256;
constexpr int EXIT_USAGE = 2;

/* Settings that the keys change at run time. */
typedef struct settings {
    bool vsync, paused;
    double limit_hz; /* 0: no limiter */
    double cpu_load_ms;
    int gpu_load;
} settings;

typedef struct scripted_press {
    long frame;
    SDL_Keycode key;
} scripted_press;

typedef struct options {
    settings initial;
    int width, height;
    int max_triangles;
    long frames;                       /* 0: no end */
    double seconds;                    /* 0: no end */
    const char *commands, *screenshot; /* or NULL */
    scripted_press presses[MAX_PRESSES];
    int press_count;
} options;

/* Exits after --help, and with EXIT_USAGE after naming a bad argument. */
void options_parse(options *parsed, const char *program, int argc, char **argv);

#endif
