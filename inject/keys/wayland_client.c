#include "inject/keys/wayland_client.h"

#include <pthread.h>

wayland_symbols wl;
static bool is_loaded;

static void load_symbols(void)
{
    static const char *const names[] = {WAYLAND_SYMBOLS(PCLK_KEYS_SYMBOL_NAME) nullptr};
    is_loaded = pclk_keys_load_library("libwayland-client.so.0", names, &wl);
}

bool wayland_load_library(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_symbols);
    return is_loaded;
}

struct wl_proxy *wayland_get_registry(struct wl_display *display, struct wl_event_queue *queue)
{
    struct wl_proxy *wrapper = queue ? wl.wl_proxy_create_wrapper(display) : nullptr;
    if (!wrapper)
        return nullptr;
    wl.wl_proxy_set_queue(wrapper, queue);
    struct wl_proxy *registry = wl.wl_proxy_marshal_constructor(wrapper, WL_DISPLAY_GET_REGISTRY,
                                                                wl.wl_registry_interface, nullptr);
    wl.wl_proxy_wrapper_destroy(wrapper);
    return registry;
}

struct wl_proxy *wayland_bind(struct wl_proxy *registry, uint32_t name,
                              const struct wl_interface *interface, uint32_t version)
{
    return wl.wl_proxy_marshal_constructor_versioned(registry, WL_REGISTRY_BIND, interface, version,
                                                     name, interface->name, version, nullptr);
}

struct wl_proxy *wayland_add_dispatcher(struct wl_proxy *proxy, wl_dispatcher_func_t dispatcher,
                                        void *user)
{
    if (proxy)
        wl.wl_proxy_add_dispatcher(proxy, dispatcher, user, nullptr);
    return proxy;
}
