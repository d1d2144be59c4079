/* The window's images. */
#ifndef SAMPLES_VULKAN_SWAPCHAIN_H
#define SAMPLES_VULKAN_SWAPCHAIN_H

#include "vulkan/device.h"

constexpr int MAX_SWAPCHAIN_IMAGES = 16;

typedef struct swapchain_image {
    VkImage image;
    VkImageView view;
    VkFramebuffer framebuffer;
    VkSemaphore drawn; /* per image: only reacquiring it shows that its present has completed */
} swapchain_image;

typedef struct swapchain {
    VkSwapchainKHR handle; /* null while the window has no area */
    VkSurfaceFormatKHR format;
    VkPresentModeKHR mode; /* for the next swapchain_recreate */
    VkExtent2D extent;
    VkImageUsageFlags usage;
    swapchain_image images[MAX_SWAPCHAIN_IMAGES];
} swapchain;

bool swapchain_choose_format(swapchain *s, const device *d);
/* Falls back to FIFO where nothing else is offered. */
void swapchain_choose_mode(swapchain *s, const device *d, bool vsync);

/* Both need an idle device. */
bool swapchain_recreate(swapchain *s, const device *d, VkRenderPass pass, VkExtent2D window);
void swapchain_destroy(swapchain *s, const device *d);

/* Records a copy of a finished image into `pixels`, four bytes each, for the host to read. */
bool swapchain_copy_image(const swapchain *s, const device *d, VkCommandBuffer commands,
                          VkImage image, buffer *pixels);
/* The caller frees it. NULL when out of memory. */
SDL_Surface *swapchain_copy_to_surface(const swapchain *s, const buffer *pixels);

#endif
