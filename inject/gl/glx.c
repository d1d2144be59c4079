#include "inject/gl/glx.h"

#include <string.h>

constexpr int GLX_SCREEN = 0x800C;
constexpr int GLX_WIDTH = 0x801D;
constexpr int GLX_HEIGHT = 0x801E;
constexpr int GLX_SWAP_INTERVAL_EXT = 0x20F1;
constexpr int GLX_LATE_SWAPS_TEAR_EXT = 0x20F3;

static uint32_t query_drawable_attribute(const tracked_context *context, int attribute)
{
    typedef void (*query_drawable)(void *, uintptr_t, int, unsigned *);
    const query_drawable query = (query_drawable)context->get_function("glXQueryDrawable");
    unsigned value = 0;
    if (query)
        query(context->display, context->surface, attribute, &value);
    return value;
}

static const char *get_extensions(const tracked_context *context)
{
    typedef int (*query_context)(void *, void *, int, int *);
    typedef const char *(*query_extensions)(void *, int);
    const query_context query = (query_context)context->get_function("glXQueryContext");
    const query_extensions list =
        (query_extensions)context->get_function("glXQueryExtensionsString");
    int screen = 0;
    const char *text = nullptr;
    if (query && list && query(context->display, context->handle, GLX_SCREEN, &screen) == 0)
        text = list(context->display, screen);
    return text ? text : "";
}

static pclk_present_mode get_present_mode(const tracked_context *context, const char *extensions)
{
    if (!strstr(extensions, "_swap_control")) /* a driver with vsync has such an extension */
        return PCLK_PRESENT_IMMEDIATE;
    if (!strstr(extensions, "GLX_EXT_swap_control"))
        return PCLK_PRESENT_UNKNOWN;
    if (query_drawable_attribute(context, GLX_SWAP_INTERVAL_EXT) == 0)
        return PCLK_PRESENT_IMMEDIATE;
    const bool tears = strstr(extensions, "GLX_EXT_swap_control_tear") &&
                       query_drawable_attribute(context, GLX_LATE_SWAPS_TEAR_EXT);
    return tears ? PCLK_PRESENT_ADAPTIVE : PCLK_PRESENT_VSYNC;
}

static double get_refresh_hz(const tracked_context *context, const char *extensions)
{
    typedef int (*get_msc_rate)(void *, uintptr_t, int32_t *, int32_t *);
    if (!strstr(extensions, "GLX_OML_sync_control"))
        return 0;
    const get_msc_rate get_rate = (get_msc_rate)context->get_function("glXGetMscRateOML");
    int32_t numerator = 0, denominator = 0;
    if (!get_rate || !get_rate(context->display, context->surface, &numerator, &denominator))
        return 0;
    return denominator > 0 ? (double)numerator / denominator : 0;
}

void glx_query_window(const tracked_context *context, tracked_window *window)
{
    const char *extensions = get_extensions(context);
    const bool is_new = !window->owner;
    if (is_new) {
        window->native.keys.xlib_display = context->display;
        window->native.keys.x11_window = (uint32_t)context->surface;
        window->glx_refresh_hz = get_refresh_hz(context, extensions);
    }
    window->owner = context->handle;
    window->extent.width = query_drawable_attribute(context, GLX_WIDTH);
    window->extent.height = query_drawable_attribute(context, GLX_HEIGHT);
    window->present_mode = get_present_mode(context, extensions);
}
