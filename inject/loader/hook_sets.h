/* The hooks that redirect.c installs. */
#ifndef PCLK_INJECT_LOADER_HOOK_SETS_H
#define PCLK_INJECT_LOADER_HOOK_SETS_H

#include "inject/loader/hook.h"

extern const hook_set exec_hook_set, termination_hook_set, thread_hook_set, wayland_hook_set;

/* Only in builds with INJECT_HAS_GL. */
extern const hook_set gl_hook_set, wait_hook_set;

#endif
