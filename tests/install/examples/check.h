/* The drivers in this directory are appended to the manual's examples by compile.py, so they are
 * valid as both C11 and C++11. */
#ifndef PCLK_TESTS_INSTALL_EXAMPLES_CHECK_H
#define PCLK_TESTS_INSTALL_EXAMPLES_CHECK_H

#include <assert.h>
#include <passclock/passclock.h>
#include <string.h>

enum {
    FRAME_COUNT = 3
};

static inline void run_frames(void (*run_frame)(void))
{
    for (int i = 0; i < FRAME_COUNT; i++) {
        pclk_frame_begin();
        run_frame();
        pclk_frame_end();
    }
}

/* Stops capture, and asserts that `path` ran once in each frame. */
static inline void assert_measured(const char *path)
{
    pclk_figure figure;
    pclk_command("stop", NULL, 0);
    assert(pclk_query(PCLK_OVER_HISTORY, path, &figure, 1) == 1 && figure.calls == FRAME_COUNT);
}

static inline void run_physics_scope(void)
{
    PCLK_SCOPE("update");
    PCLK_SCOPE("physics");
}

#endif
