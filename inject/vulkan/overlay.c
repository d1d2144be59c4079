/* Submits the overlay between the game's last submit and its present. */
#include "inject/vulkan/present.h"

#include "api/graphics.h"

#include <stdlib.h>

constexpr int MAX_PENDING_SUBMISSIONS = 16;
constexpr int MAX_WAIT_SEMAPHORES = 64;

typedef struct overlay_submission {
    VkCommandBuffer buffer;
    VkFence fence;
    const layer_swapchain *pending_swapchain; /* NULL once `fence` has signaled and been reset */
} overlay_submission;

typedef struct layer_overlay {
    const layer_queue *queue;
    VkCommandPool pool;
    overlay_submission submissions[MAX_PENDING_SUBMISSIONS];
} layer_overlay;

static void report_overlay_error(const char *reason)
{
    pclk_diag_report(pclk_instance_get_diags(), PCLK_DIAG_OVERLAY_FAILED, reason);
}

/* The wait terminates, because a present may only wait on semaphores whose signals are
 * submitted. */
static void retire_submission(const layer_device *device, overlay_submission *submission,
                              bool should_wait)
{
    const VkResult status =
        should_wait
            ? device->next.WaitForFences(device->handle, 1, &submission->fence, VK_TRUE, UINT64_MAX)
            : device->next.GetFenceStatus(device->handle, submission->fence);
    if (status != VK_SUCCESS ||
        device->next.ResetFences(device->handle, 1, &submission->fence) != VK_SUCCESS)
        return;
    submission->pending_swapchain = nullptr;
    pclk_vk_commands_forget(device->timer, submission->buffer);
}

/* If `swapchain` is NULL, waits for the submissions to all swapchains. */
static void wait_for_submissions(const layer_device *device, const layer_swapchain *swapchain)
{
    for (size_t i = 0; device->overlay && i < MAX_PENDING_SUBMISSIONS; i++) {
        overlay_submission *submission = &device->overlay->submissions[i];
        if (submission->pending_swapchain &&
            (!swapchain || submission->pending_swapchain == swapchain))
            retire_submission(device, submission, true);
    }
}

void layer_wait_for_overlay(layer_device *device, const layer_swapchain *swapchain)
{
    pclk_mutex_lock(&device->overlay_lock);
    wait_for_submissions(device, swapchain);
    pclk_mutex_unlock(&device->overlay_lock);
}

void layer_destroy_overlay(layer_device *device)
{
    layer_overlay *overlay = device->overlay;
    if (!overlay)
        return;
    wait_for_submissions(device, nullptr);
    for (size_t i = 0; i < MAX_PENDING_SUBMISSIONS; i++) {
        if (overlay->submissions[i].buffer)
            pclk_vk_commands_forget(device->timer, overlay->submissions[i].buffer);
        device->next.DestroyFence(device->handle, overlay->submissions[i].fence, nullptr);
    }
    device->next.DestroyCommandPool(device->handle, overlay->pool, nullptr);
    free(overlay);
    device->overlay = nullptr;
}

static bool create_overlay(layer_device *device, const layer_queue *queue)
{
    const VkCommandPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = queue->family};
    layer_overlay *overlay = calloc(1, sizeof *overlay);
    if (!overlay || device->next.CreateCommandPool(device->handle, &info, nullptr,
                                                   &overlay->pool) != VK_SUCCESS) {
        free(overlay);
        return false;
    }
    overlay->queue = queue;
    device->overlay = overlay;
    return true;
}

/* Creates the objects that are still null. A failed Vulkan call leaves its output undefined. */
static bool create_submission_objects(const layer_device *device, overlay_submission *submission,
                                      VkSemaphore *semaphore)
{
    const VkCommandBufferAllocateInfo buffer_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = device->overlay->pool,
        .commandBufferCount = 1};
    const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const VkSemaphoreCreateInfo semaphore_info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkDevice handle = device->handle;
    if (!submission->buffer &&
        layer_allocate_internal_buffers(handle, &buffer_info, &submission->buffer))
        submission->buffer = VK_NULL_HANDLE;
    if (!submission->fence &&
        device->next.CreateFence(handle, &fence_info, nullptr, &submission->fence))
        submission->fence = VK_NULL_HANDLE;
    if (!*semaphore && device->next.CreateSemaphore(handle, &semaphore_info, nullptr, semaphore))
        *semaphore = VK_NULL_HANDLE;
    return submission->buffer && submission->fence && *semaphore;
}

/* Returns NULL if all submissions are pending; the frame then has no overlay. */
static overlay_submission *find_idle_submission(const layer_device *device)
{
    overlay_submission *idle = nullptr;
    for (size_t i = 0; i < MAX_PENDING_SUBMISSIONS; i++) {
        overlay_submission *submission = &device->overlay->submissions[i];
        if (submission->pending_swapchain)
            retire_submission(device, submission, false);
        if (!submission->pending_swapchain && !idle)
            idle = submission;
    }
    return idle;
}

static bool record_overlay(const layer_device *device, VkCommandBuffer buffer,
                           pclk_vk_overlay_target target, VkImage image)
{
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    if (device->next.BeginCommandBuffer(buffer, &begin) != VK_SUCCESS)
        return false;
    target.image = image;
    /* PCLK_VK_REUSABLE keeps the overlay's resources alive until retire_submission. */
    pclk_vk_commands_begin(device->timer, buffer, device->overlay->queue->family, PCLK_VK_REUSABLE);
    pclk_vk_draw_overlay(device->timer, buffer, &target);
    return device->next.EndCommandBuffer(buffer) == VK_SUCCESS;
}

static bool submit_overlay(const layer_device *device, const overlay_submission *submission,
                           const VkPresentInfoKHR *present, VkSemaphore semaphore)
{
    VkPipelineStageFlags stages[MAX_WAIT_SEMAPHORES];
    for (uint32_t i = 0; i < present->waitSemaphoreCount; i++)
        stages[i] = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .waitSemaphoreCount = present->waitSemaphoreCount,
                                .pWaitSemaphores = present->pWaitSemaphores,
                                .pWaitDstStageMask = stages,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &submission->buffer,
                                .signalSemaphoreCount = 1,
                                .pSignalSemaphores = &semaphore};
    return pclk_vk_submit(device->timer, device->next.QueueSubmit, device->overlay->queue->handle,
                          1, &batch, submission->fence) == VK_SUCCESS;
}

/* Returns an error message, or NULL. The game synchronizes only the queue that it presents on,
 * so the overlay must use that one. */
static const char *prepare_for_queue(layer_device *device, VkQueue handle)
{
    if (device->overlay)
        return device->overlay->queue->handle == handle ? nullptr
                                                        : "the game presents on several queues";
    for (uint32_t i = 0; i < device->queue_count; i++) {
        if (device->queues[i].handle == handle && device->queues[i].can_draw)
            return create_overlay(device, &device->queues[i]) ? nullptr
                                                              : "creating its command pool failed";
    }
    return "the present queue lacks VK_QUEUE_GRAPHICS_BIT";
}

static VkSemaphore draw_overlay_locked(layer_device *device, VkQueue queue,
                                       layer_swapchain *swapchain, uint32_t image_index,
                                       const VkPresentInfoKHR *present)
{
    const char *error =
        swapchain->overlay_error ? swapchain->overlay_error : prepare_for_queue(device, queue);
    if (image_index >= swapchain->image_count || present->waitSemaphoreCount > MAX_WAIT_SEMAPHORES)
        error = "the present's image index or waitSemaphoreCount exceeds the limit of 64";
    if (error) {
        report_overlay_error(error);
        return VK_NULL_HANDLE;
    }
    overlay_submission *submission = find_idle_submission(device);
    if (!submission)
        return VK_NULL_HANDLE;
    VkSemaphore *semaphore = &swapchain->overlay_semaphores[image_index];
    if (!create_submission_objects(device, submission, semaphore) ||
        !record_overlay(device, submission->buffer, swapchain->target,
                        swapchain->images[image_index]) ||
        !submit_overlay(device, submission, present, *semaphore)) {
        report_overlay_error("creating, recording or submitting its command buffer failed");
        return VK_NULL_HANDLE;
    }
    submission->pending_swapchain = swapchain;
    return *semaphore;
}

VkSemaphore layer_draw_overlay(layer_device *device, VkQueue queue, layer_swapchain *swapchain,
                               uint32_t image_index, const VkPresentInfoKHR *present)
{
    if (!device->timer || !pclk_mutex_try_lock(&device->overlay_lock))
        return VK_NULL_HANDLE;
    VkSemaphore semaphore = draw_overlay_locked(device, queue, swapchain, image_index, present);
    pclk_mutex_unlock(&device->overlay_lock);
    return semaphore;
}
