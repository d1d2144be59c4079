/* The frame path allocates nothing, takes no lock and does no I/O, and memory does not grow. */
#include "tests/core/fixture.h"

#include "os/os.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

static thread_local unsigned forbidden_call_count;

/* The linker redirects the library's calls to these wrappers. */
#define WRAP_AND_COUNT(result, name, parameters, arguments) \
    result __real_##name parameters;                        \
    result __wrap_##name parameters;                        \
    result __wrap_##name parameters                         \
    {                                                       \
        forbidden_call_count++;                             \
        return __real_##name arguments;                     \
    }
/* NOLINTBEGIN(bugprone-macro-parentheses) */
WRAP_AND_COUNT(void *, mmap,
               (void *address, size_t size, int protection, int flags, int fd, long offset),
               (address, size, protection, flags, fd, offset))
WRAP_AND_COUNT(void *, mmap64,
               (void *address, size_t size, int protection, int flags, int fd, int64_t offset),
               (address, size, protection, flags, fd, offset))
WRAP_AND_COUNT(ssize_t, write, (int fd, const void *bytes, size_t size), (fd, bytes, size))
WRAP_AND_COUNT(ssize_t, read, (int fd, void *bytes, size_t size), (fd, bytes, size))
WRAP_AND_COUNT(int, pthread_mutex_lock, (pthread_mutex_t * mutex), (mutex))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The allocator itself is interposed, so that allocations inside the C library count too. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define IS_SANITIZED true
void __sanitizer_malloc_hook(const volatile void *memory, size_t size);
void __sanitizer_malloc_hook([[maybe_unused]] const volatile void *memory,
                             [[maybe_unused]] size_t size)
{
    forbidden_call_count++;
}
#else
#define IS_SANITIZED false
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

void *malloc(size_t size)
{
    forbidden_call_count++;
    return __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
    forbidden_call_count++;
    return __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
    forbidden_call_count++;
    return __libc_realloc(ptr, size);
}
#endif

static void run_instrumented_frame(int number)
{
    char name[32];
    snprintf(name, sizeof name, "new/%d", number % 300);
    pclk_frame_begin();
    pclk_tag(number % 2 ? "odd" : "even");
    pclk_phase_begin(pclk_phase_register("update"));
    run_scope(name, number % 100 == 50 ? 200 : 1);
    pclk_plugin_begin(pclk_plugin_register("mod", "script"));
    pclk_function_enter(&name[number % 8]);
    pclk_count(name, 1);
    pclk_gauge("level", number);
    pclk_track_alloc(16);
    pclk_note("frame %d of %.1f", number, 1.5);
    pclk_event("key");
    pclk_function_exit(&name[number % 8]);
    pclk_plugin_end(pclk_plugin_register("mod", "script"));
    pclk_phase_end(pclk_phase_register("update"));
    run_phase(PCLK_PHASE_PRESENT, 1, 4);
    pclk_frame_end();
}

static void frames_make_no_forbidden_call_with_every_output_enabled(void **)
{
    forbidden_call_count = 0;
    assert_command("record run.jsonl; trace 50; log frames f.log; log events e.log; overlay full");
    assert_command("range begin all");
    assert_true(forbidden_call_count > 0); /* shows that the wrappers are active */

    forbidden_call_count = 0;
    for (int i = 0; i < 900; i++)
        run_instrumented_frame(i);
    assert_int_equal(forbidden_call_count, 0);
    assert_contains(assert_command("stop; hitch"), "frame 50: 205 ms");
    assert_int_equal(query_overview(PCLK_OVER_CAPTURE).frames, 900);
}

static void run_small_frames(int count)
{
    for (int i = 0; i < count; i++) {
        pclk_frame_begin();
        run_scope("step", 1);
    }
}

static void resident_memory_does_not_grow(void **)
{
    const int frames = is_long_run() ? 10000000 : 300000;
    run_small_frames(100000);
    const int64_t initial_bytes = pclk_os_get_resident_bytes();
    run_small_frames(frames);
    assert_true(pclk_os_get_resident_bytes() - initial_bytes <
                (IS_SANITIZED ? 8 << 20 : 256 << 10));
    assert_int_equal(query_overview(PCLK_OVER_CAPTURE).frames, 100000 + frames - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(frames_make_no_forbidden_call_with_every_output_enabled),
        SESSION_TEST(resident_memory_does_not_grow),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
