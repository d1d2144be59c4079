/* passclock-functions: the hooks that -finstrument-functions calls, and a symbolizer for their
 * addresses. It is a separate library so that other builds have no overhead and do not need libdw.
 */
#include <passclock/passclock.h>

#include <elfutils/libdwfl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HOOK __attribute__((visibility("default"), no_instrument_function))

HOOK void __cyg_profile_func_enter(void *function, void *call_site);
HOOK void __cyg_profile_func_exit(void *function, void *call_site);

void __cyg_profile_func_enter(void *function, [[maybe_unused]] void *call_site)
{
    if (pclk_is_active())
        pclk_function_enter(function);
}

void __cyg_profile_func_exit(void *function, [[maybe_unused]] void *call_site)
{
    if (pclk_is_active())
        pclk_function_exit(function);
}

/* Defined in any program that links the C++ runtime. */
__attribute__((weak, visibility("default"))) char *__cxa_demangle(const char *mangled, char *buffer,
                                                                  size_t *size, int *status);

static pthread_mutex_t modules_lock = PTHREAD_MUTEX_INITIALIZER;
static Dwfl *modules;

/* The symbol table is sufficient, and the standard debug file search may use the network. */
static int find_no_debug_file(Dwfl_Module *, void **, const char *, Dwarf_Addr, const char *,
                              const char *, GElf_Word, char **)
{
    return -1;
}

static Dwfl_Module *find_module(Dwarf_Addr address)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                             .find_debuginfo = find_no_debug_file};
    if (!modules && !(modules = dwfl_begin(&callbacks)))
        return nullptr;
    Dwfl_Module *module = dwfl_addrmodule(modules, address);
    Dwarf_Addr end = 0;
    if (module)
        dwfl_module_info(module, nullptr, nullptr, &end, nullptr, nullptr, nullptr, nullptr);
    if (address < end)
        return module;
    /* The first time, or a library was loaded since. */
    dwfl_report_begin(modules);
    dwfl_linux_proc_report(modules, getpid());
    dwfl_report_end(modules, nullptr, nullptr);
    return dwfl_addrmodule(modules, address);
}

static void write_name(Dwfl_Module *module, Dwarf_Addr address, char *name, size_t size)
{
    GElf_Off offset;
    GElf_Sym entry;
    const char *symbol =
        dwfl_module_addrinfo(module, address, &offset, &entry, nullptr, nullptr, nullptr);
    if (symbol && offset == 0) {
        const bool mangled = __cxa_demangle && strncmp(symbol, "_Z", 2) == 0;
        char *demangled = mangled ? __cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
        snprintf(name, size, "%s", demangled ? demangled : symbol);
        free(demangled);
        return;
    }
    /* The file is stripped: use the offset that addr2line needs, which is the same in every run. */
    Dwarf_Addr start = 0;
    const char *path =
        dwfl_module_info(module, nullptr, &start, nullptr, nullptr, nullptr, nullptr, nullptr);
    const char *slash = strrchr(path, '/');
    snprintf(name, size, "%s+0x%llx", slash ? slash + 1 : path,
             (unsigned long long)(address - start));
}

static bool symbolize(const void *function, char *name, size_t size)
{
    pthread_mutex_lock(&modules_lock);
    Dwfl_Module *module = find_module((uintptr_t)function);
    if (module)
        write_name(module, (uintptr_t)function, name, size);
    pthread_mutex_unlock(&modules_lock);
    return module != nullptr;
}

__attribute__((constructor)) static void register_symbolizer(void)
{
    pclk_set_symbolizer(symbolize);
}
