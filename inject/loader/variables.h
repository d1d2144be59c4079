/* The list variables through which `passclock run` loads the library into a game. */
#ifndef PCLK_INJECT_LOADER_VARIABLES_H
#define PCLK_INJECT_LOADER_VARIABLES_H

#include <stddef.h>

#define INJECT_LIBRARY_NAME "libpassclock-inject.so"

typedef enum list_variable_id {
    VARIABLE_PRELOAD,
    VARIABLE_ASAN_OPTIONS,
    VARIABLE_DATA_DIRECTORIES,
    VARIABLE_IMPLICIT_LAYER_PATH,
    VARIABLE_COUNT
} list_variable_id;

typedef struct list_variable {
    const char *name;
    /* The variable that holds the items which passclock prepends, so that they can be prepended
     * again after a launcher has assigned the list. */
    const char *items_name;
    const char *default_list; /* the value of an unset or empty list; may be NULL */
    bool is_override;         /* setting it disables a default search, so it stays unset if it is */
} list_variable;

static const list_variable list_variables[VARIABLE_COUNT] = {
    [VARIABLE_PRELOAD] = {.name = "LD_PRELOAD", .items_name = "PASSCLOCK_RUN_PRELOADS"},
    [VARIABLE_ASAN_OPTIONS] = {.name = "ASAN_OPTIONS", .items_name = "PASSCLOCK_RUN_SANITIZER"},
    [VARIABLE_DATA_DIRECTORIES] = {.name = "XDG_DATA_DIRS",
                                   .items_name = "PASSCLOCK_RUN_DATA",
                                   .default_list = "/usr/local/share:/usr/share"},
    [VARIABLE_IMPLICIT_LAYER_PATH] = {.name = "VK_IMPLICIT_LAYER_PATH",
                                      .items_name = "PASSCLOCK_RUN_MANIFESTS",
                                      .is_override = true},
};

/* The list that is in effect when `variable` has `value`. Both may be NULL. */
static inline const char *get_effective_list(const list_variable *variable, const char *value)
{
    return (value && value[0]) || !variable->default_list ? value : variable->default_list;
}

#endif
