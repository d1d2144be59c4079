/* Reads and writes the dynamic symbols and relocations of loaded modules. Nothing here allocates,
 * runs a constructor or changes dlerror, so it may be called in the middle of a dlopen. */
#ifndef PCLK_INJECT_LOADER_ELF_MODULE_H
#define PCLK_INJECT_LOADER_ELF_MODULE_H

#include <link.h>
#include <stddef.h>
#include <stdint.h>

typedef ElfW(Sym) elf_symbol;

typedef struct elf_segment {
    uintptr_t start, end;
    const char *module_path; /* "" for the executable */
    size_t module_index;     /* in load order */
} elf_segment;

/* The loaded segment that contains `address`, or all zeros. */
elf_segment elf_find_segment(uintptr_t address);

/* Valid during the dl_iterate_phdr callback that received `info`. */
typedef struct elf_module {
    const struct dl_phdr_info *info;
    const ElfW(Dyn) * dynamic;
    const elf_symbol *symbols;
    const char *strings;
    const uint32_t *gnu_hash, *sysv_hash; /* either may be NULL */
} elf_module;

elf_module elf_parse_module(const struct dl_phdr_info *info);

/* Iterates over the module's definitions of the function `name`, one for each symbol version.
 * `previous` is NULL at first, and the result is NULL at the end. Variables do not match. */
const elf_symbol *elf_find_function(const elf_module *module, const char *name,
                                    const elf_symbol *previous);

uintptr_t elf_get_symbol_address(const elf_module *module, const elf_symbol *symbol);

/* Makes the dynamic linker resolve `symbol` to `address` from now on. False if the system refuses
 * to make the symbol table writable. */
bool elf_set_symbol_address(const elf_module *module, const elf_symbol *symbol, uintptr_t address);

/* Returns the address that a reference to the function `name` should have in place of `address`. */
typedef uintptr_t elf_rebind_function(const char *name, uintptr_t address, void *user);

/* Applies `rebind` to each relocation of the module that may refer to a function. */
void elf_rebind_references(const elf_module *module, elf_rebind_function *rebind, void *user);

#endif
