#include "tests/install/examples/check.h"

#define ZEROED_INFO(type, name, structure_type) \
    type name;                                  \
    memset(&(name), 0, sizeof(name));           \
    (name).sType = structure_type

static pclk_vk *timer;
static VkQueue graphics_queue;
static VkCommandBuffer commands;

void draw_shadows(VkCommandBuffer cmd)
{
    (void)cmd;
}

void draw_scene(VkCommandBuffer cmd)
{
    (void)cmd;
}

/* The overlay is off, so it needs no image. */
static void run_frame(void)
{
    const VkExtent2D extent = {64, 64};
    ZEROED_INFO(VkCommandBufferBeginInfo, begin, VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    vkBeginCommandBuffer(commands, &begin);
    record(timer, commands, 0, VK_NULL_HANDLE, extent);
    vkEndCommandBuffer(commands);
    ZEROED_INFO(VkSubmitInfo, batch, VK_STRUCTURE_TYPE_SUBMIT_INFO);
    batch.commandBufferCount = 1;
    batch.pCommandBuffers = &commands;
    assert(submit(timer, graphics_queue, &batch, VK_NULL_HANDLE) == VK_SUCCESS);
    vkQueueWaitIdle(graphics_queue);
}

int main(void)
{
    ZEROED_INFO(VkApplicationInfo, application, VK_STRUCTURE_TYPE_APPLICATION_INFO);
    application.apiVersion = VK_API_VERSION_1_1;
    ZEROED_INFO(VkInstanceCreateInfo, instance_info, VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    instance_info.pApplicationInfo = &application;
    VkInstance instance;
    assert(vkCreateInstance(&instance_info, NULL, &instance) == VK_SUCCESS);
    uint32_t device_count = 1;
    VkPhysicalDevice physical;
    assert(vkEnumeratePhysicalDevices(instance, &device_count, &physical) >= 0 && device_count);

    const float priority = 1;
    ZEROED_INFO(VkDeviceQueueCreateInfo, queue_info, VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    queue_info.queueCount = 1;
    queue_info.pQueuePriorities = &priority;
    ZEROED_INFO(VkDeviceCreateInfo, device_info, VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    device_info.queueCreateInfoCount = 1;
    device_info.pQueueCreateInfos = &queue_info;
    VkDevice device;
    assert(vkCreateDevice(physical, &device_info, NULL, &device) == VK_SUCCESS);
    vkGetDeviceQueue(device, 0, 0, &graphics_queue);

    ZEROED_INFO(VkCommandPoolCreateInfo, pool_info, VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO);
    pool_info.flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT;
    ZEROED_INFO(VkCommandBufferAllocateInfo, allocation,
                VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO);
    allocation.commandBufferCount = 1;
    assert(vkCreateCommandPool(device, &pool_info, NULL, &allocation.commandPool) == VK_SUCCESS);
    assert(vkAllocateCommandBuffers(device, &allocation, &commands) == VK_SUCCESS);

    timer = start_profiling(instance, physical, device, graphics_queue, 0);
    run_frames(run_frame);
    pclk_vk_destroy(timer);
    assert_measured("shadow");
    assert_measured("scene");
}
