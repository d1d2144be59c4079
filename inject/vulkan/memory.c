/* Times device allocations, maps, and the image copies that run on the host. */
#include "inject/transfers.h"
#include "inject/vulkan/layer.h"

/* Calls `name` of the next layer as a transfer; the arguments after `bytes` follow `handle`. */
#define RETURN_TIMED_CALL(name, operation, bytes, ...)                                \
    const transfer call = {PCLK_OPERATION_##operation, false, bytes, "vk" #name};     \
    const int64_t begin_ns = transfers_begin_call(call);                              \
    const VkResult result = layer_get_device(handle)->next.name(handle, __VA_ARGS__); \
    transfers_end_call(begin_ns, call);                                               \
    return result

/* The size of an allocation is not tracked, so VK_WHOLE_SIZE is unknown. */
static uint64_t get_known_size(VkDeviceSize size)
{
    return size == VK_WHOLE_SIZE ? 0 : size;
}

VkResult layer_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    RETURN_TIMED_CALL(AllocateMemory, ALLOCATION, info->allocationSize, info, allocator, memory);
}

void layer_FreeMemory(VkDevice handle, VkDeviceMemory memory,
                      const VkAllocationCallbacks *allocator)
{
    const transfer call = {PCLK_OPERATION_ALLOCATION, true, 0, "vkFreeMemory"};
    const int64_t begin_ns = transfers_begin_call(call);
    layer_get_device(handle)->next.FreeMemory(handle, memory, allocator);
    transfers_end_call(begin_ns, call);
}

VkResult layer_MapMemory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset,
                         VkDeviceSize size, VkMemoryMapFlags flags, void **data)
{
    RETURN_TIMED_CALL(MapMemory, MAP, get_known_size(size), memory, offset, size, flags, data);
}

VkResult layer_MapMemory2(VkDevice handle, const VkMemoryMapInfo *info, void **data)
{
    RETURN_TIMED_CALL(MapMemory2, MAP, get_known_size(info->size), info, data);
}

static uint64_t sum_range_sizes(uint32_t count, const VkMappedMemoryRange *ranges)
{
    uint64_t byte_count = 0;
    for (uint32_t i = 0; i < count; i++)
        byte_count += get_known_size(ranges[i].size);
    return byte_count;
}

VkResult layer_FlushMappedMemoryRanges(VkDevice handle, uint32_t count,
                                       const VkMappedMemoryRange *ranges)
{
    RETURN_TIMED_CALL(FlushMappedMemoryRanges, UPLOAD, sum_range_sizes(count, ranges), count,
                      ranges);
}

VkResult layer_InvalidateMappedMemoryRanges(VkDevice handle, uint32_t count,
                                            const VkMappedMemoryRange *ranges)
{
    RETURN_TIMED_CALL(InvalidateMappedMemoryRanges, READBACK, sum_range_sizes(count, ranges), count,
                      ranges);
}

VkResult layer_CopyMemoryToImage(VkDevice handle, const VkCopyMemoryToImageInfo *info)
{
    RETURN_TIMED_CALL(CopyMemoryToImage, UPLOAD, 0, info);
}

VkResult layer_CopyImageToMemory(VkDevice handle, const VkCopyImageToMemoryInfo *info)
{
    RETURN_TIMED_CALL(CopyImageToMemory, READBACK, 0, info);
}
