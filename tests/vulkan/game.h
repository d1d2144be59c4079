/* The fixture of a Vulkan test: a device, a workload and a pclk_vk. One exists at a time. */
#ifndef PCLK_TESTS_VULKAN_GAME_H
#define PCLK_TESTS_VULKAN_GAME_H

#include "tests/gpu/metrics.h"
#include "tests/vulkan/workload.h"

extern struct game {
    headless_vk *headless;
    vk_workload load;
    pclk_vk_desc desc;
    pclk_vk *vk;
} game;

/* Opens the device and fills in `desc`; the caller creates `vk`. */
void game_open(unsigned headless_flags);
/* Waits for the device and destroys everything. */
void game_close(void);

/* As game_open and game_close, and also initialise the profiler, create `vk` and capture in
 * between. Metrics can be read after game_stop. */
void game_start(unsigned headless_flags);
void game_stop(void);
/* As game_start, but with the mock driver attached, and the caller creates `vk`. */
void game_open_with_mock_driver(unsigned headless_flags);

VkCommandBuffer game_allocate_primary(void);
VkFence game_create_fence(void); /* signalled */
void game_wait_and_reset_fence(VkFence fence);

/* Begins `cmd` in Vulkan and in passclock, with the usage that corresponds to `flags`. */
void game_begin_commands(VkCommandBuffer cmd, unsigned flags);
/* Records a timed pass that contains one render pass. */
void game_record_pass(VkCommandBuffer cmd, const char *name, int triangle_count);
/* Draws into the workload's image. */
void game_draw_overlay(VkCommandBuffer cmd);
void game_end_commands(VkCommandBuffer cmd);
/* Returns a new command buffer with one such pass, ready to submit. */
VkCommandBuffer game_create_recorded_commands(unsigned flags, const char *name, int triangle_count);

void game_submit(VkCommandBuffer cmd);
/* Submits the command buffers in one VkSubmitInfo. */
void game_submit_all(const VkCommandBuffer *buffers, uint32_t count);
void game_wait_idle(void);

/* Nothing submitted after this executes until game_resume_queue, which also waits for it. */
VkSemaphore game_stall_queue(void);
void game_resume_queue(VkSemaphore semaphore);

#endif
