/* The handles, properties and entry points of the game's device, for timing and drawing. */
#ifndef PCLK_BACKENDS_VULKAN_DEVICE_H
#define PCLK_BACKENDS_VULKAN_DEVICE_H

#include "model/records.h"

#include <passclock/vulkan.h>

/* All are Vulkan 1.0, so none is NULL. */
#define PCLK_VK_DEVICE_FUNCTIONS(X) \
    X(AllocateCommandBuffers)       \
    X(AllocateMemory)               \
    X(BeginCommandBuffer)           \
    X(BindBufferMemory)             \
    X(CmdBeginQuery)                \
    X(CmdCopyQueryPoolResults)      \
    X(CmdEndQuery)                  \
    X(CmdPipelineBarrier)           \
    X(CmdResetQueryPool)            \
    X(CmdWriteTimestamp)            \
    X(CreateBuffer)                 \
    X(CreateCommandPool)            \
    X(CreateFence)                  \
    X(CreateQueryPool)              \
    X(DestroyBuffer)                \
    X(DestroyCommandPool)           \
    X(DestroyFence)                 \
    X(DestroyQueryPool)             \
    X(EndCommandBuffer)             \
    X(FreeMemory)                   \
    X(GetBufferMemoryRequirements)  \
    X(GetFenceStatus)               \
    X(MapMemory)                    \
    X(ResetFences)                  \
    X(WaitForFences)

#define PCLK_VK_FUNCTION_FIELD(name) PFN_vk##name name;

constexpr int PCLK_VK_MAX_FAMILIES = 32;

typedef struct pclk_vk_device {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice handle;
    PFN_vkGetInstanceProcAddr get_instance_proc;
    PFN_vkGetDeviceProcAddr get_device_proc; /* for entry points that are not in the table */
    pclk_diags *diags;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    bool is_tiling; /* it executes a render pass once for each tile */
    uint32_t family_count;
    VkQueueFamilyProperties families[PCLK_VK_MAX_FAMILIES];
    PCLK_VK_DEVICE_FUNCTIONS(PCLK_VK_FUNCTION_FIELD)
    /* Each is NULL if the device lacks its extension. */
    PFN_vkGetCalibratedTimestampsEXT GetCalibratedTimestamps;
    PFN_vkGetPhysicalDeviceMemoryProperties2 GetMemoryBudget;
} pclk_vk_device;

/* Also sets the names in `info`. Returns false, with a diagnostic, if `desc` is invalid. */
bool pclk_vk_device_init(pclk_vk_device *device, const pclk_vk_desc *desc, pclk_diags *diags,
                         pclk_device_info *info);

/* Returns the first type in the mask `allowed` that has the `required` flags, or UINT32_MAX. */
uint32_t pclk_vk_find_memory_type(const pclk_vk_device *device, uint32_t allowed,
                                  VkMemoryPropertyFlags required);

/* `*generation` differs from `value` once a command buffer can no longer be pending. All zeros if
 * that is not tracked. */
typedef struct pclk_vk_completion {
    const _Atomic uint32_t *generation;
    uint32_t value;
} pclk_vk_completion;

/* A persistently mapped buffer in coherent memory. All zeros is a null buffer. */
typedef struct pclk_vk_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
} pclk_vk_buffer;

/* On failure, `*buffer` is null and nothing needs to be destroyed. */
VkResult pclk_vk_buffer_create(const pclk_vk_device *device, pclk_vk_buffer *buffer,
                               VkDeviceSize size, VkBufferUsageFlags usage);
void pclk_vk_buffer_destroy(const pclk_vk_device *device, pclk_vk_buffer *buffer);

#endif
