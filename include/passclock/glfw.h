/* GLFW 3.3+ integration: the hotkeys, and the swap interval and refresh rate. It is all in this
 * header, so the library itself does not need GLFW. Make all these calls from one source file, and
 * include a GL loader's header first, as for GLFW's own. */
#ifndef PASSCLOCK_GLFW_H
#define PASSCLOCK_GLFW_H

#include <passclock/toolkit.h>

#include <GLFW/glfw3.h>
#include <string.h>

#ifdef PCLK_DISABLE

static inline pclk_status pclk_glfw_attach(GLFWwindow *window)
{
    (void)window;
    return PCLK_OK;
}

static inline void pclk_glfw_detach(GLFWwindow *window)
{
    (void)window;
}

static inline void pclk_glfw_set_swap_interval(int interval)
{
    glfwSwapInterval(interval);
}

#else

PCLK_LINKAGE_BEGIN_

#ifdef __cplusplus
#define PCLK_GLFW_THREAD_LOCAL_ thread_local
#else
#define PCLK_GLFW_THREAD_LOCAL_ _Thread_local
#endif

/* For the ints that the main thread and a render thread share. */
#ifdef __GNUC__
#define PCLK_GLFW_LOAD_(variable) __atomic_load_n(&(variable), __ATOMIC_RELAXED)
#define PCLK_GLFW_STORE_(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELAXED)
#else
#define PCLK_GLFW_LOAD_(variable) (*(volatile int *)&(variable))
#define PCLK_GLFW_STORE_(variable, value) (*(volatile int *)&(variable) = (value))
#endif

enum {
    PCLK_GLFW_MAX_CALLBACKS = 8
};

static struct {
    GLFWkeyfun game_callbacks[PCLK_GLFW_MAX_CALLBACKS]; /* one may be NULL */
    int callback_count;
    bool is_dispatching, is_attached;
    int refresh_hz;             /* 0: unknown */
    int requested_present_mode; /* by pclk_glfw_set_swap_interval */
} pclk_glfw_;

static PCLK_GLFW_THREAD_LOCAL_ struct {
    bool is_main_thread;
    GLFWwindow *context; /* the one that the next members describe */
    bool has_swap_control, has_swap_control_tear;
} pclk_glfw_thread_;

/* A printable key is named by the keyboard layout, or by its position on a US keyboard if the
 * layout gives it no ASCII character. Returns NULL for a key that cannot be a hotkey. */
static inline const char *pclk_glfw_get_key_name_(int key, char buffer[4])
{
    static const struct {
        int key;
        const char *name;
    } named_keys[] = {{GLFW_KEY_SPACE, "Space"},
                      {GLFW_KEY_TAB, "Tab"},
                      {GLFW_KEY_ENTER, "Return"},
                      {GLFW_KEY_ESCAPE, "Escape"},
                      {GLFW_KEY_BACKSPACE, "Backspace"},
                      {GLFW_KEY_INSERT, "Insert"},
                      {GLFW_KEY_DELETE, "Delete"},
                      {GLFW_KEY_HOME, "Home"},
                      {GLFW_KEY_END, "End"},
                      {GLFW_KEY_PAGE_UP, "PageUp"},
                      {GLFW_KEY_PAGE_DOWN, "PageDown"},
                      {GLFW_KEY_UP, "Up"},
                      {GLFW_KEY_DOWN, "Down"},
                      {GLFW_KEY_LEFT, "Left"},
                      {GLFW_KEY_RIGHT, "Right"},
                      {GLFW_KEY_PAUSE, "Pause"},
                      {GLFW_KEY_SCROLL_LOCK, "ScrollLock"},
                      {GLFW_KEY_PRINT_SCREEN, "PrintScreen"}};
    for (size_t i = 0; i < sizeof named_keys / sizeof named_keys[0]; i++) {
        if (named_keys[i].key == key)
            return named_keys[i].name;
    }
    memset(buffer, 0, 4);
    if (key >= GLFW_KEY_F1 && key <= GLFW_KEY_F24) {
        const int number = key - GLFW_KEY_F1 + 1;
        buffer[0] = 'F';
        buffer[1] = (char)('0' + number / 10);
        buffer[number < 10 ? 1 : 2] = (char)('0' + number % 10);
        return buffer;
    }
    if (key < GLFW_KEY_APOSTROPHE || key > GLFW_KEY_WORLD_2)
        return NULL;
    const char *name = glfwGetKeyName(key, 0);
    if (name && name[0] > ' ' && name[0] <= '~' && name[1] == '\0')
        buffer[0] = name[0];
    else if (key <= GLFW_KEY_GRAVE_ACCENT)
        buffer[0] = (char)key;
    return buffer[0] ? buffer : NULL;
}

static inline void pclk_glfw_dispatch_key_(int index, GLFWwindow *window, int key, int scancode,
                                           int action, int mods)
{
    /* A chain of callbacks may contain several of ours; only the outermost reports the key. */
    const bool is_nested = pclk_glfw_.is_dispatching;
    char buffer[4];
    const char *name = action == GLFW_PRESS && pclk_glfw_.is_attached && !is_nested
                           ? pclk_glfw_get_key_name_(key, buffer)
                           : NULL;
    if (name)
        pclk_key_pressed(name, (unsigned)(((mods & GLFW_MOD_SHIFT) ? PCLK_KEY_SHIFT : 0) |
                                          ((mods & GLFW_MOD_CONTROL) ? PCLK_KEY_CTRL : 0) |
                                          ((mods & GLFW_MOD_ALT) ? PCLK_KEY_ALT : 0)));
    pclk_glfw_.is_dispatching = true;
    if (pclk_glfw_.game_callbacks[index])
        pclk_glfw_.game_callbacks[index](window, key, scancode, action, mods);
    pclk_glfw_.is_dispatching = is_nested;
}

/* GLFW callbacks have no user pointer, so each game callback gets a wrapper function of its own.
 * A library such as Dear ImGui can then save, chain and restore a wrapper like any callback. */
#define PCLK_GLFW_FOR_EACH_INDEX_(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define PCLK_GLFW_DEFINE_WRAPPER_(index)                                                          \
    static inline void pclk_glfw_handle_key_##index##_(GLFWwindow *window, int key, int scancode, \
                                                       int action, int mods)                      \
    {                                                                                             \
        pclk_glfw_dispatch_key_(index, window, key, scancode, action, mods);                      \
    }
#define PCLK_GLFW_LIST_WRAPPER_(index) pclk_glfw_handle_key_##index##_,
PCLK_GLFW_FOR_EACH_INDEX_(PCLK_GLFW_DEFINE_WRAPPER_)

static inline GLFWkeyfun pclk_glfw_get_wrapper_(int index)
{
    static const GLFWkeyfun wrappers[PCLK_GLFW_MAX_CALLBACKS] = {
        PCLK_GLFW_FOR_EACH_INDEX_(PCLK_GLFW_LIST_WRAPPER_)};
    return wrappers[index];
}

/* Returns the index at which `callback` is the wrapper or the wrapped, else callback_count. */
static inline int pclk_glfw_find_callback_(GLFWkeyfun callback)
{
    int index = 0;
    while (index < pclk_glfw_.callback_count && callback != pclk_glfw_get_wrapper_(index) &&
           callback != pclk_glfw_.game_callbacks[index])
        index++;
    return index;
}

/* Wayland has no window positions, and asking for one calls the game's error callback. */
static inline bool pclk_glfw_has_window_positions_(void)
{
#ifdef GLFW_PLATFORM_WAYLAND
    return glfwGetPlatform() != GLFW_PLATFORM_WAYLAND;
#else
    return !strstr(glfwGetVersionString(), "Wayland");
#endif
}

static inline bool pclk_glfw_contains_centre_(GLFWmonitor *monitor, const GLFWvidmode *mode,
                                              GLFWwindow *window)
{
    int x, y, width, height, monitor_x, monitor_y;
    glfwGetWindowPos(window, &x, &y);
    glfwGetWindowSize(window, &width, &height);
    glfwGetMonitorPos(monitor, &monitor_x, &monitor_y);
    x += width / 2 - monitor_x;
    y += height / 2 - monitor_y;
    return x >= 0 && x < mode->width && y >= 0 && y < mode->height;
}

/* Returns the rate of the window's monitor, else the rate that all monitors share, else 0. */
static inline int pclk_glfw_query_refresh_rate_(GLFWwindow *window)
{
    int monitor_count = 0, common_hz = 0;
    GLFWmonitor **monitors = glfwGetMonitors(&monitor_count);
    GLFWmonitor *fullscreen_monitor = glfwGetWindowMonitor(window);
    const bool uses_position =
        !fullscreen_monitor && monitor_count > 1 && pclk_glfw_has_window_positions_();
    for (int i = 0; i < monitor_count; i++) {
        const GLFWvidmode *mode = glfwGetVideoMode(monitors[i]);
        if (!mode)
            continue;
        if (monitors[i] == fullscreen_monitor ||
            (uses_position && pclk_glfw_contains_centre_(monitors[i], mode, window)))
            return mode->refreshRate;
        common_hz = i == 0 || common_hz == mode->refreshRate ? mode->refreshRate : 0;
    }
    return common_hz;
}

/* GLFW has no getter for the swap interval, but GLX_EXT_swap_control has one. */
static inline pclk_present_mode pclk_glfw_query_glx_present_mode_(GLFWwindow *context)
{
    const int swap_interval_attribute = 0x20F1, late_swaps_tear_attribute = 0x20F3;
    typedef void *(*get_display_function)(void);
    typedef unsigned long (*get_drawable_function)(void);
    typedef void (*query_function)(void *, unsigned long, int, unsigned *);
    if (pclk_glfw_thread_.context != context) {
        pclk_glfw_thread_.context = context;
        pclk_glfw_thread_.has_swap_control = glfwExtensionSupported("GLX_EXT_swap_control");
        pclk_glfw_thread_.has_swap_control_tear =
            glfwExtensionSupported("GLX_EXT_swap_control_tear");
    }
    if (!pclk_glfw_thread_.has_swap_control)
        return PCLK_PRESENT_UNKNOWN;
    const get_display_function get_display =
        (get_display_function)glfwGetProcAddress("glXGetCurrentDisplay");
    const get_drawable_function get_drawable =
        (get_drawable_function)glfwGetProcAddress("glXGetCurrentDrawable");
    const query_function query = (query_function)glfwGetProcAddress("glXQueryDrawable");
    if (!get_display || !get_drawable || !query || !get_drawable())
        return PCLK_PRESENT_UNKNOWN;
    unsigned interval = 0, late_swaps_tear = 0;
    query(get_display(), get_drawable(), swap_interval_attribute, &interval);
    if (interval && pclk_glfw_thread_.has_swap_control_tear)
        query(get_display(), get_drawable(), late_swaps_tear_attribute, &late_swaps_tear);
    return pclk_convert_swap_interval_(late_swaps_tear ? -1 : interval != 0);
}

static inline void pclk_glfw_probe_display_(pclk_present_mode *mode, double *refresh_hz)
{
    GLFWwindow *window = glfwGetCurrentContext();
    if (!window)
        return;
    *mode = pclk_glfw_query_glx_present_mode_(window);
    if (*mode == PCLK_PRESENT_UNKNOWN)
        *mode = (pclk_present_mode)PCLK_GLFW_LOAD_(pclk_glfw_.requested_present_mode);
    if (pclk_glfw_thread_.is_main_thread) /* no other may query monitors */
        PCLK_GLFW_STORE_(pclk_glfw_.refresh_hz, pclk_glfw_query_refresh_rate_(window));
    *refresh_hz = PCLK_GLFW_LOAD_(pclk_glfw_.refresh_hz);
}

/* Call on the main thread, after setting the window's key callback, which still receives every
 * event. Call it again after replacing that callback; a redundant call is harmless. Returns
 * PCLK_ERROR_INVALID if `window` is NULL, and PCLK_ERROR_RESOURCES, leaving the callback as it is,
 * beyond PCLK_GLFW_MAX_CALLBACKS distinct callback functions. */
static inline pclk_status pclk_glfw_attach(GLFWwindow *window)
{
    if (!window)
        return PCLK_ERROR_INVALID;
    const GLFWkeyfun callback = glfwSetKeyCallback(window, NULL);
    const int index = pclk_glfw_find_callback_(callback);
    if (index == PCLK_GLFW_MAX_CALLBACKS) {
        glfwSetKeyCallback(window, callback);
        return PCLK_ERROR_RESOURCES;
    }
    if (index == pclk_glfw_.callback_count)
        pclk_glfw_.game_callbacks[pclk_glfw_.callback_count++] = callback;
    glfwSetKeyCallback(window, pclk_glfw_get_wrapper_(index));
    pclk_glfw_.is_attached = true;
    pclk_glfw_thread_.is_main_thread = true;
    pclk_glfw_thread_.context = NULL;
    PCLK_GLFW_STORE_(pclk_glfw_.refresh_hz, pclk_glfw_query_refresh_rate_(window));
    pclk_set_display_probe(pclk_glfw_probe_display_);
    return PCLK_OK;
}

/* Turns off the hotkeys and the display queries of all windows, and restores the key callback of
 * `window`, which may be NULL. A callback that was set after attaching is left in place. */
static inline void pclk_glfw_detach(GLFWwindow *window)
{
    pclk_glfw_.is_attached = false;
    pclk_set_display_probe(NULL);
    if (!window)
        return;
    const GLFWkeyfun callback = glfwSetKeyCallback(window, NULL);
    const int index = pclk_glfw_find_callback_(callback);
    glfwSetKeyCallback(window, index < pclk_glfw_.callback_count ? pclk_glfw_.game_callbacks[index]
                                                                 : callback);
}

/* Calls glfwSwapInterval and reports `interval`, which is otherwise known only under GLX. */
static inline void pclk_glfw_set_swap_interval(int interval)
{
    glfwSwapInterval(interval);
    PCLK_GLFW_STORE_(pclk_glfw_.requested_present_mode, (int)pclk_convert_swap_interval_(interval));
}

PCLK_LINKAGE_END_

#endif

#endif
