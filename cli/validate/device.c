#include "cli/validate/device.h"

#include "os/os.h"
#include "util/string_buffer.h"

#include <time.h>

static int64_t get_process_cpu_ns(void)
{
    struct timespec time = {};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static void spin_ns(int64_t cpu_time_ns)
{
    const int64_t end_ns = pclk_os_get_thread_cpu_ns() + cpu_time_ns;
    while (pclk_os_get_thread_cpu_ns() < end_ns) {
    }
}

/* clock_getres reports 1 ns even in sandboxes that count CPU time in 10 ms ticks. */
static bool has_precise_cpu_time(void)
{
    constexpr int READ_COUNT = 32;
    int increment_count = 0;
    int64_t previous_ns = pclk_os_get_thread_cpu_ns();
    for (int i = 0; i < READ_COUNT; i++) {
        const int64_t current_ns = pclk_os_get_thread_cpu_ns();
        increment_count += current_ns > previous_ns;
        previous_ns = current_ns;
    }
    return increment_count > READ_COUNT / 8;
}

host_clock get_system_clock(void)
{
    const bool is_precise = has_precise_cpu_time();
    return (host_clock){.get_time_ns = pclk_os_get_time_ns,
                        .get_thread_cpu_ns = is_precise ? pclk_os_get_thread_cpu_ns : nullptr,
                        .get_process_cpu_ns = is_precise ? get_process_cpu_ns : nullptr,
                        .sleep_ns = pclk_os_sleep_ns,
                        .spin_ns = spin_ns};
}

void device_set_error(test_device *self, const char *format, ...)
{
    if (!device_is_ok(self))
        return;
    va_list args;
    va_start(args, format);
    pclk_vformat(self->error, sizeof self->error, format, args);
    va_end(args);
}
