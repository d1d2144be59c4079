#include "bench/overlay/game.h"
#include "cli/validate/bootstrap/bootstrap.h"

#include <SDL_vulkan.h>

const Uint32 renderer_window_flag = SDL_WINDOW_VULKAN;
const bool renderer_supports_baseline = true;

struct renderer {
    vulkan_context vk;
    vulkan_swapchain swapchain;
    VkCommandBuffer commands;
    VkFence acquire_fence;
    pclk_vk *timer;
    pclk_vk_overlay_target target;
};

static void exit_on_error(void *, const char *message)
{
    exit_with_error(message);
}

renderer *renderer_open(SDL_Window *window, int width, int height, bool with_passclock)
{
    renderer *self = malloc(sizeof *self);
    REQUIRE(self != nullptr);
    *self = (renderer){
        .vk = {.get_proc = vkGetInstanceProcAddr, .on_error = exit_on_error},
        .target = {.format = VK_FORMAT_B8G8R8A8_UNORM,
                   .extent = {(uint32_t)width, (uint32_t)height},
                   .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT}};
    vulkan_context *vk = &self->vk;
    const char *extensions[8];
    VkInstanceCreateInfo instance = {.enabledExtensionCount = PCLK_LENGTH(extensions),
                                     .ppEnabledExtensionNames = extensions};
    REQUIRE(SDL_Vulkan_GetInstanceExtensions(window, &instance.enabledExtensionCount, extensions));
    vulkan_create_instance(vk, VK_API_VERSION_1_1, instance);
    extensions[0] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    vulkan_create_device(
        vk, 0,
        (VkDeviceCreateInfo){.enabledExtensionCount = 1, .ppEnabledExtensionNames = extensions});

    const VkSwapchainCreateInfoKHR swapchain = {.imageFormat = self->target.format,
                                                .imageExtent = self->target.extent,
                                                .imageUsage = self->target.usage,
                                                .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    REQUIRE(SDL_Vulkan_CreateSurface(window, vk->instance, &self->swapchain.surface));
    REQUIRE(vulkan_create_swapchain(vk, &self->swapchain, swapchain));
    self->commands = vulkan_allocate_command_buffer(vk, vulkan_create_command_pool(vk, nullptr),
                                                    VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    self->acquire_fence = VULKAN_CREATE(vk, nullptr, Fence);
    const pclk_vk_desc desc = vulkan_get_timer_desc(vk);
    if (with_passclock)
        self->timer = pclk_vk_create(&desc);
    return self;
}

/* Only one frame is in flight, so that no cost is hidden by overlap. */
void renderer_draw_frame(renderer *self)
{
    const vulkan_context *vk = &self->vk;
    vulkan_swapchain *swapchain = &self->swapchain;
    REQUIRE(vkAcquireNextImageKHR(vk->device, swapchain->handle, UINT64_MAX, VK_NULL_HANDLE,
                                  self->acquire_fence, &swapchain->image_index) >= 0);
    REQUIRE(!vkWaitForFences(vk->device, 1, &self->acquire_fence, VK_TRUE, UINT64_MAX));
    REQUIRE(!vkResetFences(vk->device, 1, &self->acquire_fence));
    self->target.image = swapchain->images[swapchain->image_index];

    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    REQUIRE(!vkBeginCommandBuffer(self->commands, &begin));
    vulkan_clear_swapchain_image(vk, self->commands, swapchain);
    pclk_vk_draw_overlay(self->timer, self->commands, &self->target);
    REQUIRE(!vkEndCommandBuffer(self->commands));
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &self->commands};
    REQUIRE(!vkQueueSubmit(vk->queue, 1, &submit, VK_NULL_HANDLE) && !vkQueueWaitIdle(vk->queue));
    const VkPresentInfoKHR present = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                      .swapchainCount = 1,
                                      .pSwapchains = &swapchain->handle,
                                      .pImageIndices = &swapchain->image_index};
    REQUIRE(vkQueuePresentKHR(vk->queue, &present) >= 0);
}
