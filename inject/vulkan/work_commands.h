/* The commands that do GPU work outside render passes, whose hooks work.c generates. Every other
 * action command of the registry is listed with a reason in tests/layer/exempt-commands.txt. */
#ifndef PCLK_INJECT_VULKAN_WORK_COMMANDS_H
#define PCLK_INJECT_VULKAN_WORK_COMMANDS_H

#include <vulkan/vulkan_core.h>

/* X(name, layer_work_kind, parameter types after the command buffer). */
#define LAYER_WORK_COMMANDS(X) LAYER_BASE_WORK_COMMANDS(X) LAYER_NEWER_WORK_COMMANDS(X)

#define LAYER_BASE_WORK_COMMANDS(X)                                                                \
    X(CmdDispatch, COMPUTE, uint32_t, uint32_t, uint32_t)                                          \
    X(CmdDispatchBase, COMPUTE, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t)        \
    X(CmdDispatchIndirect, COMPUTE, VkBuffer, VkDeviceSize)                                        \
    X(CmdBlitImage, TRANSFER, VkImage, VkImageLayout, VkImage, VkImageLayout, uint32_t,            \
      const VkImageBlit *, VkFilter)                                                               \
    X(CmdBlitImage2, TRANSFER, const VkBlitImageInfo2 *)                                           \
    X(CmdClearColorImage, TRANSFER, VkImage, VkImageLayout, const VkClearColorValue *, uint32_t,   \
      const VkImageSubresourceRange *)                                                             \
    X(CmdClearDepthStencilImage, TRANSFER, VkImage, VkImageLayout,                                 \
      const VkClearDepthStencilValue *, uint32_t, const VkImageSubresourceRange *)                 \
    X(CmdCopyBuffer, TRANSFER, VkBuffer, VkBuffer, uint32_t, const VkBufferCopy *)                 \
    X(CmdCopyBuffer2, TRANSFER, const VkCopyBufferInfo2 *)                                         \
    X(CmdCopyBufferToImage, TRANSFER, VkBuffer, VkImage, VkImageLayout, uint32_t,                  \
      const VkBufferImageCopy *)                                                                   \
    X(CmdCopyBufferToImage2, TRANSFER, const VkCopyBufferToImageInfo2 *)                           \
    X(CmdCopyImage, TRANSFER, VkImage, VkImageLayout, VkImage, VkImageLayout, uint32_t,            \
      const VkImageCopy *)                                                                         \
    X(CmdCopyImage2, TRANSFER, const VkCopyImageInfo2 *)                                           \
    X(CmdCopyImageToBuffer, TRANSFER, VkImage, VkImageLayout, VkBuffer, uint32_t,                  \
      const VkBufferImageCopy *)                                                                   \
    X(CmdCopyImageToBuffer2, TRANSFER, const VkCopyImageToBufferInfo2 *)                           \
    X(CmdFillBuffer, TRANSFER, VkBuffer, VkDeviceSize, VkDeviceSize, uint32_t)                     \
    X(CmdResolveImage, TRANSFER, VkImage, VkImageLayout, VkImage, VkImageLayout, uint32_t,         \
      const VkImageResolve *)                                                                      \
    X(CmdResolveImage2, TRANSFER, const VkResolveImageInfo2 *)                                     \
    X(CmdUpdateBuffer, TRANSFER, VkBuffer, VkDeviceSize, VkDeviceSize, const void *)               \
    X(CmdTraceRaysKHR, RAYS, layer_region, layer_region, layer_region, layer_region, uint32_t,     \
      uint32_t, uint32_t)                                                                          \
    X(CmdTraceRaysIndirectKHR, RAYS, layer_region, layer_region, layer_region, layer_region,       \
      VkDeviceAddress)                                                                             \
    X(CmdTraceRaysIndirect2KHR, RAYS, VkDeviceAddress)                                             \
    X(CmdBuildAccelerationStructuresKHR, BUILD, uint32_t, layer_geometry,                          \
      const VkAccelerationStructureBuildRangeInfoKHR *const *)                                     \
    X(CmdBuildAccelerationStructuresIndirectKHR, BUILD, uint32_t, layer_geometry,                  \
      const VkDeviceAddress *, const uint32_t *, const uint32_t *const *)                          \
    X(CmdCopyAccelerationStructureKHR, BUILD, const VkCopyAccelerationStructureInfoKHR *)          \
    X(CmdCopyMemoryIndirectNV, TRANSFER, VkDeviceAddress, uint32_t, uint32_t)                      \
    X(CmdCopyMemoryToImageIndirectNV, TRANSFER, VkDeviceAddress, uint32_t, uint32_t, VkImage,      \
      VkImageLayout, const VkImageSubresourceLayers *)                                             \
    X(CmdDecompressMemoryNV, TRANSFER, uint32_t, const VkDecompressMemoryRegionNV *)               \
    X(CmdDecompressMemoryIndirectCountNV, TRANSFER, VkDeviceAddress, VkDeviceAddress, uint32_t)    \
    X(CmdTraceRaysNV, RAYS, VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize, VkDeviceSize,          \
      VkBuffer, VkDeviceSize, VkDeviceSize, VkBuffer, VkDeviceSize, VkDeviceSize, uint32_t,        \
      uint32_t, uint32_t)                                                                          \
    X(CmdBuildAccelerationStructureNV, BUILD, const VkAccelerationStructureInfoNV *, VkBuffer,     \
      VkDeviceSize, VkBool32, VkAccelerationStructureNV, VkAccelerationStructureNV, VkBuffer,      \
      VkDeviceSize)                                                                                \
    X(CmdBuildMicromapsEXT, BUILD, uint32_t, const VkMicromapBuildInfoEXT *)                       \
    X(CmdCopyAccelerationStructureNV, BUILD, VkAccelerationStructureNV, VkAccelerationStructureNV, \
      VkCopyAccelerationStructureModeKHR)                                                          \
    X(CmdCopyAccelerationStructureToMemoryKHR, BUILD,                                              \
      const VkCopyAccelerationStructureToMemoryInfoKHR *)                                          \
    X(CmdCopyMemoryToAccelerationStructureKHR, BUILD,                                              \
      const VkCopyMemoryToAccelerationStructureInfoKHR *)                                          \
    X(CmdCopyMicromapEXT, BUILD, const VkCopyMicromapInfoEXT *)                                    \
    X(CmdCopyMicromapToMemoryEXT, BUILD, const VkCopyMicromapToMemoryInfoEXT *)                    \
    X(CmdCopyMemoryToMicromapEXT, BUILD, const VkCopyMemoryToMicromapInfoEXT *)                    \
    X(CmdExecuteGeneratedCommandsNV, GENERATED, VkBool32, const VkGeneratedCommandsInfoNV *)       \
    X(CmdPreprocessGeneratedCommandsNV, GENERATED, const VkGeneratedCommandsInfoNV *)              \
    X(CmdCuLaunchKernelNVX, KERNEL, const VkCuLaunchInfoNVX *)

/* The oldest supported headers lack these, so functions.h declares them. A header that has them
 * makes the compiler check these signatures. */
#define LAYER_NEWER_WORK_COMMANDS(X)                                                              \
    X(CmdCopyMemoryIndirectKHR, TRANSFER, const VkCopyMemoryIndirectInfoKHR *)                    \
    X(CmdCopyMemoryToImageIndirectKHR, TRANSFER, const VkCopyMemoryToImageIndirectInfoKHR *)      \
    X(CmdCopyTensorARM, TRANSFER, const VkCopyTensorInfoARM *)                                    \
    X(CmdDecompressMemoryEXT, TRANSFER, const VkDecompressMemoryInfoEXT *)                        \
    X(CmdDecompressMemoryIndirectCountEXT, TRANSFER, VkFlags64, VkDeviceAddress, VkDeviceAddress, \
      uint32_t, uint32_t)                                                                         \
    X(CmdConvertCooperativeVectorMatrixNV, TRANSFER, uint32_t,                                    \
      const VkConvertCooperativeVectorMatrixInfoNV *)                                             \
    X(CmdBuildClusterAccelerationStructureIndirectNV, BUILD,                                      \
      const VkClusterAccelerationStructureCommandsInfoNV *)                                       \
    X(CmdBuildPartitionedAccelerationStructuresNV, BUILD,                                         \
      const VkBuildPartitionedAccelerationStructureInfoNV *)                                      \
    X(CmdExecuteGeneratedCommandsEXT, GENERATED, VkBool32, const VkGeneratedCommandsInfoEXT *)    \
    X(CmdPreprocessGeneratedCommandsEXT, GENERATED, const VkGeneratedCommandsInfoEXT *,           \
      VkCommandBuffer)                                                                            \
    X(CmdUpdatePipelineIndirectBufferNV, GENERATED, VkPipelineBindPoint, VkPipeline)              \
    X(CmdCudaLaunchKernelNV, KERNEL, const VkCudaLaunchInfoNV *)                                  \
    X(CmdDispatchGraphAMDX, GRAPH, VkDeviceAddress, VkDeviceSize,                                 \
      const VkDispatchGraphCountInfoAMDX *)                                                       \
    X(CmdDispatchGraphIndirectAMDX, GRAPH, VkDeviceAddress, VkDeviceSize,                         \
      const VkDispatchGraphCountInfoAMDX *)                                                       \
    X(CmdDispatchGraphIndirectCountAMDX, GRAPH, VkDeviceAddress, VkDeviceSize, VkDeviceAddress)   \
    X(CmdInitializeGraphScratchMemoryAMDX, GRAPH, VkPipeline, VkDeviceAddress, VkDeviceSize)      \
    X(CmdDispatchDataGraphARM, GRAPH, VkDataGraphPipelineSessionARM,                              \
      const VkDataGraphPipelineDispatchInfoARM *)

typedef struct VkBuildPartitionedAccelerationStructureInfoNV
    VkBuildPartitionedAccelerationStructureInfoNV;
typedef struct VkClusterAccelerationStructureCommandsInfoNV
    VkClusterAccelerationStructureCommandsInfoNV;
typedef struct VkConvertCooperativeVectorMatrixInfoNV VkConvertCooperativeVectorMatrixInfoNV;
typedef struct VkCopyMemoryIndirectInfoKHR VkCopyMemoryIndirectInfoKHR;
typedef struct VkCopyMemoryToImageIndirectInfoKHR VkCopyMemoryToImageIndirectInfoKHR;
typedef struct VkCopyTensorInfoARM VkCopyTensorInfoARM;
typedef struct VkCudaLaunchInfoNV VkCudaLaunchInfoNV;
typedef struct VkDataGraphPipelineDispatchInfoARM VkDataGraphPipelineDispatchInfoARM;
typedef struct VkDecompressMemoryInfoEXT VkDecompressMemoryInfoEXT;
typedef struct VkDispatchGraphCountInfoAMDX VkDispatchGraphCountInfoAMDX;
typedef struct VkGeneratedCommandsInfoEXT VkGeneratedCommandsInfoEXT;
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkDataGraphPipelineSessionARM)

typedef const VkStridedDeviceAddressRegionKHR *layer_region;
typedef const VkAccelerationStructureBuildGeometryInfoKHR *layer_geometry;

#endif
