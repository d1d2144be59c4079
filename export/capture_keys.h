/* Assigns each node the key by which a capture's frames refer to it, and writes its "node" line.
 *
 * A key is the node's path, such as "worker/update/physics". If that is too long, or another node
 * of the same kind has it, the key is the name and a number, such as "physics#41". */
#ifndef PCLK_EXPORT_CAPTURE_KEYS_H
#define PCLK_EXPORT_CAPTURE_KEYS_H

#include "model/nodes.h"
#include "util/string_buffer.h"

typedef struct pclk_capture_key {
    uint32_t offset;
    uint16_t length; /* 0: not defined yet */
} pclk_capture_key;

/* Zero-initialise it and set `nodes`. The owner frees `quoted` and `used.entries`. */
typedef struct pclk_capture_keys {
    pclk_nodes *nodes;
    pclk_text quoted;   /* every key, as a JSON string */
    uint32_t next_node; /* IDs below this have been scanned */
    pclk_hash_map used; /* from a key's hash and kind to an element of `by_node` */
    pclk_capture_key by_node[PCLK_MAX_NODES];
} pclk_capture_keys;

/* Adds the lines for a node and its parents, if they have none yet. False when the node is not in
 * use, or memory has run out. */
bool pclk_define_key(pclk_capture_keys *keys, pclk_node_id node, pclk_text *text);

/* Defines the nodes added since the last call, so that they keep their order, and those that never
 * run are known too. */
void pclk_define_new_keys(pclk_capture_keys *keys, pclk_text *text);

#endif
