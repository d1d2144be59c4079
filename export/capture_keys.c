#include "export/capture_keys.h"

#include "export/json.h"
#include "os/os.h"

#include <string.h>

constexpr int MAX_PATH_LENGTH = 64; /* keys are repeated in every frame */
constexpr int MAX_STEM_LENGTH = 48;
constexpr int KEY_SIZE = MAX_PATH_LENGTH + 1;

/* Fills `buffer` from its end. NULL when the path is too long. */
static const char *format_short_path(pclk_nodes *nodes, pclk_node_id node, char buffer[KEY_SIZE])
{
    if (pclk_node_get_kind(nodes, node) == PCLK_NODE_PHASE_OWN && pclk_node_get_parent(nodes, node))
        node = pclk_node_get_parent(nodes, node);
    char *first = buffer + KEY_SIZE;
    for (char separator = '\0'; node; node = pclk_node_get_parent(nodes, node), separator = '/') {
        const char *name = pclk_node_get_name(nodes, node);
        const size_t length = strlen(name);
        if (length + 1 > (size_t)(first - buffer))
            return nullptr;
        first -= length + 1;
        memcpy(first, name, length + 1);
        first[length] = separator;
    }
    return first < buffer + KEY_SIZE ? first : nullptr;
}

/* Ignores case, as DuckDB's field names do. Equal hashes count as equal keys: at worst, a key gets
 * a number that it did not need. */
static pclk_hash_key hash_key(pclk_node_kind kind, const char *key)
{
    uint64_t hash = 0;
    for (; *key; key++)
        hash = pclk_hash_combine(hash, (uint8_t)(*key >= 'A' && *key <= 'Z' ? *key | 0x20 : *key));
    return (pclk_hash_key){hash, kind};
}

static const char *choose_key(const pclk_capture_keys *keys, pclk_node_id node,
                              char buffer[KEY_SIZE])
{
    const pclk_node_kind kind = pclk_node_get_kind(keys->nodes, node);
    const char *key = format_short_path(keys->nodes, node, buffer);
    for (unsigned number = node; !key || pclk_hash_map_find(&keys->used, hash_key(kind, key));
         number++) {
        char stem[MAX_STEM_LENGTH + 1];
        pclk_copy_text(stem, sizeof stem, pclk_node_get_name(keys->nodes, node));
        pclk_format(buffer, KEY_SIZE, "%s#%u", stem, number);
        key = buffer;
    }
    return key;
}

static bool write_node_line(pclk_capture_keys *keys, pclk_node_id node, pclk_text *text)
{
    const pclk_node_kind kind = pclk_node_get_kind(keys->nodes, node);
    char buffer[KEY_SIZE];
    const char *key = choose_key(keys, node, buffer);
    const size_t offset = keys->quoted.length;
    pclk_json_string(&(pclk_json){.text = &keys->quoted}, nullptr, key);
    if (keys->quoted.failed ||
        !pclk_hash_map_insert(&keys->used, hash_key(kind, key), &keys->by_node[node])) {
        text->failed = true;
        return false;
    }
    keys->by_node[node] = (pclk_capture_key){.offset = (uint32_t)offset,
                                             .length = (uint16_t)(keys->quoted.length - offset)};

    pclk_json json = {.text = text};
    pclk_json_begin_object(&json, nullptr);
    pclk_json_string(&json, "type", "node");
    pclk_json_uint(&json, "node", node);
    pclk_json_string(&json, "kind", pclk_get_kind_name(kind));
    if (pclk_node_get_parent(keys->nodes, node))
        pclk_json_uint(&json, "parent", pclk_node_get_parent(keys->nodes, node));
    pclk_json_string(&json, "name", pclk_node_get_name(keys->nodes, node));
    pclk_json_string(&json, "key", key);
    pclk_json_end_object(&json);
    pclk_json_end_line(&json);
    return true;
}

bool pclk_define_key(pclk_capture_keys *keys, pclk_node_id node, pclk_text *text)
{
    if (pclk_node_get_kind(keys->nodes, node) == PCLK_NODE_NONE)
        return false;
    while (!keys->by_node[node].length) {
        pclk_node_id top_undefined = node;
        for (pclk_node_id ancestor = pclk_node_get_parent(keys->nodes, node);
             ancestor && !keys->by_node[ancestor].length;
             ancestor = pclk_node_get_parent(keys->nodes, ancestor))
            top_undefined = ancestor;
        if (!write_node_line(keys, top_undefined, text))
            return false;
    }
    return true;
}

void pclk_define_new_keys(pclk_capture_keys *keys, pclk_text *text)
{
    for (const uint32_t count = pclk_nodes_get_count(keys->nodes); keys->next_node < count;
         keys->next_node++)
        pclk_define_key(keys, (pclk_node_id)keys->next_node, text);
}
