#include "vulkan/device.h"

#include <SDL_vulkan.h>

#include <stdlib.h>
#include <string.h>

constexpr int MAX_ENUMERATED = 32; /* devices, queue families, and extensions to enable */
constexpr int MAX_AVAILABLE_EXTENSIONS = 512;

bool vk_succeeded(VkResult result, const char *call)
{
    if (result < 0)
        SDL_SetError("%.*s failed with VkResult %d", (int)strcspn(call, "("), call, result);
    return result >= 0;
}

typedef struct extensions {
    VkExtensionProperties available[MAX_AVAILABLE_EXTENSIONS];
    const char *enabled[MAX_ENUMERATED];
    uint32_t available_count, enabled_count;
} extensions;

static bool enable_if_available(extensions *list, const char *name)
{
    for (uint32_t i = 0; i < list->available_count; i++) {
        if (strcmp(list->available[i].extensionName, name) == 0) {
            list->enabled[list->enabled_count++] = name;
            return true;
        }
    }
    return false;
}

static bool create_instance(device *d, SDL_Window *window)
{
    extensions list = {.available_count = MAX_AVAILABLE_EXTENSIONS,
                       .enabled_count = MAX_ENUMERATED - 1};
    if (!SDL_Vulkan_GetInstanceExtensions(window, &list.enabled_count, list.enabled))
        return false;
    TRY(vkEnumerateInstanceExtensionProperties(nullptr, &list.available_count, list.available));
    const bool has_labels = enable_if_available(&list, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);

    const VkApplicationInfo application = {VK_TYPE(APPLICATION_INFO),
                                           .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo info = {
        VK_TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application,
        .enabledExtensionCount = list.enabled_count, .ppEnabledExtensionNames = list.enabled};
    TRY(vkCreateInstance(&info, nullptr, &d->instance));
    if (has_labels) {
        d->begin_label = (PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(
            d->instance, "vkCmdBeginDebugUtilsLabelEXT");
        d->end_label = (PFN_vkCmdEndDebugUtilsLabelEXT)vkGetInstanceProcAddr(
            d->instance, "vkCmdEndDebugUtilsLabelEXT");
    }
    return SDL_Vulkan_CreateSurface(window, d->instance, &d->surface);
}

static bool find_queue_family(VkPhysicalDevice physical, VkSurfaceKHR surface, uint32_t *family)
{
    VkQueueFamilyProperties families[MAX_ENUMERATED];
    uint32_t count = MAX_ENUMERATED;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (*family = 0; *family < count; ++*family) {
        VkBool32 presents = VK_FALSE;
        vkGetPhysicalDeviceSurfaceSupportKHR(physical, *family, surface, &presents);
        if (presents && (families[*family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
            return true;
    }
    return false;
}

/* Chooses the first device that can present to the window, preferring hardware to software. */
static bool choose_physical_device(device *d)
{
    VkPhysicalDevice candidates[MAX_ENUMERATED];
    uint32_t count = MAX_ENUMERATED;
    TRY(vkEnumeratePhysicalDevices(d->instance, &count, candidates));
    for (uint32_t i = 0; i < count && (!d->physical || d->is_software); i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(candidates[i], &properties);
        uint32_t family;
        if (properties.apiVersion >= VK_API_VERSION_1_1 &&
            find_queue_family(candidates[i], d->surface, &family)) {
            d->physical = candidates[i];
            d->queue_family = family;
            d->is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
        }
    }
    if (!d->physical)
        SDL_SetError("no Vulkan 1.1 device can draw to this window");
    return d->physical != VK_NULL_HANDLE;
}

static bool create_logical_device(device *d)
{
    extensions list = {.available_count = MAX_AVAILABLE_EXTENSIONS,
                       .enabled = {VK_KHR_SWAPCHAIN_EXTENSION_NAME},
                       .enabled_count = 1};
    TRY(vkEnumerateDeviceExtensionProperties(d->physical, nullptr, &list.available_count,
                                             list.available));
    /* With these, passclock puts passes on the CPU's timeline and shows GPU memory. */
    enable_if_available(&list, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
    enable_if_available(&list, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);

    const VkDeviceQueueCreateInfo queue = {VK_TYPE(DEVICE_QUEUE_CREATE_INFO),
                                           .queueFamilyIndex = d->queue_family, .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {
        VK_TYPE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
        .enabledExtensionCount = list.enabled_count, .ppEnabledExtensionNames = list.enabled};
    TRY(vkCreateDevice(d->physical, &info, nullptr, &d->handle));
    vkGetDeviceQueue(d->handle, d->queue_family, 0, &d->queue);
    return true;
}

bool device_create(device *d, SDL_Window *window)
{
    return create_instance(d, window) && choose_physical_device(d) && create_logical_device(d);
}

void device_destroy(device *d)
{
    if (d->handle)
        vkDestroyDevice(d->handle, nullptr);
    if (d->surface)
        vkDestroySurfaceKHR(d->instance, d->surface, nullptr);
    if (d->instance)
        vkDestroyInstance(d->instance, nullptr);
}

static bool allocate_memory(VkDeviceMemory *memory, const device *d,
                            VkMemoryRequirements requirements, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties available;
    vkGetPhysicalDeviceMemoryProperties(d->physical, &available);
    for (uint32_t type = 0; type < available.memoryTypeCount; type++) {
        if ((requirements.memoryTypeBits >> type & 1) &&
            (available.memoryTypes[type].propertyFlags & flags) == flags) {
            const VkMemoryAllocateInfo info = {VK_TYPE(MEMORY_ALLOCATE_INFO),
                                               .allocationSize = requirements.size,
                                               .memoryTypeIndex = type};
            TRY(vkAllocateMemory(d->handle, &info, nullptr, memory));
            return true;
        }
    }
    SDL_SetError("no memory type in mask 0x%x has flags 0x%x", requirements.memoryTypeBits, flags);
    return false;
}

bool buffer_create(buffer *b, const device *d, VkDeviceSize size, VkBufferUsageFlags usage)
{
    const VkBufferCreateInfo info = {VK_TYPE(BUFFER_CREATE_INFO), .size = size, .usage = usage};
    TRY(vkCreateBuffer(d->handle, &info, nullptr, &b->handle));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(d->handle, b->handle, &requirements);
    if (!allocate_memory(&b->memory, d, requirements,
                         VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                             VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        return false;
    TRY(vkBindBufferMemory(d->handle, b->handle, b->memory, 0));
    TRY(vkMapMemory(d->handle, b->memory, 0, VK_WHOLE_SIZE, 0, &b->bytes));
    return true;
}

void buffer_destroy(buffer *b, const device *d)
{
    vkDestroyBuffer(d->handle, b->handle, nullptr);
    vkFreeMemory(d->handle, b->memory, nullptr);
    *b = (buffer){};
}

bool view_create(VkImageView *view, const device *d, VkImage image, VkFormat format)
{
    const VkImageAspectFlags aspect =
        format == DEPTH_FORMAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageViewCreateInfo info = {VK_TYPE(IMAGE_VIEW_CREATE_INFO), .image = image,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                        .subresourceRange = {aspect, 0, 1, 0, 1}};
    TRY(vkCreateImageView(d->handle, &info, nullptr, view));
    return true;
}

bool texture_create(texture *t, const device *d, VkFormat format, VkExtent2D extent)
{
    const VkImageUsageFlags attachment = format == DEPTH_FORMAT
                                             ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                             : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    const VkImageCreateInfo info = {VK_TYPE(IMAGE_CREATE_INFO),
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = format,
                                    .extent = {extent.width, extent.height, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = attachment | VK_IMAGE_USAGE_SAMPLED_BIT};
    TRY(vkCreateImage(d->handle, &info, nullptr, &t->image));
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(d->handle, t->image, &requirements);
    if (!allocate_memory(&t->memory, d, requirements, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
        return false;
    TRY(vkBindImageMemory(d->handle, t->image, t->memory, 0));
    return view_create(&t->view, d, t->image, format);
}

void texture_destroy(texture *t, const device *d)
{
    vkDestroyImageView(d->handle, t->view, nullptr);
    vkDestroyImage(d->handle, t->image, nullptr);
    vkFreeMemory(d->handle, t->memory, nullptr);
    *t = (texture){};
}
