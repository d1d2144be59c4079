/* The cause of a hitch. Times are nanoseconds, and timestamps are relative to the start of the
 * capture. Text is terminated, but may contain any other bytes. */
#ifndef PCLK_MODEL_CAUSE_H
#define PCLK_MODEL_CAUSE_H

#include <stdint.h>

constexpr int PCLK_MAX_CAUSE_DEPTH = 16;
constexpr int PCLK_MAX_CAUSE_SPANS = 8;
constexpr int PCLK_CAUSE_TEXT_SIZE = 96;
constexpr int PCLK_CAUSE_THREAD_SIZE = 16;

/* The phase in which the injected library times fence and idle waits. */
#define PCLK_GPU_WAIT_PHASE_NAME "wait for GPU"

typedef enum pclk_cause_kind : uint8_t {
    PCLK_CAUSE_UNKNOWN,
    PCLK_CAUSE_COMPILE,
    PCLK_CAUSE_UPLOAD, /* also a read-back, map or device allocation */
    PCLK_CAUSE_CPU,
    PCLK_CAUSE_GPU,
    PCLK_CAUSE_LOCK,
    PCLK_CAUSE_IO,
    PCLK_CAUSE_SLEEP,
    PCLK_CAUSE_PAGE_FAULTS,
    PCLK_CAUSE_PREEMPTED, /* waiting for a core */
    PCLK_CAUSE_PRESENT,
    PCLK_CAUSE_KIND_COUNT
} pclk_cause_kind;

/* A timed call into the graphics driver. */
typedef enum pclk_operation_kind : uint8_t {
    PCLK_OPERATION_NONE,
    PCLK_OPERATION_COMPILE,
    PCLK_OPERATION_UPLOAD,
    PCLK_OPERATION_READBACK,
    PCLK_OPERATION_MAP,
    PCLK_OPERATION_ALLOCATION,
    PCLK_OPERATION_KIND_COUNT
} pclk_operation_kind;

/* "compile", "page_faults" and so on, and "readback" and so on: the values in captures and JSON. */
extern const char *const pclk_cause_kind_keys[PCLK_CAUSE_KIND_COUNT];
extern const char *const pclk_operation_kind_keys[PCLK_OPERATION_KIND_COUNT];

/* What one thread did during a hitch. Each string may be "". */
typedef struct pclk_cause {
    int64_t duration_ns; /* the part of the frame that it explains */
    uint64_t byte_count; /* of the operations; 0 if unknown */
    uint32_t operation_count;
    pclk_cause_kind kind;
    pclk_operation_kind operation;
    char thread[PCLK_CAUSE_THREAD_SIZE];
    /* The longest operation's object, or else the innermost function of `stack`. */
    char text[PCLK_CAUSE_TEXT_SIZE];
    char pass[48]; /* for a compile, the pass that first drew with it */
    uint32_t stack_depth;
    /* Innermost first. A function without a symbol is "module+0xOFFSET (BUILD_ID)". */
    char stack[PCLK_MAX_CAUSE_DEPTH][PCLK_CAUSE_TEXT_SIZE];
} pclk_cause;

/* The frame thread's time in the whole frame. The members add up to the frame's duration, or are
 * all 0 if it was not measured. */
typedef struct pclk_scheduler_split {
    int64_t running_ns, preempted_ns, lock_ns, io_ns, sleep_ns, page_faults_ns, unknown_ns;
} pclk_scheduler_split;

/* An interval on one thread during a hitch: either an operation, or the state in which the thread
 * spent most of that interval. A state may contain operations, and states never overlap. */
typedef struct pclk_cause_span {
    int64_t begin_ns, end_ns;
    pclk_cause_kind kind;
    pclk_operation_kind operation; /* NONE for a state */
    uint8_t thread_index;          /* equal for the spans of one thread; 0 is the frame's thread */
    char thread[PCLK_CAUSE_THREAD_SIZE];
    char text[48]; /* the operation's object, or the state's innermost function */
} pclk_cause_span;

#endif
