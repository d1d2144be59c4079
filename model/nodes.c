#include "model/nodes.h"

#include "os/os.h"

#include <stdio.h>
#include <string.h>

#define UNDER(kind) (1U << PCLK_NODE_##kind)
#define TOP UNDER(NONE)
#define NO_LIST PCLK_LIST_COUNT

/* clang-format off */
const pclk_node_kind_info pclk_node_kinds[PCLK_NODE_KIND_COUNT] = {
    [PCLK_NODE_NONE] = {"none", {}, false, NO_LIST, 0},
    [PCLK_NODE_PHASE] = {"phase", {"phase_ns", "phase_calls"}, true, PCLK_LIST_PHASES, TOP},
    [PCLK_NODE_PHASE_OWN] = {"phase_own", {"phase_own_ns", "phase_own_calls"}, true, NO_LIST,
                             UNDER(PHASE)},
    [PCLK_NODE_PASS] = {"pass", {"pass_ns", "pass_calls", "pass_cpu_fed"}, true, PCLK_LIST_PASSES,
                        TOP | UNDER(PASS)},
    [PCLK_NODE_PASS_STAT] = {"pass_stat", {"pass_stats", "pass_stat_calls"}, false,
                             PCLK_LIST_PASS_STATS, UNDER(PASS)},
    [PCLK_NODE_QUEUE] = {"queue", {"queue_ns", "queue_calls", "queue_cpu_fed"}, true,
                         PCLK_LIST_QUEUES, TOP},
    [PCLK_NODE_SCOPE] = {"scope", {"scope_ns", "scope_calls"}, true, PCLK_LIST_SCOPES,
                         TOP | UNDER(SCOPE) | UNDER(THREAD) | UNDER(PLUGIN)},
    [PCLK_NODE_PLUGIN] = {"plugin", {"plugin_ns", "plugin_calls"}, true, PCLK_LIST_PLUGINS,
                          UNDER(PLUGIN_KIND)},
    [PCLK_NODE_FUNCTION] = {"function", {"function_ns", "function_calls"}, true,
                            PCLK_LIST_FUNCTION_TREE, TOP | UNDER(FUNCTION) | UNDER(THREAD)},
    [PCLK_NODE_COUNTER] = {"counter", {"counters", "counter_calls"}, false, PCLK_LIST_COUNTERS,
                           TOP | UNDER(COUNTER)},
    [PCLK_NODE_GAUGE] = {"gauge", {"gauges", "gauge_calls"}, false, PCLK_LIST_GAUGES,
                         TOP | UNDER(GAUGE)},
    [PCLK_NODE_THREAD_CPU] = {"thread_cpu", {"thread_cpu_ns", "thread_cpu_calls"}, true,
                              PCLK_LIST_THREADS, TOP},
    [PCLK_NODE_THREAD_STATE] = {"thread_state", {"thread_state_ns", "thread_state_calls"}, true,
                                NO_LIST, UNDER(THREAD_CPU)},
    [PCLK_NODE_THREAD] = {"thread", {}, false, NO_LIST, TOP},
    [PCLK_NODE_PLUGIN_KIND] = {"plugin_kind", {}, false, NO_LIST, TOP},
    [PCLK_NODE_TAG] = {"tag", {}, false, NO_LIST, TOP},
    [PCLK_NODE_SHADER] = {"shader", {"shader_ns", "shader_draws"}, true, NO_LIST, UNDER(PASS)},
    [PCLK_NODE_SHADER_STAT] = {"shader_stat", {"shader_stats", "shader_stat_calls"}, false, NO_LIST,
                               UNDER(SHADER)},
};
/* clang-format on */

/* The formatter reads a string in aligned words. Without padding, it would also read the start of
 * the next name, which another thread may be writing. */
constexpr uint32_t NAME_ALIGNMENT = 4;

void pclk_nodes_init(pclk_nodes *nodes, pclk_diags *diags)
{
    pclk_hash_index_init(&nodes->node_index, nodes->node_slots, PCLK_LENGTH(nodes->node_slots));
    pclk_hash_index_init(&nodes->name_index, nodes->name_slots, PCLK_LENGTH(nodes->name_slots));
    nodes->diags = diags;
    nodes->node_count = 1;
    nodes->name_count = 1;
    nodes->arena_used = NAME_ALIGNMENT; /* name 0 is the empty string at offset 0 */
    pclk_node_intern(nodes, PCLK_NODE_PHASE, 0, "scene");
    pclk_node_intern(nodes, PCLK_NODE_PHASE, 0, "present");
    pclk_node_intern(nodes, PCLK_NODE_PHASE, 0, "wait");
}

pclk_nodes *pclk_nodes_create(pclk_diags *diags)
{
    pclk_nodes *nodes = pclk_os_map_pages(sizeof *nodes);
    if (nodes)
        pclk_nodes_init(nodes, diags);
    return nodes;
}

void pclk_nodes_destroy(pclk_nodes *nodes)
{
    pclk_os_unmap_pages(nodes, sizeof *nodes);
}

/* Returns the first of `amount` consecutive indices, or 0 if they would exceed `limit`. */
static uint32_t allocate_range(_Atomic uint32_t *used, uint32_t amount, uint32_t limit)
{
    uint32_t first = *used;
    do {
        if (amount > limit - first)
            return 0;
    } while (!atomic_compare_exchange_weak(used, &first, first + amount));
    return first;
}

static size_t truncate_utf8_length(const char *text, size_t length, size_t limit)
{
    if (length <= limit)
        return length;
    while (limit > 0 && ((unsigned char)text[limit] & 0xc0) == 0x80)
        limit--;
    return limit;
}

bool pclk_copy_text(char *copy, size_t size, const char *text)
{
    const size_t length = truncate_utf8_length(text, strnlen(text, size), size - 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return text[length] == '\0';
}

typedef struct node_query {
    const pclk_nodes *nodes;
    uint64_t key; /* of a node, or the length of `name` */
    const char *name;
} node_query;

static bool matches_name(const void *context, uint16_t id)
{
    const node_query *query = context;
    const char *text = pclk_name_get_text(query->nodes, id);
    return strncmp(text, query->name, (size_t)query->key) == 0 && text[query->key] == '\0';
}

static bool matches_node(const void *context, uint16_t id)
{
    const node_query *query = context;
    return query->nodes->nodes[id].key == query->key;
}

pclk_name_id pclk_name_intern(pclk_nodes *nodes, const char *name, size_t length)
{
    length = name ? strnlen(name, length) : 0;
    if (PCLK_UNLIKELY(length > PCLK_MAX_NAME_LENGTH)) {
        pclk_diag_report(nodes->diags, PCLK_DIAG_TEXT_TRUNCATED, "a name is longer than 255 bytes");
        length = truncate_utf8_length(name, length, PCLK_MAX_NAME_LENGTH);
    }
    if (length == 0) {
        name = "(unnamed)";
        length = strlen(name);
    }
    const node_query query = {nodes, length, name};
    const uint64_t hash = pclk_hash_combine(0, pclk_hash_bytes(name, length));
    pclk_name_id id = pclk_hash_index_find(&nodes->name_index, hash, matches_name, &query);
    if (id)
        return id;

    const uint32_t size = ((uint32_t)length / NAME_ALIGNMENT + 1) * NAME_ALIGNMENT;
    const uint32_t offset = allocate_range(&nodes->arena_used, size, PCLK_NAME_ARENA_BYTES);
    id = offset ? (pclk_name_id)allocate_range(&nodes->name_count, 1, PCLK_MAX_NAMES) : 0;
    if (!id) {
        pclk_diag_report(nodes->diags, PCLK_DIAG_NAMES_FULL,
                         "the limit is 16384 names or 1 MiB; do not generate names per frame");
        return 0;
    }
    memcpy(nodes->arena + offset, name, length);
    nodes->name_offsets[id] = offset;
    return pclk_hash_index_insert(&nodes->name_index, hash, id, matches_name, &query);
}

static pclk_node_id intern_node(pclk_nodes *nodes, uint64_t key, pclk_node_kind kind,
                                pclk_node_id parent, pclk_name_id name)
{
    const node_query query = {.nodes = nodes, .key = key};
    const uint64_t hash = pclk_hash_combine(0, key);
    pclk_node_id id = pclk_hash_index_find(&nodes->node_index, hash, matches_node, &query);
    if (!id) {
        id = (pclk_node_id)allocate_range(&nodes->node_count, 1, PCLK_MAX_NODES);
        if (!id) {
            pclk_diag_report(nodes->diags, PCLK_DIAG_NODES_FULL, pclk_name_get_text(nodes, name));
            return 0;
        }
        nodes->nodes[id].key = key;
        nodes->nodes[id].parent = parent;
        nodes->nodes[id].name = name;
        id = pclk_hash_index_insert(&nodes->node_index, hash, id, matches_node, &query);
    }
    /* The kind is set after insertion, so that the loser of a race leaves its node unused. */
    if (pclk_node_get_kind(nodes, id) == PCLK_NODE_NONE)
        nodes->nodes[id].kind = kind;
    return id;
}

pclk_node_id pclk_node_intern_by_id(pclk_nodes *nodes, pclk_node_kind kind, pclk_node_id parent,
                                    pclk_name_id name)
{
    return name ? intern_node(nodes, pclk_node_make_key(kind, parent, name), kind, parent, name)
                : 0;
}

pclk_node_id pclk_node_intern(pclk_nodes *nodes, pclk_node_kind kind, pclk_node_id parent,
                              const char *name)
{
    return pclk_node_intern_by_id(nodes, kind, parent,
                                  pclk_name_intern(nodes, name, PCLK_MAX_NAME_LENGTH + 1));
}

pclk_node_id pclk_node_intern_path(pclk_nodes *nodes, pclk_node_kind kind, const char *path)
{
    pclk_node_id node = 0;
    for (const char *part = path ? path : "";;) {
        part += strspn(part, "/");
        if (!*part && node)
            return node;
        const size_t length = strcspn(part, "/");
        node = pclk_node_intern_by_id(nodes, kind, node, pclk_name_intern(nodes, part, length));
        if (!node)
            return 0;
        part += length;
    }
}

pclk_node_id pclk_node_intern_function(pclk_nodes *nodes, pclk_node_id parent, const void *function)
{
    return intern_node(nodes, pclk_function_make_key(parent, function), PCLK_NODE_FUNCTION, parent,
                       0);
}

pclk_node_id pclk_node_intern_own_time(pclk_nodes *nodes, pclk_node_id phase)
{
    pclk_node *node = &nodes->nodes[phase];
    if (PCLK_UNLIKELY(!node->own))
        node->own = pclk_node_intern_by_id(nodes, PCLK_NODE_PHASE_OWN, phase, node->name);
    return node->own;
}

uint32_t pclk_nodes_get_count(const pclk_nodes *nodes)
{
    return nodes->node_count;
}

static pclk_name_id symbolize_function(pclk_nodes *nodes, const pclk_node *node)
{
    const uintptr_t address = (uintptr_t)(node->key & ((UINT64_C(1) << 48) - 1));
    const void *function = (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
    const pclk_symbolizer symbolizer = nodes->symbolizer;
    char name[PCLK_MAX_NAME_LENGTH + 1];
    if (!symbolizer || !symbolizer(function, name, sizeof name))
        snprintf(name, sizeof name, "%p", function);
    return pclk_name_intern(nodes, name, sizeof name);
}

const char *pclk_node_get_name(pclk_nodes *nodes, pclk_node_id node)
{
    pclk_node *entry = &nodes->nodes[node];
    if (node && !entry->name)
        entry->name = symbolize_function(nodes, entry);
    return node && !entry->name ? "(unnamed)" : pclk_name_get_text(nodes, entry->name);
}

static pclk_node_id get_path_parent(const pclk_nodes *nodes, pclk_node_id node)
{
    const pclk_node_id parent = pclk_node_get_parent(nodes, node);
    const pclk_node_kind kind = pclk_node_get_kind(nodes, parent);
    return kind == PCLK_NODE_THREAD || kind == PCLK_NODE_PLUGIN_KIND ? 0 : parent;
}

size_t pclk_node_format_path(pclk_nodes *nodes, pclk_node_id node, char *path, size_t size)
{
    size_t length = 0;
    for (pclk_node_id part = node; part; part = get_path_parent(nodes, part))
        length += strlen(pclk_node_get_name(nodes, part)) + (part != node);
    if (size == 0)
        return length;

    /* Filled in from the end, since a node knows only its parent. */
    size_t end = length;
    for (pclk_node_id part = node; part; part = get_path_parent(nodes, part)) {
        const char *name = pclk_node_get_name(nodes, part);
        const size_t begin = end - strlen(name);
        if (begin < size)
            memcpy(path + begin, name, PCLK_MIN(end, size) - begin);
        if (begin > 0 && begin - 1 < size)
            path[begin - 1] = '/';
        end = begin - 1;
    }
    path[truncate_utf8_length(path, length, size - 1)] = '\0';
    return length;
}
