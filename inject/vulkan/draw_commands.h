/* The commands that are hooked only with --shaders, whose hooks are in draws.c. */
#ifndef PCLK_INJECT_VULKAN_DRAW_COMMANDS_H
#define PCLK_INJECT_VULKAN_DRAW_COMMANDS_H

/* X(name, layer_draw_kind, number of draws, parameter types after the command buffer). In the
 * number, a1 is the last parameter, a2 the one before it, and so on. A command whose number of
 * draws is in a buffer counts as one. */
#define LAYER_DRAW_COMMANDS(X)                                                                   \
    X(CmdClearAttachments, NO_SHADER, 0, uint32_t, const VkClearAttachment *, uint32_t,          \
      const VkClearRect *)                                                                       \
    X(CmdDraw, VERTEX, 1, uint32_t, uint32_t, uint32_t, uint32_t)                                \
    X(CmdDrawClusterHUAWEI, MESH, 1, uint32_t, uint32_t, uint32_t)                               \
    X(CmdDrawClusterIndirectHUAWEI, MESH, 1, VkBuffer, VkDeviceSize)                             \
    X(CmdDrawIndexed, VERTEX, 1, uint32_t, uint32_t, uint32_t, int32_t, uint32_t)                \
    X(CmdDrawIndexedIndirect, VERTEX, a2, VkBuffer, VkDeviceSize, uint32_t, uint32_t)            \
    X(CmdDrawIndexedIndirectCount, VERTEX, 1, LAYER_INDIRECT_COUNT_TYPES)                        \
    X(CmdDrawIndexedIndirectCountAMD, VERTEX, 1, LAYER_INDIRECT_COUNT_TYPES)                     \
    X(CmdDrawIndirect, VERTEX, a2, VkBuffer, VkDeviceSize, uint32_t, uint32_t)                   \
    X(CmdDrawIndirectByteCountEXT, VERTEX, 1, uint32_t, uint32_t, VkBuffer, VkDeviceSize,        \
      uint32_t, uint32_t)                                                                        \
    X(CmdDrawIndirectCount, VERTEX, 1, LAYER_INDIRECT_COUNT_TYPES)                               \
    X(CmdDrawIndirectCountAMD, VERTEX, 1, LAYER_INDIRECT_COUNT_TYPES)                            \
    X(CmdDrawMeshTasksEXT, MESH, 1, uint32_t, uint32_t, uint32_t)                                \
    X(CmdDrawMeshTasksIndirectCountEXT, MESH, 1, LAYER_INDIRECT_COUNT_TYPES)                     \
    X(CmdDrawMeshTasksIndirectCountNV, MESH, 1, LAYER_INDIRECT_COUNT_TYPES)                      \
    X(CmdDrawMeshTasksIndirectEXT, MESH, a2, VkBuffer, VkDeviceSize, uint32_t, uint32_t)         \
    X(CmdDrawMeshTasksIndirectNV, MESH, a2, VkBuffer, VkDeviceSize, uint32_t, uint32_t)          \
    X(CmdDrawMeshTasksNV, MESH, 1, uint32_t, uint32_t)                                           \
    X(CmdDrawMultiEXT, VERTEX, a5, uint32_t, const VkMultiDrawInfoEXT *, uint32_t, uint32_t,     \
      uint32_t)                                                                                  \
    X(CmdDrawMultiIndexedEXT, VERTEX, a6, uint32_t, const VkMultiDrawIndexedInfoEXT *, uint32_t, \
      uint32_t, uint32_t, const int32_t *)

#define LAYER_INDIRECT_COUNT_TYPES \
    VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize, uint32_t, uint32_t

#define LAYER_SHADER_HOOKS(X)  \
    LAYER_DRAW_COMMANDS(X)     \
    X(CmdBeginQuery)           \
    X(CmdBeginQueryIndexedEXT) \
    X(CmdBindShadersEXT)       \
    X(CreateQueryPool)

#endif
