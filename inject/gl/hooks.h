/* The hooks on GL, GLX and EGL, whose table generate-hooks.py writes. Threads: any. */
#ifndef PCLK_INJECT_GL_HOOKS_H
#define PCLK_INJECT_GL_HOOKS_H

#include "inject/inject.h"
#include "inject/loader/hook_sets.h"

/* Returns the result of a GetProcAddress for `name`: the wrapper of `real`, or else `real`. */
hook_function hooks_wrap_function(const char *name, hook_function real);

/* Returns a target of the hook `name`, preferring the library that contains `sibling`, or NULL.
 * The target's library is never unloaded afterwards. */
hook_function hooks_find_sibling(hook_function sibling, const char *name);

#endif
