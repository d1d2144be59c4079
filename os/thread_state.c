/* Linux: reads /proc/PID/task/TID. */
#include "os/thread_state.h"

#include "os/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

typedef enum call_class {
    CALL_OTHER,
    CALL_SLEEP,
    CALL_FUTEX,
    CALL_FUTEX_VECTOR,
    CALL_LOCK,
    CALL_POLL,   /* argument 1 is the descriptor count */
    CALL_SELECT, /* argument 0 is the descriptor count */
    CALL_EPOLL,
    CALL_IO
} call_class;

/* Numbers from 424 up are the same on every architecture. */
constexpr long CALL_IO_URING_ENTER = 426;
constexpr long CALL_EPOLL_PWAIT2 = 441;
constexpr long CALL_FUTEX_WAITV = 449;

/* Literal numbers, because a 64-bit process also inspects 32-bit ones. */
static call_class classify_i386_call(long number)
{
    /* clang-format off */
    switch (number) {
    case 162: case 267: case 407: /* nanosleep, clock_nanosleep and its time64 form */
        return CALL_SLEEP;
    case 240: case 422:
        return CALL_FUTEX;
    case 143: case 55: case 221: /* flock, fcntl, fcntl64 */
        return CALL_LOCK;
    case 168: case 309: case 414: /* poll, ppoll */
        return CALL_POLL;
    case 142: case 308: case 413: /* _newselect, pselect6 */
        return CALL_SELECT;
    case 256: case 319:
        return CALL_EPOLL;
    case 3: case 4: case 5: case 6: case 295: /* read, write, open, close, openat */
    case 145: case 146: case 180: case 181: case 333: case 334: /* vector and positioned forms */
    case 118: case 148: case 144: case 220: case 300: case 383: /* syncs, getdents64, stats */
    case 102: case 362: case 369: case 370: case 371: case 372: /* sockets */
        return CALL_IO;
    default:
        return CALL_OTHER;
    }
    /* clang-format on */
}

static call_class classify_native_call([[maybe_unused]] long number)
{
#ifdef __LP64__
    /* clang-format off */
    switch (number) {
    case SYS_nanosleep: case SYS_clock_nanosleep:
        return CALL_SLEEP;
    case SYS_futex:
        return CALL_FUTEX;
    case SYS_flock: case SYS_fcntl: case SYS_semop: case SYS_semtimedop:
        return CALL_LOCK;
#ifdef __x86_64__
    case SYS_poll:
        return CALL_POLL;
    case SYS_select:
        return CALL_SELECT;
    case SYS_epoll_wait:
        return CALL_EPOLL;
    case SYS_open: case SYS_stat: case SYS_lstat: case SYS_access: case SYS_rename:
    case SYS_unlink: case SYS_mkdir:
        return CALL_IO;
#endif
    case SYS_ppoll:
        return CALL_POLL;
    case SYS_pselect6:
        return CALL_SELECT;
    case SYS_epoll_pwait:
        return CALL_EPOLL;
    case SYS_read: case SYS_readv: case SYS_pread64: case SYS_preadv: case SYS_preadv2:
    case SYS_write: case SYS_writev: case SYS_pwrite64: case SYS_pwritev: case SYS_pwritev2:
    case SYS_openat: case SYS_close: case SYS_newfstatat: case SYS_statx: case SYS_getdents64:
    case SYS_fsync: case SYS_fdatasync: case SYS_msync: case SYS_sync: case SYS_syncfs:
    case SYS_fallocate: case SYS_ftruncate: case SYS_renameat2: case SYS_unlinkat:
    case SYS_sendfile: case SYS_copy_file_range: case SYS_readahead: case SYS_io_getevents:
    case SYS_connect: case SYS_accept: case SYS_accept4:
    case SYS_recvfrom: case SYS_recvmsg: case SYS_sendto: case SYS_sendmsg:
        return CALL_IO;
    default:
        break;
    }
    /* clang-format on */
#endif
    return CALL_OTHER;
}

static call_class classify_call(long number, size_t pointer_size)
{
#if defined(__x86_64__) || defined(__i386__)
    const bool is_i386 = pointer_size == 4;
#else
    const bool is_i386 = false;
#endif
    if (number == CALL_FUTEX_WAITV)
        return CALL_FUTEX_VECTOR;
    if (number == CALL_EPOLL_PWAIT2)
        return CALL_EPOLL;
    if (number == CALL_IO_URING_ENTER)
        return CALL_IO;
    if (is_i386)
        return classify_i386_call(number);
    return pointer_size == sizeof(void *) ? classify_native_call(number) : CALL_OTHER;
}

/* Returns how many of at most `capacity` numbers it found at the start of `text`. */
static size_t parse_numbers(const char *text, uint64_t *values, size_t capacity)
{
    size_t count = 0;
    for (char *end; count < capacity; text = end, count++) {
        values[count] = strtoull(text, &end, 0);
        if (end == text)
            break;
    }
    return count;
}

bool pclk_thread_parse_syscall(const char *text, size_t pointer_size, pclk_thread_wait *wait)
{
    *wait = (pclk_thread_wait){};
    if (strncmp(text, "running", 7) == 0)
        return true;
    /* "NUMBER ARGUMENT*6 SP PC", or "-1 SP PC" outside a system call. */
    uint64_t values[9];
    const size_t count = parse_numbers(text, values, PCLK_LENGTH(values));
    if (count < 3 || count != ((int64_t)values[0] < 0 ? 3 : 9))
        return false;
    wait->stack_pointer = values[count - 2];
    wait->program_counter = values[count - 1];
    if (count == 3) {
        /* An exiting thread has no user registers. */
        wait->kind = wait->program_counter ? PCLK_WAIT_PAGE_FAULT : PCLK_WAIT_OTHER;
        return true;
    }
    const uint64_t *arguments = values + 1;
    switch (classify_call((long)values[0], pointer_size)) {
    case CALL_SLEEP:
        wait->kind = PCLK_WAIT_SLEEP;
        break;
    case CALL_FUTEX:
        wait->kind = PCLK_WAIT_FUTEX;
        wait->futex_address = arguments[0];
        wait->futex_inherits_priority = ((int)arguments[1] & FUTEX_CMD_MASK) == FUTEX_LOCK_PI;
        wait->futex_expected_value = (uint32_t)arguments[2];
        wait->futex_has_timeout = arguments[3] != 0;
        break;
    case CALL_FUTEX_VECTOR:
        wait->kind = PCLK_WAIT_FUTEX;
        wait->futex_has_timeout = arguments[3] != 0;
        break;
    case CALL_LOCK:
        wait->kind = PCLK_WAIT_LOCK;
        break;
    case CALL_POLL:
        wait->kind = arguments[1] ? PCLK_WAIT_POLL : PCLK_WAIT_SLEEP;
        break;
    case CALL_SELECT:
        wait->kind = arguments[0] ? PCLK_WAIT_POLL : PCLK_WAIT_SLEEP;
        break;
    case CALL_EPOLL:
        wait->kind = PCLK_WAIT_POLL;
        break;
    case CALL_IO:
        wait->kind = PCLK_WAIT_IO;
        break;
    case CALL_OTHER:
        wait->kind = PCLK_WAIT_OTHER;
        break;
    }
    return true;
}

pclk_wait_kind pclk_thread_classify_wait_channel(const char *kernel_function)
{
    static const struct {
        const char *substring;
        pclk_wait_kind kind;
    } patterns[] = {
        {"nanosleep", PCLK_WAIT_SLEEP}, {"futex", PCLK_WAIT_FUTEX},  {"poll", PCLK_WAIT_POLL},
        {"do_select", PCLK_WAIT_POLL},  {"pipe_read", PCLK_WAIT_IO}, {"pipe_write", PCLK_WAIT_IO},
    };
    for (size_t i = 0; i < PCLK_LENGTH(patterns); i++) {
        if (strstr(kernel_function, patterns[i].substring))
            return patterns[i].kind;
    }
    return PCLK_WAIT_OTHER;
}

static pclk_run_state parse_run_state(char letter)
{
    if (letter == 'R')
        return PCLK_RUN_STATE_RUNNABLE;
    if (letter == 'S')
        return PCLK_RUN_STATE_INTERRUPTIBLE;
    if (letter == 'T' || letter == 't')
        return PCLK_RUN_STATE_STOPPED;
    return letter == 'Z' || letter == 'X' ? PCLK_RUN_STATE_EXITED : PCLK_RUN_STATE_UNINTERRUPTIBLE;
}

bool pclk_thread_parse_status(const char *text, pclk_thread_status *status)
{
    /* "TID (NAME) STATE FIELD4 ...", where NAME may contain parentheses and spaces. */
    const char *name = strchr(text, '('), *name_end = strrchr(text, ')');
    constexpr int FIRST = 4;
    constexpr int MINOR_FAULTS = 10;
    constexpr int MAJOR_FAULTS = 12;
    constexpr int KERNEL_TICKS = 15;
    constexpr int NICE = 19;
    constexpr int POLICY = 41;
    uint64_t fields[POLICY - FIRST + 1] = {};
    if (!name || !name_end || name_end < name || strlen(name_end) < 3 ||
        parse_numbers(name_end + 3, fields, PCLK_LENGTH(fields)) <= KERNEL_TICKS - FIRST)
        return false;
    const uint64_t tick_ns = (uint64_t)(1'000'000'000 / sysconf(_SC_CLK_TCK));
    *status = (pclk_thread_status){
        .state = parse_run_state(name_end[2]),
        .kernel_ns = (int64_t)(fields[KERNEL_TICKS - FIRST] * tick_ns),
        .minor_fault_count = (int64_t)fields[MINOR_FAULTS - FIRST],
        .major_fault_count = (int64_t)fields[MAJOR_FAULTS - FIRST],
        .nice = fields[POLICY - FIRST] == SCHED_IDLE ? 19 : (int)fields[NICE - FIRST],
    };
    memcpy(status->name, name + 1,
           PCLK_MIN((size_t)(name_end - name - 1), sizeof status->name - 1));
    return true;
}

static int format_task_directory(char *path, size_t size, int32_t pid)
{
    return pid ? snprintf(path, size, "/proc/%d/task", pid)
               : snprintf(path, size, "/proc/self/task");
}

static int read_task_file(pclk_thread_id id, const char *file_name, char *text, size_t size)
{
    char path[64];
    const size_t length = (size_t)format_task_directory(path, sizeof path, id.pid);
    snprintf(path + length, sizeof path - length, "/%d/%s", id.tid, file_name);
    return pclk_file_read_text(path, text, size);
}

int pclk_thread_enumerate(int32_t pid, pclk_thread_visitor *visit, void *context)
{
    char path[64];
    format_task_directory(path, sizeof path, pid);
    DIR *directory = opendir(path);
    if (!directory)
        return errno;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const int32_t tid = (int32_t)strtol(entry->d_name, nullptr, 10);
        if (tid > 0)
            visit(context, tid);
    }
    closedir(directory);
    return 0;
}

int64_t pclk_thread_read_process_cpu_ns(void)
{
    struct timespec time = {};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * INT64_C(1'000'000'000) + time.tv_nsec;
}

int pclk_thread_read_times(pclk_thread_id id, pclk_thread_times *times)
{
    char text[96];
    uint64_t values[3];
    const int error = read_task_file(id, "schedstat", text, sizeof text);
    if (error)
        return error;
    if (parse_numbers(text, values, 3) < 3)
        return EPROTO;
    *times = (pclk_thread_times){(int64_t)values[0], (int64_t)values[1], (int64_t)values[2]};
    return 0;
}

int pclk_thread_read_status(pclk_thread_id id, pclk_thread_status *status)
{
    char text[512];
    const int error = read_task_file(id, "stat", text, sizeof text);
    if (error)
        return error;
    return pclk_thread_parse_status(text, status) ? 0 : EPROTO;
}

/* Returns the last number on the line that starts with `key`, or `fallback`. */
static int64_t find_status_value(const char *text, const char *key, int64_t fallback)
{
    const char *line = strstr(text, key);
    uint64_t values[33]; /* PID namespaces nest 32 deep */
    const size_t count = line ? parse_numbers(line + strlen(key), values, PCLK_LENGTH(values)) : 0;
    return count ? (int64_t)values[count - 1] : fallback;
}

int pclk_thread_read_details(pclk_thread_id id, pclk_thread_details *details)
{
    char text[4096];
    const int error = read_task_file(id, "status", text, sizeof text);
    if (error)
        return error;
    *details = (pclk_thread_details){
        .namespace_tid = (int32_t)find_status_value(text, "\nNSpid:", id.tid),
        .voluntary_switch_count = find_status_value(text, "\nvoluntary_ctxt_switches:", 0),
        .is_traced = find_status_value(text, "\nTracerPid:", 0) != 0,
    };
    return 0;
}

int pclk_thread_read_wait(pclk_thread_id id, size_t pointer_size, pclk_thread_wait *wait)
{
    char text[256];
    if (read_task_file(id, "syscall", text, sizeof text) == 0 &&
        pclk_thread_parse_syscall(text, pointer_size, wait)) {
        if (wait->kind != PCLK_WAIT_OTHER)
            return 0;
    } else {
        *wait = (pclk_thread_wait){.kind = PCLK_WAIT_OTHER};
    }
    /* The wait channel needs less permission, and also identifies a restarted call. */
    const int error = read_task_file(id, "wchan", text, sizeof text);
    if (!error)
        wait->kind = pclk_thread_classify_wait_channel(text);
    return error;
}
