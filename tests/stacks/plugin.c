/* A library that the game loads late. It is built with frame pointers, which procfs does not give
 * for a blocked thread. */
#include <alloca.h>
#include <time.h>

void run_plugin(long duration_ms);
/* A C++ name, without the need for a C++ compiler. */
static void decode_audio(long duration_ms) __asm__("_ZN5Audio6decodeEl");

[[gnu::noinline]] static void decode_audio(long duration_ms)
{
    volatile char *buffer = alloca((size_t)duration_ms);
    buffer[0] = 0;
    nanosleep(&(struct timespec){duration_ms / 1000, duration_ms % 1000 * 1'000'000}, nullptr);
}

void run_plugin(long duration_ms)
{
    decode_audio(duration_ms);
}
