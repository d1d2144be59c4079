/* What `passclock run` sends to a game: stall reports and continuous samples. The layout is the
 * same in 32-bit and 64-bit processes. Times are CLOCK_MONOTONIC, and thread IDs are what gettid()
 * returns in the game. Text is terminated, but may contain any other bytes. */
#ifndef PCLK_INJECT_STACKS_MESSAGES_H
#define PCLK_INJECT_STACKS_MESSAGES_H

#include "os/thread_state.h"

constexpr uint32_t PCLK_STALL_MAX_THREADS = 3;
constexpr uint32_t PCLK_STALL_MAX_DEPTH = 24;
constexpr uint32_t PCLK_STALL_MAX_FUNCTIONS = 128;

typedef struct pclk_stack_function {
    char name[176];    /* demangled; empty if the module has no symbol for it */
    char module[64];   /* a file name without its directory */
    char build_id[48]; /* hexadecimal; empty if the module has none */
    /* The function's ELF address, as addr2line takes it. In a module without unwind tables, the
     * instruction's offset from the module's base. */
    alignas(8) uint64_t offset;
} pclk_stack_function;

typedef enum pclk_activity : uint32_t {
    PCLK_ACTIVITY_RUNNING,
    PCLK_ACTIVITY_PREEMPTED, /* waiting for a core */
    PCLK_ACTIVITY_LOCK,      /* a mutex, condition variable, semaphore, join or file lock */
    PCLK_ACTIVITY_IO,
    PCLK_ACTIVITY_SLEEP,
    PCLK_ACTIVITY_PAGE_FAULTS,
    PCLK_ACTIVITY_UNKNOWN, /* another wait, such as a driver's; stopped; or not sampled */
    PCLK_ACTIVITY_COUNT
} pclk_activity;

/* How a thread was identified as the one that another waited for. */
typedef enum pclk_wait_evidence : uint32_t {
    PCLK_EVIDENCE_NONE,
    PCLK_EVIDENCE_MUTEX_OWNER,
    PCLK_EVIDENCE_JOIN_TARGET,
    PCLK_EVIDENCE_WAKER,        /* it called pclk_stacks_note_wake for the awaited object */
    PCLK_EVIDENCE_BECAME_IDLE,  /* it alone blocked or exited as the wait ended */
    PCLK_EVIDENCE_LEFT_FUNCTION /* it alone returned, as the wait ended, from what filled the wait
                                 */
} pclk_wait_evidence;

typedef struct pclk_stall_activity {
    alignas(8) int64_t total_ns; /* includes an estimate for the time before sampling began */
    int64_t observed_ns;         /* the part of total_ns after sampling began */
    uint32_t depth;              /* 0 if no stack was sampled */
    uint8_t stack[PCLK_STALL_MAX_DEPTH]; /* indices into the report's functions, innermost first */
} pclk_stall_activity;

typedef struct pclk_stall_thread {
    int32_t tid;
    pclk_wait_evidence evidence; /* that the previous thread in the report waited for this one */
    char name[PCLK_THREAD_NAME_SIZE];
    /* The frame for the first thread, and the previous thread's wait for the others. The
     * activities' total_ns add up to this interval. */
    alignas(8) int64_t begin_ns;
    int64_t end_ns;
    pclk_stall_activity activities[PCLK_ACTIVITY_COUNT];
} pclk_stall_thread;

typedef struct pclk_stall_report {
    alignas(8) uint64_t frame_index;
    uint32_t thread_count, function_count;
    pclk_stall_thread threads[PCLK_STALL_MAX_THREADS]; /* the frame's thread is first */
    pclk_stack_function functions[PCLK_STALL_MAX_FUNCTIONS];
} pclk_stall_report;

/* Continuous sampling defines each function and stack once, before its first use. IDs are nonzero
 * and may be sparse. */
typedef struct pclk_function_definition {
    uint32_t function_id;
    pclk_stack_function function;
} pclk_function_definition;

typedef struct pclk_stack_definition {
    uint32_t stack_id;
    uint32_t function_id;     /* the innermost function */
    uint32_t caller_stack_id; /* 0 if the function is also the outermost */
} pclk_stack_definition;

constexpr int64_t PCLK_STACK_SAMPLE_PERIOD_NS = 4'000'000; /* of a thread's CPU time */
constexpr uint32_t PCLK_SAMPLE_BATCH_CAPACITY = 256;

typedef struct pclk_stack_count {
    uint32_t stack_id, sample_count;
} pclk_stack_count;

/* One thread's samples in an interval of about a quarter of a second. */
typedef struct pclk_sample_batch {
    alignas(8) int64_t begin_ns;
    int64_t end_ns;
    int32_t tid;
    char thread_name[PCLK_THREAD_NAME_SIZE];
    uint32_t stack_count;
    pclk_stack_count stacks[PCLK_SAMPLE_BATCH_CAPACITY];
} pclk_sample_batch;

typedef enum pclk_stacks_message_type : uint32_t {
    PCLK_STACKS_STALL_REPORT,
    PCLK_STACKS_FUNCTION_DEFINITION,
    PCLK_STACKS_STACK_DEFINITION,
    PCLK_STACKS_SAMPLE_BATCH
} pclk_stacks_message_type;

/* About 39 KiB, of which only the used part is transferred. */
typedef struct pclk_stacks_message {
    pclk_stacks_message_type type;
    uint32_t sampling_epoch; /* internal: discards the samples of an earlier activation */
    union {
        pclk_stall_report stall;
        pclk_function_definition function;
        pclk_stack_definition stack;
        pclk_sample_batch batch;
    };
} pclk_stacks_message;

#endif
