/* A ring buffer of the latest frames. Their samples share one pool, so when frames exceed the
 * average sample capacity, the oldest lose their samples first. Not thread-safe. */
#ifndef PCLK_CPU_RING_H
#define PCLK_CPU_RING_H

#include "model/records.h"

typedef struct pclk_ring_entry {
    pclk_frame frame;
    uint64_t first_sample; /* a position in the pool that does not wrap */
} pclk_ring_entry;

typedef struct pclk_ring {
    pclk_ring_entry *entries;
    pclk_sample *pool;
    uint32_t capacity, count, next;
    size_t pool_size;
    uint64_t pool_used;
} pclk_ring;

/* False when out of memory. */
bool pclk_ring_init(pclk_ring *ring, uint32_t frames, uint32_t samples_per_frame);
void pclk_ring_free(pclk_ring *ring);
void pclk_ring_clear(pclk_ring *ring);

/* Returns storage for the frame->sample_count samples. The pool can hold any single frame. */
pclk_sample *pclk_ring_add(pclk_ring *ring, const pclk_frame *frame);

/* Age 0 is the newest, and it must be below ring->count. Returns the frame's samples. */
const pclk_sample *pclk_ring_get(const pclk_ring *ring, uint32_t age, pclk_frame *frame);

#endif
