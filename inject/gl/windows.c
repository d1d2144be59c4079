#include "inject/gl/windows.h"

constexpr int MAX_WINDOWS = 64;

static struct {
    pclk_mutex lock;
    tracked_window all[MAX_WINDOWS];
} windows;

static void remove_window(tracked_window *window)
{
    if (!window->display)
        return;
    display_window_stop(&window->native);
    inject_remove_surface(INJECT_API_GL, window->surface);
    *window = (tracked_window){};
}

tracked_window *windows_find_or_insert(void *display, uintptr_t surface)
{
    pclk_mutex_lock(&windows.lock);
    tracked_window *found = nullptr, *oldest = windows.all;
    for (tracked_window *window = windows.all; !found && window < windows.all + MAX_WINDOWS;
         window++) {
        if (window->display == display && window->surface == surface)
            found = window;
        else if (window->swap_ns < oldest->swap_ns)
            oldest = window;
    }
    if (!found) {
        found = oldest;
        remove_window(found);
        *found = (tracked_window){
            .display = display, .surface = surface, .swap_ns = pclk_os_get_time_ns()};
    }
    pclk_mutex_unlock(&windows.lock);
    return found;
}

static void remove_matching_windows(const void *display, uintptr_t surface, const void *owner)
{
    if (!inject_is_enabled())
        return;
    pclk_mutex_lock(&windows.lock);
    for (tracked_window *window = windows.all; window < windows.all + MAX_WINDOWS; window++)
        if (owner ? window->owner == owner
                  : window->display == display && (!surface || window->surface == surface))
            remove_window(window);
    pclk_mutex_unlock(&windows.lock);
}

void windows_remove_surface(const void *display, uintptr_t surface)
{
    remove_matching_windows(display, surface, nullptr);
}

void windows_remove_by_context(const void *context_handle)
{
    remove_matching_windows(nullptr, 0, context_handle);
}
