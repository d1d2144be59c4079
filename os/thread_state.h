/* The scheduler's view of a thread of any process, including this one. These functions do I/O, so
 * they are not for the frame path. They return 0 or an errno value; ENOENT or ESRCH means that the
 * thread has exited. Only Linux implements them. */
#ifndef PCLK_OS_THREAD_STATE_H
#define PCLK_OS_THREAD_STATE_H

#include <stddef.h>
#include <stdint.h>

constexpr size_t PCLK_THREAD_NAME_SIZE = 16;

/* IDs in the caller's PID namespace. A `pid` of 0 is the calling process. */
typedef struct pclk_thread_id {
    int32_t pid, tid;
} pclk_thread_id;

/* Totals since the thread started. */
typedef struct pclk_thread_times {
    int64_t running_ns;      /* lags by up to one scheduler tick while the thread runs */
    int64_t run_queue_ns;    /* waiting for a core; a wait is added when it ends */
    int64_t timeslice_count; /* how often it was given a core */
} pclk_thread_times;

typedef enum pclk_run_state {
    PCLK_RUN_STATE_RUNNABLE, /* on a core, or waiting for one */
    PCLK_RUN_STATE_INTERRUPTIBLE,
    PCLK_RUN_STATE_UNINTERRUPTIBLE,
    PCLK_RUN_STATE_STOPPED, /* by a signal or a debugger */
    PCLK_RUN_STATE_EXITED
} pclk_run_state;

typedef struct pclk_thread_status {
    char name[PCLK_THREAD_NAME_SIZE]; /* arbitrary bytes, terminated */
    pclk_run_state state;
    int64_t kernel_ns; /* the part of running_ns spent in the kernel; its resolution is 10 ms */
    int64_t minor_fault_count, major_fault_count;
    int nice; /* 19 under the policy SCHED_IDLE */
} pclk_thread_status;

typedef struct pclk_thread_details {
    int32_t namespace_tid;          /* what gettid() returns to the thread */
    int64_t voluntary_switch_count; /* how often it has blocked */
    bool is_traced;
} pclk_thread_details;

typedef enum pclk_wait_kind {
    PCLK_WAIT_NONE, /* runnable */
    PCLK_WAIT_SLEEP,
    PCLK_WAIT_FUTEX,
    PCLK_WAIT_LOCK, /* a file lock or a System V semaphore */
    PCLK_WAIT_POLL,
    PCLK_WAIT_IO, /* read, write, sync, open and similar calls */
    PCLK_WAIT_PAGE_FAULT,
    PCLK_WAIT_OTHER /* includes ioctl, in which drivers wait for the GPU */
} pclk_wait_kind;

typedef struct pclk_thread_wait {
    pclk_wait_kind kind;
    /* The rest is 0 if the caller may not trace the thread. */
    uint64_t stack_pointer, program_counter;
    uint64_t futex_address;
    uint32_t futex_expected_value;
    bool futex_has_timeout, futex_inherits_priority;
} pclk_thread_wait;

typedef void pclk_thread_visitor(void *context, int32_t tid);

int pclk_thread_enumerate(int32_t pid, pclk_thread_visitor *visit, void *context);
/* The cheapest of these calls. */
int pclk_thread_read_times(pclk_thread_id id, pclk_thread_times *times);
int pclk_thread_read_status(pclk_thread_id id, pclk_thread_status *status);
int pclk_thread_read_details(pclk_thread_id id, pclk_thread_details *details);
/* `pointer_size` is that of the thread's process, and selects the system call numbers. A stopped
 * thread reads as the call that it was in, or as a page fault, so check its status first. */
int pclk_thread_read_wait(pclk_thread_id id, size_t pointer_size, pclk_thread_wait *wait);

/* The CPU time of this process, including its threads that have exited. */
int64_t pclk_thread_read_process_cpu_ns(void);

/* The parsers of the procfs files stat, syscall and wchan. They return false for malformed text. */
bool pclk_thread_parse_status(const char *text, pclk_thread_status *status);
bool pclk_thread_parse_syscall(const char *text, size_t pointer_size, pclk_thread_wait *wait);
pclk_wait_kind pclk_thread_classify_wait_channel(const char *kernel_function);

#endif
