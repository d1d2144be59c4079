/* Records each surface's native window, for its key listener and display timing. */
#include "inject/display/window.h"
#include "inject/vulkan/layer.h"

/* The remaining arguments initialize the surface's display_window from `info`. */
#define DEFINE_CREATE_SURFACE_HOOK(platform, ...)                                             \
    VkResult layer_Create##platform##SurfaceKHR(                                              \
        VkInstance handle, const Vk##platform##SurfaceCreateInfoKHR *info,                    \
        const VkAllocationCallbacks *allocator, VkSurfaceKHR *out_handle)                     \
    {                                                                                         \
        layer_instance *instance = layer_get_instance(handle);                                \
        const VkResult result =                                                               \
            instance->next.Create##platform##SurfaceKHR(handle, info, allocator, out_handle); \
        if (result == VK_SUCCESS)                                                             \
            layer_table_insert(&instance->surfaces, LAYER_KEY(SURFACE_KHR, *out_handle),      \
                               &(display_window){__VA_ARGS__}, sizeof(display_window));       \
        return result;                                                                        \
    }

DEFINE_CREATE_SURFACE_HOOK(Wayland, .keys.wayland_display = info->display,
                           .wayland_surface = info->surface)
DEFINE_CREATE_SURFACE_HOOK(Xcb, .keys.x11_window = info->window)
DEFINE_CREATE_SURFACE_HOOK(Xlib, .keys.xlib_display = info->dpy,
                           .keys.x11_window = (uint32_t)info->window)

void layer_DestroySurfaceKHR(VkInstance handle, VkSurfaceKHR surface,
                             const VkAllocationCallbacks *allocator)
{
    layer_instance *instance = layer_get_instance(handle);
    display_window *window = layer_table_find(&instance->surfaces, LAYER_KEY(SURFACE_KHR, surface));
    if (window)
        display_window_stop(window);
    layer_table_remove(&instance->surfaces, LAYER_KEY(SURFACE_KHR, surface));
    inject_remove_surface(INJECT_API_VULKAN, LAYER_ID(surface));
    instance->next.DestroySurfaceKHR(handle, surface, allocator);
}
