/* Tracks swapchains, and ends a frame at each present. */
#include "inject/vulkan/present.h"

#include "api/graphics.h"
#include "backends/vulkan/labels.h"
#include "inject/display/frames.h"
#include "inject/transfers.h"
#include "inject/vulkan/objects.h"

static layer_swapchain *find_swapchain(layer_device *device, VkSwapchainKHR handle)
{
    return layer_table_find(&device->swapchains, LAYER_KEY(SWAPCHAIN_KHR, handle));
}

static const char *get_overlay_error(const VkSwapchainCreateInfoKHR *info)
{
    if (info->flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR)
        return "the swapchain is protected";
    if (info->presentMode == VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR ||
        info->presentMode == VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR)
        return "the swapchain has one shared image";
    return nullptr;
}

/* The overlay may be enabled at any time, so its usage flags are always added. */
static VkImageUsageFlags get_overlay_usage(const layer_device *device, VkSurfaceKHR surface)
{
    VkSurfaceCapabilitiesKHR supported;
    const bool can_copy = device->copies_overlay &&
                          device->instance->next.GetPhysicalDeviceSurfaceCapabilitiesKHR(
                              device->physical_device, surface, &supported) == VK_SUCCESS &&
                          supported.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    return VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | (can_copy ? VK_IMAGE_USAGE_TRANSFER_DST_BIT : 0U);
}

static void insert_swapchain(layer_device *device, VkSwapchainKHR handle,
                             const VkSwapchainCreateInfoKHR *info)
{
    layer_swapchain swapchain = {.surface = info->surface,
                                 .window = layer_table_find(&device->instance->surfaces,
                                                            LAYER_KEY(SURFACE_KHR, info->surface)),
                                 .present_mode = info->presentMode,
                                 .overlay_error = get_overlay_error(info),
                                 .target = {.format = info->imageFormat,
                                            .color_space = info->imageColorSpace,
                                            .extent = info->imageExtent,
                                            .layout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                            .usage = info->imageUsage,
                                            .pre_transform = info->preTransform}};
    uint32_t count = 0;
    device->next.GetSwapchainImagesKHR(device->handle, handle, &count, nullptr);
    count = PCLK_MIN(count, LAYER_MAX_SWAPCHAIN_IMAGES);
    if (device->next.GetSwapchainImagesKHR(device->handle, handle, &count, swapchain.images) >= 0)
        swapchain.image_count = count;
    if (layer_table_insert(&device->swapchains, LAYER_KEY(SWAPCHAIN_KHR, handle), &swapchain,
                           sizeof swapchain))
        layer_add_swapchain_images(device, swapchain.images, swapchain.image_count,
                                   info->imageExtent);
}

/* Waiting for a present of a retired swapchain is invalid. `swapchain` may be NULL. */
static void retire_swapchain(layer_swapchain *swapchain)
{
    if (!swapchain)
        return;
    layer_destroy_present_waiter(swapchain->waiter);
    swapchain->waiter = nullptr;
    swapchain->is_retired = true;
}

VkResult layer_CreateSwapchainKHR(VkDevice handle, const VkSwapchainCreateInfoKHR *original_info,
                                  const VkAllocationCallbacks *allocator,
                                  VkSwapchainKHR *out_handle)
{
    layer_device *device = layer_get_device(handle);
    retire_swapchain(find_swapchain(device, original_info->oldSwapchain));
    if (!inject_is_enabled())
        return device->next.CreateSwapchainKHR(handle, original_info, allocator, out_handle);
    VkSwapchainCreateInfoKHR info = *original_info;
    if (!get_overlay_error(&info))
        info.imageUsage |= get_overlay_usage(device, info.surface);
    const VkResult result = device->next.CreateSwapchainKHR(handle, &info, allocator, out_handle);
    if (result == VK_SUCCESS)
        insert_swapchain(device, *out_handle, &info);
    return result;
}

/* `swapchain` may be NULL. */
static void destroy_semaphores(const layer_device *device, const layer_swapchain *swapchain)
{
    for (uint32_t i = 0; swapchain && i < swapchain->image_count; i++) {
        if (swapchain->overlay_semaphores[i])
            device->next.DestroySemaphore(device->handle, swapchain->overlay_semaphores[i],
                                          nullptr);
    }
}

void layer_DestroySwapchainKHR(VkDevice handle, VkSwapchainKHR object,
                               const VkAllocationCallbacks *allocator)
{
    layer_device *device = layer_get_device(handle);
    layer_swapchain *found = find_swapchain(device, object);
    retire_swapchain(found);
    layer_swapchain swapchain = found ? *found : (layer_swapchain){};
    if (found)
        layer_wait_for_overlay(device, found);
    layer_table_remove(&device->swapchains, LAYER_KEY(SWAPCHAIN_KHR, object));
    for (uint32_t i = 0; i < swapchain.image_count; i++)
        layer_remove_object(device, LAYER_KEY(IMAGE, swapchain.images[i]));
    device->next.DestroySwapchainKHR(handle, object, allocator);
    destroy_semaphores(device, &swapchain);
}

void layer_clear_swapchains(layer_device *device)
{
    layer_destroy_overlay(device);
    for (size_t i = 0; i < device->swapchains.map.capacity; i++) {
        retire_swapchain(device->swapchains.map.entries[i].value);
        destroy_semaphores(device, device->swapchains.map.entries[i].value);
    }
    layer_table_clear(&device->swapchains);
}

/* --- Presenting --- */

static bool is_primary_swapchain(const layer_device *device, const layer_swapchain *swapchain)
{
    return swapchain && inject_is_measuring(INJECT_API_VULKAN) &&
           atomic_load(&device->primary_surface) == LAYER_ID(swapchain->surface);
}

static void report_present_conditions(layer_swapchain *swapchain, const VkPresentInfoKHR *present,
                                      uint32_t index)
{
    const VkSwapchainPresentModeInfoEXT *change =
        layer_find_in_chain(present->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT);
    if (change)
        swapchain->present_mode = change->pPresentModes[index];
    pclk_vk_report_swapchain(swapchain->present_mode, swapchain->target.extent,
                             swapchain->window ? display_window_get_refresh_hz(swapchain->window)
                                               : 0);
}

/* Returns the index of the swapchain whose presents end frames, or swapchainCount. */
static uint32_t find_primary_index(layer_device *device, const VkPresentInfoKHR *present)
{
    uint32_t index = 0;
    while (index < present->swapchainCount &&
           !is_primary_swapchain(device, find_swapchain(device, present->pSwapchains[index])))
        index++;
    return index;
}

/* Returns the ID to wait for, or 0. An ID of the layer's is chained to `present` in `added_ids`. */
static uint64_t get_present_id(const layer_device *device, layer_swapchain *swapchain,
                               uint32_t index, VkPresentInfoKHR *present, VkPresentIdKHR *added_ids)
{
    if (device->present_ids == LAYER_PRESENT_IDS_GAME) {
        const VkPresentIdKHR *ids =
            layer_find_in_chain(present->pNext, VK_STRUCTURE_TYPE_PRESENT_ID_KHR);
        return ids && ids->pPresentIds ? ids->pPresentIds[index] : 0;
    }
    if (device->present_ids == LAYER_PRESENT_IDS_NONE || present->swapchainCount != 1)
        return 0;
    *added_ids = (VkPresentIdKHR){.sType = VK_STRUCTURE_TYPE_PRESENT_ID_KHR,
                                  .pNext = present->pNext,
                                  .swapchainCount = 1,
                                  .pPresentIds = &swapchain->last_present_id};
    present->pNext = added_ids;
    return ++swapchain->last_present_id;
}

static VkResult present_and_time_display(const layer_device *device, VkQueue queue,
                                         layer_swapchain *swapchain, uint32_t index,
                                         VkPresentInfoKHR present)
{
    const bool has_feedback = swapchain->window && display_window_begin_present(swapchain->window);
    VkPresentIdKHR added_ids;
    const uint64_t id = has_feedback || swapchain->is_retired || !pclk_is_active()
                            ? 0
                            : get_present_id(device, swapchain, index, &present, &added_ids);
    if (id && !swapchain->waiter)
        swapchain->waiter =
            layer_create_present_waiter(device, present.pSwapchains[index],
                                        swapchain->present_mode == VK_PRESENT_MODE_MAILBOX_KHR);
    const uint64_t serial =
        id && swapchain->waiter ? display_begin_present(VK_KHR_PRESENT_WAIT_EXTENSION_NAME) : 0;
    const VkResult result = device->next.QueuePresentKHR(queue, &present);
    if (serial && result >= 0)
        layer_queue_present_wait(swapchain->waiter, id, serial);
    else if (serial)
        display_set_outcome(serial, DISPLAY_UNKNOWN);
    return result;
}

static VkResult present_primary(layer_device *device, VkQueue queue, uint32_t index,
                                VkPresentInfoKHR present)
{
    layer_swapchain *swapchain = find_swapchain(device, present.pSwapchains[index]);
    pclk_vk_end_frame_at_present(device->timer, &present);
    report_present_conditions(swapchain, &present, index);
    VkSemaphore overlay_semaphore =
        pclk_instance_is_overlay_enabled()
            ? layer_draw_overlay(device, queue, swapchain, present.pImageIndices[index], &present)
            : VK_NULL_HANDLE;
    if (overlay_semaphore) {
        present.waitSemaphoreCount = 1;
        present.pWaitSemaphores = &overlay_semaphore;
    }
    return present_and_time_display(device, queue, swapchain, index, present);
}

/* Other threads may be using the other queues, so only this one can be waited for. */
static void collect_remaining(void *queue)
{
    const layer_device *device = layer_get_device(queue);
    device->next.QueueWaitIdle(queue);
    pclk_vk_collect(device->timer);
}

static void finish_present(layer_device *device, VkQueue queue, VkSwapchainKHR handle)
{
    layer_swapchain *swapchain = find_swapchain(device, handle);
    /* The surface identifies the window, since swapchains are recreated. */
    const uint64_t surface = swapchain ? LAYER_ID(swapchain->surface) : LAYER_ID(handle);
    if (inject_handle_present(
            &(inject_present){INJECT_API_VULKAN, surface, collect_remaining, queue}))
        atomic_store(&device->primary_surface, surface);
    else
        atomic_compare_exchange_strong(&device->primary_surface, &(uint64_t){surface}, 0);
    if (swapchain && swapchain->window && inject_is_measuring(INJECT_API_VULKAN))
        pclk_keys_poll(&swapchain->window->keys);
}

VkResult layer_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *original_info)
{
    layer_device *device = layer_get_device(queue);
    transfers_flush_batch();
    /* The phase includes the overlay's submit, where a driver may block instead of in the
     * present. */
    const bool is_phase_open = inject_phase_begin(INJECT_API_VULKAN, INJECT_PHASE_PRESENT);
    const uint32_t index = find_primary_index(device, original_info);
    const VkResult result = index < original_info->swapchainCount
                                ? present_primary(device, queue, index, *original_info)
                                : device->next.QueuePresentKHR(queue, original_info);
    if (is_phase_open)
        inject_phase_end(INJECT_PHASE_PRESENT);
    for (uint32_t i = 0; i < original_info->swapchainCount; i++)
        finish_present(device, queue, original_info->pSwapchains[i]);
    return result;
}
