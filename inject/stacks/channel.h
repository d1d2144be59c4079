/* The memory that one game process shares with the watcher in `passclock run`. The game creates it
 * as a sealed memfd, and sends the descriptor to a datagram socket in the run's directory. The
 * layout is the same in 32-bit and 64-bit processes. */
#ifndef PCLK_INJECT_STACKS_CHANNEL_H
#define PCLK_INJECT_STACKS_CHANNEL_H

#include "inject/stacks/messages.h"

#include <stdatomic.h>
#include <sys/un.h>

constexpr uint32_t PCLK_CHANNEL_VERSION = 1;
constexpr uint32_t PCLK_CHANNEL_MARK_CAPACITY = 256;
constexpr uint32_t PCLK_CHANNEL_TARGET_CAPACITY = 256;
constexpr uint32_t PCLK_CHANNEL_SNAPSHOT_CAPACITY = 128;
constexpr uint32_t PCLK_CHANNEL_QUEUE_SIZE = 1U << 20;
constexpr uint32_t PCLK_SNAPSHOT_STACK_SIZE = 32768;
/* The game stops its timers if target_generation is constant for this long. */
constexpr int PCLK_CHANNEL_LEASE_SECONDS = 2;

/* A frame boundary, protected by a sequence lock. */
typedef struct pclk_frame_mark {
    alignas(8) _Atomic uint64_t sequence; /* its position plus 1, or 0 during a write */
    _Atomic uint64_t frame_index;
    _Atomic int64_t begin_ns, overdue_ns, tid;
} pclk_frame_mark;

/* A thread that the game must sample. */
typedef struct pclk_sample_target {
    alignas(8) _Atomic uint64_t stack_range; /* readable memory; see pclk_pack_stack_range */
    _Atomic int32_t tid;                     /* 0 if unused */
} pclk_sample_target;

typedef struct pclk_registers {
    alignas(8) uint64_t program_counter;
    uint64_t stack_pointer;
    uint64_t frame_pointer, link_register; /* 0 if unknown */
} pclk_registers;

typedef enum pclk_snapshot_state : uint32_t {
    PCLK_SNAPSHOT_FREE,
    PCLK_SNAPSHOT_WRITING,
    PCLK_SNAPSHOT_READY
} pclk_snapshot_state;

/* The registers and stack of a running thread. */
typedef struct pclk_snapshot {
    pclk_registers registers;
    int32_t tid;
    uint32_t sample_count; /* the sampling periods that it represents */
    uint32_t stack_size;
    alignas(8) unsigned char stack[PCLK_SNAPSHOT_STACK_SIZE]; /* from the stack pointer up */
} pclk_snapshot;

typedef struct pclk_stacks_channel {
    /* Written by the game. */
    uint32_t version, pointer_size;
    _Atomic uint32_t sampling_epoch; /* odd while continuous sampling is on */
    _Atomic int32_t waker_tid;       /* the last thread to wake awaited_address */
    alignas(8) _Atomic uint64_t mark_count;
    pclk_frame_mark marks[PCLK_CHANNEL_MARK_CAPACITY];

    /* Written by the watcher. */
    alignas(64) _Atomic uint64_t awaited_address; /* the futex that an overdue frame waits on */
    alignas(64) _Atomic uint64_t reported_mark_count;
    _Atomic uint32_t target_generation;   /* a futex, incremented after `targets` changes */
    _Atomic uint32_t copies_other_stacks; /* whether to read stacks outside stack_range */
    _Atomic uint32_t dropped_message_count;
    pclk_sample_target targets[PCLK_CHANNEL_TARGET_CAPACITY];

    /* A single-producer, single-consumer queue of messages, each preceded by its uint32_t size. */
    _Atomic uint32_t queue_write_position, queue_read_position;
    unsigned char queue[PCLK_CHANNEL_QUEUE_SIZE];

    _Atomic pclk_snapshot_state snapshot_states[PCLK_CHANNEL_SNAPSHOT_CAPACITY];
    pclk_snapshot snapshots[PCLK_CHANNEL_SNAPSHOT_CAPACITY];
} pclk_stacks_channel;

/* A range is one word, so that a signal handler reads it atomically: the end address in the upper
 * 40 bits and the size in the lower 24, both in units of 4 KiB. */
constexpr uint64_t PCLK_STACK_RANGE_UNIT = 4096;
constexpr int PCLK_STACK_RANGE_SIZE_BITS = 24;
constexpr uint64_t PCLK_STACK_RANGE_SIZE_MASK = (1U << PCLK_STACK_RANGE_SIZE_BITS) - 1;

static inline uint64_t pclk_pack_stack_range(uint64_t begin, uint64_t end)
{
    const uint64_t size = (end - begin) / PCLK_STACK_RANGE_UNIT;
    return size > PCLK_STACK_RANGE_SIZE_MASK
               ? 0
               : end / PCLK_STACK_RANGE_UNIT << PCLK_STACK_RANGE_SIZE_BITS | size;
}

/* Fills in the address of the watcher's socket. The address is relative to a descriptor, because
 * the directory's path may not fit. Returns that descriptor, to be closed after use, or -1. */
int pclk_channel_open_address(const char *run_directory, struct sockaddr_un *address);
/* Sends the first `size` bytes of `message`. Returns false, and counts it, if the queue is full. */
bool pclk_channel_send(pclk_stacks_channel *channel, const pclk_stacks_message *message,
                       size_t size);
/* Returns false if the queue is empty. */
bool pclk_channel_receive(pclk_stacks_channel *channel, pclk_stacks_message *message);

#endif
