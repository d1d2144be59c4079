/* Game code in a shared object, which never calls pclk_shutdown. */
#include <passclock/passclock.h>

__attribute__((visibility("default"))) extern void (*const module_run_frames)(int frames);

static void run_frames(int frames)
{
    if (!pclk_is_active()) {
        pclk_init(nullptr);
        pclk_command("record run.jsonl; overlay full", nullptr, 0);
    }
    for (int i = 0; i < frames; i++) {
        pclk_frame_begin();
        PCLK_SCOPE_BEGIN("in the module");
        PCLK_SCOPE_END();
        pclk_frame_end();
    }
}

void (*const module_run_frames)(int frames) = run_frames;
