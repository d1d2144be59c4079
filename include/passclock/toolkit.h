/* What sdl2.h, sdl3.h and glfw.h share. It has no public names. */
#ifndef PASSCLOCK_TOOLKIT_H
#define PASSCLOCK_TOOLKIT_H

#include <passclock/passclock.h>

static inline pclk_present_mode pclk_convert_swap_interval_(int interval)
{
    return interval == 0  ? PCLK_PRESENT_IMMEDIATE
           : interval < 0 ? PCLK_PRESENT_ADAPTIVE
                          : PCLK_PRESENT_VSYNC;
}

#endif
