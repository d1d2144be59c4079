#include "gpu/strategy.h"

#include "os/os.h"
#include "os/output_file.h"
#include "util/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

constexpr int PATH_BYTES = 4096;
constexpr int ENTRY_BYTES = 512;

const char *pclk_strategy_get_name(pclk_strategy strategy)
{
    static const char *const names[] = {"auto", "plain", "flush", "spare-stamp", "top-of-pipe"};
    return (size_t)strategy < PCLK_LENGTH(names) ? names[strategy] : "unknown";
}

const pclk_strategy *pclk_strategy_get_candidates(pclk_gpu_api api)
{
    static const pclk_strategy gl[] = {PCLK_STRATEGY_PLAIN, PCLK_STRATEGY_FLUSH,
                                       PCLK_STRATEGY_AUTO};
    static const pclk_strategy vulkan[] = {PCLK_STRATEGY_PLAIN, PCLK_STRATEGY_SPARE_STAMP,
                                           PCLK_STRATEGY_AUTO};
    return api == PCLK_GPU_API_GL ? gl : vulkan;
}

static bool is_candidate(pclk_gpu_api api, pclk_strategy strategy)
{
    const pclk_strategy *candidate = pclk_strategy_get_candidates(api);
    while (*candidate && *candidate != strategy)
        candidate++;
    return *candidate != PCLK_STRATEGY_AUTO;
}

bool pclk_gpu_is_software(const char *gpu_name)
{
    return strstr(gpu_name, "llvmpipe") || strstr(gpu_name, "softpipe") ||
           strstr(gpu_name, "SwiftShader");
}

bool pclk_gpu_is_tiling(const char *gpu_name)
{
    static const char *const families[] = {"Adreno", "Apple", "Immortalis", "Mali",     "PowerVR",
                                           "V3D",    "VC4",   "VideoCore",  "freedreno"};
    for (size_t i = 0; i < PCLK_LENGTH(families); i++) {
        if (strstr(gpu_name, families[i]))
            return true;
    }
    return strncmp(gpu_name, "FD", 2) == 0; /* Mesa's name for Adreno, such as "FD630" */
}

/* Software drivers defer rasterisation, so plain timestamps do not enclose it. */
static pclk_strategy get_default_strategy(pclk_gpu_api api, const pclk_device_info *device)
{
    if (!pclk_gpu_is_software(device->gpu))
        return PCLK_STRATEGY_PLAIN;
    return api == PCLK_GPU_API_GL ? PCLK_STRATEGY_FLUSH : PCLK_STRATEGY_SPARE_STAMP;
}

pclk_strategy pclk_strategy_choose(pclk_gpu_api api, pclk_device_info *device,
                                   pclk_strategy requested, pclk_diags *diags)
{
    const pclk_strategy validated = pclk_strategy_load(api, device);
    pclk_strategy strategy = validated ? validated : get_default_strategy(api, device);
    if (is_candidate(api, requested) ||
        (api == PCLK_GPU_API_VULKAN && requested == PCLK_STRATEGY_TOP_OF_PIPE))
        strategy = requested;
    else if (requested != PCLK_STRATEGY_AUTO)
        pclk_diag_report(
            diags, PCLK_DIAG_BAD_ARGUMENT,
            api == PCLK_GPU_API_GL
                ? "pclk_gl_desc.strategy must be AUTO, PLAIN or FLUSH"
                : "pclk_vk_desc.strategy must be AUTO, PLAIN, SPARE_STAMP or TOP_OF_PIPE");
    snprintf(device->strategy, sizeof device->strategy, "%s", pclk_strategy_get_name(strategy));
    device->strategy_validated = strategy == validated;
    return strategy;
}

/* --- The cache: one file for each driver, valid only if it matches format_entry exactly --- */

static size_t format_entry(char *entry, pclk_gpu_api api, const pclk_device_info *device,
                           pclk_strategy strategy)
{
    return (size_t)snprintf(entry, ENTRY_BYTES, "api: %s\ngpu: %s\ndriver: %s\nstrategy: %s\n",
                            api == PCLK_GPU_API_GL ? "gl" : "vulkan", device->gpu, device->driver,
                            pclk_strategy_get_name(strategy));
}

static int get_entry_path(char *path, pclk_gpu_api api, const pclk_device_info *device, bool create)
{
    const int error = pclk_os_get_cache_directory(path, PATH_BYTES, create);
    if (error)
        return error;
    char key[ENTRY_BYTES];
    format_entry(key, api, device, PCLK_STRATEGY_AUTO);
    const uint64_t hash = pclk_hash_text(key);
    const size_t length = strlen(path), capacity = PATH_BYTES - length;
    return (size_t)snprintf(path + length, capacity, "/strategy-%016" PRIx64 ".txt", hash) <
                   capacity
               ? 0
               : ENAMETOOLONG;
}

pclk_strategy pclk_strategy_load(pclk_gpu_api api, const pclk_device_info *device)
{
    char path[PATH_BYTES], contents[ENTRY_BYTES], entry[ENTRY_BYTES];
    if (get_entry_path(path, api, device, false) ||
        pclk_file_read_text(path, contents, sizeof contents))
        return PCLK_STRATEGY_AUTO;
    const pclk_strategy *candidate = pclk_strategy_get_candidates(api);
    for (; *candidate; candidate++) {
        format_entry(entry, api, device, *candidate);
        if (strcmp(entry, contents) == 0)
            break;
    }
    return *candidate;
}

int pclk_strategy_store(pclk_gpu_api api, const pclk_device_info *device, pclk_strategy strategy)
{
    if (strategy && !is_candidate(api, strategy))
        return EINVAL;
    char path[PATH_BYTES], entry[ENTRY_BYTES];
    int error = get_entry_path(path, api, device, strategy != PCLK_STRATEGY_AUTO);
    if (strategy)
        return error ? error
                     : pclk_output_file_save_bytes(path, entry,
                                                   format_entry(entry, api, device, strategy));
    error = error ? error : pclk_file_remove(path);
    return error == ENOENT ? 0 : error;
}
