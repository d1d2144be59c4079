/* The table through which hooks report a game's draws, so that each pass is split by shader. Like
 * pclk_entry_points, which contains it, this is an ABI between two copies of the library.
 *
 * The caller reports every draw and dispatch of a detailed frame or command buffer. The library
 * knows the open pass, counts the draws, and writes a timestamp where the shader changes. No
 * function allocates or waits. Threads: any; one at a time for each context or command buffer. */
#ifndef PCLK_API_SHADER_TIMING_H
#define PCLK_API_SHADER_TIMING_H

#include <stdint.h>

/* One draw or dispatch command, or several with the same shader. */
typedef struct pclk_shader_draw {
    /* Equal in every run. 0 is work without a shader of the game's, such as a clear or a copy. */
    uint64_t hash;
    const char *name; /* the debug name, "" or NULL; copied when `hash` is first reported */
    uint32_t draw_count;
    /* Whether a pipeline statistics query may begin here, and stay active until the next call for
     * this context or command buffer, or the next pass boundary. */
    bool allows_statistics;
} pclk_shader_draw;

typedef struct pclk_shader_timing {
    void (*set_enabled)(bool is_enabled);
    bool (*is_enabled)(void);
    /* Whether the open frame is detailed. One frame in several is, while timing is enabled. */
    bool (*is_frame_detailed)(void);

    /* Call before the command. Applies to the pass that the calling thread has open, if any. */
    void (*gl_draw)(const pclk_shader_draw *draw);
    /* Ends the statistics query that gl_draw began, if there is one. */
    void (*gl_end_statistics)(void);

    /* `device` is a VkDevice and `cmd` a VkCommandBuffer. Call this after vkBeginCommandBuffer. It
     * returns whether the recording is detailed; only then call the other two. `is_persistent`
     * means that the recording is likely to be submitted in many frames, so it is detailed
     * whenever timing is enabled, and its shaders are read in the detailed frames. */
    bool (*vk_begin_commands)(void *device, bool is_persistent);
    /* Call before the command. `view_count` is that of the subpass, or 1. */
    void (*vk_draw)(void *device, void *cmd, const pclk_shader_draw *draw, uint32_t view_count,
                    bool is_persistent);
    /* Ends the statistics query that vk_draw began, if there is one. */
    void (*vk_end_statistics)(void *device, void *cmd);
} pclk_shader_timing;

#endif
