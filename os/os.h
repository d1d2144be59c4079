/* The operating system interface. Each system implements it in its own source files. */
#ifndef PCLK_OS_OS_H
#define PCLK_OS_OS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define PCLK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PCLK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PCLK_COLD __attribute__((cold, noinline))
#define PCLK_NOINLINE __attribute__((noinline))
/* For a function so short and so frequently called that its cache line placement matters. */
#define PCLK_CACHE_ALIGNED __attribute__((aligned(64)))
#define PCLK_ALWAYS_INLINE inline __attribute__((always_inline))
#define PCLK_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PCLK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PCLK_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Initial-exec makes a read one instruction, and never allocates on first use. */
#ifdef _WIN32
#define PCLK_THREAD_LOCAL thread_local
#define PCLK_HIDDEN
#else
#define PCLK_THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))
#define PCLK_HIDDEN __attribute__((visibility("hidden")))
#endif

/* --- Clocks --- */

/* CLOCK_MONOTONIC, or QueryPerformanceCounter on Windows. */
int64_t pclk_os_get_time_ns(void);
/* The calling thread's CPU time; negative if the system's resolution is too coarse. */
int64_t pclk_os_get_thread_cpu_ns(void);
/* The CPU time of all other threads in the process; 0 if it is unavailable. */
int64_t pclk_os_get_other_threads_cpu_ns(void);
/* Returns whether pclk_os_read_counter has a constant rate and is synchronised between cores. */
bool pclk_os_counter_is_invariant(void);

static inline int64_t pclk_os_read_counter(void)
{
#if defined(__x86_64__) || defined(__i386__)
    return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    int64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return pclk_os_get_time_ns();
#endif
}

void pclk_os_sleep_ns(int64_t ns);

/* --- Memory --- */

/* Returns zeroed pages that use no physical memory until written, or NULL on failure. */
void *pclk_os_map_pages(size_t bytes);
void pclk_os_unmap_pages(void *pages, size_t bytes);
/* Negative when unknown. Does I/O. */
int64_t pclk_os_get_resident_bytes(void);

/* --- Threads --- */

/* All zeros is an unlocked mutex; it needs no clean-up. */
typedef struct pclk_mutex {
    uint64_t storage[8];
} pclk_mutex;

void pclk_mutex_lock(pclk_mutex *mutex);
bool pclk_mutex_try_lock(pclk_mutex *mutex);
void pclk_mutex_unlock(pclk_mutex *mutex);
/* For exit hooks: whether the calling thread holds or awaits a mutex. It does when a signal handler
 * that interrupted it there calls exit. */
bool pclk_mutex_was_interrupted(void);

/* The system's ID of the calling thread. */
int32_t pclk_os_get_thread_id(void);

typedef struct pclk_os_thread pclk_os_thread;

/* The thread blocks all signals. Returns NULL on failure. */
pclk_os_thread *pclk_os_thread_start(const char *name, void (*run)(pclk_os_thread *, void *),
                                     void *argument);
/* Called by the thread itself: sleeps until it is woken or `ns` has elapsed. Returns false once the
 * thread is being joined. */
bool pclk_os_thread_wait(pclk_os_thread *self, int64_t ns);
/* Never blocks. */
void pclk_os_thread_wake(pclk_os_thread *thread);
/* Windows kills a DLL's threads before it runs the DLL's exit hook. If `thread` was killed while
 * waiting, this runs its function again on the calling thread; the function must then return. */
void pclk_os_thread_rerun_if_killed(pclk_os_thread *thread);
/* Asks the thread to finish, waits for it and frees it. */
void pclk_os_thread_join(pclk_os_thread *thread);

/* Calls back when a thread that armed it exits. */
typedef struct pclk_exit_hook {
    uintptr_t key;
} pclk_exit_hook;

bool pclk_exit_hook_create(pclk_exit_hook *hook, void (*on_exit)(void *value));
void pclk_exit_hook_arm(const pclk_exit_hook *hook, void *value);
void pclk_exit_hook_destroy(pclk_exit_hook *hook);

/* Runs `callback` at normal process exit. Only one callback can be set. */
void pclk_os_set_exit_handler(void (*callback)(void));

/* Runs `in_child` in the child after each fork. Does nothing on Windows. */
void pclk_os_add_fork_handler(void (*in_child)(void));

/* --- Files. Paths are UTF-8; functions that return int give 0 or an errno value. --- */

constexpr int PCLK_MAX_PATH = 4096;

typedef struct pclk_file {
    intptr_t handle;
} pclk_file;

typedef enum pclk_file_mode {
    PCLK_FILE_NEW,       /* EEXIST if the file exists */
    PCLK_FILE_OVERWRITE, /* keeps its content, and writes from offset 0 */
    PCLK_FILE_APPEND
} pclk_file_mode;

/* The file is not inherited by child programs. */
int pclk_file_create(pclk_file *file, const char *path, pclk_file_mode mode);
/* Stores the absolute path behind any symbolic links. False where renaming another file over it
 * would differ from writing to it: a device, a file with hard links, or another user's. */
bool pclk_file_resolve_replaceable(const char *path, char resolved[PCLK_MAX_PATH]);
/* Creates the new file `path` with the permissions of `original`. */
int pclk_file_create_replacement(pclk_file *file, const char *path, const char *original);
bool pclk_file_is_regular(const char *path);
/* Negative unless it is a regular file. */
int64_t pclk_file_get_size(pclk_file file);
int pclk_file_truncate(pclk_file file, int64_t size);
/* Returns whether a file of `size` bytes would raise SIGXFSZ. Linux only. */
bool pclk_file_exceeds_size_limit(uint64_t size);
/* Allocates disk space for `size` bytes where the file system can, without changing the content. */
int pclk_file_allocate(pclk_file file, int64_t size);

typedef struct pclk_disk_space {
    uint64_t available_bytes, total_bytes;
} pclk_disk_space;

/* Of the file system that holds a regular file. False when unknown. */
bool pclk_file_get_disk_space(pclk_file file, pclk_disk_space *space);

/* An advisory lock, which also excludes other handles of this process and never blocks readers.
 * False when it is taken, or `path` no longer names `file`. True on a file system without locks. */
bool pclk_file_try_lock(pclk_file file, const char *path, bool is_shared);
void pclk_file_unlock(pclk_file file);
/* A second handle to standard error, to be closed like any other. */
int pclk_file_open_stderr(pclk_file *file);
/* Writes all of it. A closed pipe or a file size limit is an error, never a signal. */
int pclk_file_write(pclk_file file, const void *bytes, size_t size);
int pclk_file_close(pclk_file file);
/* Reads up to `size` - 1 bytes of a small file and NUL-terminates them. */
int pclk_file_read_text(const char *path, char *text, size_t size);
int pclk_file_rename(const char *from, const char *to);
/* pclk_file_rename for a `to` that is open. */
int pclk_file_replace(const char *from, const char *to);
int pclk_file_remove(const char *path);
/* The last dot of the file name, or else the end of `path`. */
static inline const char *pclk_path_find_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strpbrk(dot, "/\\") ? dot : path + strlen(path);
}

/* Resolves `path` against the current directory, so that a later chdir does not affect it. */
int pclk_path_make_absolute(const char *path, char *absolute, size_t size);
/* Stores the path of passclock's directory in the user's cache, and creates it if `create` is true.
 */
int pclk_os_get_cache_directory(char *path, size_t size, bool create);

/* Returns the function `name` from any loaded module, or NULL. */
typedef void (*pclk_os_function)(void);
pclk_os_function pclk_os_find_function(const char *name);

/* Returns an environment variable in UTF-8, valid until the next call, or NULL. Not thread-safe. */
const char *pclk_os_get_variable(const char *name);

/* The program's file name, without its directory. */
void pclk_os_get_program_name(char *name, size_t size);

/* --- Shared memory --- */

typedef struct pclk_shared_memory {
    void *memory;
    size_t size;
    intptr_t handle;
} pclk_shared_memory;

/* Creates zeroed, fixed-size memory that only this user can open. It is freed when the process
 * exits. */
int pclk_shared_memory_create(pclk_shared_memory *shared, size_t size);
/* Maps the memory that process `pid` created, if it has exactly `size` bytes. Linux only. */
int pclk_shared_memory_open(pclk_shared_memory *shared, long pid, size_t size);
void pclk_shared_memory_close(pclk_shared_memory *shared);

#endif
