/* SDL2 integration: the hotkeys, and the swap interval and refresh rate. It is all in this header,
 * so the library itself does not need SDL. */
#ifndef PASSCLOCK_SDL2_H
#define PASSCLOCK_SDL2_H

#include <passclock/toolkit.h>

#include <SDL.h>

#ifdef PCLK_DISABLE

static inline void pclk_sdl2_attach(void)
{
}

static inline void pclk_sdl2_detach(void)
{
}

#else

PCLK_LINKAGE_BEGIN_

/* A key is named by the keyboard layout. If the layout maps it to a non-ASCII character, as
 * Russian does for letters, it is named by its scancode on a US keyboard. */
static inline const char *pclk_sdl2_key_name_(const SDL_Keysym *key, char character[2])
{
    if (key->sym <= ' ' || key->sym > '~')
        return SDL_GetScancodeName((key->sym & SDLK_SCANCODE_MASK)
                                       ? (SDL_Scancode)(key->sym & ~SDLK_SCANCODE_MASK)
                                       : key->scancode);
    character[0] = (char)key->sym;
    character[1] = '\0';
    return character;
}

static inline int SDLCALL pclk_sdl2_watch_(void *user, SDL_Event *event)
{
    (void)user;
    if (event->type == SDL_KEYDOWN && !event->key.repeat) {
        const SDL_Keysym *key = &event->key.keysym;
        char character[2];
        unsigned modifiers = 0;
        if (key->mod & KMOD_SHIFT)
            modifiers |= PCLK_KEY_SHIFT;
        if (key->mod & KMOD_CTRL)
            modifiers |= PCLK_KEY_CTRL;
        if (key->mod & KMOD_ALT)
            modifiers |= PCLK_KEY_ALT;
        pclk_key_pressed(pclk_sdl2_key_name_(key, character), modifiers);
    }
    return 1;
}

static inline void pclk_sdl2_probe_(pclk_present_mode *mode, double *refresh_hz)
{
    SDL_Window *window = SDL_GL_GetCurrentWindow();
    if (!window)
        return;
    *mode = pclk_convert_swap_interval_(SDL_GL_GetSwapInterval());
    const int display = SDL_GetWindowDisplayIndex(window);
    SDL_DisplayMode shown;
    if (display >= 0 && SDL_GetCurrentDisplayMode(display, &shown) == 0 && shown.refresh_rate > 0)
        *refresh_hz = shown.refresh_rate;
}

/* Undoes pclk_sdl2_attach, from the source file that attached. It is needed only before unloading
 * that code, or to keep calling passclock after SDL_Quit. */
static inline void pclk_sdl2_detach(void)
{
    SDL_DelEventWatch(pclk_sdl2_watch_, NULL);
    pclk_set_display_probe(NULL);
}

/* Call after SDL_Init. It watches the events that the game pumps, and consumes none. A second
 * call from the same source file changes nothing. */
static inline void pclk_sdl2_attach(void)
{
    pclk_sdl2_detach();
    SDL_AddEventWatch(pclk_sdl2_watch_, NULL);
    pclk_set_display_probe(pclk_sdl2_probe_);
}

PCLK_LINKAGE_END_

#endif

#endif
