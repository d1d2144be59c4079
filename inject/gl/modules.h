/* Classifies code addresses by their module. Threads: any. */
#ifndef PCLK_INJECT_GL_MODULES_H
#define PCLK_INJECT_GL_MODULES_H

/* The game is the executable and every library that has drawn or swapped. Any other caller may
 * be the driver, which must not be reentered. modules_is_game is async-signal-safe. */
void modules_register_game(const void *caller);
bool modules_is_game(const void *caller);

/* Whether `caller` is in a frame limiter that wraps presents, such as MangoHud. */
bool modules_is_limiter(const void *caller);

#endif
