/* A GPU workload for each kind of render pass. */
#ifndef PCLK_TESTS_VULKAN_WORKLOAD_H
#define PCLK_TESTS_VULKAN_WORKLOAD_H

#include "tests/vulkan/headless.h"

constexpr int WORKLOAD_EXTENT = 192;
constexpr int WORKLOAD_GROUP_SIZE = 64;

typedef enum render_pass_kind {
    RENDER_PASS_SINGLE_VIEW,
    RENDER_PASS_MULTIVIEW,
    RENDER_PASS_DYNAMIC,
    RENDER_PASS_KIND_COUNT
} render_pass_kind;

typedef struct vk_workload {
    const headless_vk *headless;
    VkImage image; /* RGBA8, two layers, in the general layout */
    VkImageView view;
    VkRenderPass render_passes[RENDER_PASS_KIND_COUNT];
    VkFramebuffer framebuffers[RENDER_PASS_KIND_COUNT];
    VkPipeline pipelines[RENDER_PASS_KIND_COUNT], compute_pipeline;
    deletion_queue objects;
} vk_workload;

vk_workload vk_workload_create(const headless_vk *headless);
void vk_workload_destroy(vk_workload *self);

/* For every kind, `flags` selects whether the contents are secondary command buffers. */
void vk_workload_begin_rendering(const vk_workload *self, VkCommandBuffer cmd,
                                 render_pass_kind kind, VkRenderingFlags flags);
void vk_workload_end_rendering(VkCommandBuffer cmd, render_pass_kind kind);
/* Begins a secondary that continues RENDER_PASS_SINGLE_VIEW. */
void vk_workload_begin_secondary(const vk_workload *self, VkCommandBuffer cmd,
                                 VkCommandBufferUsageFlags usage);

/* Each triangle covers the whole target. */
void vk_workload_draw(const vk_workload *self, VkCommandBuffer cmd, render_pass_kind kind,
                      int triangle_count);
/* Draws the triangles in a new render pass. */
void vk_workload_render(const vk_workload *self, VkCommandBuffer cmd, int triangle_count);
void vk_workload_dispatch(const vk_workload *self, VkCommandBuffer cmd, uint32_t group_count);

#endif
