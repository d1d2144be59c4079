/* GPU passes and the overlay on Vulkan 1.1 and later.
 *
 *     vkBeginCommandBuffer(cmd, &begin);
 *     pclk_vk_commands_begin(vk, cmd, queue_family, 0);
 *     pclk_vk_pass_begin(vk, cmd, "shadow");  ...  pclk_vk_pass_end(vk, cmd);
 *     pclk_vk_draw_overlay(vk, cmd, &target);
 *     vkEndCommandBuffer(cmd);
 *     pclk_vk_submit(vk, vkQueueSubmit, queue, 1, &submit, fence);
 *
 * Every call takes a NULL `vk`: submits are forwarded unchanged and the rest do nothing. Threads
 * are as in Vulkan: any, with one at a time for each command buffer, and for each queue unless it
 * is internally synchronized. Only create and destroy may wait for the GPU. */
#ifndef PASSCLOCK_VULKAN_H
#define PASSCLOCK_VULKAN_H

#include <passclock/gpu.h>
#include <passclock/passclock.h>
#include <vulkan/vulkan_core.h>

PCLK_DECLS_BEGIN

typedef struct pclk_vk pclk_vk;

/* The first six fields are required; zero selects the default of the others. If the device has
 * VK_EXT_calibrated_timestamps (or KHR) enabled, passes are placed exactly on the CPU's timeline
 * and submit latency is measured. */
typedef struct pclk_vk_desc {
    PFN_vkGetInstanceProcAddr get_instance_proc;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    VkQueue queue;
    uint32_t queue_family;
    const char *queue_name;                  /* NULL: "graphics", "compute" or "transfer" */
    PFN_vkGetDeviceProcAddr get_device_proc; /* NULL: found through get_instance_proc */
    uint32_t api_version;                    /* the instance's. 0: at least 1.1 */
    uint32_t max_passes;                     /* 0: 16,384, the maximum; more are dropped */
    pclk_strategy strategy;
    bool pipeline_statistics; /* pipelineStatisticsQuery is enabled; see PCLK_VK_STATISTICS */
} pclk_vk_desc;

/* One for each device, before or after pclk_init. Returns NULL, with a diagnostic, on failure. A
 * device without timestamps still has an overlay, and the summary says why it has no passes. */
PCLK_API pclk_vk *pclk_vk_create(const pclk_vk_desc *desc) PCLK_STUB(NULL);

/* Call before vkDestroyDevice. Waits for what was submitted through it and keeps the results.
 * Command buffers that hold passes or the overlay must not be submitted afterwards. */
PCLK_API void pclk_vk_destroy(pclk_vk *vk) PCLK_STUB();

/* Names another queue, up to 32 in all, and creates its objects now instead of at its first submit.
 * `name` may be NULL. Add every queue first if any buffer is PCLK_VK_SIMULTANEOUS. */
PCLK_API pclk_status pclk_vk_add_queue(pclk_vk *vk, VkQueue queue, uint32_t queue_family,
                                       const char *name) PCLK_STUB(PCLK_OK);

/* Reports the present mode and resolution; call it for each new swapchain. */
PCLK_API void pclk_vk_set_swapchain(pclk_vk *vk, VkPresentModeKHR mode, VkExtent2D extent)
    PCLK_STUB();

/* Flags for pclk_vk_commands_begin. */
enum {
    /* Will be submitted or executed more than once. It always has timestamps, so it is timed even
     * if capture starts later. It needs pclk_vk_commands_forget. */
    PCLK_VK_REUSABLE = 1,
    PCLK_VK_SECONDARY = 2,
    /* Begun with SIMULTANEOUS_USE; implies REUSABLE. It is untimed if two executions could share
     * its queries: as a secondary, or in a family with several timed queues. */
    PCLK_VK_SIMULTANEOUS = 4,
    /* Count primitives and shader invocations in its outermost passes. Each must end in the buffer
     * and subpass where it began, and hold no secondaries or statistics queries of the game's. */
    PCLK_VK_STATISTICS = 8
};

/* Call after each vkBeginCommandBuffer of an unprotected buffer that will hold passes or
 * timed secondaries. `queue_family` is its pool's. Submit it with pclk_vk_submit. */
PCLK_API void pclk_vk_commands_begin(pclk_vk *vk, VkCommandBuffer cmd, uint32_t queue_family,
                                     unsigned flags) PCLK_STUB();

/* Call when a reusable buffer, or one that was never submitted, is reset or freed, alone or with
 * its pool; another pclk_vk_commands_begin does the same. Without either, a later submit of the
 * handle counts its old passes as invalid, and it keeps its queries until none is free; then those
 * of the least recently used buffers are reclaimed. Harmless for any other buffer. */
PCLK_API void pclk_vk_commands_forget(pclk_vk *vk, VkCommandBuffer cmd) PCLK_STUB();

/* Passes nest, and may end in a later buffer on the same queue. They belong to the frame in which
 * they are submitted. Both calls write a timestamp, so they are valid inside or outside a render
 * pass, but not in a primary's subpass that takes secondaries, nor while rendering is suspended. */
PCLK_API void pclk_vk_pass_begin(pclk_vk *vk, VkCommandBuffer cmd, const char *name) PCLK_STUB();
PCLK_API void pclk_vk_pass_end(pclk_vk *vk, VkCommandBuffer cmd) PCLK_STUB();

/* For passes inside a multiview subpass: call with its view mask on entering, and 0 on leaving. */
PCLK_API void pclk_vk_set_view_mask(pclk_vk *vk, VkCommandBuffer cmd, uint32_t view_mask)
    PCLK_STUB();

/* For passes inside a render pass: call with true on entering it, and false on leaving. A tiling
 * GPU would time only one tile there, so on one those passes are counted as dropped. */
PCLK_API void pclk_vk_set_rendering(pclk_vk *vk, VkCommandBuffer cmd, bool is_rendering)
    PCLK_STUB();

/* Call together with vkCmdExecuteCommands. The secondaries' passes nest in those open in `primary`.
 */
PCLK_API void pclk_vk_execute_commands(pclk_vk *vk, VkCommandBuffer primary, uint32_t count,
                                       const VkCommandBuffer *secondaries) PCLK_STUB();

/* Call these in place of vkQueueSubmit and vkQueueSubmit2, which they take as `submit` and whose
 * result they return. They add a small command buffer or two to each batch that has timestamps, to
 * copy and reset queries, and they collect the results of earlier submits. */
PCLK_API VkResult pclk_vk_submit(pclk_vk *vk, PFN_vkQueueSubmit submit, VkQueue queue,
                                 uint32_t count, const VkSubmitInfo *batches, VkFence fence)
    PCLK_STUB(submit(queue, count, batches, fence));
#ifdef VK_VERSION_1_3
PCLK_API VkResult pclk_vk_submit2(pclk_vk *vk, PFN_vkQueueSubmit2 submit, VkQueue queue,
                                  uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
    PCLK_STUB(submit(queue, count, batches, fence));
#endif

/* Collects finished results now. Only needed when no submit follows, as before a last `stop`. */
PCLK_API void pclk_vk_collect(pclk_vk *vk) PCLK_STUB();

/* The first layer of a single-sampled 2D image, such as a swapchain's. */
typedef struct pclk_vk_overlay_target {
    VkImage image;
    VkFormat format;
    VkColorSpaceKHR color_space;
    VkExtent2D extent;
    VkImageLayout layout; /* the image's now, and afterwards. 0: PRESENT_SRC */
    /* 0: COLOR_ATTACHMENT alone. On a CPU device, TRANSFER_DST makes the overlay far cheaper. */
    VkImageUsageFlags usage;
    VkSurfaceTransformFlagBitsKHR pre_transform; /* 0: identity */
} pclk_vk_overlay_target;

/* Records the overlay, if it is on, over what the image holds. Call it outside a render pass, in a
 * primary buffer that is submitted once, always to the same graphics queue; afterwards, bind
 * graphics state again. Its time is in no pass. The first call with the overlay on creates its
 * Vulkan objects. Threads: one at a time. */
PCLK_API void pclk_vk_draw_overlay(pclk_vk *vk, VkCommandBuffer cmd,
                                   const pclk_vk_overlay_target *target) PCLK_STUB();

typedef struct pclk_vk_block_ {
    pclk_vk *vk;
    VkCommandBuffer cmd;
} pclk_vk_block_;

static PCLK_INLINE_ pclk_vk_block_ pclk_vk_begin_block_(pclk_vk *vk, VkCommandBuffer cmd,
                                                        const char *name)
{
    const pclk_vk_block_ block = {vk, cmd};
    pclk_vk_pass_begin(vk, cmd, name);
    return block;
}

static PCLK_INLINE_ void pclk_vk_end_block_(const pclk_vk_block_ *block)
{
    pclk_vk_pass_end(block->vk, block->cmd);
}

PCLK_DECLS_END

PCLK_DEFINE_GUARD_(pclk_vk_block_, pclk_vk_end_block_)

/* Begins a pass that ends with its block, which must end before vkEndCommandBuffer. It needs C++,
 * or GCC or Clang in C. */
#define PCLK_VK_PASS(vk, cmd, name) \
    PCLK_GUARD_(pclk_vk_block_, pclk_vk_end_block_, pclk_vk_begin_block_(vk, cmd, name))

#endif
