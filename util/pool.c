#include "util/pool.h"

void pclk_pool_init(pclk_pool *pool, _Atomic uint16_t *links, uint32_t capacity)
{
    atomic_init(&pool->top, PCLK_POOL_NONE);
    atomic_init(&pool->high_water_mark, 0);
    pool->capacity = capacity;
    pool->next_free = links;
}

static bool replace_top(pclk_pool *pool, uint64_t top, uint16_t index)
{
    return atomic_compare_exchange_weak(&pool->top, &top, ((top | UINT16_MAX) + 1) | index);
}

uint16_t pclk_pool_acquire(pclk_pool *pool)
{
    for (;;) {
        const uint64_t top = atomic_load(&pool->top);
        const uint16_t index = (uint16_t)top;
        if (index == PCLK_POOL_NONE)
            break;
        if (replace_top(pool, top,
                        atomic_load_explicit(&pool->next_free[index], memory_order_relaxed)))
            return index;
    }
    uint32_t high_water_mark = atomic_load(&pool->high_water_mark);
    while (high_water_mark < pool->capacity) {
        if (atomic_compare_exchange_weak(&pool->high_water_mark, &high_water_mark,
                                         high_water_mark + 1))
            return (uint16_t)high_water_mark;
    }
    return PCLK_POOL_NONE;
}

void pclk_pool_release(pclk_pool *pool, uint16_t index)
{
    uint64_t top;
    do {
        top = atomic_load(&pool->top);
        atomic_store_explicit(&pool->next_free[index], (uint16_t)top, memory_order_relaxed);
    } while (!replace_top(pool, top, index));
}
