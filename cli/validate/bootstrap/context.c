/* The instance, the selection of a physical device, and the device. */
#include "cli/validate/bootstrap/bootstrap.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool report_error(vulkan_context *vk, const char *message)
{
    vk->has_failed = true;
    if (vk->on_error)
        vk->on_error(vk->user, message);
    return false;
}

bool vulkan_check(vulkan_context *vk, const char *function, VkResult result)
{
    if (result >= VK_SUCCESS && result != VK_TIMEOUT)
        return true;
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return report_error(vk, "no compatible Vulkan driver is installed");
    char message[128];
    snprintf(message, sizeof message, "%s failed with VkResult %d", function, result);
    return report_error(vk, message);
}

/* Higher is preferred. */
static int get_device_rank(VkPhysicalDeviceType type)
{
    if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        return 3;
    return type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? 2 : type != VK_PHYSICAL_DEVICE_TYPE_CPU;
}

static void select_device_if_better(vulkan_context *vk, VkPhysicalDevice candidate,
                                    uint32_t api_version)
{
    VkPhysicalDeviceProperties properties;
    vk->GetPhysicalDeviceProperties(candidate, &properties);
    if (properties.apiVersion < api_version ||
        (vk->physical_device &&
         get_device_rank(properties.deviceType) <= get_device_rank(vk->properties.deviceType)))
        return;

    VkQueueFamilyProperties families[32];
    uint32_t count = PCLK_LENGTH(families);
    vk->GetPhysicalDeviceQueueFamilyProperties(candidate, &count, families);
    const VkQueueFlags required = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & required) == required) {
            vk->physical_device = candidate;
            vk->properties = properties;
            vk->queue_family = i;
            vk->timestamp_bits = families[i].timestampValidBits;
            return;
        }
    }
}

bool vulkan_create_instance(vulkan_context *vk, uint32_t api_version, VkInstanceCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
    info.pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .apiVersion = api_version};
    const PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)vk->get_proc(nullptr, "vkCreateInstance");
    VkInstance instance;
    if (!vulkan_check(vk, "vkCreateInstance", create(&info, nullptr, &instance)))
        return false;
    vk->instance = instance;
#define LOAD_FUNCTION(name) vk->name = (PFN_vk##name)vk->get_proc(instance, "vk" #name);
#define LOAD_OBJECT_FUNCTIONS(type, ...) LOAD_FUNCTION(Create##type) LOAD_FUNCTION(Destroy##type)
    VULKAN_FUNCTIONS(LOAD_FUNCTION)
    VULKAN_OBJECT_TYPES(LOAD_OBJECT_FUNCTIONS)

    VkPhysicalDevice devices[32];
    uint32_t count = PCLK_LENGTH(devices);
    /* The loader returns an error if drivers are installed but none of them finds a GPU. */
    if (vk->EnumeratePhysicalDevices(instance, &count, devices) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++)
        select_device_if_better(vk, devices[i], api_version);
    char message[80];
    snprintf(message, sizeof message, "no Vulkan 1.%u device with a graphics queue",
             VK_API_VERSION_MINOR(api_version));
    return vk->physical_device || report_error(vk, message);
}

bool vulkan_has_device_extension(vulkan_context *vk, const char *name)
{
    uint32_t count = 0;
    vk->EnumerateDeviceExtensionProperties(vk->physical_device, nullptr, &count, nullptr);
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    bool is_found = false;
    if (extensions && vk->EnumerateDeviceExtensionProperties(vk->physical_device, nullptr, &count,
                                                             extensions) >= 0)
        for (uint32_t i = 0; i < count; i++)
            is_found |= strcmp(extensions[i].extensionName, name) == 0;
    free(extensions);
    return is_found;
}

bool vulkan_create_device(vulkan_context *vk, VkDeviceQueueCreateFlags queue_flags,
                          VkDeviceCreateInfo info)
{
    info.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos =
        &(VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                   .flags = queue_flags,
                                   .queueFamilyIndex = vk->queue_family,
                                   .queueCount = 1,
                                   .pQueuePriorities = &(float){1}};
    VkDevice device;
    if (!VULKAN_TRY(vk, CreateDevice, vk->physical_device, &info, nullptr, &device))
        return false;
    vk->device = device;
    const VkDeviceQueueInfo2 queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, nullptr, queue_flags,
                                      vk->queue_family, 0};
    if (queue_flags)
        vk->GetDeviceQueue2(device, &queue, &vk->queue);
    else
        vk->GetDeviceQueue(device, vk->queue_family, 0, &vk->queue);
    return true;
}

pclk_vk_desc vulkan_get_timer_desc(const vulkan_context *vk)
{
    return (pclk_vk_desc){.get_instance_proc = vk->get_proc,
                          .instance = vk->instance,
                          .physical_device = vk->physical_device,
                          .device = vk->device,
                          .queue = vk->queue,
                          .queue_family = vk->queue_family};
}
