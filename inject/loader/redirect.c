/* Installs the hooks without taking part in symbol resolution.
 *
 * An exported hook would come first in every lookup of its name: it would replace a library's
 * variable, satisfy a weak reference, and have to guess which definition each caller was meant to
 * reach. Instead, each hooked definition gets a wrapper, whose address replaces the function's in
 * the defining module's symbol table. The dynamic linker then resolves names as it always does, for
 * lazy binding, RTLD_DEEPBIND and every form of dlsym, and arrives at the wrapper of the definition
 * that it chose. References that it had bound already are rebound to the same wrappers.
 *
 * LD_AUDIT could do this too, but it makes glibc size static TLS before it has seen the game's
 * libraries, so that a game which links jemalloc fails to start. */
#include "inject/inject.h"
#include "inject/loader/child_environment.h"
#include "inject/loader/elf_module.h"
#include "inject/loader/hook_sets.h"

#include <errno.h>
#include <unistd.h>

static void handle_module_init(const void *caller);

/* An executable linked with -pg has a __gmon_start__ that takes precedence over the one below. */
HOOK_DEFINE(void, __gmon_start__, (void), real(); handle_module_init(__builtin_return_address(0)))
static const hook_set gprof_hook_set = {.hooks = (const hook[]){HOOK_ENTRY(__gmon_start__)},
                                        .hook_count = 1,
                                        .marker_functions =
                                            (const char *const[]){"__gmon_start__", nullptr}};

static const hook_set *const hook_sets[] = {
    &gprof_hook_set, &exec_hook_set, &termination_hook_set, &thread_hook_set, &wayland_hook_set,
#ifdef INJECT_HAS_GL
    &gl_hook_set,    &wait_hook_set,
#endif
};

typedef struct module_counts {
    size_t loaded;
    unsigned long long additions, removals; /* since the process started */
} module_counts;

typedef struct address_range {
    uintptr_t first, last;
} address_range;

static hook_function to_function(uintptr_t address)
{
    return (hook_function)address; /* NOLINT(performance-no-int-to-ptr): it is from an ELF table */
}

/* --- Definitions --- */

static bool implements_api(const elf_module *module, const hook_set *set)
{
    for (const char *const *marker = set->marker_functions; *marker; marker++)
        if (elf_find_function(module, *marker, nullptr))
            return true;
    return set->includes_preloads && environment_is_preloaded(module->info->dlpi_name);
}

/* Extends `redirected` to include each function that this call redirects. */
static void redirect_definitions(const elf_module *module, const hook *entry,
                                 address_range *redirected)
{
    for (const elf_symbol *symbol = nullptr;
         (symbol = elf_find_function(module, entry->name, symbol));) {
        const uintptr_t address = elf_get_symbol_address(module, symbol);
        const uintptr_t wrapper = (uintptr_t)hook_wrap(entry, to_function(address));
        if (wrapper != address && elf_set_symbol_address(module, symbol, wrapper))
            *redirected = (address_range){PCLK_MIN(redirected->first, address),
                                          PCLK_MAX(redirected->last, address)};
    }
}

static int redirect_module(struct dl_phdr_info *info, size_t, void *redirected)
{
    const elf_module module = elf_parse_module(info);
    if (module.dynamic == _DYNAMIC) /* this library */
        return 0;
    for (size_t i = 0; i < PCLK_LENGTH(hook_sets); i++)
        if (implements_api(&module, hook_sets[i]))
            for (size_t j = 0; j < hook_sets[i]->hook_count; j++)
                redirect_definitions(&module, &hook_sets[i]->hooks[j], redirected);
    return 0;
}

/* --- References --- */

static uintptr_t rebind_reference(const char *name, uintptr_t address, void *user)
{
    const address_range *redirected = user;
    if (address < redirected->first || address > redirected->last)
        return address;
    for (size_t i = 0; i < PCLK_LENGTH(hook_sets); i++) {
        const hook *entry = hook_find(hook_sets[i], name);
        const hook_function wrapper =
            entry ? hook_find_wrapper(entry, to_function(address)) : nullptr;
        if (wrapper)
            return (uintptr_t)wrapper;
    }
    return address;
}

static int rebind_module(struct dl_phdr_info *info, size_t, void *redirected)
{
    const elf_module module = elf_parse_module(info);
    elf_rebind_references(&module, rebind_reference, redirected);
    return 0;
}

/* --- Module load events --- */

static int count_module(struct dl_phdr_info *info, size_t, void *user)
{
    module_counts *counts = user;
    *counts = (module_counts){counts->loaded + 1, info->dlpi_adds, info->dlpi_subs};
    return 0;
}

static void release_unloaded_targets(void)
{
    for (size_t i = 0; i < PCLK_LENGTH(hook_sets); i++)
        for (size_t j = 0; j < hook_sets[i]->hook_count; j++)
            hook_release_unloaded_targets(&hook_sets[i]->hooks[j]);
}

static void install_hooks(void)
{
    address_range redirected = {UINTPTR_MAX, 0};
    dl_iterate_phdr(redirect_module, &redirected);
    if (redirected.last)
        dl_iterate_phdr(rebind_module, &redirected);
}

/* Every loaded module must be fully relocated while hooks are installed. That holds in the first
 * call, which precedes the game's constructors, and in calls from dlopen, which holds the dynamic
 * linker's lock. The other calls from the initial modules may race with a dlopen on another thread,
 * and have nothing to add. */
static void handle_module_init(const void *caller)
{
    static size_t initial_module_count;
    static module_counts previous;
    if (!environ || (initial_module_count &&
                     elf_find_segment((uintptr_t)caller).module_index < initial_module_count))
        return;
    module_counts counts = {};
    dl_iterate_phdr(count_module, &counts);
    if (counts.additions == previous.additions)
        return;

    const int saved_errno = errno;
    if (!initial_module_count) {
        initial_module_count = counts.loaded;
        environment_initialize();
    }
    if (counts.removals != previous.removals)
        release_unloaded_targets();
    previous = counts;
    install_hooks();
    errno = saved_errno;
}

/* The _init function that glibc's crti.o gives to every module calls this one if it exists, after
 * relocation and before the module's constructors. So no hook on dlopen is needed, which would
 * change its caller and with that RUNPATH and $ORIGIN. This library's own constructors may not have
 * run yet. */
INJECT_EXPORT void __gmon_start__(void);
__attribute__((no_sanitize("address"))) void __gmon_start__(void)
{
#ifdef __SANITIZE_ADDRESS__
    extern void __asan_init(void);
    __asan_init();
#endif
    handle_module_init(__builtin_return_address(0));
}

/* On processors whose modules have no _init, this at least hooks the libraries that are linked. */
__attribute__((constructor)) static void hook_initial_modules(void)
{
    handle_module_init(nullptr);
}
