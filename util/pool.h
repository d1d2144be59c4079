/* A lock-free allocator of indices below a capacity. The free list is LIFO, so only the needed
 * prefix of the indexed arrays is touched. Thread-safe. */
#ifndef PCLK_UTIL_POOL_H
#define PCLK_UTIL_POOL_H

#include <stdatomic.h>
#include <stdint.h>

constexpr int PCLK_POOL_NONE = UINT16_MAX;

typedef struct pclk_pool {
    _Atomic uint64_t top; /* the free list's head in the low 16 bits, and an ABA counter above */
    _Atomic uint32_t high_water_mark; /* the lowest index that was never allocated */
    uint32_t capacity;
    _Atomic uint16_t *next_free; /* the free list's links, one for each index */
} pclk_pool;

void pclk_pool_init(pclk_pool *pool, _Atomic uint16_t *links, uint32_t capacity);
/* Returns PCLK_POOL_NONE when every index is in use. */
uint16_t pclk_pool_acquire(pclk_pool *pool);
void pclk_pool_release(pclk_pool *pool, uint16_t index);

#endif
