/* One device with its windows and frames in flight. */
#ifndef PCLK_TESTS_LAYER_GAME_RENDERER_H
#define PCLK_TESTS_LAYER_GAME_RENDERER_H

#include "scenes.h"

constexpr int MAX_WINDOWS = 2;

typedef struct settings {
    unsigned presents, in_flight, width, height, format;
    unsigned windows;    /* 2: both in one present call */
    unsigned devices;    /* 2: each with its own window; the second presents every fourth frame */
    unsigned recreate;   /* the number of frames between swapchain recreations */
    unsigned sleep_ms;   /* between a frame's two submits */
    unsigned status;     /* exits with this status, without destroying anything */
    unsigned signal;     /* ends by raising this signal */
    unsigned fork;       /* forks a child that exits at once, in that frame */
    unsigned read_back;  /* writes the presented image to shown.raw */
    unsigned until_text; /* with read_back: ends once more pixels than this are nearly white */
    unsigned buffers; /* see submitters.h; for each thread, in all frames but the first and last */
    unsigned distinct_labels; /* each of those buffers has a label of its own */
    unsigned threads; /* that submit those, to an internally synchronized queue; 0: the main one */
    unsigned init;    /* 0: before Vulkan is started */
} settings;

typedef struct renderer {
    test_device device;
    window windows[MAX_WINDOWS];
    frame frames[MAX_IN_FLIGHT];
} renderer;

void renderer_create(renderer *self, const vulkan_context *instance, SDL_Window *sdl_window,
                     const settings *options);
void renderer_destroy(renderer *self, const settings *options);
/* Waits for the fence of a frame in flight, then records, submits and presents that frame. */
void renderer_draw_frame(renderer *self, const scene *selected_scene, unsigned number,
                         const settings *options);

#endif
