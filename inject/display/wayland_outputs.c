/* Reads the current mode of each wl_output, on a connection of its own. */
#include "inject/display/monitor.h"
#include "inject/keys/wayland_client.h"

#include <string.h>

constexpr int MAX_OUTPUTS = 16;

typedef struct output_list {
    struct wl_proxy *outputs[MAX_OUTPUTS];
    int output_count;
    monitor_rates rates;
} output_list;

static int dispatch_event(const void *user, void *proxy, uint32_t, const struct wl_message *event,
                          union wl_argument *arguments)
{
    output_list *list = (output_list *)user;
    if (strcmp(event->name, "global") == 0) { /* name, interface, version */
        if (list->output_count == MAX_OUTPUTS ||
            strcmp(arguments[1].s, wl.wl_output_interface->name) != 0)
            return 0;
        struct wl_proxy *output = wayland_bind(proxy, arguments[0].u, wl.wl_output_interface, 1);
        if (output)
            list->outputs[list->output_count++] =
                wayland_add_dispatcher(output, dispatch_event, list);
    } else if (strcmp(event->name, "mode") == 0) { /* flags, width, height, millihertz */
        if (arguments[0].u & WL_OUTPUT_MODE_CURRENT)
            monitor_add_rate(&list->rates, arguments[3].i / 1000.0);
    }
    return 0;
}

double monitor_query_wayland(void)
{
    struct wl_display *display = wayland_load_library() ? wl.wl_display_connect(nullptr) : nullptr;
    if (!display)
        return 0;
    output_list list = {};
    struct wl_proxy *registry = wayland_add_dispatcher(
        wl.wl_proxy_marshal_constructor((struct wl_proxy *)display, WL_DISPLAY_GET_REGISTRY,
                                        wl.wl_registry_interface, nullptr),
        dispatch_event, &list);
    if (registry) {
        /* The first round trip lists the outputs, and the second their modes. */
        if (wl.wl_display_roundtrip(display) >= 0)
            wl.wl_display_roundtrip(display);
        wl.wl_proxy_destroy(registry);
    }
    for (int i = 0; i < list.output_count; i++)
        wl.wl_proxy_destroy(list.outputs[i]);
    wl.wl_display_disconnect(display);
    return list.rates.common_hz;
}
