/* A preload that fails one allocation of the injected library: the first from its Nth distinct
 * call site, where N is FAILING_CALL_SITE. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int MAX_CALL_SITES = 256;

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t call_site_count, size_t size);
void *__libc_realloc(void *block, size_t size);

static bool is_failing_call_site(const void *call_site)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const void *call_sites[MAX_CALL_SITES];
    static long call_site_count;
    pthread_mutex_lock(&lock);
    long index = 0;
    while (index < call_site_count && call_sites[index] != call_site)
        index++;
    const bool is_new = index == call_site_count && call_site_count < MAX_CALL_SITES;
    if (is_new)
        call_sites[call_site_count++] = call_site;
    pthread_mutex_unlock(&lock);
    const char *failing_number = is_new ? getenv("FAILING_CALL_SITE") : nullptr;
    return failing_number && index + 1 == strtol(failing_number, nullptr, 10);
}

static bool should_fail(void *call_site)
{
    struct dl_find_object caller;
    if (_dl_find_object(call_site, &caller) != 0 ||
        !strstr(caller.dlfo_link_map->l_name, "passclock-inject") ||
        !is_failing_call_site(call_site))
        return false;
    static const char message[] = "an allocation failed by injection\n";
    if (write(STDERR_FILENO, message, sizeof message - 1) < 0)
        abort();
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size)
{
    return should_fail(__builtin_return_address(0)) ? nullptr : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    return should_fail(__builtin_return_address(0)) ? nullptr : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    return should_fail(__builtin_return_address(0)) ? nullptr : __libc_realloc(ptr, size);
}
