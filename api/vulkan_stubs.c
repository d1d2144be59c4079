/* vulkan.h for a build without Vulkan, which may lack its headers. No pclk_vk exists, so only
 * the submit functions do anything, and the types only need the right sizes. */
#include "api/graphics.h"

#ifdef _WIN32
#define VULKAN_CALL __stdcall
#else
#define VULKAN_CALL
#endif

typedef int(VULKAN_CALL *submit_fn)(void *queue, uint32_t count, const void *batches,
                                    uint64_t fence);

#define STUB(type, name, ...)        \
    PCLK_API type name(__VA_ARGS__); \
    type name(__VA_ARGS__)

STUB(void *, pclk_vk_create, void)
{
    pclk_diag_report(pclk_instance_get_diags(), PCLK_DIAG_NOT_BUILT, "Vulkan");
    return nullptr;
}

STUB(pclk_status, pclk_vk_add_queue, void)
{
    return PCLK_ERROR_UNSUPPORTED;
}

#define SUBMIT_STUB(name)                                                           \
    STUB(int, name, [[maybe_unused]] const void *vk, submit_fn submit, void *queue, \
         uint32_t count, const void *batches, uint64_t fence)                       \
    {                                                                               \
        return submit(queue, count, batches, fence);                                \
    }

#define EMPTY_STUB(name)   \
    STUB(void, name, void) \
    {                      \
    }

SUBMIT_STUB(pclk_vk_submit)
SUBMIT_STUB(pclk_vk_submit2)
EMPTY_STUB(pclk_vk_destroy)
EMPTY_STUB(pclk_vk_set_swapchain)
EMPTY_STUB(pclk_vk_commands_begin)
EMPTY_STUB(pclk_vk_commands_forget)
EMPTY_STUB(pclk_vk_pass_begin)
EMPTY_STUB(pclk_vk_pass_end)
EMPTY_STUB(pclk_vk_set_view_mask)
EMPTY_STUB(pclk_vk_set_rendering)
EMPTY_STUB(pclk_vk_execute_commands)
EMPTY_STUB(pclk_vk_collect)
EMPTY_STUB(pclk_vk_draw_overlay)
