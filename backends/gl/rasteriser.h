#ifndef PCLK_BACKENDS_GL_RASTERISER_H
#define PCLK_BACKENDS_GL_RASTERISER_H

/* Returns whether `gpu_name` is a software driver that rasterises on threads of its own. Without
 * them it renders inside the game's calls, which cannot be distinguished from a CPU stall. */
bool pclk_gl_has_rasteriser_threads(const char *gpu_name);

#endif
