/* libdwfl's search for debug files is not used, because it can query debuginfod servers. */
#include "cli/stacks/symbols.h"

#include "os/os.h"
#include "util/array.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#define DEBUG_DIRECTORY "/usr/lib/debug"
constexpr size_t BUILD_ID_TEXT_SIZE = 129;

typedef struct function_symbol {
    uint64_t address, size;
    const char *name;
} function_symbol;

struct symbol_table {
    PCLK_ARRAY(function_symbol) symbols; /* sorted by address */
    Elf *debug_elf;
    int debug_fd;
};

/* From the C++ ABI. */
char *__cxa_demangle(const char *mangled_name, char *buffer, size_t *size, int *status);

void symbols_format_build_id(Elf *elf, char *text, size_t size)
{
    const void *bytes;
    const ssize_t length = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    text[0] = '\0';
    for (size_t i = 0; (ssize_t)i < length && 2 * i + 2 < size; i++)
        snprintf(text + 2 * i, 3, "%02x", ((const unsigned char *)bytes)[i]);
}

static void add_symbols(symbol_table *table, Elf *elf, GElf_Word section_type)
{
    for (Elf_Scn *section = nullptr; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != section_type)
            continue;
        Elf_Data *data = elf_getdata(section, nullptr);
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
                !symbol.st_size)
                continue;
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name &&
                !pclk_array_append(&table->symbols,
                                   (function_symbol){symbol.st_value, symbol.st_size, name}))
                return;
        }
    }
}

/* The checksum in .gnu_debuglink. */
static uint32_t compute_crc32(int fd)
{
    uint32_t byte_table[256], crc = UINT32_MAX;
    for (uint32_t i = 0; i < 256; i++) {
        byte_table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            byte_table[i] = byte_table[i] >> 1 ^ (byte_table[i] & 1 ? 0xedb88320 : 0);
    }
    unsigned char buffer[16384];
    for (ssize_t length; (length = read(fd, buffer, sizeof buffer)) > 0;) {
        for (ssize_t i = 0; i < length; i++)
            crc = crc >> 8 ^ byte_table[(crc ^ buffer[i]) & 0xff];
    }
    return ~crc;
}

/* Loads `path` if it has `build_id`, or, where that is empty, the checksum `crc`. */
static void try_debug_file(symbol_table *table, const char *path, const char *build_id,
                           uint32_t crc)
{
    const int fd = table->debug_elf ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return;
    Elf *elf = elf_begin(fd, ELF_C_READ, nullptr);
    char actual_build_id[BUILD_ID_TEXT_SIZE];
    symbols_format_build_id(elf, actual_build_id, sizeof actual_build_id);
    if (elf_kind(elf) == ELF_K_ELF &&
        (build_id[0] ? strcmp(actual_build_id, build_id) == 0 : compute_crc32(fd) == crc))
        add_symbols(table, elf, SHT_SYMTAB);
    if (table->symbols.count) {
        table->debug_elf = elf;
        table->debug_fd = fd;
    } else {
        elf_end(elf);
        close(fd);
    }
}

/* Searches the directories that GDB does, under `root`. */
static void search_debug_files(symbol_table *table, Elf *elf, const char *root, const char *path)
{
    char build_id[BUILD_ID_TEXT_SIZE], candidate[2 * PATH_MAX];
    symbols_format_build_id(elf, build_id, sizeof build_id);
    if (build_id[0]) {
        snprintf(candidate, sizeof candidate, "%s" DEBUG_DIRECTORY "/.build-id/%.2s/%s.debug", root,
                 build_id, build_id + 2);
        try_debug_file(table, candidate, build_id, 0);
    }
    GElf_Word crc;
    const char *link = dwelf_elf_gnu_debuglink(elf, &crc), *last_slash = strrchr(path, '/');
    static const struct {
        const char *prefix, *suffix;
    } directories[] = {{"", ""}, {"", "/.debug"}, {DEBUG_DIRECTORY, ""}};
    for (size_t i = 0; link && last_slash && i < PCLK_LENGTH(directories); i++) {
        snprintf(candidate, sizeof candidate, "%s%s%.*s%s/%s", root, directories[i].prefix,
                 (int)(last_slash - path), path, directories[i].suffix, link);
        try_debug_file(table, candidate, build_id, crc);
    }
}

/* Among aliases, the shortest name sorts last and is used: read, not __libc_read. */
static int compare_symbols(const void *left, const void *right)
{
    const function_symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    const size_t a_length = strlen(a->name), b_length = strlen(b->name);
    return a_length == b_length ? strcmp(b->name, a->name) : a_length > b_length ? -1 : 1;
}

symbol_table *symbols_load(Elf *elf, const char *root, const char *path)
{
    symbol_table *table = calloc(1, sizeof *table);
    if (!table)
        return nullptr;
    add_symbols(table, elf, SHT_SYMTAB);
    if (!table->symbols.count)
        search_debug_files(table, elf, root, path);
    if (!table->symbols.count) /* outside the game's container */
        search_debug_files(table, elf, "", path);
    if (!table->symbols.count)
        add_symbols(table, elf, SHT_DYNSYM);
    if (table->symbols.count)
        qsort(table->symbols.items, table->symbols.count, sizeof(function_symbol), compare_symbols);
    return table;
}

void symbols_free(symbol_table *table)
{
    if (!table)
        return;
    if (table->debug_elf) {
        elf_end(table->debug_elf);
        close(table->debug_fd);
    }
    free(table->symbols.items);
    free(table);
}

void symbols_find_name(const symbol_table *table, uint64_t address, char *name, size_t size)
{
    size_t low = 0, high = table->symbols.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (table->symbols.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    name[0] = '\0';
    const function_symbol *symbol = low ? &table->symbols.items[low - 1] : nullptr;
    if (!symbol || address - symbol->address >= symbol->size)
        return;
    /* Removes a symbol version, and a compiler's suffix such as .isra.0 or .cold. */
    size_t length = strcspn(symbol->name, "@");
    static const char *const suffixes[] = {".isra", ".constprop", ".part",
                                           ".cold", ".lto_priv",  ".llvm."};
    for (size_t i = 0; i < PCLK_LENGTH(suffixes); i++) {
        const char *suffix = strstr(symbol->name, suffixes[i]);
        if (suffix)
            length = PCLK_MIN(length, (size_t)(suffix - symbol->name));
    }
    char *plain_name = strndup(symbol->name, length);
    if (!plain_name)
        return;
    char *demangled_name = strncmp(plain_name, "_Z", 2) == 0
                               ? __cxa_demangle(plain_name, nullptr, nullptr, nullptr)
                               : nullptr;
    snprintf(name, size, "%s", demangled_name ? demangled_name : plain_name);
    free(demangled_name);
    free(plain_name);
}
