#include "cli/stacks/watcher.h"

#include "cli/stacks/process.h"
#include "inject/stacks/channel.h"
#include "os/os.h"
#include "util/array.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

struct stack_watcher {
    int socket_fd;
    atomic_bool is_stopping;
    pclk_os_thread *thread;
    PCLK_ARRAY(watched_process *) processes;
};

static void remove_process(stack_watcher *watcher, size_t index)
{
    process_detach(watcher->processes.items[index]);
    watcher->processes.items[index] = watcher->processes.items[--watcher->processes.count];
}

static void add_process(stack_watcher *watcher, int32_t pid, int memory_fd)
{
    /* A process registers again after exec(), which has ended its previous channel. */
    for (size_t i = watcher->processes.count; i-- > 0;) {
        if (process_get_pid(watcher->processes.items[i]) == pid)
            remove_process(watcher, i);
    }
    watched_process *process = process_attach(pid, memory_fd);
    if (process && !pclk_array_append(&watcher->processes, process))
        process_detach(process);
}

/* The kernel attaches the sender's PID, translated to our namespace. */
static void receive_registration(stack_watcher *watcher)
{
    struct {
        alignas(
            struct cmsghdr) char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_LEN(sizeof(int))];
    } control;
    struct msghdr message = {.msg_control = &control, .msg_controllen = sizeof control.bytes};
    if (recvmsg(watcher->socket_fd, &message, MSG_CMSG_CLOEXEC) < 0)
        return;
    struct ucred sender = {};
    int memory_fd = -1;
    for (struct cmsghdr *header = CMSG_FIRSTHDR(&message); header;
         header = CMSG_NXTHDR(&message, header)) {
        if (header->cmsg_type == SCM_CREDENTIALS)
            memcpy(&sender, CMSG_DATA(header), sizeof sender);
        else if (header->cmsg_type == SCM_RIGHTS)
            memcpy(&memory_fd, CMSG_DATA(header), sizeof memory_fd);
    }
    if (memory_fd < 0)
        return;
    if (sender.pid > 0)
        add_process(watcher, sender.pid, memory_fd);
    close(memory_fd);
}

/* On a busy host, a thread with a short time slice runs sooner after it wakes. This needs no
 * privilege, and a kernel that does not support it ignores the value. */
static void request_short_time_slice(void)
{
    /* The kernel's sched_attr, which glibc 2.36 does not declare. */
    struct {
        uint32_t size, policy;
        uint64_t flags;
        uint32_t nice, priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
        return;
    attributes.runtime_ns = 500'000;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static void watch_processes(pclk_os_thread *, void *argument)
{
    constexpr int64_t SECOND_NS = 1'000'000'000;
    stack_watcher *watcher = argument;
    request_short_time_slice();
    while (!watcher->is_stopping) {
        int64_t next_update_ns = INT64_MAX;
        for (size_t i = watcher->processes.count; i-- > 0;) {
            const int64_t update_ns = process_update(watcher->processes.items[i]);
            if (update_ns < 0)
                remove_process(watcher, i);
            else
                next_update_ns = PCLK_MIN(next_update_ns, update_ns);
        }
        const int64_t remaining_ns = next_update_ns - pclk_os_get_time_ns();
        const struct timespec timeout = {
            .tv_nsec = (long)PCLK_MIN(PCLK_MAX(remaining_ns, 0), SECOND_NS - 1)};
        struct pollfd request = {.fd = watcher->socket_fd, .events = POLLIN};
        if (ppoll(&request, 1, watcher->processes.count ? &timeout : nullptr, nullptr) > 0)
            receive_registration(watcher);
    }
    while (watcher->processes.count)
        remove_process(watcher, 0);
}

/* Returns 0 or an errno value. */
static int bind_socket(int socket_fd, const char *run_directory)
{
    struct sockaddr_un address;
    const int directory_fd = pclk_channel_open_address(run_directory, &address);
    if (directory_fd < 0)
        return errno;
    const bool is_bound =
        setsockopt(socket_fd, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0 &&
        bind(socket_fd, (const struct sockaddr *)&address, sizeof address) == 0;
    const int error = is_bound ? 0 : errno;
    close(directory_fd);
    return error;
}

stack_watcher *stack_watcher_start(const char *run_directory)
{
    stack_watcher *watcher = calloc(1, sizeof *watcher);
    if (!watcher)
        return nullptr;
    watcher->socket_fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    const int error =
        watcher->socket_fd < 0 ? errno : bind_socket(watcher->socket_fd, run_directory);
    if (!error)
        watcher->thread = pclk_os_thread_start("passclock-watch", watch_processes, watcher);
    if (watcher->thread)
        return watcher;
    if (watcher->socket_fd >= 0)
        close(watcher->socket_fd);
    free(watcher);
    errno = error ? error : EAGAIN;
    return nullptr;
}

void stack_watcher_stop(stack_watcher *watcher)
{
    if (!watcher)
        return;
    watcher->is_stopping = true;
    shutdown(watcher->socket_fd, SHUT_RD); /* wakes ppoll() */
    pclk_os_thread_join(watcher->thread);
    close(watcher->socket_fd);
    free(watcher->processes.items);
    free(watcher);
}
