/* Interned functions and stacks. A stack is a node of the call tree; ID 0 is the empty stack. */
#ifndef PCLK_CLI_STACKS_CALL_TREE_H
#define PCLK_CLI_STACKS_CALL_TREE_H

#include "cli/stacks/address_space.h"
#include "util/array.h"
#include "util/hash_map.h"

/* `sent_epoch` is the activation of continuous sampling in which it was last defined. */
typedef struct call_function {
    code_location location;
    uint32_t sent_epoch;
} call_function;

typedef struct call_node {
    uint32_t function_id, caller_stack_id; /* a caller's ID is lower than its callees' */
    uint32_t sent_epoch;
} call_node;

/* All zeros is empty. An ID is an index plus 1. */
typedef struct call_tree {
    PCLK_ARRAY(call_function) functions;
    PCLK_ARRAY(call_node) nodes;
    pclk_hash_map function_ids, stack_ids;
} call_tree;

typedef PCLK_ARRAY(pclk_stack_count) stack_counts;

void call_tree_free(call_tree *tree);
/* Returns the stack in which `caller_stack_id` calls `function_id`, or 0 if the tree is full. */
uint32_t call_tree_intern_call(call_tree *tree, uint32_t caller_stack_id, uint32_t function_id);
/* Interns `functions`, which are innermost first, without the runtime's. If `keeps_runtime_leaf`,
 * or if nothing else remains, the runtime function that the innermost code called is kept. */
uint32_t call_tree_intern_stack(call_tree *tree, const code_location *functions, size_t depth,
                                bool keeps_runtime_leaf);

/* Whether `stack_id` is `ancestor_id` or a stack that it calls. */
bool call_tree_is_within(const call_tree *tree, uint32_t stack_id, uint32_t ancestor_id);
/* Returns the deepest stack that, with its callees, has more than `percent` of the samples, or 0.
 * `percent` is at least 50. */
uint32_t call_tree_find_common_stack(const call_tree *tree, const stack_counts *counts,
                                     uint32_t percent);
/* Returns the common stack of the majority of samples, or else the most frequent stack. */
uint32_t call_tree_find_dominant_stack(const call_tree *tree, const stack_counts *counts);

/* Adds to the entry for `stack_id`. Ignores the empty stack, and failure to allocate. */
void stack_counts_add(stack_counts *counts, uint32_t stack_id, uint32_t sample_count);

#endif
