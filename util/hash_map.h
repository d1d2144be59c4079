/* Open-addressed hash tables with linear probing. pclk_hash_map grows and needs the caller's lock;
 * pclk_hash_index is the fixed-size, lock-free form for the frame path. */
#ifndef PCLK_UTIL_HASH_MAP_H
#define PCLK_UTIL_HASH_MAP_H

#include "util/hash.h"

#include <stdatomic.h>

/* --- Growable map from a key to a non-null pointer. Not thread-safe. --- */

typedef struct pclk_hash_key {
    uint64_t id;
    uint32_t kind; /* separates ID spaces in one map; 0 if there is only one */
} pclk_hash_key;

typedef struct pclk_hash_entry {
    pclk_hash_key key;
    void *value; /* NULL in an unused entry */
} pclk_hash_entry;

/* All zeros is empty. To iterate, visit each of the `capacity` entries that has a value. The owner
 * frees `entries`. */
typedef struct pclk_hash_map {
    pclk_hash_entry *entries;
    size_t count, capacity;
} pclk_hash_map;

/* Adds an entry, even if `key` already has one. Returns false when out of memory. */
bool pclk_hash_map_insert(pclk_hash_map *map, pclk_hash_key key, void *value);
/* Returns the value of one entry for `key`, or NULL. */
void *pclk_hash_map_find(const pclk_hash_map *map, pclk_hash_key key);
/* Removes the entry that pclk_hash_map_find would find, and returns its value or NULL. */
void *pclk_hash_map_remove(pclk_hash_map *map, pclk_hash_key key);

/* --- Fixed-size index of the caller's records, by ID. Lock-free; never allocates. ---
 *
 * IDs are 1 to 65534. The records hold the keys. Whatever was written to a record before its
 * insertion is visible to a thread that finds it. If IDs are removed and reused concurrently,
 * `matches` must read the record's key atomically. */

constexpr uint16_t PCLK_HASH_INDEX_TOMBSTONE = UINT16_MAX;

typedef struct pclk_hash_index {
    _Atomic uint16_t *slots;
    uint32_t slot_mask;
    _Atomic uint32_t max_probe_distance; /* bounds a search through tombstones */
} pclk_hash_index;

/* Returns whether record `id` has the key that `query` describes. */
typedef bool pclk_hash_matcher(const void *query, uint16_t id);

/* `slots` is zeroed. `slot_count` is a power of two, and should be twice the number of records. */
void pclk_hash_index_init(pclk_hash_index *index, _Atomic uint16_t *slots, uint32_t slot_count);

/* The upper bits of `hash` select the slot, so it should be a result of pclk_hash_combine. */
static inline _Atomic uint16_t *pclk_hash_index_get_slot(const pclk_hash_index *index,
                                                         uint64_t hash, uint32_t distance)
{
    return &index->slots[((uint32_t)(hash >> 40) + distance) & index->slot_mask];
}

/* Returns the ID of the matching record, or 0. */
static inline uint16_t pclk_hash_index_find(const pclk_hash_index *index, uint64_t hash,
                                            pclk_hash_matcher *matches, const void *query)
{
    for (uint32_t distance = 0;; distance++) {
        const uint16_t id = atomic_load_explicit(pclk_hash_index_get_slot(index, hash, distance),
                                                 memory_order_acquire);
        if (!id || (id != PCLK_HASH_INDEX_TOMBSTONE && matches(query, id)))
            return id;
        if (distance >= index->max_probe_distance)
            return 0;
    }
}

/* Inserts `id` after pclk_hash_index_find has failed. Returns `id`, or 0 if every slot is in use.
 * If threads race to insert one key into an index without removals, all get the winner's ID.
 * `matches` may be NULL if no other thread can be inserting the same key. */
uint16_t pclk_hash_index_insert(pclk_hash_index *index, uint64_t hash, uint16_t id,
                                pclk_hash_matcher *matches, const void *query);

/* Removes `id`, which was inserted with `hash`. Does nothing if it is absent. */
void pclk_hash_index_remove(pclk_hash_index *index, uint64_t hash, uint16_t id);

#endif
