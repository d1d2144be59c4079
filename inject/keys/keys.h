/* Hotkeys for an unmodified game. While the game has the focus, a background thread passes each
 * key press to inject_press_key, once however many windows the game has. A window system's library
 * is loaded only when it is needed. No function blocks on the server. Threads: any. */
#ifndef PCLK_INJECT_KEYS_KEYS_H
#define PCLK_INJECT_KEYS_KEYS_H

#include <stdint.h>

/* One window's listener. The caller sets `wayland_display` or `x11_window`, or neither if the
 * surface has no window, and zeroes the rest. */
typedef struct pclk_keys {
    void *wayland_display;
    void *xlib_display;  /* NULL if the game uses xcb */
    uint32_t x11_window; /* may be a GLXWindow */
    bool is_started;
    void *registration; /* NULL if starting failed */
} pclk_keys;

/* Call at each present. The first call starts the listener. `keys` may be NULL. */
void pclk_keys_poll(pclk_keys *keys);

/* Call when the window is destroyed, while its display is still open. It is not needed at exit.
 * `keys` may be NULL. */
void pclk_keys_stop(pclk_keys *keys);

/* For a game whose windows are not tracked: listens on all X11 windows of the process. */
void pclk_keys_watch_x11_process(void);
/* The same for all of its Wayland connections. Call in each frame. */
void pclk_keys_poll_wayland_process(void);

#endif
