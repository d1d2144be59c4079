/* The scene in Vulkan 1.1. All of passclock's Vulkan calls are in this file. */
#include "common/renderer.h"

#include "vulkan/passes.h"
#include "vulkan/swapchain.h"

#include <passclock/vulkan.h>

#include <stdlib.h>

const char renderer_name[] = "Vulkan";

typedef struct frame_slot {
    VkCommandBuffer commands;
    VkSemaphore acquired;
    VkFence finished;
} frame_slot;

struct renderer {
    SDL_Window *window;
    device device;
    pclk_vk *timer;
    pass_list passes;

    swapchain swapchain;
    VkExtent2D window_size; /* at swapchain creation */
    bool swapchain_is_stale;

    VkCommandPool command_pool;
    frame_slot slots[FRAMES_IN_FLIGHT];
    uint32_t slot;
    buffer screenshot;
};

/* A label of the same name shows the pass to debuggers, and to `passclock run`. */
static void begin_pass(const renderer *r, VkCommandBuffer commands, const char *name)
{
    const VkDebugUtilsLabelEXT label = {VK_TYPE(DEBUG_UTILS_LABEL_EXT), .pLabelName = name};
    if (r->device.begin_label)
        r->device.begin_label(commands, &label);
    pclk_vk_pass_begin(r->timer, commands, name);
}

static void end_pass(const renderer *r, VkCommandBuffer commands)
{
    pclk_vk_pass_end(r->timer, commands);
    if (r->device.end_label)
        r->device.end_label(commands);
}

static bool create_frame_slots(renderer *r)
{
    const device *d = &r->device;
    const VkCommandPoolCreateInfo pool = {VK_TYPE(COMMAND_POOL_CREATE_INFO),
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = d->queue_family};
    TRY(vkCreateCommandPool(d->handle, &pool, nullptr, &r->command_pool));

    const VkCommandBufferAllocateInfo commands = {VK_TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                                  .commandPool = r->command_pool,
                                                  .commandBufferCount = 1};
    const VkSemaphoreCreateInfo semaphore = {VK_TYPE(SEMAPHORE_CREATE_INFO)};
    const VkFenceCreateInfo fence = {VK_TYPE(FENCE_CREATE_INFO),
                                     .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    for (frame_slot *slot = r->slots; slot < r->slots + FRAMES_IN_FLIGHT; slot++) {
        TRY(vkAllocateCommandBuffers(d->handle, &commands, &slot->commands));
        TRY(vkCreateSemaphore(d->handle, &semaphore, nullptr, &slot->acquired));
        TRY(vkCreateFence(d->handle, &fence, nullptr, &slot->finished));
    }
    return true;
}

static bool init_renderer(renderer *r, const scene_mesh *mesh)
{
    device *d = &r->device;
    if (!device_create(d, r->window))
        return false;
    r->timer = pclk_vk_create(&(pclk_vk_desc){.get_instance_proc = vkGetInstanceProcAddr,
                                              .instance = d->instance,
                                              .physical_device = d->physical,
                                              .device = d->handle,
                                              .queue = d->queue,
                                              .queue_family = d->queue_family});
    return swapchain_choose_format(&r->swapchain, d) &&
           passes_create(&r->passes, d, r->swapchain.format.format, mesh) && create_frame_slots(r);
}

renderer *renderer_create(const char *title, int width, int height, Uint32 window_flags,
                          const scene_mesh *mesh)
{
    renderer *r = calloc(1, sizeof *r);
    if (!r) {
        SDL_OutOfMemory();
        return nullptr;
    }
    r->window = SDL_CreateWindow(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width,
                                 height, window_flags | SDL_WINDOW_VULKAN);
    if (r->window && init_renderer(r, mesh))
        return r;
    renderer_destroy(r);
    return nullptr;
}

void renderer_destroy(renderer *r)
{
    if (!r)
        return;
    device *d = &r->device;
    if (d->handle) {
        vkDeviceWaitIdle(d->handle);
        pclk_vk_destroy(r->timer);
        for (frame_slot *slot = r->slots; slot < r->slots + FRAMES_IN_FLIGHT; slot++) {
            vkDestroySemaphore(d->handle, slot->acquired, nullptr);
            vkDestroyFence(d->handle, slot->finished, nullptr);
        }
        vkDestroyCommandPool(d->handle, r->command_pool, nullptr);
        buffer_destroy(&r->screenshot, d);
        swapchain_destroy(&r->swapchain, d);
        passes_destroy(&r->passes, d);
    }
    device_destroy(d);
    if (r->window)
        SDL_DestroyWindow(r->window);
    free(r);
}

SDL_Window *renderer_get_window(const renderer *r)
{
    return r->window;
}

pclk_present_mode renderer_set_vsync(renderer *r, bool vsync)
{
    swapchain_choose_mode(&r->swapchain, &r->device, vsync);
    r->swapchain_is_stale = true;
    if (r->swapchain.mode == VK_PRESENT_MODE_FIFO_KHR)
        return PCLK_PRESENT_VSYNC;
    return r->swapchain.mode == VK_PRESENT_MODE_MAILBOX_KHR ? PCLK_PRESENT_MAILBOX
                                                            : PCLK_PRESENT_IMMEDIATE;
}

void renderer_finish(renderer *r)
{
    vkDeviceWaitIdle(r->device.handle);
    pclk_vk_collect(r->timer);
}

static bool refresh_swapchain(renderer *r, VkExtent2D size)
{
    if (!r->swapchain_is_stale && r->swapchain.handle && size.width == r->window_size.width &&
        size.height == r->window_size.height)
        return true;
    TRY(vkDeviceWaitIdle(r->device.handle));
    if (!swapchain_recreate(&r->swapchain, &r->device, r->passes.list[PASS_COMPOSITE].pass, size))
        return false;
    r->window_size = size;
    r->swapchain_is_stale = false;
    if (!r->swapchain.handle)
        return true;

    pclk_vk_set_swapchain(r->timer, r->swapchain.mode, r->swapchain.extent);
    pclk_note("swapchain created: %ux%u", r->swapchain.extent.width, r->swapchain.extent.height);
    return passes_resize(&r->passes, &r->device, r->swapchain.extent);
}

/* Returns false for a fatal error. An out-of-date swapchain is recreated in the next frame. */
static bool check_swapchain(renderer *r, VkResult result, const char *call)
{
    if (result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR)
        r->swapchain_is_stale = true;
    return result == VK_ERROR_OUT_OF_DATE_KHR || vk_succeeded(result, call);
}

static VkResult acquire_image(const renderer *r, const frame_slot *slot, uint32_t *index)
{
    pclk_phase_begin(PCLK_PHASE_PRESENT);
    VkResult result = vkWaitForFences(r->device.handle, 1, &slot->finished, VK_TRUE, UINT64_MAX);
    if (result == VK_SUCCESS)
        result = vkAcquireNextImageKHR(r->device.handle, r->swapchain.handle, UINT64_MAX,
                                       slot->acquired, VK_NULL_HANDLE, index);
    pclk_phase_end(PCLK_PHASE_PRESENT);
    return result;
}

static void record_passes(const renderer *r, VkCommandBuffer commands)
{
    begin_pass(r, commands, "shadow");
    passes_draw(&r->passes, PASS_SHADOW);
    end_pass(r, commands);

    begin_pass(r, commands, "geometry");
    passes_draw(&r->passes, PASS_GEOMETRY);
    end_pass(r, commands);

    begin_pass(r, commands, "post");
    begin_pass(r, commands, "bloom");
    passes_draw(&r->passes, PASS_BLOOM_HORIZONTAL);
    passes_draw(&r->passes, PASS_BLOOM_VERTICAL);
    end_pass(r, commands);

    begin_pass(r, commands, "composite");
    passes_draw(&r->passes, PASS_COMPOSITE);
    end_pass(r, commands);
    end_pass(r, commands);
}

static bool record_frame(renderer *r, VkCommandBuffer commands, const swapchain_image *image,
                         const scene_uniforms *uniforms, bool for_screenshot)
{
    const swapchain *s = &r->swapchain;
    const VkCommandBufferBeginInfo begin = {VK_TYPE(COMMAND_BUFFER_BEGIN_INFO),
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    TRY(vkBeginCommandBuffer(commands, &begin));
    pclk_vk_commands_begin(r->timer, commands, r->device.queue_family, 0);

    passes_begin_frame(&r->passes, commands, image->framebuffer, r->slot, uniforms);
    record_passes(r, commands);
    pclk_vk_draw_overlay(r->timer, commands,
                         &(pclk_vk_overlay_target){.image = image->image,
                                                   .format = s->format.format,
                                                   .color_space = s->format.colorSpace,
                                                   .extent = s->extent,
                                                   .usage = s->usage});
    if (for_screenshot &&
        !swapchain_copy_image(s, &r->device, commands, image->image, &r->screenshot))
        return false;
    TRY(vkEndCommandBuffer(commands));
    return true;
}

static bool submit_and_present(renderer *r, const frame_slot *slot, uint32_t index)
{
    /* With a later wait stage a pass could begin early, and its time would include the vsync wait.
     */
    const VkPipelineStageFlags wait_stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    const VkSemaphore *drawn = &r->swapchain.images[index].drawn;
    const VkSubmitInfo batch = {VK_TYPE(SUBMIT_INFO),
                                .waitSemaphoreCount = 1,
                                .pWaitSemaphores = &slot->acquired,
                                .pWaitDstStageMask = &wait_stage,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &slot->commands,
                                .signalSemaphoreCount = 1,
                                .pSignalSemaphores = drawn};
    TRY(vkResetFences(r->device.handle, 1, &slot->finished));
    TRY(pclk_vk_submit(r->timer, vkQueueSubmit, r->device.queue, 1, &batch, slot->finished));

    const VkPresentInfoKHR present = {VK_TYPE(PRESENT_INFO_KHR),
                                      .waitSemaphoreCount = 1,
                                      .pWaitSemaphores = drawn,
                                      .swapchainCount = 1,
                                      .pSwapchains = &r->swapchain.handle,
                                      .pImageIndices = &index};
    pclk_phase_begin(PCLK_PHASE_PRESENT);
    const VkResult result = vkQueuePresentKHR(r->device.queue, &present);
    pclk_phase_end(PCLK_PHASE_PRESENT);
    return check_swapchain(r, result, "vkQueuePresentKHR");
}

bool renderer_draw(renderer *r, const scene_uniforms *uniforms, int width, int height,
                   SDL_Surface **screenshot)
{
    if (!refresh_swapchain(r, (VkExtent2D){(uint32_t)width, (uint32_t)height}))
        return false;
    if (!r->swapchain.handle)
        return true;

    r->slot = (r->slot + 1) % FRAMES_IN_FLIGHT;
    const frame_slot *slot = &r->slots[r->slot];
    uint32_t index = 0;
    const VkResult acquired = acquire_image(r, slot, &index);
    if (!check_swapchain(r, acquired, "vkAcquireNextImageKHR"))
        return false;
    if (acquired == VK_ERROR_OUT_OF_DATE_KHR)
        return true;

    if (!record_frame(r, slot->commands, &r->swapchain.images[index], uniforms,
                      screenshot != nullptr) ||
        !submit_and_present(r, slot, index))
        return false;
    if (screenshot) {
        TRY(vkWaitForFences(r->device.handle, 1, &slot->finished, VK_TRUE, UINT64_MAX));
        *screenshot = swapchain_copy_to_surface(&r->swapchain, &r->screenshot);
        buffer_destroy(&r->screenshot, &r->device);
    }
    return true;
}
