#include "tests/vulkan/headless.h"

#include <stdio.h>
#include <stdlib.h>

#ifndef _WIN32
#include <dlfcn.h>
#endif

/* Both leak memory of their own. A Vulkan object that a test leaks is caught by validation. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libvulkan_lvp.so\nleak:libVkLayer_khronos_validation.so\n";
}

/* Once the loader has unloaded a library, its global allocations are reported as leaks. */
static void keep_drivers_loaded(void)
{
#ifndef _WIN32
    dlopen("libvulkan_lvp.so", RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    dlopen("libVkLayer_khronos_validation.so", RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
#endif
}

static VKAPI_ATTR VkBool32 VKAPI_CALL
on_validation_message(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
                      const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    if (((headless_vk *)user)->validation_message_count++ < 10)
        fprintf(stderr, "validation: %s\n", data->pMessage);
    return VK_FALSE;
}

static bool create_instance(headless_vk *headless, bool validates)
{
    const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                      VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const VkValidationFeatureEnableEXT synchronization =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT features = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                              .enabledValidationFeatureCount = 1,
                                              .pEnabledValidationFeatures = &synchronization};
    VkInstanceCreateInfo info = {.pNext = validates ? &features : nullptr,
                                 .enabledExtensionCount = validates ? 2 : 0,
                                 .ppEnabledExtensionNames = extensions};
    /* Wine has no layers. tests/ports/run enables validation on the Linux side instead, and its
     * messages still reach the messenger. */
#ifndef _WIN32
    info.enabledLayerCount = validates;
    info.ppEnabledLayerNames = &(const char *){"VK_LAYER_KHRONOS_validation"};
#endif
    if (!vulkan_create_instance(headless->context, VK_API_VERSION_1_3, info))
        return false;
    if (!validates)
        return true;

    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_validation_message,
        .pUserData = headless};
    const PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(headless->context->instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    return create(headless->context->instance, &messenger, nullptr, &headless->messenger) ==
           VK_SUCCESS;
}

static bool create_device(headless_vk *headless, bool calibrates)
{
    VkPhysicalDeviceVulkan13Features features13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .dynamicRendering = VK_TRUE,
        .synchronization2 = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = &features13,
        .timelineSemaphore = VK_TRUE};
    const VkPhysicalDeviceVulkan11Features features11 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
        .pNext = &features12,
        .multiview = VK_TRUE};
    const VkPhysicalDeviceFeatures features = {.pipelineStatisticsQuery = VK_TRUE};
    const char *const extension = VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME;
    const VkDeviceCreateInfo info = {.pNext = &features11,
                                     .enabledExtensionCount = calibrates,
                                     .ppEnabledExtensionNames = &extension,
                                     .pEnabledFeatures = &features};
    return vulkan_create_device(headless->context, 0, info);
}

/* Returns the number of validation messages. */
static int destroy_headless(headless_vk *headless)
{
    VkInstance instance = headless->context->instance;
    if (headless->device) {
        vkDeviceWaitIdle(headless->device);
        vkDestroyCommandPool(headless->device, headless->pool, nullptr);
        vkDestroyDevice(headless->device, nullptr);
    }
    if (headless->messenger)
        ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
            instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, headless->messenger, nullptr);
    vkDestroyInstance(instance, nullptr);
    const int message_count = headless->validation_message_count;
    free(headless->context);
    free(headless);
    return message_count;
}

static void fail_test(void *, const char *message)
{
    fail_msg("%s", message);
}

headless_vk *headless_vk_open(unsigned flags)
{
    headless_vk *headless = calloc(1, sizeof *headless);
    vulkan_context *context = calloc(1, sizeof *context);
    if (!headless || !context)
        abort();
    context->get_proc = vkGetInstanceProcAddr;
    headless->context = context;
    if (!create_instance(headless, !(flags & HEADLESS_VK_UNVALIDATED)) ||
        !create_device(headless, !(flags & HEADLESS_VK_UNCALIBRATED))) {
        destroy_headless(headless);
        skip_for_missing_dependency("a Vulkan 1.3 device and the validation layers");
        abort();
    }
    keep_drivers_loaded();
    context->on_error = fail_test;
    assert_int_equal(context->queue_family, 0);
    headless->device = context->device;
    headless->queue = context->queue;
    headless->pool = headless_vk_create_pool(headless);
    return headless;
}

void headless_vk_close(headless_vk *headless)
{
    const int validation_message_count = destroy_headless(headless);
    assert_int_equal(validation_message_count, 0);
}

pclk_vk_desc headless_vk_get_desc(const headless_vk *headless)
{
    return vulkan_get_timer_desc(headless->context);
}

VkCommandPool headless_vk_create_pool(const headless_vk *headless)
{
    return vulkan_create_command_pool(headless->context, nullptr);
}

VkCommandBuffer headless_vk_allocate_commands(const headless_vk *headless, VkCommandPool pool,
                                              VkCommandBufferLevel level)
{
    return vulkan_allocate_command_buffer(headless->context, pool, level);
}

void headless_vk_begin_commands(VkCommandBuffer cmd, VkCommandBufferUsageFlags usage)
{
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = usage};
    assert_vk(vkBeginCommandBuffer(cmd, &info));
}

void headless_vk_submit(const headless_vk *headless, pclk_vk *vk, VkCommandBuffer cmd,
                        VkFence fence)
{
    const VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &cmd};
    assert_vk(pclk_vk_submit(vk, vkQueueSubmit, headless->queue, 1, &batch, fence));
}

VkDeviceMemory headless_vk_allocate_memory(const headless_vk *headless,
                                           VkMemoryRequirements requirements,
                                           VkMemoryPropertyFlags properties)
{
    return vulkan_allocate_memory(headless->context, nullptr, requirements, properties);
}
