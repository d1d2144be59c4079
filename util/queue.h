/* A bounded, wait-free, single-producer, single-consumer queue of variable-size messages. */
#ifndef PCLK_UTIL_QUEUE_H
#define PCLK_UTIL_QUEUE_H

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct pclk_queue {
    char *bytes;
    size_t capacity;
    _Atomic size_t written, read; /* bytes so far, wrapping */
    size_t reserved_end;
} pclk_queue;

/* `capacity` is rounded up to a power of two. False when out of memory. */
bool pclk_queue_init(pclk_queue *queue, size_t capacity);
void pclk_queue_free(pclk_queue *queue);

/* Returns 8-byte aligned storage for a message, or NULL if the queue is full. An empty queue can
 * hold a message of just under half its capacity. pclk_queue_publish makes it visible. */
void *pclk_queue_reserve(pclk_queue *queue, size_t size);
void pclk_queue_publish(pclk_queue *queue);

/* The oldest message, or NULL. */
void *pclk_queue_peek(pclk_queue *queue);
void pclk_queue_pop(pclk_queue *queue);

/* Occasionally moves the messages to the start of the buffer, so that a short queue touches few
 * pages. The caller must exclude both the producer and the consumer. */
void pclk_queue_rewind(pclk_queue *queue);

/* Thread-safe. The result may be too high during a rewind. */
static inline size_t pclk_queue_get_used_bytes(const pclk_queue *queue)
{
    const size_t read = queue->read;
    return queue->written - read;
}

#endif
