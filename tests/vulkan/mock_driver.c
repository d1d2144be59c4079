#include "tests/vulkan/mock_driver.h"

#include "os/os.h"

#include <string.h>

struct mock_driver mock_driver;

/* By query. Scripted values have the layout of a copy with availability. */
static uint64_t scripted_timestamps[UINT16_MAX][2];
static VkCommandBuffer query_owners[UINT16_MAX];

static VkCommandBuffer internal_buffer; /* the one that passclock is recording */

static bool should_fail_call(void)
{
    return mock_driver.calls_until_failure > 0 && --mock_driver.calls_until_failure == 0;
}

#define FALLIBLE(name, is_creation, parameters, arguments)      \
    static VKAPI_ATTR VkResult VKAPI_CALL mock##name parameters \
    {                                                           \
        mock_driver.created_object_count += (is_creation);      \
        if (should_fail_call())                                 \
            return VK_ERROR_OUT_OF_HOST_MEMORY;                 \
        return vk##name arguments;                              \
    }

#define CREATION(name, info_type, out_type)                                                   \
    FALLIBLE(name, 1,                                                                         \
             (VkDevice device, const info_type *info, const VkAllocationCallbacks *allocator, \
              out_type out),                                                                  \
             (device, info, allocator, out))

CREATION(CreateBuffer, VkBufferCreateInfo, VkBuffer *)
CREATION(CreateFence, VkFenceCreateInfo, VkFence *)
CREATION(CreateQueryPool, VkQueryPoolCreateInfo, VkQueryPool *)
CREATION(AllocateMemory, VkMemoryAllocateInfo, VkDeviceMemory *)
FALLIBLE(CreateCommandPool, 1,
         (VkDevice device, const VkCommandPoolCreateInfo *info,
          const VkAllocationCallbacks *allocator, VkCommandPool *out),
         (device, &(VkCommandPoolCreateInfo){info->sType, nullptr, info->flags, 0}, allocator, out))
FALLIBLE(AllocateCommandBuffers, 1,
         (VkDevice device, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out),
         (device, info, out))
FALLIBLE(BindBufferMemory, 0,
         (VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset),
         (device, buffer, memory, offset))
FALLIBLE(MapMemory, 0,
         (VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
          VkMemoryMapFlags flags, void **out),
         (device, memory, offset, size, flags, out))
FALLIBLE(ResetFences, 0, (VkDevice device, uint32_t count, const VkFence *fences),
         (device, count, fences))

static VKAPI_ATTR VkResult VKAPI_CALL mockBeginCommandBuffer(VkCommandBuffer cmd,
                                                             const VkCommandBufferBeginInfo *info)
{
    if (should_fail_call())
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    internal_buffer = cmd;
    return vkBeginCommandBuffer(cmd, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL mockEndCommandBuffer(VkCommandBuffer cmd)
{
    internal_buffer = nullptr;
    const VkResult result = vkEndCommandBuffer(cmd);
    return should_fail_call() ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
}

static VKAPI_ATTR VkResult VKAPI_CALL mockGetFenceStatus(VkDevice device, VkFence fence)
{
    if (mock_driver.is_lost)
        return VK_ERROR_DEVICE_LOST;
    return mock_driver.hides_fences ? VK_NOT_READY : vkGetFenceStatus(device, fence);
}

static VKAPI_ATTR void VKAPI_CALL mockCmdWriteTimestamp(VkCommandBuffer cmd,
                                                        VkPipelineStageFlagBits stage,
                                                        VkQueryPool pool, uint32_t query)
{
    if (cmd != internal_buffer) {
        if (mock_driver.timestamp_count < (int)PCLK_LENGTH(mock_driver.timestamp_queries))
            mock_driver.timestamp_queries[mock_driver.timestamp_count] = query;
        mock_driver.timestamp_count++;
    }
    query_owners[query] = cmd;
    scripted_timestamps[query][0] = mock_driver.scripted_ticks;
    scripted_timestamps[query][1] = VK_TRUE;
    vkCmdWriteTimestamp(cmd, stage, pool, query);
}

static VKAPI_ATTR void VKAPI_CALL mockCmdCopyQueryPoolResults(VkCommandBuffer cmd, VkQueryPool pool,
                                                              uint32_t first, uint32_t count,
                                                              VkBuffer buffer, VkDeviceSize offset,
                                                              VkDeviceSize stride,
                                                              VkQueryResultFlags flags)
{
    for (uint32_t query = first; mock_driver.rerecorded_buffer && query < first + count; query++) {
        if (query_owners[query] == mock_driver.rerecorded_buffer &&
            (flags & VK_QUERY_RESULT_WAIT_BIT)) {
            mock_driver.infinite_wait_count++;
            flags &= ~(VkQueryResultFlags)VK_QUERY_RESULT_WAIT_BIT;
        }
    }
    if (mock_driver.scripted_ticks)
        vkCmdUpdateBuffer(cmd, buffer, offset, count * stride, scripted_timestamps[first]);
    else
        vkCmdCopyQueryPoolResults(cmd, pool, first, count, buffer, offset, stride, flags);
}

VKAPI_ATTR VkResult VKAPI_CALL mock_driver_queue_submit(VkQueue, uint32_t count,
                                                        const VkSubmitInfo *batches, VkFence fence)
{
    if (count > 0)
        mock_driver.last_batch_size = batches[count - 1].commandBufferCount;
    if (mock_driver.is_lost)
        return VK_ERROR_DEVICE_LOST;
    const bool fails = mock_driver.fails_next_submit || (count == 0 && should_fail_call());
    mock_driver.fails_next_submit = false;
    return fails ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                 : vkQueueSubmit(mock_driver.real_queue, count, batches, fence);
}

static VKAPI_ATTR void VKAPI_CALL mockGetPhysicalDeviceQueueFamilyProperties(
    VkPhysicalDevice, uint32_t *count, VkQueueFamilyProperties *families)
{
    static const VkQueueFamilyProperties simulated_families[MOCK_FAMILY_COUNT] = {
        {.queueFlags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT, .timestampValidBits = 64},
        {.queueFlags = VK_QUEUE_COMPUTE_BIT, .timestampValidBits = 36},
        {.queueFlags = VK_QUEUE_TRANSFER_BIT, .timestampValidBits = 64}};
    *count = MOCK_FAMILY_COUNT;
    for (int i = 0; families && i < MOCK_FAMILY_COUNT; i++) {
        families[i] = simulated_families[i];
        if (mock_driver.lacks_timestamps)
            families[i].timestampValidBits = 0;
    }
}

static VKAPI_ATTR VkResult VKAPI_CALL
mockEnumerateDeviceExtensionProperties(VkPhysicalDevice, [[maybe_unused]] const char *layer,
                                       uint32_t *count, VkExtensionProperties *list)
{
    *count = mock_driver.heap_usage > 0;
    if (list && *count)
        *list = (VkExtensionProperties){VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, 1};
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL mockGetPhysicalDeviceMemoryProperties2(
    VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2 *properties)
{
    vkGetPhysicalDeviceMemoryProperties(physical, &properties->memoryProperties);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget = properties->pNext;
    budget->heapUsage[0] = mock_driver.heap_usage;
}

static VKAPI_ATTR void VKAPI_CALL
mockGetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    vkGetPhysicalDeviceProperties2(physical, properties);
    VkPhysicalDeviceDriverProperties *driver = properties->pNext;
    if (mock_driver.driver_id && driver &&
        driver->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES)
        driver->driverID = mock_driver.driver_id;
}

static PFN_vkVoidFunction find_mock_function(const char *name)
{
#define ENTRY(name)                                \
    {                                              \
        "vk" #name, (PFN_vkVoidFunction)mock##name \
    }
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } entries[] = {ENTRY(CreateBuffer),
                   ENTRY(CreateFence),
                   ENTRY(CreateQueryPool),
                   ENTRY(AllocateMemory),
                   ENTRY(CreateCommandPool),
                   ENTRY(AllocateCommandBuffers),
                   ENTRY(BindBufferMemory),
                   ENTRY(MapMemory),
                   ENTRY(BeginCommandBuffer),
                   ENTRY(EndCommandBuffer),
                   ENTRY(ResetFences),
                   ENTRY(GetFenceStatus),
                   ENTRY(CmdWriteTimestamp),
                   ENTRY(CmdCopyQueryPoolResults),
                   ENTRY(GetPhysicalDeviceQueueFamilyProperties),
                   ENTRY(GetPhysicalDeviceProperties2),
                   ENTRY(EnumerateDeviceExtensionProperties),
                   ENTRY(GetPhysicalDeviceMemoryProperties2)};
    for (size_t i = 0; i < PCLK_LENGTH(entries); i++) {
        if (strcmp(entries[i].name, name) == 0)
            return entries[i].function;
    }
    return nullptr;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc(VkInstance instance,
                                                                  const char *name)
{
    const PFN_vkVoidFunction mock_function = find_mock_function(name);
    return mock_function ? mock_function : vkGetInstanceProcAddr(instance, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc(VkDevice device, const char *name)
{
    const PFN_vkVoidFunction mock_function = find_mock_function(name);
    return mock_function ? mock_function : vkGetDeviceProcAddr(device, name);
}

void mock_driver_attach(pclk_vk_desc *desc)
{
    mock_driver = (struct mock_driver){.real_queue = desc->queue};
    desc->get_instance_proc = get_instance_proc;
    desc->get_device_proc = get_device_proc;
}

VkResult mock_driver_submit(pclk_vk *vk, VkQueue queue, VkCommandBuffer cmd, VkFence fence)
{
    const VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &cmd};
    return pclk_vk_submit(vk, mock_driver_queue_submit, queue, 1, &batch, fence);
}
