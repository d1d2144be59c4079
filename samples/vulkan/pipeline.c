#include "vulkan/pipeline.h"

#include "common/scene.h"

constexpr int DRAWING_STAGES =
    VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT |
    VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
constexpr int TARGET_WRITES =
    VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT;
constexpr int TARGET_USES =
    TARGET_WRITES | VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT | VK_ACCESS_SHADER_READ_BIT;

static VkAttachmentDescription make_attachment(const pipeline_desc *desc, VkFormat format)
{
    return (VkAttachmentDescription){
        .format = format,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = desc->draws_scene ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .finalLayout = desc->presents ? VK_IMAGE_LAYOUT_PRESENT_SRC_KHR
                                      : VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
}

bool render_pass_create(VkRenderPass *pass, const device *d, const pipeline_desc *desc)
{
    const VkAttachmentDescription attachments[] = {make_attachment(desc, DEPTH_FORMAT),
                                                   make_attachment(desc, desc->colour)};
    const uint32_t depths = desc->draws_scene;
    const uint32_t colours = desc->colour != VK_FORMAT_UNDEFINED;
    const VkAttachmentReference depth = {0, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
    const VkAttachmentReference colour = {depths, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    const VkSubpassDescription subpass = {.colorAttachmentCount = colours,
                                          .pColorAttachments = &colour,
                                          .pDepthStencilAttachment = depths ? &depth : nullptr};
    const VkSubpassDependency dependencies[] = {
        {VK_SUBPASS_EXTERNAL, 0, DRAWING_STAGES, DRAWING_STAGES, TARGET_WRITES, TARGET_USES, 0},
        {0, VK_SUBPASS_EXTERNAL, DRAWING_STAGES, DRAWING_STAGES, TARGET_WRITES, TARGET_USES, 0}};
    const VkRenderPassCreateInfo info = {VK_TYPE(RENDER_PASS_CREATE_INFO),
                                         .attachmentCount = depths + colours,
                                         .pAttachments = depths ? attachments : attachments + 1,
                                         .subpassCount = 1,
                                         .pSubpasses = &subpass,
                                         .dependencyCount = 2,
                                         .pDependencies = dependencies};
    TRY(vkCreateRenderPass(d->handle, &info, nullptr, pass));
    return true;
}

static bool load_stage(VkPipelineShaderStageCreateInfo *stage, const device *d,
                       VkShaderStageFlagBits kind, spirv code)
{
    *stage = (VkPipelineShaderStageCreateInfo){VK_TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                               .stage = kind, .pName = "main"};
    const VkShaderModuleCreateInfo info = {VK_TYPE(SHADER_MODULE_CREATE_INFO),
                                           .codeSize = code.size, .pCode = code.words};
    TRY(vkCreateShaderModule(d->handle, &info, nullptr, &stage->module));
    return true;
}

static const VkPipelineVertexInputStateCreateInfo no_vertices = {
    VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
static const VkPipelineVertexInputStateCreateInfo scene_vertices = {
    VK_TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), .vertexBindingDescriptionCount = 1,
    .pVertexBindingDescriptions =
        &(VkVertexInputBindingDescription){.stride = sizeof(scene_vertex)},
    .vertexAttributeDescriptionCount = 3,
    .pVertexAttributeDescriptions = (VkVertexInputAttributeDescription[]){
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(scene_vertex, position)},
        {1, 0, VK_FORMAT_R32G32B32_SFLOAT, offsetof(scene_vertex, normal)},
        {2, 0, VK_FORMAT_R32_SFLOAT, offsetof(scene_vertex, object)}}};
static const VkPipelineInputAssemblyStateCreateInfo triangles = {
    VK_TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
    .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
static const VkPipelineViewportStateCreateInfo viewport_state = {
    VK_TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1, .scissorCount = 1};
/* The matrices are GL's, so targets are upside down here and their triangles wind the other way. */
static const VkPipelineRasterizationStateCreateInfo rasterisation = {
    VK_TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .cullMode = VK_CULL_MODE_BACK_BIT,
    .frontFace = VK_FRONT_FACE_CLOCKWISE, .lineWidth = 1};
static const VkPipelineMultisampleStateCreateInfo multisample = {
    VK_TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
static const VkPipelineDepthStencilStateCreateInfo depth_test = {
    VK_TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = VK_TRUE,
    .depthWriteEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS};
static const VkPipelineColorBlendStateCreateInfo opaque = {
    VK_TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
    .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf}};
static const VkPipelineDynamicStateCreateInfo dynamic_state = {
    VK_TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), .dynamicStateCount = 2,
    .pDynamicStates = (VkDynamicState[]){VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR}};

bool pipeline_create(VkPipeline *pipeline, const device *d, const pipeline_desc *desc,
                     VkRenderPass pass, VkPipelineLayout layout)
{
    VkPipelineShaderStageCreateInfo stages[2] = {};
    const VkGraphicsPipelineCreateInfo info = {
        VK_TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = desc->draws_scene ? &scene_vertices : &no_vertices,
        .pInputAssemblyState = &triangles,
        .pViewportState = &viewport_state,
        .pRasterizationState = &rasterisation,
        .pMultisampleState = &multisample,
        .pDepthStencilState = desc->draws_scene ? &depth_test : nullptr,
        .pColorBlendState = desc->colour != VK_FORMAT_UNDEFINED ? &opaque : nullptr,
        .pDynamicState = &dynamic_state,
        .layout = layout,
        .renderPass = pass};
    const bool created = load_stage(&stages[0], d, VK_SHADER_STAGE_VERTEX_BIT, desc->vertex) &&
                         load_stage(&stages[1], d, VK_SHADER_STAGE_FRAGMENT_BIT, desc->fragment) &&
                         vk_succeeded(vkCreateGraphicsPipelines(d->handle, VK_NULL_HANDLE, 1, &info,
                                                                nullptr, pipeline),
                                      "vkCreateGraphicsPipelines");
    vkDestroyShaderModule(d->handle, stages[0].module, nullptr);
    vkDestroyShaderModule(d->handle, stages[1].module, nullptr);
    return created;
}
