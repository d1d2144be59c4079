/* Each scene is one way in which engines record a frame. */
#ifndef PCLK_TESTS_LAYER_GAME_SCENES_H
#define PCLK_TESTS_LAYER_GAME_SCENES_H

#include "test_device.h"

constexpr int PRIMARY_COUNT = 2;
constexpr int SECONDARY_COUNT = 2;

/* The buffers of one frame in flight. Each secondary has its own pool, for its own thread. */
typedef struct frame {
    test_device *device;
    unsigned number;
    bool is_first_use;
    VkCommandBuffer primaries[PRIMARY_COUNT], secondaries[SECONDARY_COUNT], present_commands;
    VkCommandPool secondary_pools[SECONDARY_COUNT];
    VkFence fence;
} frame;

typedef struct scene {
    const char *name;
    /* Returns how many of the primaries to submit, in one batch. */
    uint32_t (*record)(frame *current);
    bool needs_debug_utils;
} scene;

/* NULL if there is none of that name. */
const scene *find_scene(const char *name);

void begin_rendering(VkCommandBuffer commands, VkImageView view, VkExtent2D extent,
                     VkRenderingFlags flags, float grey);

/* Clears the window's current image to mid grey. If `read_back`, it first copies the image's
 * previously presented contents to the device's buffer. */
void record_window_clear(const frame *current, const window *target_window, bool read_back);

#endif
