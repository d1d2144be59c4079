#include "cpu/ring.h"

#include "os/os.h"

bool pclk_ring_init(pclk_ring *ring, uint32_t frames, uint32_t samples_per_frame)
{
    const uint64_t pool_size =
        PCLK_MAX((uint64_t)frames * samples_per_frame, UINT64_C(2) * PCLK_MAX_NODES);
    *ring = (pclk_ring){.capacity = frames};
    if (pool_size > SIZE_MAX / sizeof *ring->pool)
        return false;
    ring->pool_size = (size_t)pool_size;
    ring->entries = pclk_os_map_pages(frames * sizeof *ring->entries);
    ring->pool = pclk_os_map_pages(ring->pool_size * sizeof *ring->pool);
    return ring->entries && ring->pool;
}

void pclk_ring_free(pclk_ring *ring)
{
    pclk_os_unmap_pages(ring->entries, ring->capacity * sizeof *ring->entries);
    pclk_os_unmap_pages(ring->pool, ring->pool_size * sizeof *ring->pool);
}

void pclk_ring_clear(pclk_ring *ring)
{
    ring->count = ring->next = 0;
    ring->pool_used = 0;
}

pclk_sample *pclk_ring_add(pclk_ring *ring, const pclk_frame *frame)
{
    size_t offset = (size_t)(ring->pool_used % ring->pool_size);
    if (offset + frame->sample_count > ring->pool_size) {
        ring->pool_used += ring->pool_size - offset;
        offset = 0;
    }
    ring->entries[ring->next] = (pclk_ring_entry){*frame, ring->pool_used};
    ring->pool_used += frame->sample_count;
    ring->next = ring->next + 1 == ring->capacity ? 0 : ring->next + 1;
    ring->count = PCLK_MIN(ring->count + 1, ring->capacity);
    return ring->pool + offset;
}

const pclk_sample *pclk_ring_get(const pclk_ring *ring, uint32_t age, pclk_frame *frame)
{
    const pclk_ring_entry *entry =
        &ring->entries[(ring->next + ring->capacity - 1 - age) % ring->capacity];
    *frame = entry->frame;
    if (ring->pool_used - entry->first_sample > ring->pool_size) {
        frame->flags |= PCLK_FRAME_NO_SAMPLES;
        frame->sample_count = 0;
    }
    return ring->pool + entry->first_sample % ring->pool_size;
}
