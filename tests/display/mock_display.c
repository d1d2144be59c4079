/* A layer below passclock's that implements VK_KHR_present_id and VK_KHR_present_wait for a FIFO
 * display with a refresh period of 100 ms. It aborts on a violation of either extension. */
#include "tests/layer/mock_layer.h"

#include <assert.h>
#include <stdatomic.h>
#include <time.h>

constexpr int64_t PERIOD_NS = 100000000;
constexpr int MAX_PRESENTS = 4096;
constexpr int MAX_EXTENSIONS = 64;

static const VkExtensionProperties added_extensions[] = {{VK_KHR_PRESENT_ID_EXTENSION_NAME, 1},
                                                         {VK_KHR_PRESENT_WAIT_EXTENSION_NAME, 1}};
static PFN_vkEnumerateDeviceExtensionProperties next_enumerate_extensions;
static PFN_vkGetPhysicalDeviceFeatures2 next_get_features;
static bool is_enabled;
static uint64_t last_id;
static int64_t last_display_ns;
static _Atomic int64_t display_ns[MAX_PRESENTS]; /* by present ID */

static int64_t get_time_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static void sleep_until(int64_t ns)
{
    const struct timespec time = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr);
}

static void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return (void *)link;
}

static VkResult hook_EnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char *layer,
                                                        uint32_t *count,
                                                        VkExtensionProperties *extensions)
{
    const VkResult result = next_enumerate_extensions(device, layer, count, extensions);
    if (extensions)
        memcpy(extensions + *count, added_extensions, sizeof added_extensions);
    *count += 2;
    return result;
}

static void hook_GetPhysicalDeviceFeatures2(VkPhysicalDevice device,
                                            VkPhysicalDeviceFeatures2 *features)
{
    next_get_features(device, features);
    VkPhysicalDevicePresentIdFeaturesKHR *id =
        find_in_chain(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR);
    VkPhysicalDevicePresentWaitFeaturesKHR *wait =
        find_in_chain(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR);
    if (id)
        id->presentId = true;
    if (wait)
        wait->presentWait = true;
}

/* Returns once the previous frame is displayed, so one frame is queued at a time. */
static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    const VkResult result = NEXT(QueuePresentKHR)(queue, info);
    sleep_until(last_display_ns);
    last_display_ns = (get_time_ns() / PERIOD_NS + 1) * PERIOD_NS;
    const VkPresentIdKHR *ids = find_in_chain(info, VK_STRUCTURE_TYPE_PRESENT_ID_KHR);
    if (ids) {
        assert(is_enabled && ids->pPresentIds[0] > last_id && ids->pPresentIds[0] < MAX_PRESENTS);
        last_id = ids->pPresentIds[0];
        display_ns[last_id] = last_display_ns;
    }
    return result;
}

static VkResult hook_WaitForPresentKHR(VkDevice, VkSwapchainKHR, uint64_t id, uint64_t timeout_ns)
{
    assert(is_enabled && id < MAX_PRESENTS && display_ns[id]);
    const int64_t deadline_ns = get_time_ns() + (int64_t)timeout_ns;
    sleep_until(display_ns[id] < deadline_ns ? display_ns[id] : deadline_ns);
    return display_ns[id] <= deadline_ns ? VK_SUCCESS : VK_TIMEOUT;
}

PFN_vkVoidFunction mock_find_hook(const char *name)
{
    /* This lookup is made while the instance is created. The loader later returns the top layer's
     * functions. */
    if (!next_get_features && strcmp(name, "vkEnumerateDeviceExtensionProperties") == 0) {
        next_enumerate_extensions = NEXT_INSTANCE(EnumerateDeviceExtensionProperties);
        next_get_features = NEXT_INSTANCE(GetPhysicalDeviceFeatures2);
    }
    HOOK(EnumerateDeviceExtensionProperties)
    HOOK(GetPhysicalDeviceFeatures2)
    HOOK(QueuePresentKHR)
    HOOK(WaitForPresentKHR)
    return nullptr;
}

VkResult mock_create_device(PFN_vkCreateDevice create, VkPhysicalDevice physical_device,
                            const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                            VkDevice *device)
{
    const char *names[MAX_EXTENSIONS];
    VkDeviceCreateInfo driver_info = *info;
    driver_info.enabledExtensionCount = 0;
    driver_info.ppEnabledExtensionNames = names;
    assert(info->enabledExtensionCount <= MAX_EXTENSIONS);
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (!strstr(info->ppEnabledExtensionNames[i], "VK_KHR_present_"))
            names[driver_info.enabledExtensionCount++] = info->ppEnabledExtensionNames[i];
    VkPhysicalDevicePresentIdFeaturesKHR *id =
        find_in_chain(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_ID_FEATURES_KHR);
    VkPhysicalDevicePresentWaitFeaturesKHR *wait =
        find_in_chain(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRESENT_WAIT_FEATURES_KHR);
    is_enabled = id && id->presentId && wait && wait->presentWait &&
                 driver_info.enabledExtensionCount + 2 == info->enabledExtensionCount;
    if (is_enabled) /* the driver rejects both */
        id->presentId = wait->presentWait = false;
    return create(physical_device, &driver_info, allocator, device);
}
