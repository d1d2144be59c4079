#include "inject/loader/elf_module.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#if __ELF_NATIVE_CLASS == 64
#define RELOCATION_SYMBOL_INDEX ELF64_R_SYM
#else
#define RELOCATION_SYMBOL_INDEX ELF32_R_SYM
#endif

typedef ElfW(Phdr) program_header;

static void *to_pointer(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): ELF has addresses as integers */
}

/* --- Segments --- */

static const program_header *find_load_header(const struct dl_phdr_info *info, uintptr_t address)
{
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const program_header *header = &info->dlpi_phdr[i];
        if (header->p_type == PT_LOAD &&
            address - (info->dlpi_addr + header->p_vaddr) < header->p_memsz)
            return header;
    }
    return nullptr;
}

static const program_header *find_header(const struct dl_phdr_info *info, uint32_t type)
{
    for (size_t i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == type)
            return &info->dlpi_phdr[i];
    return nullptr;
}

/* On entry, the segment's `start` is the address to find. */
static int match_segment(struct dl_phdr_info *info, size_t, void *user)
{
    elf_segment *segment = user;
    const program_header *header = find_load_header(info, segment->start);
    if (!header) {
        segment->module_index++;
        return 0;
    }
    segment->start = info->dlpi_addr + header->p_vaddr;
    segment->end = segment->start + header->p_memsz;
    segment->module_path = info->dlpi_name;
    return 1;
}

elf_segment elf_find_segment(uintptr_t address)
{
    elf_segment segment = {.start = address};
    return dl_iterate_phdr(match_segment, &segment) ? segment : (elf_segment){};
}

/* The protection that the dynamic linker left on the page of `address`, which is in the module. */
static int get_protection(const struct dl_phdr_info *info, uintptr_t address, uintptr_t page_mask)
{
    const program_header *relro = find_header(info, PT_GNU_RELRO);
    if (relro) {
        const uintptr_t start = info->dlpi_addr + relro->p_vaddr;
        if (address >= (start & page_mask) && address < ((start + relro->p_memsz) & page_mask))
            return PROT_READ;
    }
    const uint32_t flags = find_load_header(info, address)->p_flags;
    return PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
}

/* The page stays readable and executable throughout, since other threads may be using it. */
static bool write_word(const struct dl_phdr_info *info, uintptr_t address, uintptr_t value)
{
    const uintptr_t page_mask = ~(getauxval(AT_PAGESZ) - 1);
    const int protection = get_protection(info, address, page_mask);
    void *page = to_pointer(address & page_mask);
    const size_t size = (address & ~page_mask) + sizeof value;
    const bool is_read_only = !(protection & PROT_WRITE);
    /* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): only if the page holds code too */
    if (is_read_only && mprotect(page, size, protection | PROT_WRITE) != 0)
        return false;
    if (address % sizeof value == 0)
        __atomic_store_n((uintptr_t *)to_pointer(address), value, __ATOMIC_RELEASE);
    else
        memcpy(to_pointer(address), &value, sizeof value);
    if (is_read_only)
        mprotect(page, size, protection);
    return true;
}

/* --- The dynamic section --- */

/* Returns 0 if the dynamic section has no entry with `tag`. */
static uintptr_t get_dynamic_value(const ElfW(Dyn) * entry, long tag)
{
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == DT_NULL ? 0 : entry->d_un.d_val;
}

/* glibc adds the load bias to these entries in place, unless the section is read-only. */
static const void *get_table(const elf_module *module, long tag)
{
    const uintptr_t address = get_dynamic_value(module->dynamic, tag);
    const bool is_absolute = !address || find_load_header(module->info, address);
    return to_pointer(is_absolute ? address : module->info->dlpi_addr + address);
}

elf_module elf_parse_module(const struct dl_phdr_info *info)
{
    const program_header *header = find_header(info, PT_DYNAMIC);
    if (!header)
        return (elf_module){.info = info};
    elf_module module = {.info = info, .dynamic = to_pointer(info->dlpi_addr + header->p_vaddr)};
    module.symbols = get_table(&module, DT_SYMTAB);
    module.strings = get_table(&module, DT_STRTAB);
    module.gnu_hash = get_table(&module, DT_GNU_HASH);
    module.sysv_hash = get_table(&module, DT_HASH);
    return module.symbols && module.strings ? module : (elf_module){.info = info};
}

/* --- Symbols --- */

/* Advances a search along a hash chain. `*previous` becomes NULL once the search has passed it. */
static bool is_next_definition(const elf_module *module, uint32_t index, const char *name,
                               const elf_symbol **previous)
{
    const elf_symbol *symbol = &module->symbols[index];
    if (*previous) {
        if (*previous == symbol)
            *previous = nullptr;
        return false;
    }
    return ELF32_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_shndx != SHN_ABS && strcmp(module->strings + symbol->st_name, name) == 0;
}

static const elf_symbol *search_gnu_hash(const elf_module *module, const char *name,
                                         const elf_symbol *previous)
{
    const uint32_t *table = module->gnu_hash;
    const uint32_t bucket_count = table[0], first_index = table[1], bloom_word_count = table[2];
    const uint32_t *buckets = table + 4 + bloom_word_count * (sizeof(ElfW(Addr)) / sizeof *table);
    const uint32_t *hashes = buckets + bucket_count;
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;

    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        const uint32_t entry = hashes[index - first_index]; /* bit 0 marks the end of the chain */
        if ((entry | 1) == (hash | 1) && is_next_definition(module, index, name, &previous))
            return &module->symbols[index];
        if (entry & 1)
            break;
    }
    return nullptr;
}

static const elf_symbol *search_sysv_hash(const elf_module *module, const char *name,
                                          const elf_symbol *previous)
{
    const uint32_t bucket_count = module->sysv_hash[0];
    const uint32_t *buckets = module->sysv_hash + 2, *chain = buckets + bucket_count;
    uint32_t hash = 0;
    for (const char *c = name; *c; c++) {
        hash = (hash << 4) + (unsigned char)*c;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }

    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index;
         index = chain[index])
        if (is_next_definition(module, index, name, &previous))
            return &module->symbols[index];
    return nullptr;
}

const elf_symbol *elf_find_function(const elf_module *module, const char *name,
                                    const elf_symbol *previous)
{
    if (module->gnu_hash)
        return search_gnu_hash(module, name, previous);
    return module->sysv_hash ? search_sysv_hash(module, name, previous) : nullptr;
}

uintptr_t elf_get_symbol_address(const elf_module *module, const elf_symbol *symbol)
{
    return module->info->dlpi_addr + symbol->st_value;
}

bool elf_set_symbol_address(const elf_module *module, const elf_symbol *symbol, uintptr_t address)
{
    return write_word(module->info, (uintptr_t)&symbol->st_value,
                      address - module->info->dlpi_addr);
}

/* --- Relocations --- */

/* Returns the offset from the word at `location` to the address that it refers to. */
static uintptr_t get_reference_base([[maybe_unused]] const ElfW(Rel) * relocation,
                                    [[maybe_unused]] uintptr_t location)
{
#ifdef __i386__
    if (ELF32_R_TYPE(relocation->r_info) == R_386_PC32) /* a call in a library built without PIC */
        return location + sizeof location;
#endif
    return 0;
}

/* The dynamic section's tags for one relocation table. */
typedef struct relocation_tags {
    long address, size;
    long relative_count; /* of the leading entries that name no symbol; DT_NULL if unavailable */
} relocation_tags;

static void rebind_table(const elf_module *module, relocation_tags tags, bool has_addends,
                         elf_rebind_function *rebind, void *user)
{
    const char *entries = get_table(module, tags.address);
    const size_t entry_size = has_addends ? sizeof(ElfW(Rela)) : sizeof(ElfW(Rel));
    const size_t count = entries ? get_dynamic_value(module->dynamic, tags.size) / entry_size : 0;
    for (size_t i = get_dynamic_value(module->dynamic, tags.relative_count); i < count; i++) {
        /* A Rela entry starts with the fields of a Rel. */
        const ElfW(Rel) *relocation = (const void *)(entries + i * entry_size);
        const elf_symbol *symbol = &module->symbols[RELOCATION_SYMBOL_INDEX(relocation->r_info)];
        const int type = ELF32_ST_TYPE(symbol->st_info);
        if (!symbol->st_name || (type != STT_FUNC && type != STT_NOTYPE))
            continue;
        const uintptr_t location = module->info->dlpi_addr + relocation->r_offset;
        const uintptr_t base = get_reference_base(relocation, location);
        uintptr_t word;
        memcpy(&word, to_pointer(location), sizeof word);
        const uintptr_t address = rebind(module->strings + symbol->st_name, base + word, user);
        if (address != base + word)
            write_word(module->info, location, address - base);
    }
}

void elf_rebind_references(const elf_module *module, elf_rebind_function *rebind, void *user)
{
    if (!module->dynamic)
        return;
    rebind_table(module, (relocation_tags){DT_REL, DT_RELSZ, DT_RELCOUNT}, false, rebind, user);
    rebind_table(module, (relocation_tags){DT_RELA, DT_RELASZ, DT_RELACOUNT}, true, rebind, user);
    rebind_table(module, (relocation_tags){DT_JMPREL, DT_PLTRELSZ, DT_NULL},
                 get_dynamic_value(module->dynamic, DT_PLTREL) == DT_RELA, rebind, user);
}
