/* Keeps passclock in the environment of child processes when a launcher assigns or unsets one of
 * the variables in variables.h. Nothing here allocates or locks, since exec may follow vfork. */
#ifndef PCLK_INJECT_LOADER_CHILD_ENVIRONMENT_H
#define PCLK_INJECT_LOADER_CHILD_ENVIRONMENT_H

#include "inject/loader/variables.h"

typedef struct environment_patch {
    char *const *original;
    size_t original_count;
    /* For each variable: the items to prepend, NULL if it needs none, and its list, or NULL. */
    const char *items[VARIABLE_COUNT], *lists[VARIABLE_COUNT];
    size_t buffer_size; /* 0 when the environment needs no change */
} environment_patch;

/* Call once, before the process's own code runs. If the parent prepended to LD_PRELOAD, this
 * restores the value that the launcher assigned: a launcher may restart itself until it sees it. */
void environment_initialize(void);

/* `environment` may be NULL. It is never patched unless it has PASSCLOCK_RUN=1. */
environment_patch environment_create_patch(char *const *environment);

/* Returns the patched environment, built in `buffer`, which has `patch->buffer_size` bytes aligned
 * for pointers. The entries that were added come first; `*added_count`, unless NULL, counts them.
 */
char *const *environment_apply_patch(const environment_patch *patch, void *buffer,
                                     size_t *added_count);

/* Whether this process's LD_PRELOAD has an item with the file name of `module_path`. */
bool environment_is_preloaded(const char *module_path);

#endif
