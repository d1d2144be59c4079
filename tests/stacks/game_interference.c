/* Each check runs inside one overdue frame, so that it is sampled throughout. */
#include "tests/stacks/game.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <ucontext.h>
#include <unistd.h>

static int64_t work_duration_ns;
static volatile sig_atomic_t received_signal_count;

/* Most of the CPU time is in the kernel, where a signal would end the call early. */
PCLK_NOINLINE static void make_blocking_calls(int epoll_fd, int timer_fd, int zero_fd)
{
    constexpr long TIMEOUT_NS = 20'000;
    static char buffer[1 << 18];
    const int64_t begin_ns = pclk_os_get_time_ns();
    REQUIRE(nanosleep(&(struct timespec){.tv_nsec = TIMEOUT_NS}, nullptr) == 0);
    REQUIRE(pclk_os_get_time_ns() - begin_ns >= TIMEOUT_NS);

    const struct itimerspec expiry = {.it_value.tv_nsec = TIMEOUT_NS};
    uint64_t expiration_count;
    timerfd_settime(timer_fd, 0, &expiry, nullptr);
    REQUIRE(poll(&(struct pollfd){.fd = timer_fd, .events = POLLIN}, 1, -1) == 1);
    timerfd_settime(timer_fd, 0, &expiry, nullptr);
    REQUIRE(epoll_wait(epoll_fd, &(struct epoll_event){}, 1, -1) == 1);
    timerfd_settime(timer_fd, 0, &expiry, nullptr);
    REQUIRE(read(timer_fd, &expiration_count, sizeof expiration_count) > 0);
    REQUIRE(read(zero_fd, buffer, sizeof buffer) == sizeof buffer);

    sem_t semaphore;
    struct timespec deadline;
    sem_init(&semaphore, 0, 0);
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec = PCLK_MIN(deadline.tv_nsec + TIMEOUT_NS, 999'999'999);
    REQUIRE(sem_timedwait(&semaphore, &deadline) == -1 && errno == ETIMEDOUT);
}

void check_system_calls(int64_t cpu_ns)
{
    const int epoll_fd = epoll_create1(0), timer_fd = timerfd_create(CLOCK_MONOTONIC, 0);
    const int zero_fd = open("/dev/zero", O_RDONLY);
    epoll_ctl(epoll_fd, EPOLL_CTL_ADD, timer_fd, &(struct epoll_event){.events = EPOLLIN});
    begin_watched_frame();
    for (const int64_t end_ns = pclk_os_get_thread_cpu_ns() + cpu_ns;
         pclk_os_get_thread_cpu_ns() < end_ns;) {
        use_cpu(0);
        make_blocking_calls(epoll_fd, timer_fd, zero_fd);
    }
    end_watched_frame();
}

static void count_signal(int)
{
    received_signal_count = received_signal_count + 1;
}

PCLK_NOINLINE static void work_with_signals_blocked(void)
{
    errno = EDOM;
    use_cpu(work_duration_ns);
    REQUIRE(errno == EDOM);
}

void check_signal_state(int64_t cpu_ns)
{
    work_duration_ns = cpu_ns;
    for (int number = 1; number <= SIGRTMAX; number++) {
        if (number != SIGABRT && number != SIGSEGV)
            sigaction(number, &(struct sigaction){.sa_handler = count_signal}, nullptr);
    }
    sigset_t all, previous, pending;
    sigfillset(&all);
    begin_watched_frame();
    use_cpu(cpu_ns / 4);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    work_with_signals_blocked();
    REQUIRE(sigpending(&pending) == 0 && sigisemptyset(&pending));
    pthread_sigmask(SIG_SETMASK, &previous, nullptr);
    /* glibc signals every thread for this, and waits until its own handler has run there. */
    REQUIRE(setuid(getuid()) == 0);
    end_watched_frame();
    REQUIRE(received_signal_count == 0);
}

PCLK_NOINLINE static void work_on_fiber(void)
{
    use_cpu(work_duration_ns);
}

/* `stack` was filled with 0xa5, and is unused below its top `used_size` bytes. */
static void check_stack_is_untouched(const unsigned char *stack, size_t size, size_t used_size)
{
    for (size_t i = 0; i < size - used_size; i++)
        REQUIRE(stack[i] == 0xa5);
}

static void *work_on_small_thread(void *)
{
    /* Too small for a signal frame on processors with wide vector registers. */
    static unsigned char signal_stack[2048];
    stack_t previous;
    memset(signal_stack, 0xa5, sizeof signal_stack);
    const bool is_installed =
        sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, &previous) ==
        0;
    use_cpu(work_duration_ns / 2);
    check_stack_is_untouched(signal_stack, sizeof signal_stack, 0);
    if (is_installed)
        sigaltstack(&previous, nullptr);
    return nullptr;
}

void check_small_stacks(int64_t cpu_ns)
{
    /* The fiber's stack ends at unreadable memory, and has no room for a signal frame. */
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char *pages =
        mmap(nullptr, 3 * page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    unsigned char *stack = pages + page_size;
    REQUIRE(mprotect(stack, page_size, PROT_READ | PROT_WRITE) == 0);
    memset(stack, 0xa5, page_size);
    static ucontext_t fiber, caller;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = page_size};
    fiber.uc_link = &caller;
    makecontext(&fiber, work_on_fiber, 0);
    work_duration_ns = cpu_ns;

    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)sysconf(_SC_THREAD_STACK_MIN));
    begin_watched_frame();
    swapcontext(&caller, &fiber);
    REQUIRE(pthread_create(&thread, &attributes, work_on_small_thread, nullptr) == 0);
    pthread_join(thread, nullptr);
    end_watched_frame();
    check_stack_is_untouched(stack, page_size, 1024);
}
