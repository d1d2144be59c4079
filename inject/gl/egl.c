#include "inject/gl/egl.h"

#include <dlfcn.h>
#include <string.h>

constexpr int EGL_MAX_SWAP_INTERVAL = 0x303C;
constexpr int EGL_HEIGHT = 0x3056;
constexpr int EGL_WIDTH = 0x3057;
constexpr int EGL_PLATFORM_X11 = 0x31D5;
constexpr int EGL_PLATFORM_WAYLAND = 0x31D8;
constexpr int EGL_PLATFORM_XCB = 0x31DC;
constexpr int MAX_X11_ID = 0x1FFFFFFF;
constexpr int MAX_DISPLAYS = 16;

typedef struct display_info {
    void *display, *native;
    unsigned platform;
} display_info;

static struct {
    pclk_mutex lock;
    display_info recent[MAX_DISPLAYS];
    uint32_t count;
    _Atomic int wayland_socket;
} displays = {.wayland_socket = -1};

int egl_get_wayland_socket(void)
{
    return atomic_load_explicit(&displays.wayland_socket, memory_order_relaxed);
}

/* NULL unless the game has loaded the library. */
static void *find_wayland_symbol(const char *name)
{
    void *library = dlopen("libwayland-client.so.0", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return nullptr;
    void *found = dlsym(library, name);
    dlclose(library);
    return found;
}

/* Uses the drivers' heuristic: a Wayland object starts with a pointer to its interface. */
static bool is_wayland_display(const void *native)
{
    const uintptr_t interface = (uintptr_t)find_wayland_symbol("wl_display_interface");
    return native && interface && *(const uintptr_t *)native == interface;
}

void egl_register_display(void *display, unsigned platform, void *native_display)
{
    if (!display || !inject_is_enabled())
        return;
    if (platform == EGL_PLATFORM_UNSPECIFIED && is_wayland_display(native_display))
        platform = EGL_PLATFORM_WAYLAND;
    if (platform == EGL_PLATFORM_WAYLAND && native_display) {
        int (*get_fd)(void *);
        memcpy(&get_fd, &(void *){find_wayland_symbol("wl_display_get_fd")}, sizeof get_fd);
        displays.wayland_socket = get_fd ? get_fd(native_display) : -1;
    }
    pclk_mutex_lock(&displays.lock);
    displays.recent[displays.count++ % MAX_DISPLAYS] =
        (display_info){display, native_display, platform};
    pclk_mutex_unlock(&displays.lock);
}

/* Returns all zeros if `display` is not registered. */
static display_info find_display(const void *display)
{
    display_info found = {};
    pclk_mutex_lock(&displays.lock);
    for (uint32_t age = 1; age <= MAX_DISPLAYS && !found.display; age++)
        if (displays.recent[(displays.count - age) % MAX_DISPLAYS].display == display)
            found = displays.recent[(displays.count - age) % MAX_DISPLAYS];
    pclk_mutex_unlock(&displays.lock);
    return found;
}

/* Returns 0 if the native window is not an X window. */
static uint32_t get_x11_window(unsigned platform, uintptr_t window, const void *pointer_to_window)
{
    if (pointer_to_window && platform == EGL_PLATFORM_XCB)
        return *(const uint32_t *)pointer_to_window;
    if (pointer_to_window && platform == EGL_PLATFORM_X11)
        return (uint32_t)(*(const unsigned long *)pointer_to_window);
    const bool may_be_x11 = platform == EGL_PLATFORM_UNSPECIFIED || platform == EGL_PLATFORM_X11 ||
                            platform == EGL_PLATFORM_XCB;
    return may_be_x11 && window <= MAX_X11_ID ? (uint32_t)window : 0;
}

/* struct wl_egl_window of wayland-egl-backend.h, whose later versions may only append fields. */
typedef struct wayland_egl_window {
    uintptr_t version;
    int width, height, dx, dy, attached_width, attached_height;
    void *driver_private;
    void (*resize_callback)(void), (*destroy_window_callback)(void);
    void *surface;
} wayland_egl_window;

static void *get_wayland_surface(const wayland_egl_window *window)
{
    constexpr uintptr_t FIRST_VERSION = 3;
    constexpr uintptr_t VERSION_LIMIT = 4096; /* an older layout has a pointer here */
    return window && window->version >= FIRST_VERSION && window->version < VERSION_LIMIT
               ? window->surface
               : nullptr;
}

void egl_register_window(void *display, void *surface, void *config, uintptr_t native_window,
                         const void *pointer_to_native_window)
{
    if (!surface || !inject_is_enabled())
        return;
    const display_info info = find_display(display);
    tracked_window *window = windows_find_or_insert(display, (uintptr_t)surface);
    window->egl_config = config;
    window->egl_interval = 1;
    window->native.keys.x11_window =
        get_x11_window(info.platform, native_window, pointer_to_native_window);
    if (info.platform == EGL_PLATFORM_WAYLAND) {
        window->native.keys.wayland_display = info.native;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): EGL passes the pointer as an integer */
        const void *egl_window = (const void *)native_window;
        window->native.wayland_surface =
            get_wayland_surface(pointer_to_native_window ? pointer_to_native_window : egl_window);
    } else if (info.platform != EGL_PLATFORM_XCB) {
        window->native.keys.xlib_display = info.native;
    }
}

void egl_set_swap_interval(void *display, int interval)
{
    const tracked_context *context = gl_thread.context;
    if (!context || !context->surface || !inject_is_enabled())
        return;
    tracked_window *window = windows_find_or_insert(display, context->surface);
    window->egl_interval = interval;
    window->query_ns = 0;
}

/* `getter` is eglQuerySurface or eglGetConfigAttrib, which have the same signature. */
static int query_attribute(const tracked_context *context, const char *getter, uintptr_t object,
                           int attribute)
{
    typedef unsigned (*query_object)(void *, uintptr_t, int, int *);
    const query_object query = (query_object)context->get_function(getter);
    int value = 0;
    if (query && object)
        query(context->display, object, attribute, &value);
    return PCLK_MAX(value, 0);
}

void egl_query_window(const tracked_context *context, tracked_window *window)
{
    window->extent.width =
        (uint32_t)query_attribute(context, "eglQuerySurface", window->surface, EGL_WIDTH);
    window->extent.height =
        (uint32_t)query_attribute(context, "eglQuerySurface", window->surface, EGL_HEIGHT);
    /* EGL silently clamps the swap interval. */
    const bool waits = window->egl_interval > 0 &&
                       query_attribute(context, "eglGetConfigAttrib", (uintptr_t)window->egl_config,
                                       EGL_MAX_SWAP_INTERVAL) > 0;
    window->present_mode = waits ? PCLK_PRESENT_VSYNC : PCLK_PRESENT_IMMEDIATE;
}
