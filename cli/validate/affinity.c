#include "cli/validate/affinity.h"

#include "os/os.h"

#include <dirent.h>
#include <stdlib.h>

void set_process_affinity(const cpu_set_t *cores)
{
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return;
    for (const struct dirent *entry = readdir(threads); entry; entry = readdir(threads)) {
        const pid_t thread = (pid_t)strtol(entry->d_name, nullptr, 10);
        if (thread > 0)
            sched_setaffinity(thread, sizeof *cores, cores);
    }
    closedir(threads);
}

cpu_set_t configure_rasterisers(test_device *device)
{
    cpu_set_t allowed = {}, current = {};
    const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    const long core_count = is_known ? CPU_COUNT(&allowed) : 1;
    const char *variable = getenv("LP_NUM_THREADS");
    const long thread_count = variable ? strtol(variable, nullptr, 10) : core_count;
    device->rasteriser_count = (uint32_t)PCLK_MAX(1, PCLK_MIN(thread_count, core_count));
    const int core = sched_getcpu();
    if (device->is_software && thread_count == 1 && is_known && core >= 0) {
        CPU_SET((size_t)core, &current);
        set_process_affinity(&current);
    }
    return allowed;
}
