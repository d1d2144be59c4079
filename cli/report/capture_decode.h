/* Decodes and validates the values on a capture's lines. The file is untrusted input.
 *
 * On failure, each function stores a message in the decoder and returns false. */
#ifndef PCLK_CLI_REPORT_CAPTURE_DECODE_H
#define PCLK_CLI_REPORT_CAPTURE_DECODE_H

#include "cli/report/json_line.h"
#include "export/json.h"
#include "util/hash.h"

/* 36 years: small enough that adding a few times cannot overflow int64_t. */
constexpr int64_t DECODE_MAX_NS = INT64_C(1) << 60;

constexpr int DECODE_MAX_FILE_NODES = 1 << 16;

/* A node, indexed by its number in the file. */
typedef struct file_node {
    bool defined;
    pclk_node_kind kind;
    uint16_t depth;
    pclk_node_id node; /* 0 for a kind that this version does not know */
    uint32_t path_length;
} file_node;

/* The result of searching `fields` for a key; `field` is the terminator if there is no match. */
typedef struct field_cache_entry {
    uint64_t key_hash;
    const pclk_field *fields, *field;
} field_cache_entry;

constexpr int DECODE_FIELD_CACHE_BITS = 10;

/* Zero-initialise it and set `nodes`. The owner frees `keys.entries`. */
typedef struct capture_decoder {
    pclk_nodes *nodes;
    char error[256];
    pclk_hash_map keys; /* from the kind and the 64-bit hash of a key to a file_node */
    uint64_t path_bytes;
    field_cache_entry field_cache[1 << DECODE_FIELD_CACHE_BITS];
    file_node file_nodes[DECODE_MAX_FILE_NODES];
} capture_decoder;

/* Hashes eight bytes at a time, since every key of every frame is hashed. */
static inline uint64_t decode_hash_key(json_string key)
{
    uint64_t hash = pclk_hash_combine(0, key.length), word = 0;
    if (key.length < sizeof word) {
        for (size_t i = 0; i < key.length; i++)
            word = word << 8 | (unsigned char)key.bytes[i];
        return pclk_hash_combine(hash, word);
    }
    for (size_t offset = 0; offset + sizeof word < key.length; offset += sizeof word) {
        memcpy(&word, key.bytes + offset, sizeof word);
        hash = pclk_hash_combine(hash, word);
    }
    memcpy(&word, key.bytes + key.length - sizeof word, sizeof word);
    return pclk_hash_combine(hash, word);
}

PCLK_PRINTF(2, 3) bool decode_fail(capture_decoder *decoder, const char *format, ...);

bool decode_type(capture_decoder *decoder, const json_value *value, json_type type);
/* The error path of decode_integer. */
bool decode_fail_integer(capture_decoder *decoder, const json_value *value, int64_t min,
                         int64_t max);

static inline bool decode_integer(capture_decoder *decoder, const json_value *value, int64_t min,
                                  int64_t max, int64_t *integer)
{
    if (value->type != JSON_INTEGER || value->integer < min || value->integer > max)
        return decode_fail_integer(decoder, value, min, max);
    *integer = value->integer;
    return true;
}

/* Truncates to `size`, as the recorder does. */
bool decode_text(capture_decoder *decoder, const json_value *value, char *text, size_t size);
/* Sets the members of `record` that `object` has, and ignores names that it does not know. */
bool decode_fields(capture_decoder *decoder, const json_value *object, const pclk_field *fields,
                   void *record);

/* `hitch` must be zeroed. */
bool decode_hitch_line(capture_decoder *decoder, const json_value *line, pclk_hitch *hitch);

/* Adds the node that a "node" line defines. */
bool decode_node_line(capture_decoder *decoder, const json_value *line);
/* Finds or adds a node. */
bool decode_add_node(capture_decoder *decoder, pclk_node_kind kind, pclk_node_id parent,
                     const char *name, pclk_node_id *node);
/* `number` NULL or 0, or the number of a node of unknown kind, gives node 0. */
bool decode_node_number(capture_decoder *decoder, const json_value *number, pclk_node_id *node);
bool decode_node_key(capture_decoder *decoder, pclk_node_kind kind, json_string key,
                     pclk_node_id *node);

#endif
