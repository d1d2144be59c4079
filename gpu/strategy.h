/* Chooses a timestamp strategy, and caches the one that `passclock validate` accepted. An entry's
 * key is the API and the device's `gpu` and `driver` strings. Choosing, loading and storing do I/O.
 */
#ifndef PCLK_GPU_STRATEGY_H
#define PCLK_GPU_STRATEGY_H

#include "model/records.h"

#include <passclock/gpu.h>

typedef enum pclk_gpu_api {
    PCLK_GPU_API_GL, /* and GLES */
    PCLK_GPU_API_VULKAN
} pclk_gpu_api;

/* "auto", "plain", "flush", "spare-stamp" or "top-of-pipe". */
const char *pclk_strategy_get_name(pclk_strategy strategy);

/* Returns the strategies that validation tries, cheapest first and terminated by AUTO. */
const pclk_strategy *pclk_strategy_get_candidates(pclk_gpu_api api);

/* Returns `requested` if the API supports it, else the cached strategy, else the driver's default;
 * never AUTO. Sets the device's `strategy` and `strategy_validated`. */
pclk_strategy pclk_strategy_choose(pclk_gpu_api api, pclk_device_info *device,
                                   pclk_strategy requested, pclk_diags *diags);

/* Returns AUTO if the entry is missing or corrupt. */
pclk_strategy pclk_strategy_load(pclk_gpu_api api, const pclk_device_info *device);
/* Replaces the entry atomically; AUTO removes it. Returns 0 or an errno value. */
int pclk_strategy_store(pclk_gpu_api api, const pclk_device_info *device, pclk_strategy strategy);

/* Returns whether the GPU is a software rasteriser that runs in this process. `gpu_name` is
 * GL_RENDERER, VkPhysicalDeviceProperties.deviceName or pclk_device_info.gpu. */
bool pclk_gpu_is_software(const char *gpu_name);
/* Whether the name is that of a hardware tiling GPU, for an API that has no vendor ID. */
bool pclk_gpu_is_tiling(const char *gpu_name);

#endif
