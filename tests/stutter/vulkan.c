#include "tests/layer/game/test_device.h"
#include "tests/stutter/game.h"

#include "noise.frag.h"
#include "triangle.vert.h"

constexpr VkDeviceSize ALLOCATION_SIZE = 16 << 20;

static test_device device;
static vulkan_context *const vk = &device.vk;
static window game_window;
static VkRenderPass render_pass;
static VkFramebuffer framebuffer;
static VkPipeline scene_pipeline;
static thread_local VkCommandBuffer scene_commands, present_commands;

static VkPipeline create_pipeline(deletion_queue *owner)
{
    return vulkan_create_graphics_pipeline(vk, owner, device.layout, render_pass,
                                           VULKAN_SPIRV(triangle_vert), VULKAN_SPIRV(noise_frag));
}

static void create_device(void)
{
    SDL_Window *sdl_window = open_sdl_window((VkExtent2D){WINDOW_SIZE, WINDOW_SIZE});
    const vulkan_context instance = create_instance(sdl_window, true);
    test_device_create(&device, &instance, 4, false);
    window_create(&game_window, vk, sdl_window, VK_FORMAT_B8G8R8A8_UNORM);
    const vulkan_target target = vulkan_create_target(vk, &device.objects, WINDOW_SIZE, 1);
    render_pass = vulkan_create_render_pass(vk, &device.objects, VK_IMAGE_LAYOUT_GENERAL,
                                            VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                            (VkRenderPassCreateInfo){.subpassCount = 1});
    framebuffer = vulkan_create_framebuffer(vk, &device.objects, render_pass, &target);
    scene_pipeline = create_pipeline(&device.objects);
}

static void attach_thread(thread_role)
{
    VkCommandPool pool = vulkan_create_command_pool(vk, nullptr);
    scene_commands = allocate_primary(&device, pool);
    present_commands = allocate_primary(&device, pool);
}

/* Only one thread uses the queue at a time, since the presenter waits while the worker runs. */
static void submit_commands(VkCommandBuffer commands, VkSubmitInfo info)
{
    CHECK(vkEndCommandBuffer(commands));
    info.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO;
    info.commandBufferCount = 1;
    info.pCommandBuffers = &commands;
    CHECK(vkQueueSubmit(vk->queue, 1, &info, VK_NULL_HANDLE));
}

/* The command buffers are reused, so this always waits. */
static void draw_triangles(uint32_t count, bool)
{
    const VkRect2D area = {.extent = {WINDOW_SIZE, WINDOW_SIZE}};
    const VkRenderPassBeginInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                        .renderPass = render_pass,
                                        .framebuffer = framebuffer,
                                        .renderArea = area};
    begin_commands(scene_commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdBeginRenderPass(scene_commands, &info, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(scene_commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene_pipeline);
    vkCmdSetViewport(scene_commands, 0, 1, &(VkViewport){0, 0, WINDOW_SIZE, WINDOW_SIZE, 0, 1});
    vkCmdSetScissor(scene_commands, 0, 1, &area);
    vkCmdDraw(scene_commands, 3 * count, 1, 0, 0);
    vkCmdEndRenderPass(scene_commands);
    submit_commands(scene_commands, (VkSubmitInfo){});
    CHECK(vkQueueWaitIdle(vk->queue));
}

static void present_frame(void)
{
    vulkan_swapchain *swapchain = &game_window.swapchain;
    CHECK(vkAcquireNextImageKHR(vk->device, swapchain->handle, UINT64_MAX,
                                game_window.image_acquired[0], VK_NULL_HANDLE,
                                &swapchain->image_index));
    const VkSemaphore *finished = &swapchain->render_finished[swapchain->image_index];
    begin_commands(present_commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    set_layout(present_commands, swapchain->images[swapchain->image_index],
               VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    submit_commands(present_commands,
                    (VkSubmitInfo){.waitSemaphoreCount = 1,
                                   .pWaitSemaphores = game_window.image_acquired,
                                   .pWaitDstStageMask =
                                       &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
                                   .signalSemaphoreCount = 1,
                                   .pSignalSemaphores = finished});
    const VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                   .waitSemaphoreCount = 1,
                                   .pWaitSemaphores = finished,
                                   .swapchainCount = 1,
                                   .pSwapchains = &swapchain->handle,
                                   .pImageIndices = &swapchain->image_index};
    CHECK(vkQueuePresentKHR(vk->queue, &info));
}

static void compile_pipeline(const char *name)
{
    deletion_queue objects = {};
    VkPipeline pipeline = create_pipeline(&objects);
    set_object_name(&device, VK_OBJECT_TYPE_PIPELINE, (const void *)&pipeline, name);
    vulkan_destroy_objects(vk, &objects);
}

/* lavapipe's allocations are lazy and take microseconds. This callback runs inside
 * vkAllocateMemory, and takes the time that a kernel driver needs to clear the pages. */
static void *allocate_slowly(void *, size_t size, size_t alignment, VkSystemAllocationScope)
{
    use_cpu(5 * MILLISECOND_NS);
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void *reallocate_memory(void *, void *memory, size_t size, size_t, VkSystemAllocationScope)
{
    return realloc(memory, size);
}

static void free_memory(void *, void *memory)
{
    free(memory);
}

static void allocate_device_memory(void)
{
    const VkAllocationCallbacks callbacks = {.pfnAllocation = allocate_slowly,
                                             .pfnReallocation = reallocate_memory,
                                             .pfnFree = free_memory};
    const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                       .allocationSize = ALLOCATION_SIZE};
    VkDeviceMemory memory;
    CHECK(vkAllocateMemory(vk->device, &info, &callbacks, &memory));
    vkFreeMemory(vk->device, memory, &callbacks);
}

const renderer vulkan_renderer = {create_device, attach_thread,    draw_triangles,
                                  present_frame, compile_pipeline, allocate_device_memory};
