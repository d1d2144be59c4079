/* A locked map from a Vulkan handle to the layer's record of the object. Threads: any. */
#ifndef PCLK_INJECT_VULKAN_TABLE_H
#define PCLK_INJECT_VULKAN_TABLE_H

#include "os/os.h"
#include "util/hash_map.h"

#include <vulkan/vulkan_core.h>

/* A non-dispatchable handle is a pointer in 64-bit builds, and otherwise an integer. */
#if VK_USE_64_BIT_PTR_DEFINES
#define LAYER_ID(handle) ((uint64_t)(uintptr_t)(handle))
#else
#define LAYER_ID(handle) ((uint64_t)(handle))
#endif
#define LAYER_KEY(type, handle) ((pclk_hash_key){LAYER_ID(handle), VK_OBJECT_TYPE_##type})

/* All zeros is empty. A record lives as long as its object, so Vulkan's lifetime rules keep it
 * valid after a lookup. Following a reference from one record to another requires the lock. */
typedef struct layer_table {
    pclk_mutex lock;
    pclk_hash_map map;
} layer_table;

/* Inserts and returns a copy of `record`. Returns NULL, with a diagnostic, when out of memory. A
 * driver may return one handle for equal objects; each of them then has a record. */
void *layer_table_insert(layer_table *table, pclk_hash_key key, const void *record, size_t size);

/* Returns NULL if `key` has no record. */
void *layer_table_find(layer_table *table, pclk_hash_key key);

/* Frees one record of `key`. Returns false if there is none. */
bool layer_table_remove(layer_table *table, pclk_hash_key key);

void layer_table_clear(layer_table *table);

#endif
