#include "cli/stacks/module.h"

#include "cli/stacks/symbols.h"
#include "os/os.h"
#include "util/hash_map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* An entry of the search table in .eh_frame_hdr. Both fields are relative to that section. */
typedef struct unwind_index_entry {
    int32_t function_offset, entry_offset;
} unwind_index_entry;

struct stack_module {
    char *root, *path, *image;
    const char *name;
    bool is_runtime;
    int fd;
    Elf *elf; /* NULL for other formats, such as Wine's PE files */
    GElf_Ehdr header;
    Dwarf_CFI *cfi;
    const unwind_index_entry *unwind_index;
    size_t unwind_index_count;
    uint64_t unwind_index_address;
    pclk_hash_map rules; /* address to unwind_rule */
    symbol_table *symbols;
};

/* DWARF register numbers. */
typedef struct register_numbers {
    int stack_pointer, frame_pointer;
} register_numbers;

static bool is_runtime_name(const char *name)
{
    static const char *const prefixes[] = {
        "libc.so",  "libc-2.",   "libm.so",   "libpthread",   "ld-linux", "[vdso]",  "libstdc++",
        "libgcc_s", "libc++.so", "libc++abi", "libpassclock", "libasan",  "libtsan",
    };
    for (size_t i = 0; i < PCLK_LENGTH(prefixes); i++) {
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

/* libdw does not give a function's start address, which identifies it in a stripped module. */
static void load_unwind_index(stack_module *module)
{
    static const unsigned char expected_header[] = {
        1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4};
    constexpr size_t HEADER_SIZE = 12;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME || segment.p_filesz < HEADER_SIZE)
            continue;
        const Elf_Data *data = elf_getdata_rawchunk(module->elf, (int64_t)segment.p_offset,
                                                    (size_t)segment.p_filesz, ELF_T_WORD);
        if (!data || memcmp(data->d_buf, expected_header, sizeof expected_header) != 0)
            continue;
        const uint32_t *words = data->d_buf;
        module->unwind_index = (const unwind_index_entry *)(words + 3);
        module->unwind_index_count =
            PCLK_MIN(words[2], (data->d_size - HEADER_SIZE) / sizeof(unwind_index_entry));
        module->unwind_index_address = segment.p_vaddr;
    }
}

static stack_module *create_module(int fd, char *image, size_t image_size, const char *root,
                                   const char *path)
{
    stack_module *module = calloc(1, sizeof *module);
    if (!module) {
        free(image);
        if (fd >= 0)
            close(fd);
        return nullptr;
    }
    *module = (stack_module){.root = strdup(root), .path = strdup(path), .image = image, .fd = fd};
    if (!module->root || !module->path) {
        module_close(module);
        return nullptr;
    }
    const char *last_slash = strrchr(module->path, '/');
    module->name = last_slash ? last_slash + 1 : module->path;
    module->is_runtime = is_runtime_name(module->name);
    elf_version(EV_CURRENT);
    /* Not ELF_C_READ_MMAP: a rebuild that truncates the file would raise SIGBUS. */
    module->elf = image ? elf_memory(image, image_size) : elf_begin(fd, ELF_C_READ, nullptr);
    if (gelf_getehdr(module->elf, &module->header)) {
        module->cfi = dwarf_getcfi_elf(module->elf);
        load_unwind_index(module);
    } else {
        elf_end(module->elf);
        module->elf = nullptr;
    }
    return module;
}

stack_module *module_open_file(int fd, const char *root, const char *path)
{
    return create_module(fd, nullptr, 0, root, path);
}

stack_module *module_open_image(char *image, size_t size, const char *name)
{
    return create_module(-1, image, size, "", name);
}

void module_close(stack_module *module)
{
    for (size_t i = 0; i < module->rules.capacity; i++)
        free(module->rules.entries[i].value);
    free(module->rules.entries);
    symbols_free(module->symbols);
    if (module->cfi)
        dwarf_cfi_end(module->cfi);
    elf_end(module->elf);
    if (module->fd >= 0)
        close(module->fd);
    free(module->image);
    free(module->root);
    free(module->path);
    free(module);
}

bool module_find_address(const stack_module *module, uint64_t file_offset, uint64_t *address)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && file_offset - segment.p_offset < segment.p_filesz) {
            *address = file_offset - segment.p_offset + segment.p_vaddr;
            return true;
        }
    }
    return false;
}

static uint64_t find_function_address(const stack_module *module, uint64_t address)
{
    const int64_t offset = (int64_t)(address - module->unwind_index_address);
    size_t low = 0, high = module->unwind_index_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (module->unwind_index[middle].function_offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? module->unwind_index_address +
                     (uint64_t)module->unwind_index[low - 1].function_offset
               : address;
}

/* Supports what compilers and signal trampolines emit: a base, an offset and a dereference. */
static unwind_expression convert_expression(const Dwarf_Op *operations, size_t count,
                                            register_numbers numbers)
{
    unwind_expression result = {};
    for (size_t i = 0; i < count; i++) {
        const Dwarf_Op *operation = &operations[i];
        const bool is_extended = operation->atom == DW_OP_bregx;
        if (operation->atom == DW_OP_call_frame_cfa) {
            result = (unwind_expression){.base = UNWIND_FROM_CFA};
        } else if (is_extended ||
                   (operation->atom >= DW_OP_breg0 && operation->atom <= DW_OP_breg31)) {
            const int number = is_extended ? (int)operation->number : operation->atom - DW_OP_breg0;
            if (number != numbers.stack_pointer && number != numbers.frame_pointer)
                return (unwind_expression){};
            result.base = number == numbers.stack_pointer ? UNWIND_FROM_STACK_POINTER
                                                          : UNWIND_FROM_FRAME_POINTER;
            result.offset = (int64_t)(is_extended ? operation->number2 : operation->number);
        } else if (operation->atom == DW_OP_plus_uconst) {
            result.offset = (int64_t)((uint64_t)result.offset + operation->number);
        } else if (operation->atom == DW_OP_deref && i + 1 == count) {
            result.is_indirect = true;
        } else {
            return (unwind_expression){};
        }
    }
    return result;
}

static unwind_expression find_register_rule(Dwarf_Frame *frame, int number,
                                            register_numbers numbers)
{
    Dwarf_Op storage[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, number, storage, &operations, &count) != 0)
        return (unwind_expression){};
    if (count == 0)
        return (unwind_expression){.base = operations ? UNWIND_UNDEFINED : UNWIND_UNCHANGED};
    /* The expression is a location, so the value is in memory. */
    unwind_expression result = convert_expression(operations, count, numbers);
    if (result.is_indirect)
        return (unwind_expression){};
    result.is_indirect = true;
    return result;
}

static void fill_unwind_rule(const stack_module *module, Dwarf_Frame *frame, unwind_rule *rule)
{
    const GElf_Half machine = module->header.e_machine;
    const register_numbers numbers = machine == EM_X86_64 ? (register_numbers){7, 6}
                                     : machine == EM_386  ? (register_numbers){4, 5}
                                                          : (register_numbers){31, 29};
    const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &rule->is_signal_frame);
    Dwarf_Op *operations;
    size_t count;
    if ((machine != EM_X86_64 && machine != EM_386 && machine != EM_AARCH64) ||
        dwarf_frame_cfa(frame, &operations, &count) != 0)
        return;
    rule->cfa = convert_expression(operations, count, numbers);
    rule->return_address = find_register_rule(frame, return_register, numbers);
    rule->frame_pointer = find_register_rule(frame, numbers.frame_pointer, numbers);
    for (int number = 0; number < return_register; number++) {
        const unwind_expression saved = find_register_rule(frame, number, numbers);
        if (saved.base == UNWIND_FROM_CFA && saved.offset < 0 && saved.offset > INT32_MIN)
            rule->saved_register_size = PCLK_MAX(rule->saved_register_size, -saved.offset);
    }
}

const unwind_rule *module_find_unwind_rule(stack_module *module, uint64_t address)
{
    const pclk_hash_key key = {.id = address};
    unwind_rule *rule = pclk_hash_map_find(&module->rules, key);
    if (rule)
        return rule;
    rule = calloc(1, sizeof *rule);
    if (!rule || !pclk_hash_map_insert(&module->rules, key, rule)) {
        free(rule);
        return nullptr;
    }
    rule->function_address = address;
    Dwarf_Frame *frame;
    if (module->cfi && dwarf_cfi_addrframe(module->cfi, address, &frame) == 0) {
        rule->function_address = find_function_address(module, address);
        fill_unwind_rule(module, frame, rule);
        free(frame);
    }
    return rule;
}

bool module_is_runtime(const stack_module *module)
{
    return module->is_runtime;
}

bool module_is_entry_point(const stack_module *module, uint64_t function_address)
{
    return module->header.e_entry && module->header.e_entry == function_address;
}

void module_describe_function(stack_module *module, uint64_t address, pclk_stack_function *function)
{
    *function = (pclk_stack_function){.offset = address};
    snprintf(function->module, sizeof function->module, "%s", module->name);
    symbols_format_build_id(module->elf, function->build_id, sizeof function->build_id);
    if (module->elf && !module->symbols)
        module->symbols = symbols_load(module->elf, module->root, module->path);
    if (module->symbols)
        symbols_find_name(module->symbols, address, function->name, sizeof function->name);
}
