#include "cli/validate/affinity.h"
#include "tests/support/support.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

static void *wait_for_semaphore(void *semaphore)
{
    while (sem_wait(semaphore) != 0) {
    }
    return nullptr;
}

static cpu_set_t get_affinity(pthread_t thread)
{
    cpu_set_t cores;
    assert_int_equal(pthread_getaffinity_np(thread, sizeof cores, &cores), 0);
    return cores;
}

static void pinning_applies_to_all_threads_and_restoring_reverts_it(void **)
{
    const cpu_set_t all = get_affinity(pthread_self());
    if (CPU_COUNT(&all) < 2)
        skip();
    static sem_t exit_semaphore;
    assert_int_equal(sem_init(&exit_semaphore, 0, 0), 0);
    pthread_t threads[3] = {pthread_self()};
    assert_int_equal(pthread_create(&threads[1], nullptr, wait_for_semaphore, &exit_semaphore), 0);
    setenv("LP_NUM_THREADS", "1", true);
    const cpu_set_t previous = configure_rasterisers(&(test_device){.is_software = true});
    assert_int_equal(pthread_create(&threads[2], nullptr, wait_for_semaphore, &exit_semaphore), 0);

    for (size_t i = 0; i < 3; i++) {
        const cpu_set_t cores = get_affinity(threads[i]);
        assert_int_equal(CPU_COUNT(&cores), 1);
        assert_true(CPU_ISSET((size_t)sched_getcpu(), &cores));
    }
    set_process_affinity(&previous);
    for (size_t i = 0; i < 3; i++) {
        const cpu_set_t cores = get_affinity(threads[i]);
        assert_true(CPU_EQUAL(&cores, &all));
    }

    for (size_t i = 1; i < 3; i++)
        sem_post(&exit_semaphore);
    for (size_t i = 1; i < 3; i++)
        pthread_join(threads[i], nullptr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pinning_applies_to_all_threads_and_restoring_reverts_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
