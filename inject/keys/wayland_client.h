/* libwayland-client, loaded at run time. */
#ifndef PCLK_INJECT_KEYS_WAYLAND_CLIENT_H
#define PCLK_INJECT_KEYS_WAYLAND_CLIENT_H

#include "inject/keys/listener.h"

#include <wayland-client.h>

#define WAYLAND_SYMBOLS(X)                    \
    X(wl_display_connect)                     \
    X(wl_display_create_queue)                \
    X(wl_display_disconnect)                  \
    X(wl_display_dispatch_queue_pending)      \
    X(wl_display_roundtrip)                   \
    X(wl_event_queue_destroy)                 \
    X(wl_keyboard_interface)                  \
    X(wl_output_interface)                    \
    X(wl_proxy_add_dispatcher)                \
    X(wl_proxy_create_wrapper)                \
    X(wl_proxy_destroy)                       \
    X(wl_proxy_get_version)                   \
    X(wl_proxy_marshal)                       \
    X(wl_proxy_marshal_constructor)           \
    X(wl_proxy_marshal_constructor_versioned) \
    X(wl_proxy_set_queue)                     \
    X(wl_proxy_wrapper_destroy)               \
    X(wl_registry_interface)                  \
    X(wl_seat_interface)

typedef struct wayland_symbols {
    WAYLAND_SYMBOLS(PCLK_KEYS_SYMBOL_FIELD)
} wayland_symbols;

/* Valid once wayland_load_library has returned true. */
extern wayland_symbols wl;

/* Loads the library on the first call. Threads: any. */
bool wayland_load_library(void);

/* These return NULL on failure, or if `queue` or `proxy` is NULL. */
struct wl_proxy *wayland_get_registry(struct wl_display *display, struct wl_event_queue *queue);
struct wl_proxy *wayland_bind(struct wl_proxy *registry, uint32_t name,
                              const struct wl_interface *interface, uint32_t version);
/* Returns `proxy`. */
struct wl_proxy *wayland_add_dispatcher(struct wl_proxy *proxy, wl_dispatcher_func_t dispatcher,
                                        void *user);

#endif
