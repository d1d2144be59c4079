/* dlclose of game code that uses passclock, as engines do to reload it. */
#include "tests/faults/child.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

constexpr int LOAD_COUNT = 20;
constexpr int FRAME_COUNT = 5;

static const char *module_path;

/* The thread has a slot in passclock, and exits after the module is unloaded. */
static void *load_run_and_unload(void *unused)
{
    void *module = dlopen(module_path, RTLD_NOW);
    if (!module) {
        fail_msg("%s", dlerror());
        abort();
    }
    void (*const *run_frames)(int) = dlsym(module, "module_run_frames");
    (*run_frames)(FRAME_COUNT);
    assert_int_equal(dlclose(module), 0);
    assert_null(dlopen(module_path, RTLD_NOW | RTLD_NOLOAD));
    return unused;
}

static void do_nothing(void)
{
}

static void reload_fork_and_exit(void)
{
    for (int i = 0; i < LOAD_COUNT; i++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, nullptr, load_run_and_unload, nullptr), 0);
        assert_int_equal(pthread_join(thread, nullptr), 0);
    }
    assert_child_succeeds(do_nothing);
    exit(0);
}

static void assert_reloads_record(const char *variable, int frames)
{
    enter_scratch_directory();
    module_path = getenv(variable);
    assert_child_succeeds(reload_fork_and_exit);
    assert_complete_recording("run.jsonl", frames);
    assert_int_equal(count_in_file("run.jsonl", "\"name\":\"in the module\""), 1);
}

static void the_shared_library_keeps_its_session_across_reloads(void **)
{
    if (!getenv("SHARED_MODULE"))
        skip(); /* a static build has none */
    assert_reloads_record("SHARED_MODULE", LOAD_COUNT * FRAME_COUNT);
}

static void a_static_copy_shuts_down_with_its_module(void **)
{
    assert_reloads_record("STATIC_MODULE", FRAME_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_static_copy_shuts_down_with_its_module),
        cmocka_unit_test(the_shared_library_keeps_its_session_across_reloads),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
