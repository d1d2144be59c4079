#include "inject/gl/swaps.h"

#include "api/graphics.h"
#include "inject/gl/contexts.h"
#include "inject/gl/egl.h"
#include "inject/gl/glx.h"
#include "inject/gl/modules.h"
#include "inject/gl/passes.h"

constexpr int QUERY_PERIOD_NS = 500000000;
/* A toolkit skips its compositor wait when a frame is late, which is not a change of present
 * mode. Vsync counts as off only after this many swaps that are faster than 60 Hz and have no
 * wait. */
constexpr int FAST_SWAPS_WITHOUT_VSYNC = 30;
constexpr int FAST_SWAP_INTERVAL_NS = 12500000;

/* The query is slow, so it runs periodically and when the viewport size changes. */
static void query_window_if_due(tracked_context *context, tracked_window *window)
{
    window->swap_ns = pclk_os_get_time_ns();
    if (window->query_ns && window->swap_ns - window->query_ns < QUERY_PERIOD_NS &&
        window->viewport_size == context->viewport_size)
        return;
    window->query_ns = window->swap_ns;
    window->viewport_size = context->viewport_size;

    if (context->system == WINDOW_SYSTEM_GLX)
        glx_query_window(context, window);
    else
        egl_query_window(context, window);
}

/* Target sizes are relative to the largest window. Existing names are not invalidated, because a
 * game may recreate its targets some time after a resize, or never. */
static void update_reference_size(tracked_context *context, const tracked_window *window)
{
    const inject_extent extent = window->extent, largest = context->window_extent;
    if (context->largest_surface != window->surface &&
        (uint64_t)extent.width * extent.height < (uint64_t)largest.width * largest.height)
        return;
    context->largest_surface = window->surface;
    context->window_extent = extent;
}

static void finish_frame(tracked_context *context, tracked_window *window)
{
    query_window_if_due(context, window);
    update_reference_size(context, window);
    if (context->waited_for_compositor) {
        window->has_waited_for_compositor = true;
        window->fast_swap_count = 0;
    } else if (window->swap_ns - window->previous_swap_ns < FAST_SWAP_INTERVAL_NS) {
        window->fast_swap_count = PCLK_MIN(window->fast_swap_count + 1, FAST_SWAPS_WITHOUT_VSYNC);
    }
    window->previous_swap_ns = window->swap_ns;
    context->waited_for_compositor = false;

    pclk_gl *timer = context->is_compiling ? nullptr : contexts_get_timer(context);
    if (!timer)
        return;
    if (timer->queries.queue)
        pclk_gpu_queue_poll(timer->queries.queue, false);
    if (window->extent.width && window->extent.height)
        pclk_gl_show_overlay(timer, window->extent.width, window->extent.height,
                             PCLK_GL_TARGET_WINDOW);
}

swap_state swaps_begin_swap(void *display, uintptr_t surface)
{
    swap_state swap = {.surface = surface, .is_enabled = inject_is_enabled()};
    tracked_context *context = gl_thread.context;
    if (!swap.is_enabled)
        return swap;
    modules_register_game(gl_thread.caller);
    if (context)
        passes_end_frame(context);
    /* Drawing the overlay may wait for the back buffer or the frame's work, as the swap would. */
    swap.is_phase_open = inject_phase_begin(INJECT_API_GL, INJECT_PHASE_PRESENT);
    if (context && context->get_function && surface && context->surface == surface) {
        swap.window = windows_find_or_insert(display, surface);
        finish_frame(context, swap.window);
        if (swap.window->is_primary)
            display_window_begin_present(&swap.window->native);
    }
    return swap;
}

static void collect_remaining(void *user)
{
    const tracked_context *context = user;
    if (!context || !context->timer)
        return;
    context->timer->context.gl.Finish();
    pclk_gl_collect(context->timer);
}

/* A Wayland toolkit sets a swap interval of 0 and waits itself, so that value is inconclusive. */
static pclk_present_mode get_present_mode(const tracked_window *window)
{
    if (window->fast_swap_count == FAST_SWAPS_WITHOUT_VSYNC)
        return window->present_mode;
    if (window->has_waited_for_compositor)
        return PCLK_PRESENT_VSYNC;
    return window->native.keys.wayland_display && window->present_mode == PCLK_PRESENT_IMMEDIATE
               ? PCLK_PRESENT_UNKNOWN
               : window->present_mode;
}

static void report_conditions(const tracked_window *window)
{
    pclk_instance_observe_resolution(window->extent.width, window->extent.height);
    const double refresh_hz = display_window_get_refresh_hz(&window->native);
    pclk_instance_observe_present_mode(get_present_mode(window),
                                       refresh_hz > 0 ? refresh_hz : window->glx_refresh_hz);
}

void swaps_end_swap(const swap_state *swap)
{
    if (swap->is_phase_open)
        inject_phase_end(INJECT_PHASE_PRESENT);
    if (!swap->is_enabled)
        return;
    tracked_window *window = swap->window;
    if (window && window->is_primary)
        report_conditions(window); /* of the frame that is about to end */
    const inject_present present = {.api = INJECT_API_GL,
                                    .surface = swap->surface,
                                    .collect_remaining = collect_remaining,
                                    .user = gl_thread.context};
    const bool ended_frame = inject_handle_present(&present);
    if (window && inject_is_measuring(INJECT_API_GL)) {
        window->is_primary = ended_frame;
        pclk_keys_poll(&window->native.keys);
    }
}
