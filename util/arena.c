#include "util/arena.h"

#include <stdint.h>
#include <stdlib.h>

constexpr int BLOCK_BYTES = 16384;

struct pclk_arena {
    pclk_arena *previous;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
};

void *pclk_arena_allocate(pclk_arena **arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        return nullptr;
    const size_t alignment = alignof(max_align_t);
    const size_t bytes = (count * size + alignment - 1) / alignment * alignment;
    pclk_arena *block = *arena;
    if (!block || bytes > block->capacity - block->used) {
        const size_t capacity = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        block = calloc(1, sizeof *block + capacity);
        if (!block)
            return nullptr;
        block->previous = *arena;
        block->capacity = capacity;
        *arena = block;
    }
    block->used += bytes;
    return block->bytes + block->used - bytes;
}

void pclk_arena_free(pclk_arena *arena)
{
    while (arena) {
        pclk_arena *previous = arena->previous;
        free(arena);
        arena = previous;
    }
}
