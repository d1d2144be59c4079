/* With --shaders, reports each draw and dispatch of a detailed command buffer with its shader. */
#ifndef PCLK_INJECT_VULKAN_DRAWS_H
#define PCLK_INJECT_VULKAN_DRAWS_H

#include "inject/vulkan/shaders.h"

typedef enum layer_draw_kind {
    LAYER_DRAW_NO_SHADER,
    LAYER_DRAW_VERTEX,
    LAYER_DRAW_MESH,
    LAYER_DRAW_COMPUTE,
    LAYER_DRAW_RAYS
} layer_draw_kind;

typedef enum layer_bind_point {
    LAYER_BIND_GRAPHICS,
    LAYER_BIND_COMPUTE,
    LAYER_BIND_RAYS,
    LAYER_BIND_POINT_COUNT
} layer_bind_point;

/* Valid only in a detailed recording, except for the first two fields. */
typedef struct layer_draw_state {
    int64_t previous_begin_ns;
    uint32_t rerecording_count; /* consecutive recordings that each soon followed another */
    bool is_persistent, allows_statistics;
    bool has_reported_shader;
    struct layer_binding {
        VkPipeline pipeline; /* null if shader objects are bound */
        bool is_identified;
        shader_identity identity;
    } bindings[LAYER_BIND_POINT_COUNT];
    VkShaderEXT shader_objects[LAYER_STAGE_COUNT]; /* by the stage's bit index */
} layer_draw_state;

struct layer_command_buffer;

/* Decides whether the recording is detailed. Only then may the next two be called. */
void layer_begin_draws(struct layer_command_buffer *buffer, const VkCommandBufferBeginInfo *info);
void layer_bind_pipeline(struct layer_command_buffer *buffer, VkPipelineBindPoint point,
                         VkPipeline pipeline);
/* Call it before the command, and after its pass has begun. */
void layer_report_draw(struct layer_command_buffer *buffer, layer_draw_kind kind,
                       uint32_t draw_count);
/* Call it before a command that a pipeline statistics query may not span. */
void layer_end_statistics(const struct layer_command_buffer *buffer);

#endif
