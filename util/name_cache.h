/* A fixed-size, set-associative cache from a 64-bit hash to a non-zero 16-bit name or node ID. It
 * may evict any entry, and compares only the upper 48 bits of a key. Lock-free; never allocates.
 *
 * Start a key with pclk_name_cache_make_key, and add further inputs with pclk_hash_combine. */
#ifndef PCLK_UTIL_NAME_CACHE_H
#define PCLK_UTIL_NAME_CACHE_H

#include "util/hash.h"

#include <stdatomic.h>

/* A set has 64 bytes. In a direct-mapped cache, a few dozen passes would be enough for
 * some to evict each other on every frame. */
constexpr int PCLK_NAME_CACHE_SET_BITS = 7;
constexpr int PCLK_NAME_CACHE_WAYS = 8;

/* All zeros is empty. Any alignment that malloc provides is sufficient. */
typedef struct pclk_name_cache {
    /* An entry is the upper 48 bits of a key and then an ID. Each set has its newest first. */
    _Atomic uint64_t sets[1 << PCLK_NAME_CACHE_SET_BITS][PCLK_NAME_CACHE_WAYS];
    _Atomic uint64_t generation;
} pclk_name_cache;

static inline uint64_t pclk_name_cache_make_key(const pclk_name_cache *cache, uint64_t value)
{
    const uint64_t generation = atomic_load_explicit(&cache->generation, memory_order_acquire);
    return pclk_hash_combine((generation + 1) * UINT64_C(0x94d049bb133111eb), value);
}

/* Keys that are made after this call match no earlier entry. */
static inline void pclk_name_cache_invalidate(pclk_name_cache *cache)
{
    cache->generation++;
}

/* Returns the ID most recently inserted for `key`, or 0 on a miss. While another thread inserts, it
 * may miss or return an older ID for the same key. */
static inline uint16_t pclk_name_cache_find(const pclk_name_cache *cache, uint64_t key)
{
    const _Atomic uint64_t *set = cache->sets[key >> (64 - PCLK_NAME_CACHE_SET_BITS)];
    for (int way = 0; way < PCLK_NAME_CACHE_WAYS; way++) {
        const uint64_t entry = atomic_load_explicit(&set[way], memory_order_acquire);
        if ((entry ^ key) <= UINT16_MAX)
            return (uint16_t)entry;
    }
    return 0;
}

static inline void pclk_name_cache_insert(pclk_name_cache *cache, uint64_t key, uint16_t id)
{
    _Atomic uint64_t *set = cache->sets[key >> (64 - PCLK_NAME_CACHE_SET_BITS)];
    uint64_t entry = (key & ~(uint64_t)UINT16_MAX) | id;
    for (int way = 0; way < PCLK_NAME_CACHE_WAYS && entry; way++)
        entry = atomic_exchange(&set[way], entry);
}

#endif
