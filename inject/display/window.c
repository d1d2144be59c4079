#include "inject/display/window.h"

#include "inject/display/monitor.h"
#include "inject/display/wayland_feedback.h"

bool display_window_begin_present(display_window *window)
{
    if (!window->has_started_feedback && window->keys.wayland_display && window->wayland_surface)
        window->feedback = wayland_feedback_create(window->keys.wayland_display);
    window->has_started_feedback = true;
    return window->feedback && wayland_feedback_request(window->feedback, window->wayland_surface);
}

double display_window_get_refresh_hz(const display_window *window)
{
    const double refresh_hz =
        window->feedback ? wayland_feedback_get_refresh_hz(window->feedback) : 0;
    return refresh_hz > 0 ? refresh_hz : monitor_get_refresh_hz(&window->keys);
}

void display_window_stop(display_window *window)
{
    pclk_keys_stop(&window->keys);
    if (window->feedback)
        wayland_feedback_destroy(window->feedback);
    window->feedback = nullptr;
}
