/* A game process's memory mappings, and the modules that they come from. */
#ifndef PCLK_CLI_STACKS_ADDRESS_SPACE_H
#define PCLK_CLI_STACKS_ADDRESS_SPACE_H

#include "cli/stacks/module.h"

typedef struct address_space address_space;

typedef struct code_location {
    stack_module *module; /* lasts as long as the address space */
    uint64_t address;     /* an ELF address, or else an offset from the module's base */
} code_location;

typedef struct address_range {
    uint64_t begin, end;
} address_range;

/* NULL when out of memory. */
address_space *address_space_create(int32_t pid);
void address_space_destroy(address_space *space);
/* Reads the mappings again, unless they are newer than `max_age_ns`. */
void address_space_refresh(address_space *space, int64_t max_age_ns);

/* Returns how many bytes were readable. */
size_t address_space_read(const address_space *space, uint64_t address, void *bytes, size_t size);
/* False if `address` is not in executable memory. */
bool address_space_find_code(address_space *space, uint64_t address, code_location *location);
/* The stack that the kernel or pthread_create() allocated for `tid`; empty if unknown. */
address_range address_space_find_stack(const address_space *space, int32_t tid);
bool address_space_has_wine(const address_space *space);

#endif
