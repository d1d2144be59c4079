#include "inject/loader/hook.h"

#include "inject/loader/elf_module.h"

#include <stdlib.h>
#include <string.h>

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, ((const hook *)entry)->name);
}

const hook *hook_find(const hook_set *set, const char *name)
{
    return bsearch(name, set->hooks, set->hook_count, sizeof(hook), compare_name);
}

hook_function hook_find_wrapper(const hook *entry, hook_function target)
{
    for (size_t slot = 0; slot < HOOK_SLOT_COUNT; slot++)
        if (entry->targets->functions[slot] == target || entry->wrappers[slot] == target)
            return entry->wrappers[slot];
    return nullptr;
}

hook_function hook_wrap(const hook *entry, hook_function target)
{
    const hook_function wrapper = hook_find_wrapper(entry, target);
    if (wrapper)
        return wrapper;
    for (size_t slot = 0; slot < HOOK_SLOT_COUNT; slot++) {
        hook_function current = nullptr;
        if (atomic_compare_exchange_strong(&entry->targets->functions[slot], &current, target)) {
            entry->targets->segment_starts[slot] = elf_find_segment((uintptr_t)target).start;
            return entry->wrappers[slot];
        }
        if (current == target) /* another thread has just assigned it */
            return entry->wrappers[slot];
    }
    return target;
}

void hook_release_unloaded_targets(const hook *entry)
{
    hook_targets *targets = entry->targets;
    for (size_t slot = 0; slot < HOOK_SLOT_COUNT; slot++) {
        const uintptr_t start = targets->segment_starts[slot];
        if (start && elf_find_segment((uintptr_t)targets->functions[slot]).start != start) {
            targets->segment_starts[slot] = 0;
            targets->functions[slot] = nullptr;
        }
    }
}
