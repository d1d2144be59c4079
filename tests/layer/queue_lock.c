/* A layer below passclock's that implements VK_KHR_internally_synchronized_queues for one queue: it
 * hides the extension from the driver, and locks a mutex around each call on the queue. */
#include "tests/layer/mock_layer.h"

#include "tests/layer/game/queue_extension.h"

#include <pthread.h>

static pthread_mutex_t queue_mutex = PTHREAD_MUTEX_INITIALIZER;

static void unlock_mutex(pthread_mutex_t *const *mutex)
{
    pthread_mutex_unlock(*mutex);
}

#define LOCK_QUEUE_IN_SCOPE()                                                          \
    [[gnu::cleanup(unlock_mutex)]] pthread_mutex_t *const locked_mutex = &queue_mutex; \
    pthread_mutex_lock(locked_mutex)

static VkResult hook_QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *batches,
                                 VkFence fence)
{
    LOCK_QUEUE_IN_SCOPE();
    return NEXT(QueueSubmit)(queue, count, batches, fence);
}

static VkResult hook_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *batches,
                                  VkFence fence)
{
    LOCK_QUEUE_IN_SCOPE();
    return NEXT(QueueSubmit2)(queue, count, batches, fence);
}

static VkResult hook_QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    LOCK_QUEUE_IN_SCOPE();
    return NEXT(QueuePresentKHR)(queue, info);
}

static VkResult hook_QueueWaitIdle(VkQueue queue)
{
    LOCK_QUEUE_IN_SCOPE();
    return NEXT(QueueWaitIdle)(queue);
}

static void hook_QueueBeginDebugUtilsLabelEXT(VkQueue queue, const VkDebugUtilsLabelEXT *label)
{
    LOCK_QUEUE_IN_SCOPE();
    NEXT(QueueBeginDebugUtilsLabelEXT)(queue, label);
}

static void hook_QueueEndDebugUtilsLabelEXT(VkQueue queue)
{
    LOCK_QUEUE_IN_SCOPE();
    NEXT(QueueEndDebugUtilsLabelEXT)(queue);
}

/* The flags must equal those that the queue was created with. */
static void hook_GetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
    *queue = VK_NULL_HANDLE;
    if (info->flags == INTERNALLY_SYNCHRONIZED_QUEUE_BIT)
        NEXT(GetDeviceQueue)(device, info->queueFamilyIndex, info->queueIndex, queue);
}

PFN_vkVoidFunction mock_find_hook(const char *name)
{
    HOOK(GetDeviceQueue2)
    HOOK(QueueBeginDebugUtilsLabelEXT)
    HOOK(QueueEndDebugUtilsLabelEXT)
    HOOK(QueuePresentKHR)
    HOOK(QueueSubmit)
    HOOK(QueueSubmit2)
    HOOK(QueueWaitIdle)
    return nullptr;
}

/* The loader removes the extension's name, which this layer's manifest lists, for the driver. */
VkResult mock_create_device(PFN_vkCreateDevice create, VkPhysicalDevice physical_device,
                            const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                            VkDevice *device)
{
    VkDeviceQueueCreateInfo queue = info->pQueueCreateInfos[0];
    queue.flags &= ~INTERNALLY_SYNCHRONIZED_QUEUE_BIT;
    VkDeviceCreateInfo driver_info = *info;
    driver_info.pQueueCreateInfos = &queue;
    return create(physical_device, &driver_info, allocator, device);
}
