#include "test_device.h"

SDL_Window *open_sdl_window(VkExtent2D size)
{
    SDL_Window *sdl_window =
        SDL_CreateWindow("layer game", 0, 0, (int)size.width, (int)size.height, SDL_WINDOW_VULKAN);
    if (!sdl_window) {
        fprintf(stderr, "game: %s\n", SDL_GetError());
        exit(EXIT_FAILURE);
    }
    return sdl_window;
}

/* Prefers a mode that does not wait for the display. */
static VkPresentModeKHR select_present_mode(const vulkan_context *vk, VkSurfaceKHR surface)
{
    VkPresentModeKHR modes[16], selected = VK_PRESENT_MODE_FIFO_KHR;
    uint32_t count = SDL_arraysize(modes);
    CHECK(vkGetPhysicalDeviceSurfacePresentModesKHR(vk->physical_device, surface, &count, modes));
    for (uint32_t i = 0; i < count && selected != VK_PRESENT_MODE_MAILBOX_KHR; i++) {
        if (modes[i] == VK_PRESENT_MODE_MAILBOX_KHR || modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR)
            selected = modes[i];
    }
    return selected;
}

static void create_swapchain(window *self, vulkan_context *vk)
{
    vulkan_swapchain *swapchain = &self->swapchain;
    int width, height;
    SDL_Vulkan_GetDrawableSize(self->sdl_window, &width, &height);
    const VkSwapchainCreateInfoKHR info = {
        .imageExtent = {(uint32_t)width, (uint32_t)height},
        .imageFormat = self->format,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
        .presentMode = select_present_mode(vk, swapchain->surface)};
    vulkan_destroy_objects(vk, &self->view_objects);
    CHECK(vulkan_create_swapchain(vk, swapchain, info) ? VK_SUCCESS
                                                       : VK_ERROR_INITIALIZATION_FAILED);
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        self->views[i] =
            VULKAN_CREATE(vk, &self->view_objects, ImageView, .image = swapchain->images[i],
                          .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = self->format,
                          .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1});
        self->was_presented[i] = false;
    }
}

static bool supports_format(const vulkan_context *vk, VkSurfaceKHR surface, VkFormat format)
{
    VkSurfaceFormatKHR formats[64];
    uint32_t count = 0;
    CHECK(vkGetPhysicalDeviceSurfaceFormatsKHR(vk->physical_device, surface, &count, nullptr));
    count = SDL_min(count, SDL_arraysize(formats));
    CHECK(vkGetPhysicalDeviceSurfaceFormatsKHR(vk->physical_device, surface, &count, formats));
    while (count && formats[count - 1].format != format)
        count--;
    return count > 0;
}

void window_create(window *self, vulkan_context *vk, SDL_Window *sdl_window, VkFormat format)
{
    *self = (window){.sdl_window = sdl_window, .format = format};
    CHECK(SDL_Vulkan_CreateSurface(sdl_window, vk->instance, &self->swapchain.surface)
              ? VK_SUCCESS
              : VK_ERROR_UNKNOWN);
    if (!supports_format(vk, self->swapchain.surface, format)) {
        puts("format not offered");
        exit(EXIT_SUCCESS);
    }
    create_swapchain(self, vk);
    for (size_t i = 0; i < MAX_IN_FLIGHT; i++)
        self->image_acquired[i] = VULKAN_CREATE(vk, &self->swapchain.objects, Semaphore);
}

void window_resize(window *self, vulkan_context *vk, VkExtent2D size)
{
    SDL_SetWindowSize(self->sdl_window, (int)size.width, (int)size.height);
    SDL_PumpEvents();
    create_swapchain(self, vk);
}

void window_destroy(window *self, const vulkan_context *vk)
{
    vulkan_destroy_objects(vk, &self->view_objects);
    vulkan_destroy_swapchain(vk, &self->swapchain);
    SDL_DestroyWindow(self->sdl_window);
}
