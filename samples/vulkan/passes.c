#include "vulkan/passes.h"

#include "common/renderer.h"
#include "vulkan/pipeline.h"

#include "bloom_horizontal.frag.h"
#include "bloom_vertical.frag.h"
#include "composite.frag.h"
#include "geometry.frag.h"
#include "geometry.vert.h"
#include "screen.vert.h"
#include "shadow.frag.h"
#include "shadow.vert.h"

#include <string.h>

#define COLOUR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define SHADERS(vertex_words, fragment_words)       \
    .vertex = {vertex_words, sizeof(vertex_words)}, \
    .fragment = {fragment_words, sizeof(fragment_words)}

/* Vulkan limits minUniformBufferOffsetAlignment to 256. */
constexpr int UNIFORMS_STRIDE = (sizeof(scene_uniforms) + 255) / 256 * 256;

static const pipeline_desc descs[PASS_COUNT] = {
    [PASS_SHADOW] = {SHADERS(shadow_vert, shadow_frag), .draws_scene = true},
    [PASS_GEOMETRY] = {SHADERS(geometry_vert, geometry_frag), .colour = COLOUR_FORMAT,
                       .draws_scene = true},
    [PASS_BLOOM_HORIZONTAL] = {SHADERS(screen_vert, bloom_horizontal_frag),
                               .colour = COLOUR_FORMAT},
    [PASS_BLOOM_VERTICAL] = {SHADERS(screen_vert, bloom_vertical_frag), .colour = COLOUR_FORMAT},
    [PASS_COMPOSITE] = {SHADERS(screen_vert, composite_frag), .presents = true}};

static bool create_layouts(pass_list *s, const device *d)
{
    const VkDescriptorType uniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
    const VkDescriptorType sampler = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, uniform, 1, VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT, nullptr},
        {1, sampler, 1, VK_SHADER_STAGE_FRAGMENT_BIT, nullptr},
        {2, sampler, 1, VK_SHADER_STAGE_FRAGMENT_BIT, nullptr}};
    const VkDescriptorSetLayoutCreateInfo set = {VK_TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                 .bindingCount = 3, .pBindings = bindings};
    TRY(vkCreateDescriptorSetLayout(d->handle, &set, nullptr, &s->set_layout));

    const VkPipelineLayoutCreateInfo layout = {VK_TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                               .setLayoutCount = 1, .pSetLayouts = &s->set_layout};
    TRY(vkCreatePipelineLayout(d->handle, &layout, nullptr, &s->layout));

    const VkDescriptorPoolSize sizes[] = {{uniform, PASS_COUNT}, {sampler, 2 * PASS_COUNT}};
    const VkDescriptorPoolCreateInfo pool = {VK_TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                             .maxSets = PASS_COUNT, .poolSizeCount = 2,
                                             .pPoolSizes = sizes};
    TRY(vkCreateDescriptorPool(d->handle, &pool, nullptr, &s->descriptor_pool));
    return true;
}

static bool create_samplers(pass_list *s, const device *d)
{
    VkSamplerCreateInfo info = {VK_TYPE(SAMPLER_CREATE_INFO),
                                .magFilter = VK_FILTER_LINEAR,
                                .minFilter = VK_FILTER_LINEAR,
                                .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
    TRY(vkCreateSampler(d->handle, &info, nullptr, &s->colour_sampler));
    info.compareEnable = VK_TRUE;
    TRY(vkCreateSampler(d->handle, &info, nullptr, &s->shadow_sampler));
    return true;
}

static bool create_pass(pass_list *s, const device *d, pass_objects *out, const pipeline_desc *desc)
{
    const VkDescriptorSetAllocateInfo set = {
        VK_TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = s->descriptor_pool,
        .descriptorSetCount = 1, .pSetLayouts = &s->set_layout};
    TRY(vkAllocateDescriptorSets(d->handle, &set, &out->inputs));
    const VkDescriptorBufferInfo uniforms = {s->uniforms.handle, 0, sizeof(scene_uniforms)};
    const VkWriteDescriptorSet write = {
        VK_TYPE(WRITE_DESCRIPTOR_SET), .dstSet = out->inputs, .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, .pBufferInfo = &uniforms};
    vkUpdateDescriptorSets(d->handle, 1, &write, 0, nullptr);

    out->vertex_count = 3;
    return render_pass_create(&out->pass, d, desc) &&
           pipeline_create(&out->pipeline, d, desc, out->pass, s->layout);
}

bool passes_create(pass_list *s, const device *d, VkFormat window_format, const scene_mesh *mesh)
{
    if (!create_layouts(s, d) || !create_samplers(s, d) ||
        !buffer_create(&s->vertices, d, sizeof mesh->vertices, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT) ||
        !buffer_create(&s->uniforms, d, (VkDeviceSize)FRAMES_IN_FLIGHT * UNIFORMS_STRIDE,
                       VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT))
        return false;
    memcpy(s->vertices.bytes, mesh->vertices, sizeof mesh->vertices);

    for (int id = 0; id < PASS_COUNT; id++) {
        pipeline_desc desc = descs[id];
        if (desc.presents)
            desc.colour = window_format;
        if (!create_pass(s, d, &s->list[id], &desc))
            return false;
    }
    s->list[PASS_SHADOW].vertex_count = mesh->caster_vertex_count;
    s->list[PASS_GEOMETRY].vertex_count = mesh->vertex_count;
    return true;
}

static void destroy_target(pass_objects *target, const device *d)
{
    vkDestroyFramebuffer(d->handle, target->framebuffer, nullptr);
    target->framebuffer = VK_NULL_HANDLE;
    texture_destroy(&target->colour, d);
    texture_destroy(&target->depth, d);
}

static bool resize_target(pass_list *s, const device *d, pass_id id, VkExtent2D extent)
{
    const pipeline_desc *desc = &descs[id];
    pass_objects *target = &s->list[id];
    destroy_target(target, d);
    target->extent = extent;
    if ((desc->draws_scene && !texture_create(&target->depth, d, DEPTH_FORMAT, extent)) ||
        (desc->colour && !texture_create(&target->colour, d, desc->colour, extent)))
        return false;

    const VkImageView views[] = {target->depth.view, target->colour.view};
    const VkFramebufferCreateInfo info = {VK_TYPE(FRAMEBUFFER_CREATE_INFO),
                                          .renderPass = target->pass,
                                          .attachmentCount = views[0] && views[1] ? 2 : 1,
                                          .pAttachments = views[0] ? views : views + 1,
                                          .width = extent.width,
                                          .height = extent.height,
                                          .layers = 1};
    TRY(vkCreateFramebuffer(d->handle, &info, nullptr, &target->framebuffer));
    return true;
}

/* Lets `reader` sample what `writer` drew. */
static void bind_input(const pass_list *s, const device *d, pass_id writer, pass_id reader,
                       uint32_t binding)
{
    const bool shadow = writer == PASS_SHADOW;
    const VkDescriptorImageInfo image = {shadow ? s->shadow_sampler : s->colour_sampler,
                                         shadow ? s->list[writer].depth.view
                                                : s->list[writer].colour.view,
                                         VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    const VkWriteDescriptorSet write = {VK_TYPE(WRITE_DESCRIPTOR_SET),
                                        .dstSet = s->list[reader].inputs,
                                        .dstBinding = binding,
                                        .descriptorCount = 1,
                                        .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                        .pImageInfo = &image};
    vkUpdateDescriptorSets(d->handle, 1, &write, 0, nullptr);
}

bool passes_resize(pass_list *s, const device *d, VkExtent2D window)
{
    const VkExtent2D bloom = {(uint32_t)get_bloom_size((int)window.width),
                              (uint32_t)get_bloom_size((int)window.height)};
    const uint32_t shadow_size = (uint32_t)get_shadow_map_size((int)window.width);
    s->list[PASS_COMPOSITE].extent = window;
    if (!resize_target(s, d, PASS_SHADOW, (VkExtent2D){shadow_size, shadow_size}) ||
        !resize_target(s, d, PASS_GEOMETRY, window) ||
        !resize_target(s, d, PASS_BLOOM_HORIZONTAL, bloom) ||
        !resize_target(s, d, PASS_BLOOM_VERTICAL, bloom))
        return false;
    /* lavapipe 22 reads even the descriptors that a shader ignores, so none is left empty. */
    bind_input(s, d, PASS_BLOOM_VERTICAL, PASS_SHADOW, 1);
    for (pass_id reader = 0; reader < PASS_COUNT; reader++)
        bind_input(s, d, PASS_BLOOM_VERTICAL, reader, 2);
    bind_input(s, d, PASS_SHADOW, PASS_GEOMETRY, 1);
    bind_input(s, d, PASS_GEOMETRY, PASS_BLOOM_HORIZONTAL, 1);
    bind_input(s, d, PASS_BLOOM_HORIZONTAL, PASS_BLOOM_VERTICAL, 1);
    bind_input(s, d, PASS_GEOMETRY, PASS_COMPOSITE, 1);
    return true;
}

void passes_destroy(pass_list *s, const device *d)
{
    for (int id = 0; id < PASS_COUNT; id++) {
        destroy_target(&s->list[id], d);
        vkDestroyPipeline(d->handle, s->list[id].pipeline, nullptr);
        vkDestroyRenderPass(d->handle, s->list[id].pass, nullptr);
    }
    buffer_destroy(&s->vertices, d);
    buffer_destroy(&s->uniforms, d);
    vkDestroySampler(d->handle, s->colour_sampler, nullptr);
    vkDestroySampler(d->handle, s->shadow_sampler, nullptr);
    vkDestroyDescriptorPool(d->handle, s->descriptor_pool, nullptr);
    vkDestroyPipelineLayout(d->handle, s->layout, nullptr);
    vkDestroyDescriptorSetLayout(d->handle, s->set_layout, nullptr);
}

void passes_begin_frame(pass_list *s, VkCommandBuffer commands, VkFramebuffer window, uint32_t slot,
                        const scene_uniforms *uniforms)
{
    s->commands = commands;
    s->window = window;
    s->uniforms_offset = slot * UNIFORMS_STRIDE;
    memcpy((char *)s->uniforms.bytes + s->uniforms_offset, uniforms, sizeof *uniforms);
    vkCmdBindVertexBuffers(commands, 0, 1, &s->vertices.handle, &(VkDeviceSize){});
}

void passes_draw(const pass_list *s, pass_id id)
{
    const pass_objects *drawn = &s->list[id];
    const VkClearValue clears[] = {{.depthStencil = {1, 0}}, {.color = {{0}}}};
    const VkRenderPassBeginInfo begin = {
        VK_TYPE(RENDER_PASS_BEGIN_INFO),
        .renderPass = drawn->pass,
        .framebuffer = descs[id].presents ? s->window : drawn->framebuffer,
        .renderArea.extent = drawn->extent,
        .clearValueCount = descs[id].draws_scene ? 1U + (descs[id].colour != 0) : 0,
        .pClearValues = clears};
    const VkViewport viewport = {
        .width = (float)drawn->extent.width, .height = (float)drawn->extent.height, .maxDepth = 1};

    vkCmdBeginRenderPass(s->commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(s->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, drawn->pipeline);
    vkCmdBindDescriptorSets(s->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, s->layout, 0, 1,
                            &drawn->inputs, 1, &s->uniforms_offset);
    vkCmdSetViewport(s->commands, 0, 1, &viewport);
    vkCmdSetScissor(s->commands, 0, 1, &begin.renderArea);
    vkCmdDraw(s->commands, drawn->vertex_count, 1, 0, 0);
    vkCmdEndRenderPass(s->commands);
    count_draw(drawn->vertex_count);
}
