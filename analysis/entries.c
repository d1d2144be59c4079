#include "analysis/entries.h"

#include "analysis/series.h"
#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int NOISE_FLOOR_FACTOR = 3;

typedef struct pclk_tree_links {
    pclk_node_id first_child, next_sibling;
} pclk_tree_links;

static void insert_node(pclk_node_set *set, pclk_node_id node)
{
    set->words[node / 64] |= UINT64_C(1) << node % 64;
}

/* Returns the highest member below `limit`, which is positive, or 0 if there is none. */
static pclk_node_id find_previous_node(const pclk_node_set *set, uint32_t limit)
{
    uint32_t index = (limit - 1) / 64;
    uint64_t word = set->words[index] & UINT64_MAX >> (63 - (limit - 1) % 64);
    while (!word && index > 0)
        word = set->words[--index];
    return word ? (pclk_node_id)(index * 64 + 63 - (uint32_t)__builtin_clzll(word)) : 0;
}

double pclk_node_get_unit(const pclk_nodes *nodes, pclk_node_id node)
{
    return pclk_node_kind_is_time(pclk_node_get_kind(nodes, node)) ? PCLK_NS_PER_MS : 1;
}

bool pclk_list_builder_init(pclk_list_builder *builder, pclk_nodes *nodes, pclk_arena **arena,
                            double scope_overhead_ns)
{
    const uint32_t count = pclk_nodes_get_count(nodes);
    *builder = (pclk_list_builder){
        .nodes = nodes,
        .arena = arena,
        .node_count = count,
        .noise_floor_ms = NOISE_FLOOR_FACTOR * scope_overhead_ns / PCLK_NS_PER_MS,
        .metrics = calloc(count, sizeof *builder->metrics),
        .paths = calloc(count, sizeof *builder->paths),
        .links = calloc(count, sizeof *builder->links),
    };
    for (uint32_t index = 1; index < count; index++) {
        if (pclk_node_get_kind(nodes, (pclk_node_id)index) == PCLK_NODE_PLUGIN)
            insert_node(&builder->plugins, (pclk_node_id)index);
    }
    builder->added = builder->plugins;
    return builder->metrics && builder->paths && builder->links;
}

void pclk_list_builder_free(pclk_list_builder *builder)
{
    free(builder->metrics);
    free((void *)builder->paths);
    free(builder->links);
}

pclk_entry *pclk_list_builder_add_node(pclk_list_builder *builder, pclk_node_id node)
{
    insert_node(&builder->added, node);
    return &builder->metrics[node];
}

static void clear_added_nodes(pclk_list_builder *builder)
{
    for (uint32_t node = builder->node_count; node > 0;) {
        node = find_previous_node(&builder->added, node);
        builder->metrics[node] = (pclk_entry){};
        builder->links[node] = (pclk_tree_links){};
    }
    builder->added = builder->plugins;
}

const char *pclk_list_builder_get_path(pclk_list_builder *builder, pclk_node_id node)
{
    if (!builder->paths[node]) {
        const size_t size = pclk_node_format_path(builder->nodes, node, nullptr, 0) + 1;
        char *path = pclk_arena_allocate(builder->arena, size, 1);
        if (path)
            pclk_node_format_path(builder->nodes, node, path, size);
        builder->paths[node] = path;
    }
    return builder->paths[node];
}

/* Links the nodes that ran, all plugins, and their ancestors. Siblings are in order of first use.
 */
static void link_tree(pclk_list_builder *builder, uint32_t counts[PCLK_LIST_COUNT + 1])
{
    pclk_tree_links *links = builder->links;
    for (pclk_node_id node = find_previous_node(&builder->added, builder->node_count); node;
         node = find_previous_node(&builder->added, node)) {
        const pclk_node_kind kind = pclk_node_get_kind(builder->nodes, node);
        if (kind == PCLK_NODE_NONE || kind == PCLK_NODE_TAG ||
            !(links[node].first_child || builder->metrics[node].calls || kind == PCLK_NODE_PLUGIN))
            continue;
        const pclk_node_id parent_node = pclk_node_get_parent(builder->nodes, node);
        insert_node(&builder->added, parent_node);
        pclk_tree_links *parent = &links[parent_node];
        links[node].next_sibling = parent->first_child;
        parent->first_child = node;
        counts[pclk_node_kinds[kind].list]++;
    }
}

static pclk_node_id get_next_in_tree(const pclk_list_builder *builder, pclk_node_id node)
{
    if (builder->links[node].first_child)
        return builder->links[node].first_child;
    while (node && !builder->links[node].next_sibling)
        node = pclk_node_get_parent(builder->nodes, node);
    return builder->links[node].next_sibling;
}

static double compute_own_total(const pclk_list_builder *builder, pclk_node_id node,
                                pclk_node_kind kind)
{
    double own = builder->metrics[node].total;
    for (pclk_node_id child = builder->links[node].first_child; child;
         child = builder->links[child].next_sibling) {
        const pclk_node_kind child_kind = pclk_node_get_kind(builder->nodes, child);
        if (child_kind == PCLK_NODE_PHASE_OWN)
            return builder->metrics[child].total;
        if (child_kind != PCLK_NODE_PASS_STAT && child_kind != PCLK_NODE_THREAD_STATE)
            own -= builder->metrics[child].total;
    }
    /* Children can end inside the frames covered while their parent ends outside. */
    return pclk_node_kind_is_time(kind) ? fmax(own, 0) : own;
}

static double divide_or_nan(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : NAN;
}

static void derive_metrics(const pclk_list_builder *builder, const pclk_coverage *coverage,
                           pclk_node_kind kind, pclk_entry *entry)
{
    const bool on_gpu = pclk_node_kind_is_gpu(kind), is_time = pclk_node_kind_is_time(kind);
    const bool is_thread = kind == PCLK_NODE_THREAD_CPU && coverage->thread_frames > 0;
    const double ms = on_gpu ? coverage->gpu_ms : is_thread ? coverage->thread_ms : coverage->ms;
    const double frames = on_gpu      ? coverage->gpu_frames
                          : is_thread ? coverage->thread_frames
                                      : coverage->frames;
    entry->per_frame =
        kind == PCLK_NODE_GAUGE ? entry->series.stats.mean : divide_or_nan(entry->total, frames);
    entry->share = is_time ? divide_or_nan(entry->total, ms) : NAN;
    entry->own_share = is_time ? divide_or_nan(entry->own, ms) : NAN;
    entry->at_noise_floor = is_time && !on_gpu && kind != PCLK_NODE_THREAD_CPU &&
                            builder->noise_floor_ms > 0 &&
                            entry->total <= builder->noise_floor_ms * (double)entry->calls;
}

static bool make_entry(pclk_list_builder *builder, const pclk_coverage *coverage, pclk_node_id node,
                       pclk_entry *entry)
{
    pclk_nodes *nodes = builder->nodes;
    const pclk_node_kind kind = pclk_node_get_kind(nodes, node);
    const pclk_node_id parent = pclk_node_get_parent(nodes, node);
    pclk_entry *metrics = &builder->metrics[node];
    /* Parents are built first, so their depth and label can be inherited. */
    const bool nested = pclk_node_get_kind(nodes, parent) == kind;
    metrics->depth = nested ? (uint16_t)(builder->metrics[parent].depth + 1) : 0;
    metrics->label = nested                        ? builder->metrics[parent].label
                     : kind == PCLK_NODE_PASS_STAT ? ""
                                                   : pclk_node_get_name(nodes, parent);

    *entry = *metrics;
    entry->node = node;
    entry->name = pclk_node_get_name(nodes, node);
    entry->path = pclk_list_builder_get_path(builder, node);
    entry->own = entry->calls ? compute_own_total(builder, node, kind) : NAN;
    if (!entry->calls) {
        entry->total = entry->last = NAN;
        entry->series.stats = pclk_make_sum_stats(0, 0, 0);
    }
    derive_metrics(builder, coverage, kind, entry);
    return entry->path != nullptr;
}

static bool is_recursive(pclk_nodes *nodes, const pclk_entry *entry)
{
    pclk_node_id ancestor = entry->node;
    for (uint32_t level = 0; level < entry->depth; level++) {
        ancestor = pclk_node_get_parent(nodes, ancestor);
        if (pclk_node_get_name(nodes, ancestor) == entry->name)
            return true;
    }
    return false;
}

static int compare_names(const void *left, const void *right)
{
    const pclk_entry *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : a->node - b->node;
}

static int compare_own_times(const void *left, const void *right)
{
    const pclk_entry *a = left, *b = right;
    return a->own != b->own ? (a->own < b->own) - (a->own > b->own) : compare_names(a, b);
}

static void merge_function(pclk_entry *sum, const pclk_entry *call)
{
    sum->calls += call->calls;
    sum->total += call->total;
    sum->own += call->own;
    if (!isnan(call->last))
        sum->last = isnan(sum->last) ? call->last : sum->last + call->last;
    /* Distributions from different callers cannot be added. */
    sum->series = (pclk_series){.stats = pclk_make_sum_stats(0, 0, 0)};
}

static bool flatten_functions(pclk_list_builder *builder, const pclk_coverage *coverage,
                              const pclk_entries *tree, pclk_entries *flat)
{
    pclk_entry *items = pclk_arena_allocate(builder->arena, tree->count, sizeof *items);
    if (!items)
        return false;
    uint32_t count = 0;
    for (const pclk_entry *entry = tree->items; entry < tree->items + tree->count; entry++) {
        if (!entry->calls)
            continue;
        pclk_entry *call = &items[count++];
        *call = *entry;
        if (is_recursive(builder->nodes, entry))
            call->total = call->last = 0; /* included in the outermost call */
        call->path = call->name;
        call->label = "";
        call->depth = 0;
    }
    qsort(items, count, sizeof *items, compare_names);

    *flat = (pclk_entries){.items = items};
    for (uint32_t i = 0; i < count; i++) {
        if (flat->count > 0 && items[flat->count - 1].name == items[i].name)
            merge_function(&items[flat->count - 1], &items[i]);
        else
            items[flat->count++] = items[i];
    }
    for (uint32_t i = 0; i < flat->count; i++)
        derive_metrics(builder, coverage, PCLK_NODE_FUNCTION, &items[i]);
    qsort(items, flat->count, sizeof *items, compare_own_times);
    return true;
}

bool pclk_build_lists(pclk_list_builder *builder, const pclk_coverage *coverage,
                      pclk_entries lists[PCLK_LIST_COUNT])
{
    uint32_t counts[PCLK_LIST_COUNT + 1] = {};
    link_tree(builder, counts);
    for (int list = 0; list < PCLK_LIST_COUNT; list++) {
        lists[list] = (pclk_entries){
            .items = pclk_arena_allocate(builder->arena, counts[list], sizeof(pclk_entry))};
        if (!lists[list].items)
            return false;
    }
    for (pclk_node_id node = get_next_in_tree(builder, 0); node;
         node = get_next_in_tree(builder, node)) {
        const pclk_node_kind kind = pclk_node_get_kind(builder->nodes, node);
        const pclk_list list = pclk_node_kinds[kind].list;
        if (kind != PCLK_NODE_NONE && list != PCLK_LIST_COUNT &&
            !make_entry(builder, coverage, node, &lists[list].items[lists[list].count++]))
            return false;
    }
    clear_added_nodes(builder);
    qsort(lists[PCLK_LIST_THREADS].items, lists[PCLK_LIST_THREADS].count, sizeof(pclk_entry),
          compare_own_times);
    return flatten_functions(builder, coverage, &lists[PCLK_LIST_FUNCTION_TREE],
                             &lists[PCLK_LIST_FUNCTIONS]);
}

const pclk_entry *pclk_entries_find(const pclk_entries *entries, pclk_node_id node)
{
    for (uint32_t i = 0; i < entries->count; i++) {
        if (entries->items[i].node == node)
            return &entries->items[i];
    }
    return nullptr;
}
