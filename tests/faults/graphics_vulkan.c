#include "tests/faults/graphics.h"
#include "tests/vulkan/game.h"

static VkCommandBuffer cmd;

void graphics_open(void)
{
    game_open(0);
    cmd = game_allocate_primary();
}

void graphics_close(void)
{
    game_close();
}

void graphics_create_timer(void)
{
    game.vk = pclk_vk_create(&game.desc);
}

void graphics_destroy_timer(void)
{
    pclk_vk_destroy(game.vk);
    game.vk = nullptr;
}

void graphics_draw(void)
{
    game_begin_commands(cmd, 0);
    game_record_pass(cmd, "scene", 1);
    pclk_vk_draw_overlay(game.vk, cmd,
                         &(pclk_vk_overlay_target){.image = game.load.image,
                                                   .format = VK_FORMAT_R8G8B8A8_UNORM,
                                                   .extent = {WORKLOAD_EXTENT, WORKLOAD_EXTENT},
                                                   .layout = VK_IMAGE_LAYOUT_GENERAL});
    game_end_commands(cmd);
    game_submit(cmd);
    game_wait_idle();
}
