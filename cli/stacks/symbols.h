/* The function symbols of an ELF file, or of its separate debug file. */
#ifndef PCLK_CLI_STACKS_SYMBOLS_H
#define PCLK_CLI_STACKS_SYMBOLS_H

#include <libelf.h>

typedef struct symbol_table symbol_table;

/* Writes the build ID in hexadecimal, or an empty string. */
void symbols_format_build_id(Elf *elf, char *text, size_t size);
/* `path` is the file's path under `root`. `elf` must outlast the table. NULL when out of memory. */
symbol_table *symbols_load(Elf *elf, const char *root, const char *path);
void symbols_free(symbol_table *table);
/* Writes the demangled name of the function that contains `address`, or an empty string. */
void symbols_find_name(const symbol_table *table, uint64_t address, char *name, size_t size);

#endif
