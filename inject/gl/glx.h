/* Queries a window's properties through GLX. */
#ifndef PCLK_INJECT_GL_GLX_H
#define PCLK_INJECT_GL_GLX_H

#include "inject/gl/windows.h"

/* Fills in the size, present mode and refresh rate of the current window. Each costs a round trip
 * to the X server. */
void glx_query_window(const tracked_context *context, tracked_window *window);

#endif
