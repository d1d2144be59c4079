/* One executable or shared library: its unwind rules and its symbols. Only local files are read. */
#ifndef PCLK_CLI_STACKS_MODULE_H
#define PCLK_CLI_STACKS_MODULE_H

#include "inject/stacks/messages.h"

typedef struct stack_module stack_module;

typedef enum unwind_base : uint8_t {
    UNWIND_UNDEFINED,
    UNWIND_UNCHANGED, /* the register still has the caller's value */
    UNWIND_FROM_CFA,
    UNWIND_FROM_STACK_POINTER,
    UNWIND_FROM_FRAME_POINTER
} unwind_base;

/* A value is base + offset, or the word at that address. */
typedef struct unwind_expression {
    unwind_base base;
    bool is_indirect;
    int64_t offset;
} unwind_expression;

/* How to find the caller at one instruction. The CFA (canonical frame address) is the caller's
 * stack pointer. */
typedef struct unwind_rule {
    uint64_t function_address; /* the instruction's own address if there is no unwind entry */
    unwind_expression cfa, return_address, frame_pointer;
    int64_t saved_register_size; /* from the CFA down to the lowest saved register */
    bool is_signal_frame;
} unwind_rule;

/* Takes ownership of `fd`, which is -1 if the file is not available. `path` is as the game sees it,
 * and `root` is the game's root directory. These return NULL when out of memory. */
stack_module *module_open_file(int fd, const char *root, const char *path);
/* Takes ownership of `image`, an ELF file from malloc. */
stack_module *module_open_image(char *image, size_t size, const char *name);
void module_close(stack_module *module);

/* Converts an offset in the file's executable segment to an ELF address. False if not ELF. */
bool module_find_address(const stack_module *module, uint64_t file_offset, uint64_t *address);
/* The result is cached, and lasts as long as the module. NULL when out of memory. */
const unwind_rule *module_find_unwind_rule(stack_module *module, uint64_t address);
/* Whether it is libc, a language runtime or passclock, whose frames explain nothing to a user. */
bool module_is_runtime(const stack_module *module);
bool module_is_entry_point(const stack_module *module, uint64_t function_address);
/* The first call loads the symbols, which may take long. */
void module_describe_function(stack_module *module, uint64_t address,
                              pclk_stack_function *function);

#endif
