/* libdw parses the rules and this file applies them. dwfl_thread_getframes() would parse them again
 * for each sample, and cannot continue where procfs has not given the frame pointer. */
#include "cli/stacks/unwind.h"

#include "os/os.h"

/* Bounds how often an address in no known module causes the mappings to be read. */
constexpr int64_t MISSING_MODULE_REFRESH_NS = 10'000'000;

typedef struct unwinder {
    address_space *space;
    const unwind_input *input;
    pclk_registers registers;
} unwinder;

/* Returns 0 outside the copy. */
static uint64_t read_stack_word(const unwind_input *input, uint64_t address)
{
    const uint64_t offset = address - input->registers.stack_pointer;
    uint64_t word = 0;
    if (offset < input->stack_size && input->stack_size - offset >= input->pointer_size)
        memcpy(&word, input->stack + offset, input->pointer_size);
    return word;
}

/* Returns 0 if the value is unknown. */
static uint64_t evaluate_expression(const unwinder *state, unwind_expression expression,
                                    uint64_t cfa, uint64_t current_value)
{
    if (expression.base == UNWIND_UNCHANGED)
        return current_value;
    const uint64_t base =
        expression.base == UNWIND_FROM_CFA             ? cfa
        : expression.base == UNWIND_FROM_STACK_POINTER ? state->registers.stack_pointer
        : expression.base == UNWIND_FROM_FRAME_POINTER ? state->registers.frame_pointer
                                                       : 0;
    if (!base)
        return 0;
    const uint64_t address = base + (uint64_t)expression.offset;
    if (!expression.is_indirect)
        return address;
    /* In an epilogue, the rule still names the slot of a register that has been restored. */
    return address < state->registers.stack_pointer ? current_value
                                                    : read_stack_word(state->input, address);
}

#if defined(__x86_64__) || defined(__i386__)

typedef enum call_match {
    CALL_MISMATCH,
    CALL_INDIRECT, /* through a register, memory or the PLT */
    CALL_DIRECT
} call_match;

static int32_t load_int32(const unsigned char *bytes)
{
    int32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* Examines whether the instruction before `return_address` can be a call of `function`. */
static call_match match_call(const unwinder *state, uint64_t return_address, uint64_t function)
{
    code_location location;
    unsigned char code[8];
    if (!address_space_find_code(state->space, return_address, &location) ||
        address_space_read(state->space, return_address - 8, code, 8) != 8)
        return CALL_MISMATCH;
    if (code[3] == 0xe8) { /* call rel32 */
        const uint64_t target = return_address + (uint64_t)load_int32(code + 4);
        if (target == function)
            return CALL_DIRECT;
        if (address_space_read(state->space, target, code, 8) == 8)
            return memmem(code, 8, "\xff\x25", 2) ? CALL_INDIRECT : CALL_MISMATCH;
    }
    for (size_t i = 1; i < 7; i++) {
        if (code[i] == 0xff && (code[i + 1] & 0x38) == 0x10) /* call r/m */
            return CALL_INDIRECT;
    }
    return CALL_MISMATCH;
}

/* Returns the operand of the prologue's `sub rsp, N`, or 0. */
static uint64_t find_local_size(const unwinder *state, uint64_t function)
{
    unsigned char code[64];
    const size_t size = address_space_read(
        state->space, function, code,
        (size_t)PCLK_MIN(sizeof code, state->registers.program_counter - function));
    for (size_t i = 0; i + 3 <= size; i++) {
        if (code[i] == 0x83 && code[i + 1] == 0xec)
            return code[i + 2];
        if (code[i] == 0x83 && code[i + 1] == 0xc4 && code[i + 2] == 0x80) /* add rsp, -128 */
            return 128;
        if (code[i] == 0x81 && code[i + 1] == 0xec && i + 6 <= size)
            return (uint32_t)load_int32(code + i + 2);
    }
    return 0;
}

/* For a blocked thread, procfs gives only the stack pointer and the program counter. The first
 * function that uses a frame pointer needs its CFA recovered: from the frame size in its prologue,
 * or, after alloca(), from the nearest return address of a direct call to it. */
static uint64_t recover_cfa(const unwinder *state, const unwind_rule *rule, uint64_t function)
{
    const unwind_input *input = state->input;
    const uint64_t minimum_cfa = state->registers.stack_pointer +
                                 (uint64_t)rule->saved_register_size +
                                 find_local_size(state, function);
    const uint64_t stack_end = input->registers.stack_pointer + input->stack_size;
    for (uint64_t cfa = minimum_cfa; cfa <= stack_end; cfa += input->pointer_size) {
        const call_match match =
            match_call(state, read_stack_word(input, cfa - input->pointer_size), function);
        if (match == CALL_DIRECT || (match == CALL_INDIRECT && cfa == minimum_cfa))
            return cfa;
    }
    return 0;
}

#else

static uint64_t recover_cfa(const unwinder *, const unwind_rule *, uint64_t)
{
    return 0;
}

#endif

/* `function` is the current function's address in the process. */
static bool step_to_caller(unwinder *state, const unwind_rule *rule, uint64_t function)
{
    const pclk_registers *current = &state->registers;
    uint64_t cfa = evaluate_expression(state, rule->cfa, 0, 0);
    if (!cfa && rule->cfa.base == UNWIND_FROM_FRAME_POINTER && !rule->cfa.is_indirect)
        cfa = recover_cfa(state, rule, function);
    if (cfa < current->stack_pointer)
        return false;
    pclk_registers caller = {
        .program_counter =
            evaluate_expression(state, rule->return_address, cfa, current->link_register),
        .stack_pointer = cfa,
        .frame_pointer =
            evaluate_expression(state, rule->frame_pointer, cfa, current->frame_pointer),
    };
#ifdef __aarch64__
    caller.program_counter &= (UINT64_C(1) << 48) - 1; /* removes the authentication code */
#endif
    state->registers = caller;
    return caller.program_counter != 0;
}

size_t unwind_stack(address_space *space, const unwind_input *input,
                    code_location functions[static UNWIND_MAX_DEPTH])
{
    unwinder state = {space, input, input->registers};
    size_t depth = 0;
    for (bool is_return_address = false; depth < UNWIND_MAX_DEPTH;) {
        /* A call may be its function's last instruction. */
        const uint64_t address = state.registers.program_counter - is_return_address;
        code_location location;
        if (!address_space_find_code(space, address, &location)) {
            address_space_refresh(space, MISSING_MODULE_REFRESH_NS);
            if (!address_space_find_code(space, address, &location))
                break;
        }
        const unwind_rule *rule = module_find_unwind_rule(location.module, location.address);
        if (!rule)
            break;
        functions[depth++] = (code_location){location.module, rule->function_address};
        if (!step_to_caller(&state, rule, address - (location.address - rule->function_address)))
            break;
        is_return_address = !rule->is_signal_frame;
    }
    return depth;
}
