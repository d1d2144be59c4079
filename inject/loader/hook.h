/* Hooks on the functions of other modules.
 *
 * One name may have several definitions in a process, and the dynamic linker decides which one a
 * module calls. A hook therefore has several slots. Each has a wrapper that replaces one target
 * function and forwards to it. Threads: any. */
#ifndef PCLK_INJECT_LOADER_HOOK_H
#define PCLK_INJECT_LOADER_HOOK_H

#include "os/os.h"

#include <stdatomic.h>

/* Enough for glvnd's four libraries, its GetProcAddress, and three overlays or bundled drivers. */
constexpr int HOOK_SLOT_COUNT = 8;
#define HOOK_FOR_EACH_SLOT(X, ...) \
    X(0, __VA_ARGS__)              \
    X(1, __VA_ARGS__)              \
    X(2, __VA_ARGS__)              \
    X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(5, __VA_ARGS__) X(6, __VA_ARGS__) X(7, __VA_ARGS__)

typedef void (*hook_function)(void);

typedef struct hook_targets {
    _Atomic(hook_function) functions[HOOK_SLOT_COUNT]; /* NULL marks a free slot */
    _Atomic uintptr_t segment_starts[HOOK_SLOT_COUNT]; /* 0 for code generated at run time */
} hook_targets;

typedef struct hook {
    const char *name;
    hook_targets *targets;
    hook_function wrappers[HOOK_SLOT_COUNT];
} hook;

/* The hooks of one API. A function that only shares a name with the API may have any signature, so
 * a module is hooked only if it implements the API, which it shows by defining a marker. */
typedef struct hook_set {
    const hook *hooks; /* sorted by name */
    size_t hook_count;
    const char *const *marker_functions; /* NULL-terminated */
    bool includes_preloads;              /* modules in LD_PRELOAD need no marker */
} hook_set;

/* The C library, and a sanitizer's runtime, whose interceptors bypass the hooks on the former. */
#define HOOK_LIBC_MARKERS \
    ((const char *const[]){"gnu_get_libc_version", "__sanitizer_set_report_path", nullptr})

/* Defines the wrappers of `name`. The remaining arguments are their body, in which `real` is the
 * target. HOOK_ENTRY(name) is then the initializer of its `hook`. */
#define HOOK_DEFINE(result_type, name, parameters, ...) \
    static hook_targets name##_targets;                 \
    HOOK_FOR_EACH_SLOT(HOOK_WRAPPER_, result_type, name, parameters, __VA_ARGS__)
#define HOOK_ENTRY(name)                            \
    {                                               \
        #name, &name##_targets,                     \
        {                                           \
            HOOK_FOR_EACH_SLOT(HOOK_ADDRESS_, name) \
        }                                           \
    }

#define HOOK_ADDRESS_(slot, name) (hook_function) name##_wrapper##slot,
#define HOOK_WRAPPER_(slot, result_type, name, parameters, ...)                                 \
    static result_type name##_wrapper##slot parameters                                          \
    {                                                                                           \
        [[maybe_unused]] auto const real = (typeof(&name##_wrapper##slot))atomic_load_explicit( \
            &name##_targets.functions[slot], memory_order_relaxed);                             \
        __VA_ARGS__;                                                                            \
    }

/* NULL when `set` has no hook called `name`. */
const hook *hook_find(const hook_set *set, const char *name);

/* Returns the wrapper that forwards to `target`, assigning a slot if it has none. Returns `target`
 * itself if it is already a wrapper of `entry`, or if no slot is free. */
hook_function hook_wrap(const hook *entry, hook_function target);

/* NULL when no slot forwards to `target`. */
hook_function hook_find_wrapper(const hook *entry, hook_function target);

/* Frees the slots whose targets were in modules that have been unloaded. */
void hook_release_unloaded_targets(const hook *entry);

#endif
