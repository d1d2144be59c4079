#include "cli/report/capture_decode.h"

#include "os/os.h"

constexpr int MAX_KEY_LENGTH = 4096;
constexpr int MAX_DEPTH = 1024;
constexpr int MAX_PATH_BYTES = 64 << 20; /* in total, since a summary stores every path */

static pclk_hash_key hash_key(pclk_node_kind kind, json_string key)
{
    return (pclk_hash_key){decode_hash_key(key), kind};
}

bool decode_node_key(capture_decoder *decoder, pclk_node_kind kind, json_string key,
                     pclk_node_id *node)
{
    const file_node *entry = pclk_hash_map_find(&decoder->keys, hash_key(kind, key));
    *node = entry ? entry->node : 0;
    return entry || decode_fail(decoder, "no earlier node line defines the %s \"%.*s\"",
                                pclk_get_kind_name(kind), (int)PCLK_MIN(key.length, 64), key.bytes);
}

/* Entry 0 stands for the top level. */
static const file_node *find_defined_node(capture_decoder *decoder, const json_value *value)
{
    int64_t number = 0;
    if (value && !decode_integer(decoder, value, 0, DECODE_MAX_FILE_NODES - 1, &number))
        return nullptr;
    if (number == 0 || decoder->file_nodes[number].defined)
        return &decoder->file_nodes[number];
    decode_fail(decoder, "no earlier node line defines node %d", (int)number);
    return nullptr;
}

bool decode_node_number(capture_decoder *decoder, const json_value *number, pclk_node_id *node)
{
    const file_node *entry = find_defined_node(decoder, number);
    *node = entry ? entry->node : 0;
    return entry != nullptr;
}

bool decode_add_node(capture_decoder *decoder, pclk_node_kind kind, pclk_node_id parent,
                     const char *name, pclk_node_id *node)
{
    *node = pclk_node_intern(decoder->nodes, kind, parent, name);
    return *node || decode_fail(decoder, "there are too many names (the limit is %d, or %d KiB)",
                                PCLK_MAX_NODES, PCLK_NAME_ARENA_BYTES >> 10);
}

static pclk_node_kind parse_node_kind(json_string name)
{
    for (pclk_node_kind kind = PCLK_NODE_NONE + 1; kind < PCLK_NODE_KIND_COUNT; kind++) {
        if (json_string_equals(name, pclk_get_kind_name(kind)))
            return kind;
    }
    return PCLK_NODE_NONE;
}

static bool add_key(capture_decoder *decoder, uint16_t number, json_string key)
{
    file_node *entry = &decoder->file_nodes[number];
    if (key.length == 0 || key.length > MAX_KEY_LENGTH)
        return decode_fail(decoder, "\"key\" has %zu bytes; the range is 1 to %d", key.length,
                           MAX_KEY_LENGTH);
    const file_node *duplicate = pclk_hash_map_find(&decoder->keys, hash_key(entry->kind, key));
    if (duplicate)
        return decode_fail(decoder, "nodes %td and %d have the same key",
                           duplicate - decoder->file_nodes, number);
    return pclk_hash_map_insert(&decoder->keys, hash_key(entry->kind, key), entry) ||
           decode_fail(decoder, "out of memory");
}

static bool attach_node(capture_decoder *decoder, file_node *entry, const file_node *parent,
                        const char *name)
{
    if (!(pclk_node_kinds[entry->kind].parent_mask & 1U << parent->kind))
        return decode_fail(decoder, "a %s cannot be under %s%s", pclk_get_kind_name(entry->kind),
                           parent->kind ? "a " : "the top level",
                           parent->kind ? pclk_get_kind_name(parent->kind) : "");
    entry->depth = (uint16_t)(parent->depth + 1);
    entry->path_length = parent->path_length + (uint32_t)strlen(name) + 1;
    decoder->path_bytes += entry->path_length;
    if (entry->depth > MAX_DEPTH || decoder->path_bytes > MAX_PATH_BYTES)
        return decode_fail(decoder, "nodes exceed the limit of %d levels or %d MiB of paths",
                           MAX_DEPTH, MAX_PATH_BYTES >> 20);
    return decode_add_node(decoder, entry->kind, parent->node, name, &entry->node);
}

bool decode_node_line(capture_decoder *decoder, const json_value *line)
{
    const json_value *number_value = json_get_member(line, "node");
    const json_value *kind = json_get_member(line, "kind");
    const json_value *name_value = json_get_member(line, "name");
    const json_value *key = json_get_member(line, "key");
    if (!number_value || !kind || !name_value || !key)
        return decode_fail(decoder, "a node needs \"node\", \"kind\", \"name\" and \"key\"");

    int64_t number = 0;
    char name[PCLK_MAX_NAME_LENGTH + 1];
    const file_node *parent = find_defined_node(decoder, json_get_member(line, "parent"));
    if (!parent || !decode_integer(decoder, number_value, 1, DECODE_MAX_FILE_NODES - 1, &number) ||
        !decode_type(decoder, kind, JSON_STRING) || !decode_type(decoder, key, JSON_STRING) ||
        !decode_text(decoder, name_value, name, sizeof name))
        return false;

    file_node *entry = &decoder->file_nodes[number];
    if (entry->defined)
        return decode_fail(decoder, "node %d is defined twice", (int)number);
    entry->defined = true;
    entry->kind = parse_node_kind(kind->string);
    if (entry->kind == PCLK_NODE_NONE)
        return true;
    return add_key(decoder, (uint16_t)number, key->string) &&
           attach_node(decoder, entry, parent, name);
}
