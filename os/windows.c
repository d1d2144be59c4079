/* Clocks, memory and threads. Files are in windows_files.c. */
#include "os/os.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <errno.h>
#include <process.h>
#include <psapi.h>
#include <stdatomic.h>
#include <stdlib.h>

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>
#endif

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif

constexpr int NS_PER_MS = 1000000;
constexpr int NS_PER_SECOND = 1000000000;
constexpr int CALIBRATION_NS = 1000000;
constexpr int CALIBRATION_READS = 8;
constexpr int MAX_EXIT_HOOKS = 4;

static pclk_os_function find_module_function(const wchar_t *module_name, const char *name)
{
    const HMODULE module = GetModuleHandleW(module_name);
    return module ? (pclk_os_function)GetProcAddress(module, name) : nullptr;
}

/* Nothing is injected on Windows, so only the program itself can have it. */
pclk_os_function pclk_os_find_function(const char *name)
{
    return find_module_function(nullptr, name);
}

int64_t pclk_os_get_time_ns(void)
{
    LARGE_INTEGER count, rate;
    QueryPerformanceFrequency(&rate);
    QueryPerformanceCounter(&count);
    return count.QuadPart / rate.QuadPart * NS_PER_SECOND +
           count.QuadPart % rate.QuadPart * NS_PER_SECOND / rate.QuadPart;
}

static bool has_invariant_tsc(void)
{
#if defined(__x86_64__) || defined(__i386__)
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx) && (edx & 1U << 8);
#else
    return false;
#endif
}

/* Keeps the attempt with the shortest read latency. */
static void read_clock_and_counter(int64_t *ns, int64_t *ticks)
{
    int64_t shortest = INT64_MAX;
    for (int read = 0; read < CALIBRATION_READS; read++) {
        const int64_t before = pclk_os_read_counter(), now_ns = pclk_os_get_time_ns();
        const int64_t elapsed_ticks = pclk_os_read_counter() - before;
        if (elapsed_ticks < shortest) {
            shortest = elapsed_ticks;
            *ns = now_ns;
            *ticks = before + elapsed_ticks / 2;
        }
    }
}

static BOOL CALLBACK measure_cycle_duration(INIT_ONCE *, void *ns_per_cycle, void **)
{
    if (!has_invariant_tsc())
        return TRUE;
    int64_t first_ns = 0, first_ticks = 0, ns = 0, ticks = 0;
    read_clock_and_counter(&first_ns, &first_ticks);
    do
        read_clock_and_counter(&ns, &ticks);
    while (ns - first_ns < CALIBRATION_NS);
    if (ticks > first_ticks)
        *(double *)ns_per_cycle = (double)(ns - first_ns) / (double)(ticks - first_ticks);
    return TRUE;
}

/* Returns 0 unless the TSC is invariant. Measured once, since a new rate would make a thread's CPU
 * time discontinuous. */
static double get_ns_per_cycle(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    static double measured;
    InitOnceExecuteOnce(&once, measure_cycle_duration, &measured, nullptr);
    return measured;
}

bool pclk_os_counter_is_invariant(void)
{
    return get_ns_per_cycle() > 0;
}

/* The scheduler accounts thread time in TSC ticks. GetThreadTimes is not a usable fallback: its
 * resolution is 15.6 ms, a whole frame. */
int64_t pclk_os_get_thread_cpu_ns(void)
{
    const double scale = get_ns_per_cycle();
    ULONG64 cycles = 0;
    if (scale == 0 || !QueryThreadCycleTime(GetCurrentThread(), &cycles) || cycles == 0)
        return -1;
    return (int64_t)((double)cycles * scale);
}

int64_t pclk_os_get_other_threads_cpu_ns(void)
{
    ULONG64 all, own;
    if (!QueryThreadCycleTime(GetCurrentThread(), &own) ||
        !QueryProcessCycleTime(GetCurrentProcess(), &all) || all < own)
        return 0;
    return (int64_t)((double)(all - own) * get_ns_per_cycle());
}

static DWORD round_up_to_ms(int64_t ns)
{
    return (DWORD)PCLK_MIN((PCLK_MAX(ns, 0) + NS_PER_MS - 1) / NS_PER_MS, INT32_MAX);
}

void pclk_os_sleep_ns(int64_t ns)
{
    /* Sleep rounds up to the scheduler's tick. High-resolution timers need Windows 10 1803. */
    const HANDLE timer = CreateWaitableTimerExW(
        nullptr, nullptr, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    const LARGE_INTEGER due = {.QuadPart = -((PCLK_MAX(ns, 0) + 99) / 100)};
    if (timer && SetWaitableTimer(timer, &due, 0, nullptr, nullptr, FALSE))
        WaitForSingleObject(timer, INFINITE);
    else
        Sleep(round_up_to_ms(ns));
    if (timer)
        CloseHandle(timer);
}

void *pclk_os_map_pages(size_t bytes)
{
    return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void pclk_os_unmap_pages(void *pages, [[maybe_unused]] size_t bytes)
{
    if (pages)
        VirtualFree(pages, 0, MEM_RELEASE);
}

int64_t pclk_os_get_resident_bytes(void)
{
    PROCESS_MEMORY_COUNTERS counters;
    return K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters)
               ? (int64_t)counters.WorkingSetSize
               : -1;
}

/* The only readers, `top` and `ctl`, are Linux programs, so here the region is private. */
int pclk_shared_memory_create(pclk_shared_memory *shared, size_t size)
{
    *shared = (pclk_shared_memory){.memory = pclk_os_map_pages(size), .size = size};
    return shared->memory ? 0 : ENOMEM;
}

void pclk_shared_memory_close(pclk_shared_memory *shared)
{
    pclk_os_unmap_pages(shared->memory, shared->size);
    *shared = (pclk_shared_memory){};
}

void pclk_mutex_lock(pclk_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

bool pclk_mutex_try_lock(pclk_mutex *mutex)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void pclk_mutex_unlock(pclk_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

/* Console handlers run on a thread of their own. */
bool pclk_mutex_was_interrupted(void)
{
    return false;
}

int32_t pclk_os_get_thread_id(void)
{
    return (int32_t)GetCurrentThreadId();
}

struct pclk_os_thread {
    HANDLE handle, wake_event;
    atomic_bool is_joining;
    void (*run)(pclk_os_thread *, void *);
    void *argument;
};

/* ExitProcess kills all other threads before it notifies a DLL. A thread that was not waiting may
 * have held a lock or left a line partly written. */
static bool were_threads_killed;
static atomic_int busy_thread_count;

static unsigned __stdcall run_thread(void *self)
{
    pclk_os_thread *thread = self;
    busy_thread_count++;
    thread->run(thread, thread->argument);
    thread->run = nullptr;
    busy_thread_count--;
    return 0;
}

static void set_thread_name(HANDLE thread, const char *name)
{
    typedef HRESULT(WINAPI * describe_fn)(HANDLE, const wchar_t *);
    /* Since Windows 10 1607. */
    const describe_fn describe =
        (describe_fn)find_module_function(L"kernelbase.dll", "SetThreadDescription");
    wchar_t wide[32];
    if (describe && MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, (int)PCLK_LENGTH(wide)))
        describe(thread, wide);
}

pclk_os_thread *pclk_os_thread_start(const char *name, void (*run)(pclk_os_thread *, void *),
                                     void *argument)
{
    pclk_os_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return nullptr;
    *thread = (pclk_os_thread){.wake_event = CreateEventW(nullptr, FALSE, FALSE, nullptr),
                               .run = run,
                               .argument = argument};
    if (thread->wake_event) {
        thread->handle = (HANDLE)_beginthreadex(nullptr, 0, run_thread, thread, 0, nullptr);
        if (thread->handle) {
            set_thread_name(thread->handle, name);
            return thread;
        }
        CloseHandle(thread->wake_event);
    }
    free(thread);
    return nullptr;
}

bool pclk_os_thread_wait(pclk_os_thread *self, int64_t ns)
{
    busy_thread_count--;
    if (!self->is_joining)
        WaitForSingleObject(self->wake_event, round_up_to_ms(ns));
    busy_thread_count++;
    return !self->is_joining;
}

void pclk_os_thread_wake(pclk_os_thread *thread)
{
    SetEvent(thread->wake_event);
}

void pclk_os_thread_rerun_if_killed(pclk_os_thread *thread)
{
    if (were_threads_killed && thread->run)
        run_thread(thread);
}

void pclk_os_thread_join(pclk_os_thread *thread)
{
    thread->is_joining = true;
    pclk_os_thread_wake(thread);
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    CloseHandle(thread->wake_event);
    free(thread);
}

/* Fiber-local storage has destructors, but they run when a fiber is deleted, on any thread. A
 * game's job system deletes fibers while the thread continues. */
typedef void (*exit_fn)(void *value);
static struct {
    _Atomic(exit_fn) on_exit;
    DWORD slot;
} exit_hooks[MAX_EXIT_HOOKS];

static void run_exit_handler(void);

static void NTAPI handle_loader_event([[maybe_unused]] void *module, DWORD reason, void *)
{
    /* ExitProcess, which is also what Ctrl+C does by default, skips a program's atexit. */
    if (reason == DLL_PROCESS_DETACH) {
        were_threads_killed = true;
        run_exit_handler();
    }
    for (int i = 0; reason == DLL_THREAD_DETACH && i < MAX_EXIT_HOOKS; i++) {
        const exit_fn on_exit = exit_hooks[i].on_exit;
        void *value = on_exit ? TlsGetValue(exit_hooks[i].slot) : nullptr;
        if (value)
            on_exit(value);
    }
}

/* The loader calls these in the order of their names: this one before the runtime's .CRT$XLD,
 * which frees the thread's variables. */
__attribute__((section(".CRT$XLB"), used)) static const PIMAGE_TLS_CALLBACK loader_callback =
    handle_loader_event;

bool pclk_exit_hook_create(pclk_exit_hook *hook, void (*on_exit)(void *value))
{
    static SRWLOCK lock = SRWLOCK_INIT;
    AcquireSRWLockExclusive(&lock);
    uintptr_t key = 0;
    while (key < MAX_EXIT_HOOKS && exit_hooks[key].on_exit)
        key++;
    const DWORD slot = key < MAX_EXIT_HOOKS ? TlsAlloc() : TLS_OUT_OF_INDEXES;
    if (slot != TLS_OUT_OF_INDEXES) {
        exit_hooks[key].slot = slot;
        exit_hooks[key].on_exit = on_exit;
        hook->key = key;
    }
    ReleaseSRWLockExclusive(&lock);
    return slot != TLS_OUT_OF_INDEXES;
}

void pclk_exit_hook_arm(const pclk_exit_hook *hook, void *value)
{
    TlsSetValue(exit_hooks[hook->key].slot, value);
}

void pclk_exit_hook_destroy(pclk_exit_hook *hook)
{
    const DWORD slot = exit_hooks[hook->key].slot;
    exit_hooks[hook->key].on_exit = nullptr;
    TlsFree(slot);
}

void pclk_os_add_fork_handler([[maybe_unused]] void (*in_child)(void))
{
}

static void (*exit_handler)(void);

static void run_exit_handler(void)
{
    void (*const callback)(void) = exit_handler;
    exit_handler = nullptr;
    if (callback && !(were_threads_killed && busy_thread_count > 0))
        callback();
}

/* Wine sends a program no loader event at ExitProcess, but does destroy the calling thread's
 * fiber-local values, as it also does when that thread or fiber ends. */
static void WINAPI handle_fiber_end(void *)
{
    typedef BOOLEAN(NTAPI * shutdown_query_fn)(void);
    const shutdown_query_fn is_shutting_down =
        (shutdown_query_fn)find_module_function(L"ntdll.dll", "RtlDllShutdownInProgress");
    if (is_shutting_down && is_shutting_down())
        handle_loader_event(nullptr, DLL_PROCESS_DETACH, nullptr);
}

void pclk_os_set_exit_handler(void (*callback)(void))
{
    exit_handler = callback;
    /* Threads and hooks point into this module, so FreeLibrary must leave it loaded. */
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const void *)&exit_handler, &module);
    atexit(run_exit_handler);
    if (module == GetModuleHandleW(nullptr)) {
        FlsSetValue(FlsAlloc(handle_fiber_end), module);
        return;
    }
    /* A DLL's own atexit handlers run after the threads are killed. The game's C runtime, if it is
     * one of these two shared ones, runs its handlers before that. */
    typedef int(__cdecl * atexit_fn)(void (*)(void));
    const atexit_fn runtimes[] = {(atexit_fn)find_module_function(L"ucrtbase.dll", "_crt_atexit"),
                                  (atexit_fn)find_module_function(L"msvcrt.dll", "atexit")};
    for (size_t i = 0; i < PCLK_LENGTH(runtimes); i++) {
        if (runtimes[i])
            runtimes[i](run_exit_handler);
    }
}
