#include "tests/faults/allocation_fault_injector.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>

static _Atomic long allocation_count, first_failing_index, live_allocation_count;
static atomic_bool keeps_failing, has_failed;

void fault_injector_start(long first_index, bool is_persistent)
{
    allocation_count = 0;
    has_failed = false;
    keeps_failing = is_persistent;
    first_failing_index = first_index;
}

bool fault_injector_stop(void)
{
    first_failing_index = 0;
    return has_failed;
}

long count_live_allocations(void)
{
    return live_allocation_count;
}

static bool should_fail(void)
{
    const long first_index = first_failing_index, index = ++allocation_count;
    if (!first_index || index < first_index || (index > first_index && !keeps_failing))
        return false;
    has_failed = true;
    errno = ENOMEM;
    return true;
}

static bool permit_allocation(bool is_new)
{
    if (should_fail())
        return false;
    live_allocation_count += is_new;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define WRAP(result, name, parameters) \
    result __real_##name parameters;   \
    result __wrap_##name parameters;   \
    result __wrap_##name parameters
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP(void *, malloc, (size_t size))
{
    return permit_allocation(true) ? __real_malloc(size) : nullptr;
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return permit_allocation(true) ? __real_calloc(count, size) : nullptr;
}

WRAP(void *, realloc, (void *block, size_t size))
{
    return permit_allocation(!block) ? __real_realloc(block, size) : nullptr;
}

WRAP(void, free, (void *block))
{
    live_allocation_count -= block != nullptr;
    __real_free(block);
}

WRAP(void *, mmap64,
     (void *address, size_t size, int protection, int flags, int fd, int64_t offset))
{
    return permit_allocation(true) ? __real_mmap64(address, size, protection, flags, fd, offset)
                                   : MAP_FAILED;
}

WRAP(int, munmap, (void *address, size_t size))
{
    live_allocation_count--;
    return __real_munmap(address, size);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument))
{
    return permit_allocation(true) ? __real_pthread_create(thread, attributes, run, argument)
                                   : EAGAIN;
}

WRAP(int, pthread_join, (pthread_t thread, void **result))
{
    live_allocation_count--;
    return __real_pthread_join(thread, result);
}

WRAP(int, pthread_key_create, (pthread_key_t * key, void (*on_exit)(void *)))
{
    return should_fail() ? EAGAIN : __real_pthread_key_create(key, on_exit);
}
