#include "backends/vulkan/draw/objects.h"

#include "backends/vulkan/draw/triangles.h"
#include "overlay/quads.h"

#include "backends/vulkan/draw/quads_frag.h"
#include "backends/vulkan/draw/quads_vert.h"

/* A failed call leaves its output undefined, so it is cleared. */
#define CREATE(api, function, info, object)                                                  \
    do {                                                                                     \
        const VkResult created = (api)->function(vk->device->handle, info, nullptr, object); \
        if (created != VK_SUCCESS) {                                                         \
            *(object) = VK_NULL_HANDLE;                                                      \
            return created;                                                                  \
        }                                                                                    \
    } while (0)

VkResult pclk_vk_view_create(const pclk_vk_draw_api *vk, VkImage image, VkFormat format,
                             VkImageView *view)
{
    const VkImageViewCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    CREATE(vk, CreateImageView, &info, view);
    return VK_SUCCESS;
}

VkResult pclk_vk_event_create(const pclk_vk_draw_api *vk, VkEvent *event)
{
    const VkEventCreateInfo info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    CREATE(vk, CreateEvent, &info, event);
    return VK_SUCCESS;
}

static VkResult create_atlas_image(const pclk_vk_draw_api *vk, pclk_vk_atlas *atlas)
{
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = VK_FORMAT_R8_UNORM,
                                    .extent = {PCLK_ATLAS_WIDTH, PCLK_ATLAS_MAX_HEIGHT, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                                             VK_IMAGE_USAGE_SAMPLED_BIT};
    CREATE(vk, CreateImage, &info, &atlas->image);
    VkMemoryRequirements requirements;
    vk->GetImageMemoryRequirements(vk->device->handle, atlas->image, &requirements);
    const VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = requirements.size,
        .memoryTypeIndex = pclk_vk_find_memory_type(vk->device, requirements.memoryTypeBits,
                                                    VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)};
    if (allocation.memoryTypeIndex == UINT32_MAX)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    CREATE(vk->device, AllocateMemory, &allocation, &atlas->memory);
    const VkResult result = vk->BindImageMemory(vk->device->handle, atlas->image, atlas->memory, 0);
    return result ? result : pclk_vk_view_create(vk, atlas->image, info.format, &atlas->view);
}

static VkResult create_layouts(const pclk_vk_draw_api *vk, pclk_vk_atlas *atlas)
{
    const VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO};
    CREATE(vk, CreateSampler, &sampler, &atlas->sampler);
    const VkDescriptorSetLayoutCreateInfo set_layout = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                                     1, VK_SHADER_STAGE_FRAGMENT_BIT, nullptr}};
    CREATE(vk, CreateDescriptorSetLayout, &set_layout, &atlas->set_layout);
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &atlas->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(pclk_vk_transform)}};
    CREATE(vk, CreatePipelineLayout, &layout, &atlas->layout);
    return VK_SUCCESS;
}

static VkResult create_descriptor_set(const pclk_vk_draw_api *vk, pclk_vk_atlas *atlas)
{
    const VkDescriptorPoolCreateInfo pool = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 1,
        .pPoolSizes = &(VkDescriptorPoolSize){VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1}};
    CREATE(vk, CreateDescriptorPool, &pool, &atlas->pool);
    const VkDescriptorSetAllocateInfo set = {.sType =
                                                 VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             .descriptorPool = atlas->pool,
                                             .descriptorSetCount = 1,
                                             .pSetLayouts = &atlas->set_layout};
    const VkResult result = vk->AllocateDescriptorSets(vk->device->handle, &set, &atlas->set);
    if (result != VK_SUCCESS)
        return result;
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = atlas->set,
        .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
        .pImageInfo = &(VkDescriptorImageInfo){atlas->sampler, atlas->view,
                                               VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL}};
    vk->UpdateDescriptorSets(vk->device->handle, 1, &write, 0, nullptr);
    return VK_SUCCESS;
}

VkResult pclk_vk_atlas_create(const pclk_vk_draw_api *vk, pclk_vk_atlas *atlas)
{
    VkResult result = create_atlas_image(vk, atlas);
    if (result == VK_SUCCESS)
        result = create_layouts(vk, atlas);
    return result ? result : create_descriptor_set(vk, atlas);
}

void pclk_vk_atlas_destroy(const pclk_vk_draw_api *vk, const pclk_vk_atlas *atlas)
{
    VkDevice device = vk->device->handle;
    vk->DestroyDescriptorPool(device, atlas->pool, nullptr);
    vk->DestroyPipelineLayout(device, atlas->layout, nullptr);
    vk->DestroyDescriptorSetLayout(device, atlas->set_layout, nullptr);
    vk->DestroySampler(device, atlas->sampler, nullptr);
    vk->DestroyImageView(device, atlas->view, nullptr);
    vk->DestroyImage(device, atlas->image, nullptr);
    vk->device->FreeMemory(device, atlas->memory, nullptr);
}

static VkResult create_render_pass(const pclk_vk_draw_api *vk, pclk_vk_pipeline *pipeline)
{
    const VkImageLayout layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &(VkAttachmentDescription){.format = pipeline->format,
                                                   .samples = VK_SAMPLE_COUNT_1_BIT,
                                                   .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                                   .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                                   .initialLayout = layout,
                                                   .finalLayout = layout},
        .subpassCount = 1,
        .pSubpasses = &(VkSubpassDescription){
            .colorAttachmentCount = 1, .pColorAttachments = &(VkAttachmentReference){0, layout}}};
    CREATE(vk, CreateRenderPass, &info, &pipeline->pass);
    return VK_SUCCESS;
}

static VkResult create_stage(const pclk_vk_draw_api *vk, VkShaderStageFlagBits kind,
                             const uint32_t *code, size_t size,
                             VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    stage->sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    stage->stage = kind;
    stage->pName = "main";
    CREATE(vk, CreateShaderModule, &info, &stage->module);
    return VK_SUCCESS;
}

static const VkPipelineVertexInputStateCreateInfo quad_vertices = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    .vertexBindingDescriptionCount = 1,
    .pVertexBindingDescriptions =
        &(const VkVertexInputBindingDescription){.stride = sizeof(pclk_vertex)},
    .vertexAttributeDescriptionCount = 2,
    .pVertexAttributeDescriptions = (const VkVertexInputAttributeDescription[]){
        {0, 0, VK_FORMAT_R16G16B16A16_SINT, offsetof(pclk_vertex, x)},
        {1, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(pclk_vertex, rgba)}}};

VkResult pclk_vk_pipeline_create(const pclk_vk_draw_api *vk, pclk_vk_pipeline *pipeline,
                                 VkPipelineLayout layout)
{
    const uint32_t constants[] = {pipeline->encoding, PCLK_COLOUR_PANEL};
    const VkSpecializationMapEntry entries[] = {{0, 0, 4}, {1, 4, 4}};
    const VkSpecializationInfo specialization = {2, entries, sizeof constants, constants};
    VkPipelineShaderStageCreateInfo stages[2] = {[1].pSpecializationInfo = &specialization};

    VkResult result = create_render_pass(vk, pipeline);
    if (result == VK_SUCCESS)
        result = create_stage(vk, VK_SHADER_STAGE_VERTEX_BIT, pclk_quads_vert,
                              sizeof pclk_quads_vert, &stages[0]);
    if (result == VK_SUCCESS)
        result = create_stage(vk, VK_SHADER_STAGE_FRAGMENT_BIT, pclk_quads_frag,
                              sizeof pclk_quads_frag, &stages[1]);
    if (result == VK_SUCCESS) {
        VkGraphicsPipelineCreateInfo info = pclk_vk_base_pipeline_info;
        info.pVertexInputState = &quad_vertices;
        info.pStages = stages;
        info.layout = layout;
        info.renderPass = pipeline->pass;
        result = vk->CreateGraphicsPipelines(vk->device->handle, VK_NULL_HANDLE, 1, &info, nullptr,
                                             &pipeline->handle);
    }
    vk->DestroyShaderModule(vk->device->handle, stages[0].module, nullptr);
    vk->DestroyShaderModule(vk->device->handle, stages[1].module, nullptr);
    return result;
}

void pclk_vk_pipeline_destroy(const pclk_vk_draw_api *vk, const pclk_vk_pipeline *pipeline)
{
    vk->DestroyPipeline(vk->device->handle, pipeline->handle, nullptr);
    vk->DestroyRenderPass(vk->device->handle, pipeline->pass, nullptr);
}
