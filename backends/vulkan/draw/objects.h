/* Creates and destroys the overlay's Vulkan objects. After a failure, the objects created so far
 * remain in the struct for its destroy function. */
#ifndef PCLK_BACKENDS_VULKAN_DRAW_OBJECTS_H
#define PCLK_BACKENDS_VULKAN_DRAW_OBJECTS_H

#include "backends/vulkan/device.h"

/* All are Vulkan 1.0. */
#define PCLK_VK_DRAW_FUNCTIONS(X) \
    X(AllocateDescriptorSets)     \
    X(BindImageMemory)            \
    X(CmdBeginRenderPass)         \
    X(CmdBindDescriptorSets)      \
    X(CmdBindPipeline)            \
    X(CmdBindVertexBuffers)       \
    X(CmdCopyBufferToImage)       \
    X(CmdDraw)                    \
    X(CmdEndRenderPass)           \
    X(CmdPushConstants)           \
    X(CmdSetEvent)                \
    X(CmdSetScissor)              \
    X(CmdSetViewport)             \
    X(CreateDescriptorPool)       \
    X(CreateDescriptorSetLayout)  \
    X(CreateEvent)                \
    X(CreateFramebuffer)          \
    X(CreateGraphicsPipelines)    \
    X(CreateImage)                \
    X(CreateImageView)            \
    X(CreatePipelineLayout)       \
    X(CreateRenderPass)           \
    X(CreateSampler)              \
    X(CreateShaderModule)         \
    X(DestroyDescriptorPool)      \
    X(DestroyDescriptorSetLayout) \
    X(DestroyEvent)               \
    X(DestroyFramebuffer)         \
    X(DestroyImage)               \
    X(DestroyImageView)           \
    X(DestroyPipeline)            \
    X(DestroyPipelineLayout)      \
    X(DestroyRenderPass)          \
    X(DestroySampler)             \
    X(DestroyShaderModule)        \
    X(GetEventStatus)             \
    X(GetImageMemoryRequirements) \
    X(UpdateDescriptorSets)

typedef struct pclk_vk_draw_api {
    const pclk_vk_device *device;
    PCLK_VK_DRAW_FUNCTIONS(PCLK_VK_FUNCTION_FIELD)
} pclk_vk_draw_api;

VkResult pclk_vk_view_create(const pclk_vk_draw_api *vk, VkImage image, VkFormat format,
                             VkImageView *view);

VkResult pclk_vk_event_create(const pclk_vk_draw_api *vk, VkEvent *event);

/* An image large enough for any font's atlas, and the objects that bind it. */
typedef struct pclk_vk_atlas {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
} pclk_vk_atlas;

VkResult pclk_vk_atlas_create(const pclk_vk_draw_api *vk, pclk_vk_atlas *atlas);
void pclk_vk_atlas_destroy(const pclk_vk_draw_api *vk, const pclk_vk_atlas *atlas);

/* What the fragment shader writes. */
typedef enum pclk_vk_encoding {
    PCLK_VK_ENCODING_SRGB,
    PCLK_VK_ENCODING_LINEAR,
    PCLK_VK_ENCODING_SCRGB,
    PCLK_VK_ENCODING_HDR10
} pclk_vk_encoding;

/* The vertex shader's push constants. */
typedef struct pclk_vk_transform {
    float x_axis[2], y_axis[2], origin[2];
} pclk_vk_transform;

typedef struct pclk_vk_pipeline {
    VkFormat format;
    pclk_vk_encoding encoding;
    VkRenderPass pass; /* loads and stores, in COLOR_ATTACHMENT_OPTIMAL throughout */
    VkPipeline handle;
} pclk_vk_pipeline;

/* The caller sets `pipeline->format` and `pipeline->encoding`. */
VkResult pclk_vk_pipeline_create(const pclk_vk_draw_api *vk, pclk_vk_pipeline *pipeline,
                                 VkPipelineLayout layout);
void pclk_vk_pipeline_destroy(const pclk_vk_draw_api *vk, const pclk_vk_pipeline *pipeline);

#endif
