#include "inject/gl/hooks.h"

#include "inject/activity.h"
#include "inject/loader/elf_module.h"

#include <dlfcn.h>

hook_function hooks_find_sibling(hook_function sibling, const char *name)
{
    const hook_targets *targets = hook_find(&gl_hook_set, name)->targets;
    const uintptr_t sibling_segment = elf_find_segment((uintptr_t)sibling).start;
    hook_function found = nullptr;
    for (size_t slot = 0; slot < HOOK_SLOT_COUNT; slot++) {
        const hook_function target = targets->functions[slot];
        if (target && (!found || targets->segment_starts[slot] == sibling_segment))
            found = target;
    }
    const char *path = elf_find_segment((uintptr_t)found).module_path;
    void *library =
        path && path[0] ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) : nullptr;
    if (library)
        dlclose(library);
    return found;
}

hook_function hooks_wrap_function(const char *name, hook_function real)
{
    const hook *entry = real && name ? hook_find(&gl_hook_set, name) : nullptr;
    return entry && inject_activity_is_enabled() ? hook_wrap(entry, real) : real;
}
