#include "util/array.h"

#include <stdckdint.h>
#include <string.h>

constexpr size_t MIN_GROWTH = 4;

bool pclk_array_grow(void *items_address, size_t *capacity, size_t item_size, size_t count,
                     size_t extra_count)
{
    const size_t geometric_growth = count > MIN_GROWTH ? count : MIN_GROWTH;
    const size_t growth = extra_count > geometric_growth ? extra_count : geometric_growth;
    size_t new_capacity, size;
    if (ckd_add(&new_capacity, count, growth) || ckd_mul(&size, new_capacity, item_size))
        return false;
    void *items; /* copied, because the member's own type is not void * */
    memcpy((void *)&items, items_address, sizeof items);
    void *grown = realloc(items, size);
    if (!grown)
        return false;
    memcpy(items_address, (void *)&grown, sizeof grown);
    *capacity = new_capacity;
    return true;
}
