/* Unwinds a copy of a thread's stack with the call frame information of its modules. */
#ifndef PCLK_CLI_STACKS_UNWIND_H
#define PCLK_CLI_STACKS_UNWIND_H

#include "cli/stacks/address_space.h"
#include "inject/stacks/channel.h"

constexpr size_t UNWIND_MAX_DEPTH = 128;

typedef struct unwind_input {
    pclk_registers registers;
    const unsigned char *stack; /* from the stack pointer up */
    size_t stack_size, pointer_size;
} unwind_input;

/* Stores each function's start, innermost first, and returns the depth. It stops at the first frame
 * whose caller it cannot determine. */
size_t unwind_stack(address_space *space, const unwind_input *input,
                    code_location functions[static UNWIND_MAX_DEPTH]);

#endif
