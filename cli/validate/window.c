#include "cli/validate/window.h"

#include <stdlib.h>
#include <string.h>

static const char offscreen[] = "offscreen";

static bool is_variable_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && value[0];
}

SDL_Window *window_create(SDL_WindowFlags api, bool use_display)
{
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    SDL_SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    /* Without a display server, SDL would default to KMS and take over the console. */
    const bool may_have_display = is_variable_set("DISPLAY") ||
                                  is_variable_set("WAYLAND_DISPLAY") ||
                                  is_variable_set("SDL_VIDEODRIVER");
    SDL_SetHint(SDL_HINT_VIDEODRIVER, "x11,wayland");
    if (!use_display || !may_have_display || SDL_Init(SDL_INIT_VIDEO) != 0) {
        SDL_SetHintWithPriority(SDL_HINT_VIDEODRIVER, offscreen, SDL_HINT_OVERRIDE);
        if (SDL_Init(SDL_INIT_VIDEO) != 0)
            return nullptr;
    }
    return SDL_CreateWindow("passclock validate", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                            WINDOW_WIDTH, WINDOW_HEIGHT, api | SDL_WINDOW_HIDDEN);
}

bool window_has_display(void)
{
    const char *driver = SDL_GetCurrentVideoDriver();
    return driver && strcmp(driver, offscreen) != 0;
}

double window_set_visible(SDL_Window *window, bool is_visible)
{
    (is_visible ? SDL_ShowWindow : SDL_HideWindow)(window);
    SDL_PumpEvents();
    SDL_DisplayMode mode;
    const bool has_mode = SDL_GetCurrentDisplayMode(SDL_GetWindowDisplayIndex(window), &mode) == 0;
    return has_mode ? mode.refresh_rate : 0;
}
