/* Creates render passes and pipelines from a description of how the passes differ. */
#ifndef SAMPLES_VULKAN_PIPELINE_H
#define SAMPLES_VULKAN_PIPELINE_H

#include "vulkan/device.h"

typedef struct spirv {
    const uint32_t *words;
    size_t size;
} spirv;

typedef struct pipeline_desc {
    spirv vertex, fragment;
    VkFormat colour;  /* UNDEFINED: none */
    bool draws_scene; /* with a depth buffer; otherwise one triangle covers the target */
    bool presents;    /* otherwise the target is left ready to be sampled */
} pipeline_desc;

/* Depth, if there is any, is the first attachment. */
bool render_pass_create(VkRenderPass *pass, const device *d, const pipeline_desc *desc);
bool pipeline_create(VkPipeline *pipeline, const device *d, const pipeline_desc *desc,
                     VkRenderPass pass, VkPipelineLayout layout);

#endif
