#include "renderer.h"

void renderer_create(renderer *self, const vulkan_context *instance, SDL_Window *sdl_window,
                     const settings *options)
{
    test_device_create(&self->device, instance, (VkDeviceSize)options->width * options->height * 8,
                       options->threads > 0);
    test_device *device = &self->device;
    vulkan_context *vk = &device->vk;
    for (unsigned i = 0; i < options->windows; i++)
        window_create(&self->windows[i], vk, i ? open_sdl_window((VkExtent2D){64, 48}) : sdl_window,
                      (VkFormat)options->format);
    for (frame *slot = self->frames; slot < self->frames + MAX_IN_FLIGHT; slot++) {
        *slot = (frame){.device = device, .is_first_use = true};
        slot->present_commands = allocate_primary(device, device->pool);
        for (size_t i = 0; i < PRIMARY_COUNT; i++)
            slot->primaries[i] = allocate_primary(device, device->pool);
        for (size_t i = 0; i < SECONDARY_COUNT; i++) {
            slot->secondary_pools[i] = vulkan_create_command_pool(vk, &device->objects);
            slot->secondaries[i] = vulkan_allocate_command_buffer(
                vk, slot->secondary_pools[i], VK_COMMAND_BUFFER_LEVEL_SECONDARY);
        }
        slot->fence =
            VULKAN_CREATE(vk, &device->objects, Fence, .flags = VK_FENCE_CREATE_SIGNALED_BIT);
    }
}

void renderer_destroy(renderer *self, const settings *options)
{
    for (unsigned i = 0; i < options->windows; i++)
        window_destroy(&self->windows[i], &self->device.vk);
    test_device_destroy(&self->device);
}

static void submit_scene(const frame *current, uint32_t count)
{
    VkCommandBufferSubmitInfo buffers[PRIMARY_COUNT];
    for (uint32_t i = 0; i < count; i++)
        buffers[i] =
            (VkCommandBufferSubmitInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                        .commandBuffer = current->primaries[i]};
    const VkSubmitInfo2 batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                 .commandBufferInfoCount = count,
                                 .pCommandBufferInfos = buffers};
    CHECK(vkQueueSubmit2(current->device->vk.queue, 1, &batch, VK_NULL_HANDLE));
}

static void draw_and_present(renderer *self, const frame *current, const settings *options)
{
    static const VkPipelineStageFlags stages[MAX_WINDOWS] = {VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT};
    VkSemaphore acquired_semaphores[MAX_WINDOWS], finished_semaphores[MAX_WINDOWS];
    VkSwapchainKHR swapchains[MAX_WINDOWS];
    uint32_t indices[MAX_WINDOWS];
    begin_commands(current->present_commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    for (unsigned i = 0; i < options->windows; i++) {
        window *target = &self->windows[i];
        acquired_semaphores[i] = target->image_acquired[current - self->frames];
        CHECK(vkAcquireNextImageKHR(self->device.vk.device, target->swapchain.handle, UINT64_MAX,
                                    acquired_semaphores[i], VK_NULL_HANDLE,
                                    &target->swapchain.image_index));
        record_window_clear(current, target, options->read_back && i == 0);
        target->was_presented[target->swapchain.image_index] = true;
        finished_semaphores[i] = target->swapchain.render_finished[target->swapchain.image_index];
        swapchains[i] = target->swapchain.handle;
        indices[i] = target->swapchain.image_index;
    }
    CHECK(vkEndCommandBuffer(current->present_commands));
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .waitSemaphoreCount = options->windows,
                                .pWaitSemaphores = acquired_semaphores,
                                .pWaitDstStageMask = stages,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &current->present_commands,
                                .signalSemaphoreCount = options->windows,
                                .pSignalSemaphores = finished_semaphores};
    CHECK(vkQueueSubmit(self->device.vk.queue, 1, &batch, current->fence));
    const VkPresentInfoKHR present = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                      .waitSemaphoreCount = options->windows,
                                      .pWaitSemaphores = finished_semaphores,
                                      .swapchainCount = options->windows,
                                      .pSwapchains = swapchains,
                                      .pImageIndices = indices};
    CHECK(vkQueuePresentKHR(self->device.vk.queue, &present));
}

static void recreate_swapchain(renderer *self, unsigned number, const settings *options)
{
    CHECK(vkDeviceWaitIdle(self->device.vk.device));
    const bool minimises = number % 20 == 0;
    if (minimises) {
        SDL_HideWindow(self->windows[0].sdl_window);
        SDL_ShowWindow(self->windows[0].sdl_window);
    }
    window_resize(&self->windows[0], &self->device.vk,
                  minimises
                      ? (VkExtent2D){1, 1}
                      : (VkExtent2D){options->width - number % 97, options->height - number % 89});
}

void renderer_draw_frame(renderer *self, const scene *selected_scene, unsigned number,
                         const settings *options)
{
    frame *current = &self->frames[number % options->in_flight];
    current->number = number;
    game_is_calling = true;
    if (options->recreate && number && number % options->recreate == 0)
        recreate_swapchain(self, number, options);
    CHECK(vkWaitForFences(self->device.vk.device, 1, &current->fence, VK_TRUE, UINT64_MAX));
    game_is_calling = false;
    CHECK(vkResetFences(self->device.vk.device, 1, &current->fence));
    submit_scene(current, selected_scene->record(current));
    current->is_first_use = false;
    if (options->sleep_ms)
        SDL_Delay(options->sleep_ms);
    draw_and_present(self, current, options);
}
