#include "backends/gl/rasteriser.h"

#include "gpu/strategy.h"

#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <sched.h>
#endif

static bool has_multiple_cpus(void)
{
#ifdef _WIN32
    SYSTEM_INFO info;
    GetSystemInfo(&info);
    return info.dwNumberOfProcessors > 1;
#else
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) > 1;
#endif
}

bool pclk_gl_has_rasteriser_threads(const char *gpu_name)
{
    if (!pclk_gpu_is_software(gpu_name) || strstr(gpu_name, "softpipe"))
        return false;
    const char *thread_count = getenv("LP_NUM_THREADS");
    return thread_count ? strtol(thread_count, nullptr, 0) > 0 : has_multiple_cpus();
}
