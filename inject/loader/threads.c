/* Hooks on the C library's thread functions. Each new thread gets an alternate signal stack, so
 * that sampling never uses a fiber's stack, and each wake-up identifies the thread that an overdue
 * frame waited for. Every version of a symbol has its own wrapper, which forwards to that version.
 */
#include "inject/activity.h"
#include "inject/loader/hook_sets.h"
#include "inject/stacks/client.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

typedef struct thread_start {
    void *(*function)(void *);
    void *argument;
} thread_start;

static void *run_thread(void *argument)
{
    const thread_start start = *(thread_start *)argument;
    free(argument);
    pclk_stacks_prepare_thread();
    return start.function(start.argument);
}

static int create_thread(typeof(&pthread_create) real, pthread_t *thread,
                         const pthread_attr_t *attributes, thread_start start)
{
    /* A sanitizer's interceptor may call the library's function, which is hooked too. */
    static PCLK_THREAD_LOCAL bool is_creating;
    if (is_creating || !inject_activity_is_enabled())
        return real(thread, attributes, start.function, start.argument);
    pclk_stacks_prepare_thread(); /* the main thread has no other occasion */
    const int saved_errno = errno;
    thread_start *copy = malloc(sizeof *copy);
    errno = saved_errno;
    if (!copy)
        return real(thread, attributes, start.function, start.argument);
    *copy = start;
    is_creating = true;
    const int error = real(thread, attributes, run_thread, copy);
    is_creating = false;
    if (error)
        free(copy);
    return error;
}

HOOK_DEFINE(int, pthread_create,
            (pthread_t * thread, const pthread_attr_t *attributes, void *(*function)(void *),
             void *argument),
            return create_thread(real, thread, attributes, (thread_start){function, argument}))

#define DEFINE_WAKE_HOOK(name, type)                                                    \
    HOOK_DEFINE(int, name, (void *object), pclk_stacks_note_wake(object, sizeof(type)); \
                return real(object))

DEFINE_WAKE_HOOK(pthread_cond_broadcast, pthread_cond_t)
DEFINE_WAKE_HOOK(pthread_cond_signal, pthread_cond_t)
DEFINE_WAKE_HOOK(sem_post, sem_t)

static const hook hooks[] = {HOOK_ENTRY(pthread_cond_broadcast), HOOK_ENTRY(pthread_cond_signal),
                             HOOK_ENTRY(pthread_create), HOOK_ENTRY(sem_post)};

/* Before glibc 2.34 these functions were in libpthread, which the last marker identifies. */
const hook_set thread_hook_set = {
    .hooks = hooks,
    .hook_count = PCLK_LENGTH(hooks),
    .marker_functions = (const char *const[]){"gnu_get_libc_version", "__sanitizer_set_report_path",
                                              "__pthread_get_minstack", nullptr}};
