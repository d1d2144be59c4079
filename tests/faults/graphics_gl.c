#include "tests/faults/graphics.h"
#include "tests/gl/scene.h"

static gl_scene scene;

void graphics_open(void)
{
    scene = scene_open(HEADLESS_CORE, (pclk_gl_desc){});
    graphics_destroy_timer();
}

void graphics_close(void)
{
    scene_close(&scene);
}

void graphics_create_timer(void)
{
    scene.timer = pclk_gl_create(&(pclk_gl_desc){.get_proc = headless_gl_get_proc});
}

void graphics_destroy_timer(void)
{
    pclk_gl_destroy(scene.timer);
    scene.timer = nullptr;
}

void graphics_draw(void)
{
    scene_draw_pass(&scene, "scene", 1);
    pclk_gl_draw_overlay(scene.timer, SCENE_WIDTH, SCENE_HEIGHT);
    scene.gl->Finish();
    pclk_gl_collect(scene.timer);
}
