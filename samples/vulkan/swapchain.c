#include "vulkan/swapchain.h"

constexpr int MAX_FORMATS = 256;
constexpr int MAX_MODES = 16;

bool swapchain_choose_format(swapchain *s, const device *d)
{
    VkSurfaceFormatKHR formats[MAX_FORMATS];
    uint32_t count = MAX_FORMATS;
    TRY(vkGetPhysicalDeviceSurfaceFormatsKHR(d->physical, d->surface, &count, formats));
    for (uint32_t i = 0; i < count; i++) {
        s->format = formats[i];
        /* The shaders write colours that are already encoded. */
        if (s->format.colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
            (s->format.format == VK_FORMAT_B8G8R8A8_UNORM ||
             s->format.format == VK_FORMAT_R8G8B8A8_UNORM))
            return true;
    }
    SDL_SetError("the window offers no 8-bit UNORM format");
    return false;
}

void swapchain_choose_mode(swapchain *s, const device *d, bool vsync)
{
    VkPresentModeKHR modes[MAX_MODES];
    uint32_t count = MAX_MODES;
    s->mode = VK_PRESENT_MODE_FIFO_KHR;
    if (vsync ||
        vkGetPhysicalDeviceSurfacePresentModesKHR(d->physical, d->surface, &count, modes) < 0)
        return;
    for (uint32_t i = 0; i < count && s->mode != VK_PRESENT_MODE_IMMEDIATE_KHR; i++)
        if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR || modes[i] == VK_PRESENT_MODE_MAILBOX_KHR)
            s->mode = modes[i];
}

static bool create_image_objects(swapchain *s, const device *d, VkRenderPass pass)
{
    VkImage images[MAX_SWAPCHAIN_IMAGES];
    uint32_t count;
    TRY(vkGetSwapchainImagesKHR(d->handle, s->handle, &count, nullptr));
    if (count > MAX_SWAPCHAIN_IMAGES) {
        SDL_SetError("the swapchain has %u images; the maximum is %d", count, MAX_SWAPCHAIN_IMAGES);
        return false;
    }
    TRY(vkGetSwapchainImagesKHR(d->handle, s->handle, &count, images));

    for (uint32_t i = 0; i < count; i++) {
        swapchain_image *image = &s->images[i];
        image->image = images[i];
        if (!view_create(&image->view, d, images[i], s->format.format))
            return false;
        const VkFramebufferCreateInfo framebuffer = {VK_TYPE(FRAMEBUFFER_CREATE_INFO),
                                                     .renderPass = pass,
                                                     .attachmentCount = 1,
                                                     .pAttachments = &image->view,
                                                     .width = s->extent.width,
                                                     .height = s->extent.height,
                                                     .layers = 1};
        TRY(vkCreateFramebuffer(d->handle, &framebuffer, nullptr, &image->framebuffer));
        const VkSemaphoreCreateInfo semaphore = {VK_TYPE(SEMAPHORE_CREATE_INFO)};
        TRY(vkCreateSemaphore(d->handle, &semaphore, nullptr, &image->drawn));
    }
    return true;
}

bool swapchain_recreate(swapchain *s, const device *d, VkRenderPass pass, VkExtent2D window)
{
    swapchain_destroy(s, d);
    VkSurfaceCapabilitiesKHR surface;
    TRY(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(d->physical, d->surface, &surface));
    s->extent = surface.currentExtent.width == UINT32_MAX ? window : surface.currentExtent;
    if (!s->extent.width || !s->extent.height)
        return true;

    /* Screenshots need TRANSFER_SRC. TRANSFER_DST makes the overlay cheaper on a software driver.
     */
    s->usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    if (d->is_software)
        s->usage |= VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    s->usage &= surface.supportedUsageFlags;

    const VkSwapchainCreateInfoKHR info = {
        VK_TYPE(SWAPCHAIN_CREATE_INFO_KHR),
        .surface = d->surface,
        .minImageCount = surface.minImageCount,
        .imageFormat = s->format.format,
        .imageColorSpace = s->format.colorSpace,
        .imageExtent = s->extent,
        .imageArrayLayers = 1,
        .imageUsage = s->usage,
        .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .compositeAlpha = surface.supportedCompositeAlpha & VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR
                              ? VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR
                              : VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR,
        .presentMode = s->mode};
    TRY(vkCreateSwapchainKHR(d->handle, &info, nullptr, &s->handle));
    return create_image_objects(s, d, pass);
}

void swapchain_destroy(swapchain *s, const device *d)
{
    for (swapchain_image *image = s->images; image < s->images + MAX_SWAPCHAIN_IMAGES; image++) {
        vkDestroySemaphore(d->handle, image->drawn, nullptr);
        vkDestroyFramebuffer(d->handle, image->framebuffer, nullptr);
        vkDestroyImageView(d->handle, image->view, nullptr);
        *image = (swapchain_image){};
    }
    vkDestroySwapchainKHR(d->handle, s->handle, nullptr);
    s->handle = VK_NULL_HANDLE;
}

static void transition_image(VkCommandBuffer commands, VkImage image, VkImageLayout from,
                             VkImageLayout to)
{
    const VkImageMemoryBarrier barrier = {
        VK_TYPE(IMAGE_MEMORY_BARRIER),
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                         &barrier);
}

bool swapchain_copy_image(const swapchain *s, const device *d, VkCommandBuffer commands,
                          VkImage image, buffer *pixels)
{
    if (!(s->usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT)) {
        SDL_SetError("this driver cannot copy the window for a screenshot");
        return false;
    }
    const VkDeviceSize size = (VkDeviceSize)s->extent.width * s->extent.height * 4;
    if (!buffer_create(pixels, d, size, VK_BUFFER_USAGE_TRANSFER_DST_BIT))
        return false;

    const VkImageLayout source = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    const VkBufferImageCopy region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                      .imageExtent = {s->extent.width, s->extent.height, 1}};
    transition_image(commands, image, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, source);
    vkCmdCopyImageToBuffer(commands, image, source, pixels->handle, 1, &region);
    transition_image(commands, image, source, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);

    const VkMemoryBarrier to_host = {VK_TYPE(MEMORY_BARRIER),
                                     .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                     .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &to_host, 0, nullptr, 0, nullptr);
    return true;
}

SDL_Surface *swapchain_copy_to_surface(const swapchain *s, const buffer *pixels)
{
    const bool is_bgra = s->format.format == VK_FORMAT_B8G8R8A8_UNORM;
    SDL_Surface *surface =
        SDL_CreateRGBSurfaceWithFormat(0, (int)s->extent.width, (int)s->extent.height, 32,
                                       is_bgra ? SDL_PIXELFORMAT_BGRA32 : SDL_PIXELFORMAT_RGBA32);
    if (surface)
        SDL_memcpy(surface->pixels, pixels->bytes, (size_t)surface->pitch * s->extent.height);
    return surface;
}
