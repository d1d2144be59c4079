#include "inject/vulkan/table.h"

#include "api/graphics.h"

#include <stdlib.h>
#include <string.h>

void *layer_table_insert(layer_table *table, pclk_hash_key key, const void *record, size_t size)
{
    void *copy = malloc(size);
    pclk_mutex_lock(&table->lock);
    const bool is_inserted =
        copy && pclk_hash_map_insert(&table->map, key, memcpy(copy, record, size));
    pclk_mutex_unlock(&table->lock);
    if (is_inserted)
        return copy;
    free(copy);
    pclk_diag_report(pclk_instance_get_diags(), PCLK_DIAG_OUT_OF_MEMORY, "in the Vulkan layer");
    return nullptr;
}

void *layer_table_find(layer_table *table, pclk_hash_key key)
{
    pclk_mutex_lock(&table->lock);
    void *record = pclk_hash_map_find(&table->map, key);
    pclk_mutex_unlock(&table->lock);
    return record;
}

bool layer_table_remove(layer_table *table, pclk_hash_key key)
{
    pclk_mutex_lock(&table->lock);
    void *record = pclk_hash_map_remove(&table->map, key);
    pclk_mutex_unlock(&table->lock);
    const bool was_found = record != nullptr;
    free(record);
    return was_found;
}

void layer_table_clear(layer_table *table)
{
    for (size_t i = 0; i < table->map.capacity; i++)
        free(table->map.entries[i].value);
    free(table->map.entries);
    *table = (layer_table){};
}
