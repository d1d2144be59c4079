#include "cli/stacks/call_tree.h"

/* Bounds the memory of a long run to about 100 MB. Further stacks lose their innermost frames. */
constexpr size_t MAX_NODE_COUNT = 1U << 20;

void call_tree_free(call_tree *tree)
{
    free(tree->functions.items);
    free(tree->nodes.items);
    free(tree->function_ids.entries);
    free(tree->stack_ids.entries);
    *tree = (call_tree){};
}

static uint32_t find_id(const pclk_hash_map *map, pclk_hash_key key)
{
    return (uint32_t)(uintptr_t)pclk_hash_map_find(map, key);
}

static uint32_t insert_id(pclk_hash_map *map, pclk_hash_key key, size_t id)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map's values are IDs */
    return pclk_hash_map_insert(map, key, (void *)id) ? (uint32_t)id : 0;
}

static uint32_t intern_function(call_tree *tree, code_location location)
{
    const pclk_hash_key key = {(uintptr_t)location.module, (uint32_t)location.address};
    const uint32_t id = find_id(&tree->function_ids, key);
    if (id || tree->nodes.count == MAX_NODE_COUNT ||
        !pclk_array_append(&tree->functions, (call_function){.location = location}))
        return id;
    return insert_id(&tree->function_ids, key, tree->functions.count);
}

uint32_t call_tree_intern_call(call_tree *tree, uint32_t caller_stack_id, uint32_t function_id)
{
    const pclk_hash_key key = {caller_stack_id, function_id};
    const uint32_t id = find_id(&tree->stack_ids, key);
    if (id || !function_id || tree->nodes.count == MAX_NODE_COUNT ||
        !pclk_array_append(&tree->nodes, (call_node){function_id, caller_stack_id, 0}))
        return id;
    return insert_id(&tree->stack_ids, key, tree->nodes.count);
}

static bool is_runtime_function(code_location function)
{
    return module_is_runtime(function.module) ||
           module_is_entry_point(function.module, function.address);
}

uint32_t call_tree_intern_stack(call_tree *tree, const code_location *functions, size_t depth,
                                bool keeps_runtime_leaf)
{
    size_t leaf_runtime_count = 0;
    while (leaf_runtime_count < depth && is_runtime_function(functions[leaf_runtime_count]))
        leaf_runtime_count++;
    const size_t kept_index = leaf_runtime_count == depth ? 0
                              : keeps_runtime_leaf        ? leaf_runtime_count - 1
                                                          : SIZE_MAX;
    uint32_t stack_id = 0;
    for (size_t i = depth; i-- > 0;) {
        if (i != kept_index && is_runtime_function(functions[i]))
            continue;
        const uint32_t callee_id =
            call_tree_intern_call(tree, stack_id, intern_function(tree, functions[i]));
        if (!callee_id)
            break;
        stack_id = callee_id;
    }
    return stack_id;
}

bool call_tree_is_within(const call_tree *tree, uint32_t stack_id, uint32_t ancestor_id)
{
    while (stack_id > ancestor_id)
        stack_id = tree->nodes.items[stack_id - 1].caller_stack_id;
    return stack_id == ancestor_id;
}

uint32_t call_tree_find_common_stack(const call_tree *tree, const stack_counts *counts,
                                     uint32_t percent)
{
    uint64_t *inclusive_counts = calloc(tree->nodes.count + 1, sizeof *inclusive_counts);
    if (!inclusive_counts)
        return 0;
    uint64_t total_count = 0;
    for (size_t i = 0; i < counts->count; i++)
        total_count += counts->items[i].sample_count;
    /* Nodes above half of the total lie on one path, so the highest ID is the deepest. */
    uint32_t deepest_id = 0;
    for (size_t i = 0; i < counts->count; i++) {
        for (uint32_t id = counts->items[i].stack_id; id;
             id = tree->nodes.items[id - 1].caller_stack_id) {
            inclusive_counts[id] += counts->items[i].sample_count;
            if (inclusive_counts[id] * 100 > total_count * percent && id > deepest_id)
                deepest_id = id;
        }
    }
    free(inclusive_counts);
    return deepest_id;
}

uint32_t call_tree_find_dominant_stack(const call_tree *tree, const stack_counts *counts)
{
    const uint32_t common_id = counts->count ? call_tree_find_common_stack(tree, counts, 50) : 0;
    pclk_stack_count most_frequent = {.stack_id = common_id};
    for (size_t i = 0; !common_id && i < counts->count; i++) {
        if (counts->items[i].sample_count > most_frequent.sample_count)
            most_frequent = counts->items[i];
    }
    return most_frequent.stack_id;
}

void stack_counts_add(stack_counts *counts, uint32_t stack_id, uint32_t sample_count)
{
    if (!stack_id)
        return;
    for (size_t i = 0; i < counts->count; i++) {
        if (counts->items[i].stack_id == stack_id) {
            counts->items[i].sample_count += sample_count;
            return;
        }
    }
    (void)pclk_array_append(counts, (pclk_stack_count){stack_id, sample_count});
}
