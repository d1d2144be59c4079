/* SDL3 integration: the hotkeys, and the swap interval and refresh rate. It is all in this header,
 * so the library itself does not need SDL. */
#ifndef PASSCLOCK_SDL3_H
#define PASSCLOCK_SDL3_H

#include <passclock/toolkit.h>

#include <SDL3/SDL.h>

#ifdef PCLK_DISABLE

static inline void pclk_sdl3_attach(void)
{
}

static inline void pclk_sdl3_detach(void)
{
}

#else

PCLK_LINKAGE_BEGIN_

/* Only the main thread may query displays, so a render thread reads this. 0: unknown. */
static SDL_AtomicInt pclk_sdl3_refresh_millihertz_;

static inline void pclk_sdl3_update_refresh_rate_(SDL_Window *window)
{
    if (!window || !SDL_IsMainThread() || !(SDL_GetWindowFlags(window) & SDL_WINDOW_OPENGL))
        return;
    const SDL_DisplayID display = SDL_GetDisplayForWindow(window);
    const SDL_DisplayMode *mode = display ? SDL_GetCurrentDisplayMode(display) : NULL;
    SDL_SetAtomicInt(&pclk_sdl3_refresh_millihertz_,
                     mode ? (int)SDL_lroundf(mode->refresh_rate * 1000) : 0);
}

/* A key is named by the keyboard layout, or by its scancode if the layout gives it no ASCII
 * character. */
static inline void pclk_sdl3_report_key_(const SDL_KeyboardEvent *event)
{
    const char character[2] = {(char)event->key, '\0'};
    const SDL_Scancode scancode = (event->key & SDLK_SCANCODE_MASK)
                                      ? (SDL_Scancode)(event->key & ~SDLK_SCANCODE_MASK)
                                      : event->scancode;
    const bool is_ascii = event->key > ' ' && event->key <= '~';
    pclk_key_pressed(is_ascii ? character : SDL_GetScancodeName(scancode),
                     (unsigned)(((event->mod & SDL_KMOD_SHIFT) ? PCLK_KEY_SHIFT : 0) |
                                ((event->mod & SDL_KMOD_CTRL) ? PCLK_KEY_CTRL : 0) |
                                ((event->mod & SDL_KMOD_ALT) ? PCLK_KEY_ALT : 0)));
}

static inline bool SDLCALL pclk_sdl3_watch_event_(void *user, SDL_Event *event)
{
    (void)user;
    if (event->type == SDL_EVENT_KEY_DOWN && !event->key.repeat)
        pclk_sdl3_report_key_(&event->key);
    else if (event->type >= SDL_EVENT_WINDOW_FIRST && event->type <= SDL_EVENT_WINDOW_LAST &&
             event->type != SDL_EVENT_WINDOW_DESTROYED)
        pclk_sdl3_update_refresh_rate_(SDL_GetWindowFromEvent(event));
    return true;
}

static inline void pclk_sdl3_probe_display_(pclk_present_mode *mode, double *refresh_hz)
{
    SDL_Window *window = SDL_GL_GetCurrentWindow();
    int interval;
    if (!window)
        return;
    if (SDL_GL_GetSwapInterval(&interval))
        *mode = pclk_convert_swap_interval_(interval);
    pclk_sdl3_update_refresh_rate_(window);
    *refresh_hz = SDL_GetAtomicInt(&pclk_sdl3_refresh_millihertz_) / 1000.0;
}

/* Undoes pclk_sdl3_attach, from the source file that attached. It is needed only before unloading
 * that code, or to keep calling passclock after SDL_Quit. */
static inline void pclk_sdl3_detach(void)
{
    SDL_RemoveEventWatch(pclk_sdl3_watch_event_, NULL);
    pclk_set_display_probe(NULL);
}

/* Call after SDL_Init, on the main thread. It watches the events that the game pumps, and consumes
 * none. A second call from the same source file changes nothing. */
static inline void pclk_sdl3_attach(void)
{
    pclk_sdl3_detach();
    SDL_Window **windows = SDL_GetWindows(NULL);
    for (int i = 0; windows && windows[i]; i++)
        pclk_sdl3_update_refresh_rate_(windows[i]);
    SDL_free(windows);
    SDL_AddEventWatch(pclk_sdl3_watch_event_, NULL);
    pclk_set_display_probe(pclk_sdl3_probe_display_);
}

PCLK_LINKAGE_END_

#endif

#endif
