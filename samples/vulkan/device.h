/* A Vulkan 1.1 device with one graphics and present queue, and its buffers and textures. In this
 * directory, a function that returns false has set SDL_GetError, and each destroy function accepts
 * a partially created object. */
#ifndef SAMPLES_VULKAN_DEVICE_H
#define SAMPLES_VULKAN_DEVICE_H

#include <SDL.h>
#include <vulkan/vulkan.h>

#define VK_TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

/* Returns false from the calling function when a Vulkan call fails. */
#define TRY(call)                       \
    do {                                \
        if (!vk_succeeded(call, #call)) \
            return false;               \
    } while (0)
bool vk_succeeded(VkResult result, const char *call);

typedef struct device {
    VkInstance instance;
    VkSurfaceKHR surface;
    VkPhysicalDevice physical;
    VkDevice handle;
    VkQueue queue;
    uint32_t queue_family;
    bool is_software;
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label; /* both NULL without VK_EXT_debug_utils */
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
} device;

bool device_create(device *d, SDL_Window *window);
void device_destroy(device *d);

/* Mapped and coherent. */
typedef struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
} buffer;

bool buffer_create(buffer *b, const device *d, VkDeviceSize size, VkBufferUsageFlags usage);
void buffer_destroy(buffer *b, const device *d);

/* An attachment that shaders can also sample. */
typedef struct texture {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
} texture;

#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT

bool texture_create(texture *t, const device *d, VkFormat format, VkExtent2D extent);
void texture_destroy(texture *t, const device *d);

bool view_create(VkImageView *view, const device *d, VkImage image, VkFormat format);

#endif
