/* A typed growable array. The macros evaluate `array` more than once. Not thread-safe.
 *
 *     PCLK_ARRAY(double) values = {};
 *     if (!pclk_array_append(&values, 1.5))
 *         return false;
 *     free(values.items);
 */
#ifndef PCLK_UTIL_ARRAY_H
#define PCLK_UTIL_ARRAY_H

#include <stdlib.h>

/* All zeros is empty. The owner frees `items`, and may lower `count`. Use a typedef to pass an
 * array to a function. */
#define PCLK_ARRAY(type)        \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Ensures capacity for `extra_count` more items, which may move them. Returns false, with the
 * array unchanged, when out of memory. */
#define pclk_array_reserve(array, extra_count)                                            \
    ((extra_count) <= (array)->capacity - (array)->count ||                               \
     pclk_array_grow((void *)&(array)->items, &(array)->capacity, sizeof *(array)->items, \
                     (array)->count, (extra_count)))

/* Appends a value, which may be a compound literal and must not use this array. Returns false,
 * with the array unchanged, when out of memory. */
#define pclk_array_append(array, ...) \
    (pclk_array_reserve(array, 1U) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

/* The slow path of pclk_array_reserve. `items_address` is the address of the `items` member. */
bool pclk_array_grow(void *items_address, size_t *capacity, size_t item_size, size_t count,
                     size_t extra_count);

#endif
