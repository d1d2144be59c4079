/* The table of phases, passes, scopes, counters, tags and other named entities. A node is a name of
 * some kind under a parent, and frames refer to it by ID.
 *
 * Nodes are never removed. Lookup and insertion are lock-free and never allocate. Thread-safe. */
#ifndef PCLK_MODEL_NODES_H
#define PCLK_MODEL_NODES_H

#include "model/diagnostics.h"
#include "util/hash_map.h"

#include <passclock/passclock.h>

constexpr int PCLK_MAX_NODES = 16384;
constexpr int PCLK_MAX_NAMES = 16384;
constexpr int PCLK_MAX_NAME_LENGTH = 255; /* bytes; longer names are truncated, with a diagnostic */
constexpr int PCLK_NAME_ARENA_BYTES = 1 << 20;

/* 0 is "none", and the parent of top-level nodes. A parent's id is below its children's. */
typedef uint16_t pclk_node_id;
typedef uint16_t pclk_name_id;

typedef enum pclk_node_kind : uint8_t {
    PCLK_NODE_NONE = 0,
    PCLK_NODE_PHASE,        /* ns, inclusive; always top-level, since nesting varies */
    PCLK_NODE_PHASE_OWN,    /* ns; child of a phase: its time outside nested phases */
    PCLK_NODE_PASS,         /* ns; top-level or child of a pass */
    PCLK_NODE_PASS_STAT,    /* a count; child of a pass */
    PCLK_NODE_QUEUE,        /* ns that one GPU queue was busy */
    PCLK_NODE_SCOPE,        /* ns; top-level or child of a scope, thread or plugin */
    PCLK_NODE_PLUGIN,       /* ns; child of a plugin kind */
    PCLK_NODE_FUNCTION,     /* ns; top-level or child of a function or thread */
    PCLK_NODE_COUNTER,      /* a count, its children's included */
    PCLK_NODE_GAUGE,        /* a level, its children's included */
    PCLK_NODE_THREAD_CPU,   /* ns of CPU time that a thread used; top-level */
    PCLK_NODE_THREAD_STATE, /* ns; child of THREAD_CPU; see model/thread_states.h */
    PCLK_NODE_THREAD,       /* these three are labels and have no samples */
    PCLK_NODE_PLUGIN_KIND,
    PCLK_NODE_TAG,
    PCLK_NODE_SHADER,      /* ns, with draws as calls; child of a pass; see model/shader_names.h */
    PCLK_NODE_SHADER_STAT, /* a count; child of a shader */
    PCLK_NODE_KIND_COUNT
} pclk_node_kind;

/* A capture's frame stores its samples in objects of "key": value, up to three per node kind. */
typedef enum pclk_sample_part {
    PCLK_PART_VALUE,
    PCLK_PART_CALLS,   /* omitted when 1 */
    PCLK_PART_CPU_FED, /* omitted when false */
    PCLK_PART_COUNT
} pclk_sample_part;

typedef struct pclk_node_kind_info {
    const char *kind;                   /* the name in a capture */
    const char *parts[PCLK_PART_COUNT]; /* the objects' names; NULL for a part that it lacks */
    bool is_time;                       /* its samples are nanoseconds, not counts */
    pclk_list list;                     /* in a summary; PCLK_LIST_COUNT for none */
    uint32_t parent_mask;               /* 1 << kind for each valid parent; NONE is the top level */
} pclk_node_kind_info;

extern const pclk_node_kind_info pclk_node_kinds[PCLK_NODE_KIND_COUNT];

typedef struct pclk_node {
    uint64_t key; /* parent, kind and name; or parent and a function's address */
    _Atomic pclk_name_id name;
    pclk_node_id parent;
    _Atomic pclk_node_id own;    /* a phase's own-time child, created on first use */
    _Atomic pclk_node_kind kind; /* NONE until the node is in use */
} pclk_node;

typedef struct pclk_nodes {
    pclk_hash_index node_index, name_index;
    _Atomic uint16_t node_slots[2 * PCLK_MAX_NODES], name_slots[2 * PCLK_MAX_NAMES];
    pclk_diags *diags;
    _Atomic(pclk_symbolizer) symbolizer;
    _Atomic uint32_t node_count, name_count, arena_used;
    pclk_node nodes[PCLK_MAX_NODES];
    uint32_t name_offsets[PCLK_MAX_NAMES];
    char arena[PCLK_NAME_ARENA_BYTES];
} pclk_nodes;

/* The table starts with the built-in phases, whose ids are the PCLK_PHASE_ constants. `diags` may
 * be NULL. Returns NULL when out of memory. */
pclk_nodes *pclk_nodes_create(pclk_diags *diags);
void pclk_nodes_destroy(pclk_nodes *nodes);
/* Like pclk_nodes_create, in zeroed memory that the caller owns and does not move. */
void pclk_nodes_init(pclk_nodes *nodes, pclk_diags *diags);

/* These find or insert. They return 0, with a diagnostic, when the table is full. A NULL or empty
 * name becomes "(unnamed)". */
pclk_name_id pclk_name_intern(pclk_nodes *nodes, const char *name, size_t length);
pclk_node_id pclk_node_intern_by_id(pclk_nodes *nodes, pclk_node_kind kind, pclk_node_id parent,
                                    pclk_name_id name);
pclk_node_id pclk_node_intern(pclk_nodes *nodes, pclk_node_kind kind, pclk_node_id parent,
                              const char *name);
/* "a/b" is b under a. */
pclk_node_id pclk_node_intern_path(pclk_nodes *nodes, pclk_node_kind kind, const char *path);
pclk_node_id pclk_node_intern_function(pclk_nodes *nodes, pclk_node_id parent,
                                       const void *function);

/* The child that holds a phase's own time. */
pclk_node_id pclk_node_intern_own_time(pclk_nodes *nodes, pclk_node_id phase);

/* One past the highest id. An id below it may be unused: its kind is then NONE. */
uint32_t pclk_nodes_get_count(const pclk_nodes *nodes);

static inline pclk_node_kind pclk_node_get_kind(const pclk_nodes *nodes, pclk_node_id node)
{
    if (node >= PCLK_MAX_NODES)
        return PCLK_NODE_NONE;
    return atomic_load_explicit(&nodes->nodes[node].kind, memory_order_acquire);
}

static inline pclk_node_id pclk_node_get_parent(const pclk_nodes *nodes, pclk_node_id node)
{
    return nodes->nodes[node].parent;
}

/* Not valid for a function's node, which is named lazily. */
static inline pclk_name_id pclk_node_get_name_id(const pclk_nodes *nodes, pclk_node_id node)
{
    return atomic_load_explicit(&nodes->nodes[node].name, memory_order_relaxed);
}

static inline const char *pclk_name_get_text(const pclk_nodes *nodes, pclk_name_id name)
{
    return nodes->arena + nodes->name_offsets[name];
}

/* Returns a string that is valid as long as the table; "" for node 0. The first call for a function
 * resolves its symbol, which is too slow for the frame path. */
const char *pclk_node_get_name(pclk_nodes *nodes, pclk_node_id node);

/* Writes a path such as "update/physics", without thread and plugin-kind labels. Like snprintf, it
 * truncates to `size` and returns the untruncated length. */
size_t pclk_node_format_path(pclk_nodes *nodes, pclk_node_id node, char *path, size_t size);

/* Copies what fits of `text` without splitting a UTF-8 character. False if it was truncated. */
bool pclk_copy_text(char *copy, size_t size, const char *text);

static inline bool pclk_node_kind_is_time(pclk_node_kind kind)
{
    return pclk_node_kinds[kind].is_time;
}

static inline bool pclk_node_kind_is_gpu(pclk_node_kind kind)
{
    return kind == PCLK_NODE_PASS || kind == PCLK_NODE_PASS_STAT || kind == PCLK_NODE_QUEUE ||
           kind == PCLK_NODE_SHADER || kind == PCLK_NODE_SHADER_STAT;
}

/* Whether the thread monitor, and not an accumulator, produces the kind's samples. */
static inline bool pclk_node_kind_is_monitored(pclk_node_kind kind)
{
    return kind == PCLK_NODE_THREAD_CPU || kind == PCLK_NODE_THREAD_STATE;
}

static inline const char *pclk_get_kind_name(pclk_node_kind kind)
{
    return pclk_node_kinds[kind].kind;
}

/* --- Fast-path lookup: only the first probe, with 0 for a miss --- */

static inline uint64_t pclk_node_make_key(pclk_node_kind kind, pclk_node_id parent,
                                          pclk_name_id name)
{
    return (uint64_t)parent << 48 | (uint64_t)kind << 16 | name;
}

static inline uint64_t pclk_function_make_key(pclk_node_id parent, const void *function)
{
    return UINT64_C(1) << 63 | (uint64_t)parent << 48 | (uint64_t)(uintptr_t)function;
}

static inline pclk_node_id pclk_node_peek(const pclk_nodes *nodes, uint64_t key)
{
    const pclk_node_id node = atomic_load_explicit(
        pclk_hash_index_get_slot(&nodes->node_index, pclk_hash_combine(0, key), 0),
        memory_order_acquire);
    return nodes->nodes[node].key == key ? node : 0;
}

#endif
