#include "util/queue.h"

#include "os/os.h"

#include <string.h>

constexpr int REWIND_BYTES = 4096;

/* A message starts with its size, header included. It is never split: a size of 0 says that the
 * next one is at the start of the buffer. */
typedef uint64_t header;

static header *get_header(const pclk_queue *queue, size_t position)
{
    return (header *)(void *)(queue->bytes + (position & (queue->capacity - 1)));
}

static size_t count_bytes_to_end(const pclk_queue *queue, size_t position)
{
    return queue->capacity - (position & (queue->capacity - 1));
}

bool pclk_queue_init(pclk_queue *queue, size_t capacity)
{
    *queue = (pclk_queue){.capacity = 64};
    while (queue->capacity < capacity)
        queue->capacity *= 2;
    queue->bytes = pclk_os_map_pages(queue->capacity);
    return queue->bytes != nullptr;
}

void pclk_queue_free(pclk_queue *queue)
{
    pclk_os_unmap_pages(queue->bytes, queue->capacity);
}

void *pclk_queue_reserve(pclk_queue *queue, size_t size)
{
    size = (size + 2 * sizeof(header) - 1) / sizeof(header) * sizeof(header);
    const size_t written = atomic_load_explicit(&queue->written, memory_order_relaxed);
    const size_t skipped =
        size > count_bytes_to_end(queue, written) ? count_bytes_to_end(queue, written) : 0;
    if (skipped + size > queue->capacity - pclk_queue_get_used_bytes(queue))
        return nullptr;
    if (skipped)
        *get_header(queue, written) = 0;
    header *message = get_header(queue, written + skipped);
    *message = size;
    queue->reserved_end = written + skipped + size;
    return message + 1;
}

void pclk_queue_publish(pclk_queue *queue)
{
    atomic_store_explicit(&queue->written, queue->reserved_end, memory_order_release);
}

void *pclk_queue_peek(pclk_queue *queue)
{
    size_t read = atomic_load_explicit(&queue->read, memory_order_relaxed);
    if (read == atomic_load_explicit(&queue->written, memory_order_acquire))
        return nullptr;
    if (*get_header(queue, read) == 0) {
        read += count_bytes_to_end(queue, read);
        atomic_store_explicit(&queue->read, read, memory_order_release);
    }
    return get_header(queue, read) + 1;
}

void pclk_queue_pop(pclk_queue *queue)
{
    const size_t read = atomic_load_explicit(&queue->read, memory_order_relaxed);
    atomic_store_explicit(&queue->read, read + (size_t)*get_header(queue, read),
                          memory_order_release);
}

void pclk_queue_rewind(pclk_queue *queue)
{
    const size_t read = atomic_load_explicit(&queue->read, memory_order_relaxed);
    const size_t used = pclk_queue_get_used_bytes(queue), offset = read & (queue->capacity - 1);
    /* Requiring an offset of twice the used size limits copying to half of the throughput. */
    if (offset < PCLK_MAX(2 * used, REWIND_BYTES) || used >= count_bytes_to_end(queue, read))
        return;
    memcpy(queue->bytes, queue->bytes + offset, used);
    const size_t start = read + count_bytes_to_end(queue, read);
    atomic_store_explicit(&queue->written, start + used, memory_order_release);
    atomic_store_explicit(&queue->read, start, memory_order_release);
}
