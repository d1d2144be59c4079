#include "util/hash_map.h"

#include <stdlib.h>

constexpr size_t INITIAL_CAPACITY = 16;

static size_t get_home_index(const pclk_hash_map *map, pclk_hash_key key)
{
    return (size_t)(pclk_hash_combine(key.kind, key.id) >> 32) & (map->capacity - 1);
}

static void store_entry(pclk_hash_map *map, pclk_hash_entry entry)
{
    size_t index = get_home_index(map, entry.key);
    while (map->entries[index].value)
        index = (index + 1) & (map->capacity - 1);
    map->entries[index] = entry;
    map->count++;
}

bool pclk_hash_map_insert(pclk_hash_map *map, pclk_hash_key key, void *value)
{
    if (map->count >= map->capacity / 2) {
        pclk_hash_map grown = {.capacity = map->capacity ? 2 * map->capacity : INITIAL_CAPACITY};
        grown.entries = calloc(grown.capacity, sizeof *grown.entries);
        if (!grown.entries)
            return false;
        for (size_t i = 0; i < map->capacity; i++) {
            if (map->entries[i].value)
                store_entry(&grown, map->entries[i]);
        }
        free(map->entries);
        *map = grown;
    }
    store_entry(map, (pclk_hash_entry){key, value});
    return true;
}

static pclk_hash_entry *find_entry(const pclk_hash_map *map, pclk_hash_key key)
{
    for (size_t index = get_home_index(map, key); map->count && map->entries[index].value;
         index = (index + 1) & (map->capacity - 1)) {
        if (map->entries[index].key.id == key.id && map->entries[index].key.kind == key.kind)
            return &map->entries[index];
    }
    return nullptr;
}

void *pclk_hash_map_find(const pclk_hash_map *map, pclk_hash_key key)
{
    const pclk_hash_entry *entry = find_entry(map, key);
    return entry ? entry->value : nullptr;
}

void *pclk_hash_map_remove(pclk_hash_map *map, pclk_hash_key key)
{
    const pclk_hash_entry *entry = find_entry(map, key);
    if (!entry)
        return nullptr;
    void *value = entry->value;
    /* Backward-shift deletion: a later entry fills the gap if its probe sequence crosses it. */
    const size_t mask = map->capacity - 1;
    size_t gap = (size_t)(entry - map->entries);
    for (size_t index = (gap + 1) & mask; map->entries[index].value; index = (index + 1) & mask) {
        const size_t distance = (index - get_home_index(map, map->entries[index].key)) & mask;
        if (distance >= ((index - gap) & mask)) {
            map->entries[gap] = map->entries[index];
            gap = index;
        }
    }
    map->entries[gap].value = nullptr;
    map->count--;
    return value;
}

void pclk_hash_index_init(pclk_hash_index *index, _Atomic uint16_t *slots, uint32_t slot_count)
{
    *index = (pclk_hash_index){.slots = slots, .slot_mask = slot_count - 1};
}

uint16_t pclk_hash_index_insert(pclk_hash_index *index, uint64_t hash, uint16_t id,
                                pclk_hash_matcher *matches, const void *query)
{
    for (uint32_t distance = 0; distance <= index->slot_mask; distance++) {
        /* Raised first, so that a search can reach the slot as soon as it is written. */
        uint32_t limit = index->max_probe_distance;
        while (limit < distance &&
               !atomic_compare_exchange_weak(&index->max_probe_distance, &limit, distance)) {
        }
        _Atomic uint16_t *slot = pclk_hash_index_get_slot(index, hash, distance);
        uint16_t current = *slot;
        while (!current || current == PCLK_HASH_INDEX_TOMBSTONE) {
            if (atomic_compare_exchange_weak(slot, &current, id))
                return id;
        }
        if (matches && matches(query, current))
            return current;
    }
    return 0;
}

void pclk_hash_index_remove(pclk_hash_index *index, uint64_t hash, uint16_t id)
{
    for (uint32_t distance = 0; distance <= index->max_probe_distance; distance++) {
        _Atomic uint16_t *slot = pclk_hash_index_get_slot(index, hash, distance);
        uint16_t expected = id;
        if (*slot == id &&
            atomic_compare_exchange_strong(slot, &expected, PCLK_HASH_INDEX_TOMBSTONE))
            return;
    }
}
