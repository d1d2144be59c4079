/* Each sampled thread has a timer on its own CPU clock. The kernel expires such a timer only as the
 * thread returns to user mode, so its signal never interrupts or shortens a system call.
 *
 * The signal is the one that glibc reserves for broadcasting setuid(). glibc lets no program
 * handle, block or wait for it, so it conflicts with no handler or mask of the game or its runtime.
 * Instances that are not from our timers go to glibc's handler. */
#include "inject/stacks/sampler.h"

#include "os/os.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/utsname.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#if defined(__GLIBC__) && (defined(__x86_64__) || defined(__i386__) || defined(__aarch64__))

/* The handler must not use thread-local storage, which Wine switches, nor check the stack bytes
 * that it copies. */
#define SIGNAL_CONTEXT \
    __attribute__((no_stack_protector, no_sanitize("address", "thread", "undefined")))

constexpr int SAMPLE_SIGNAL = 33;
/* The game's SA_ONSTACK handlers will also run on it. Unused pages take no memory. */
constexpr size_t SIGNAL_STACK_SIZE = 256 << 10;
constexpr size_t SIGNAL_STACK_GUARD_SIZE = 64 << 10;
constexpr size_t HANDLER_STACK_SIZE = 1024;

/* The argument of rt_sigaction. glibc's sigaction() rejects SAMPLE_SIGNAL. */
typedef struct kernel_sigaction {
    void (*handler)(int, siginfo_t *, void *);
    unsigned long flags;
    void (*restorer)(void);
    uint32_t mask[2];
} kernel_sigaction;

typedef struct thread_timer {
    int32_t tid; /* 0 if there is no timer */
    timer_t id;
} thread_timer;

static pclk_stacks_channel *sampled_channel;
static pid_t sampled_pid;
static kernel_sigaction previous_action;
static pthread_key_t signal_stack_key;
static bool has_signal_stack_key;

SIGNAL_CONTEXT static void read_registers(const mcontext_t *context, pclk_registers *registers)
{
#if defined(__x86_64__)
    registers->program_counter = (uint64_t)context->gregs[REG_RIP];
    registers->stack_pointer = (uint64_t)context->gregs[REG_RSP];
    registers->frame_pointer = (uint64_t)context->gregs[REG_RBP];
#elif defined(__i386__)
    registers->program_counter = (uint32_t)context->gregs[REG_EIP];
    registers->stack_pointer = (uint32_t)context->gregs[REG_ESP];
    registers->frame_pointer = (uint32_t)context->gregs[REG_EBP];
#else
    registers->program_counter = context->pc;
    registers->stack_pointer = context->sp;
    registers->frame_pointer = context->regs[29];
    registers->link_register = context->regs[30];
#endif
}

/* Not memcpy, which a sanitizer in the game would intercept. */
SIGNAL_CONTEXT static void copy_memory(void *destination, uintptr_t source, size_t size)
{
#ifdef __aarch64__
    for (size_t i = 0; i < size / 8; i++)
        ((uint64_t *)destination)[i] = ((const volatile uint64_t *)source)[i];
#else
    __asm__ volatile("rep movsb" : "+D"(destination), "+S"(source), "+c"(size) : : "memory");
#endif
}

/* Copies a stack of unknown extent, such as a fiber's. The kernel stops at unreadable memory. */
SIGNAL_CONTEXT static size_t copy_unbounded_stack(void *destination, uintptr_t source, size_t size)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): a register's value */
    const struct iovec local = {destination, size}, remote = {(void *)source, size};
    const int saved_errno = errno;
    const long copied_size =
        syscall(SYS_process_vm_readv, sampled_pid, &local, 1L, &remote, 1L, 0L);
    errno = saved_errno;
    return copied_size > 0 ? (size_t)copied_size : 0;
}

SIGNAL_CONTEXT static size_t copy_stack(pclk_snapshot *snapshot, uint64_t range)
{
    const uintptr_t stack_pointer = (uintptr_t)snapshot->registers.stack_pointer;
    const uint64_t end = (range >> PCLK_STACK_RANGE_SIZE_BITS) * PCLK_STACK_RANGE_UNIT;
    const uint64_t begin = end - (range & PCLK_STACK_RANGE_SIZE_MASK) * PCLK_STACK_RANGE_UNIT;
    if (stack_pointer >= begin && stack_pointer < end) {
        const size_t size = (size_t)PCLK_MIN(end - stack_pointer, sizeof snapshot->stack);
        copy_memory(snapshot->stack, stack_pointer, size);
        return size;
    }
    if (!sampled_channel->copies_other_stacks)
        return 0;
    return copy_unbounded_stack(snapshot->stack, stack_pointer, sizeof snapshot->stack);
}

SIGNAL_CONTEXT static void handle_signal(int number, siginfo_t *info, void *context)
{
    pclk_stacks_channel *channel = sampled_channel;
    const pclk_sample_target *target = info->si_value.sival_ptr;
    if (info->si_code != SI_TIMER ||
        (uintptr_t)target - (uintptr_t)channel->targets >= sizeof channel->targets) {
        previous_action.handler(number, info, context);
        return;
    }
    /* The lowest free index keeps the touched memory small. With none free, the sample is lost. */
    for (uint32_t i = 0; i < PCLK_CHANNEL_SNAPSHOT_CAPACITY; i++) {
        pclk_snapshot_state expected = PCLK_SNAPSHOT_FREE;
        if (!atomic_compare_exchange_strong(&channel->snapshot_states[i], &expected,
                                            PCLK_SNAPSHOT_WRITING))
            continue;
        pclk_snapshot *snapshot = &channel->snapshots[i];
        read_registers(&((const ucontext_t *)context)->uc_mcontext, &snapshot->registers);
        snapshot->tid = target->tid;
        snapshot->sample_count = 1 + (uint32_t)info->si_overrun;
        snapshot->stack_size = (uint32_t)copy_stack(snapshot, target->stack_range);
        atomic_store_explicit(&channel->snapshot_states[i], PCLK_SNAPSHOT_READY,
                              memory_order_release);
        return;
    }
}

/* glibc installs its own handler once, no later than the first pthread_create(). */
static bool install_handler(void)
{
    kernel_sigaction action;
    if (syscall(SYS_rt_sigaction, SAMPLE_SIGNAL, nullptr, &action, sizeof action.mask) != 0 ||
        !(action.flags & SA_SIGINFO))
        return false;
    if (previous_action.handler) /* inherited through fork */
        return true;
    previous_action = action;
    action.handler = handle_signal;
    action.flags |= SA_ONSTACK | SA_RESTART;
    action.mask[0] = action.mask[1] = UINT32_MAX; /* no other handler sees our frames */
    return syscall(SYS_rt_sigaction, SAMPLE_SIGNAL, &action, nullptr, sizeof action.mask) == 0;
}

static void update_timer(thread_timer *timer, pclk_sample_target *target, int32_t tid)
{
    if (timer->tid == tid)
        return;
    if (timer->tid)
        timer_delete(timer->id);
    timer->tid = 0;
    /* The kernel's encoding of a thread's CPU clock, as in pthread_getcpuclockid(). */
    const clockid_t clock = (clockid_t)(~(uint32_t)tid << 3 | 6);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_ptr = target,
                             ._sigev_un._tid = tid};
    if (!tid || timer_create(clock, &event, &timer->id) != 0)
        return;
    timer->tid = tid;
    const struct timespec period = {.tv_nsec = PCLK_STACK_SAMPLE_PERIOD_NS};
    timer_settime(timer->id, 0, &(struct itimerspec){period, period}, nullptr);
}

static void manage_timers(pclk_os_thread *, void *argument)
{
    pclk_stacks_channel *channel = argument;
    thread_timer timers[PCLK_CHANNEL_TARGET_CAPACITY] = {};
    if (!install_handler())
        return;
    for (bool is_lease_expired = false;;) {
        const uint32_t generation = channel->target_generation;
        bool has_timers = false;
        for (uint32_t i = 0; i < PCLK_CHANNEL_TARGET_CAPACITY; i++) {
            pclk_sample_target *target = &channel->targets[i];
            update_timer(&timers[i], target, is_lease_expired ? 0 : target->tid);
            has_timers |= timers[i].tid != 0;
        }
        const long lease[2] = {PCLK_CHANNEL_LEASE_SECONDS, 0}; /* the kernel's timespec */
        syscall(SYS_futex, &channel->target_generation, FUTEX_WAIT, generation,
                has_timers ? lease : nullptr);
        is_lease_expired = channel->target_generation == generation;
    }
}

/* Older kernels send the signal from the timer interrupt, which may be inside a system call. */
static bool has_deferred_cpu_timers(void)
{
#ifdef __aarch64__
    constexpr long MIN_VERSION = 6001;
#else
    constexpr long MIN_VERSION = 5010;
#endif
    struct utsname system;
    if (uname(&system) != 0)
        return false;
    char *end;
    const long major = strtol(system.release, &end, 10);
    return *end == '.' && major * 1000 + strtol(end + 1, nullptr, 10) >= MIN_VERSION;
}

static void free_signal_stack(void *mapping)
{
    stack_t current;
    sigaltstack(nullptr, &current);
    if (current.ss_sp == (char *)mapping + SIGNAL_STACK_GUARD_SIZE &&
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, nullptr) != 0)
        return;
    munmap(mapping, SIGNAL_STACK_GUARD_SIZE + SIGNAL_STACK_SIZE);
}

static void create_signal_stack_key(void)
{
    has_signal_stack_key =
        has_deferred_cpu_timers() && pthread_key_create(&signal_stack_key, free_signal_stack) == 0;
}

void pclk_sampler_start(pclk_stacks_channel *channel)
{
    if (!has_deferred_cpu_timers())
        return;
    sampled_channel = channel;
    sampled_pid = getpid();
    /* The thread lasts as long as the process. */
    pclk_os_thread_start("passclock-stack", manage_timers, channel);
}

void pclk_sampler_install_signal_stack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_signal_stack_key);
    const size_t required_size = (size_t)sysconf(_SC_MINSIGSTKSZ) + HANDLER_STACK_SIZE;
    stack_t current;
    if (!has_signal_stack_key || sigaltstack(nullptr, &current) != 0 ||
        (!(current.ss_flags & SS_DISABLE) && current.ss_size >= required_size))
        return;
    char *mapping = mmap(nullptr, SIGNAL_STACK_GUARD_SIZE + SIGNAL_STACK_SIZE, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapping == MAP_FAILED)
        return;
    const stack_t stack = {.ss_sp = mapping + SIGNAL_STACK_GUARD_SIZE,
                           .ss_size = SIGNAL_STACK_SIZE};
    if (mprotect(stack.ss_sp, stack.ss_size, PROT_READ | PROT_WRITE) != 0 ||
        sigaltstack(&stack, nullptr) != 0 || pthread_setspecific(signal_stack_key, mapping) != 0)
        free_signal_stack(mapping);
}

#else /* Reports have the scheduler's view and the stacks of blocked threads only. */

void pclk_sampler_start(pclk_stacks_channel *)
{
}

void pclk_sampler_install_signal_stack(void)
{
}

#endif
