/* The five draws of a frame, each with its render pass, pipeline and target. */
#ifndef SAMPLES_VULKAN_PASSES_H
#define SAMPLES_VULKAN_PASSES_H

#include "common/scene.h"
#include "vulkan/device.h"

constexpr int FRAMES_IN_FLIGHT = 2;

typedef enum pass_id {
    PASS_SHADOW,
    PASS_GEOMETRY,
    PASS_BLOOM_HORIZONTAL,
    PASS_BLOOM_VERTICAL,
    PASS_COMPOSITE, /* draws into the swapchain */
    PASS_COUNT
} pass_id;

typedef struct pass_objects {
    VkRenderPass pass;
    VkPipeline pipeline;
    VkDescriptorSet inputs;
    uint32_t vertex_count;
    texture colour, depth;
    VkFramebuffer framebuffer;
    VkExtent2D extent;
} pass_objects;

typedef struct pass_list {
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkPipelineLayout layout;
    VkSampler colour_sampler, shadow_sampler;
    buffer vertices, uniforms;
    pass_objects list[PASS_COUNT];

    /* Of the frame being recorded. */
    VkCommandBuffer commands;
    VkFramebuffer window;
    uint32_t uniforms_offset;
} pass_list;

bool passes_create(pass_list *s, const device *d, VkFormat window_format, const scene_mesh *mesh);
/* Both need an idle device. */
bool passes_resize(pass_list *s, const device *d, VkExtent2D window);
void passes_destroy(pass_list *s, const device *d);

/* `slot` is below FRAMES_IN_FLIGHT, and its previous frame has finished. */
void passes_begin_frame(pass_list *s, VkCommandBuffer commands, VkFramebuffer window, uint32_t slot,
                        const scene_uniforms *uniforms);
void passes_draw(const pass_list *s, pass_id id);

#endif
