/* Memory that is freed all at once. */
#ifndef PCLK_UTIL_ARENA_H
#define PCLK_UTIL_ARENA_H

#include <stddef.h>

/* NULL is an empty arena. */
typedef struct pclk_arena pclk_arena;

/* Returns a zeroed array of `count` elements of `size` bytes, or NULL when out of memory. */
void *pclk_arena_allocate(pclk_arena **arena, size_t count, size_t size);
void pclk_arena_free(pclk_arena *arena);

#endif
