#include "submitters.h"

#include <pthread.h>

constexpr int MAX_SUBMITTERS = 4;
constexpr int MAX_BUFFERS = 2000;

/* What one thread records in one frame in flight. */
typedef struct submission_set {
    VkCommandPool pool;
    VkFence fence;
    VkDeviceSize fill_offset;
    VkCommandBuffer buffers[MAX_BUFFERS];
} submission_set;

static test_device *device;
static deletion_queue objects;
static const settings *options;
static submission_set sets[MAX_IN_FLIGHT][MAX_SUBMITTERS];
static pthread_t threads[MAX_SUBMITTERS];
static unsigned running_count;

#define DEBUG_FUNCTION(name) ((PFN_##name)vkGetInstanceProcAddr(device->vk.instance, #name))

static unsigned count_submitters(void)
{
    return options->buffers ? SDL_max(options->threads, 1) : 0;
}

static void record_buffer(const submission_set *set, unsigned index)
{
    VkCommandBuffer commands = set->buffers[index];
    /* Letters, because the layer merges labels that differ only in their numbers. */
    const char distinct_name[] = {(char)('a' + index / (26 * 26)), (char)('a' + index / 26 % 26),
                                  (char)('a' + index % 26), '\0'};
    const VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                        .pLabelName =
                                            options->distinct_labels ? distinct_name : "list"};
    begin_commands(commands, 0);
    DEBUG_FUNCTION(vkCmdBeginDebugUtilsLabelEXT)(commands, &label);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, device->compute_pipeline);
    vkCmdDispatch(commands, 0, 0, 0);
    vkCmdFillBuffer(commands, device->buffer, set->fill_offset + index * sizeof(uint32_t),
                    sizeof(uint32_t), 0);
    DEBUG_FUNCTION(vkCmdEndDebugUtilsLabelEXT)(commands);
    CHECK(vkEndCommandBuffer(commands));
}

static void submit_buffer(VkCommandBuffer commands, bool uses_submit2)
{
    const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                .commandBufferCount = 1,
                                .pCommandBuffers = &commands};
    const VkCommandBufferSubmitInfo entry = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO,
                                             .commandBuffer = commands};
    const VkSubmitInfo2 batch2 = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                  .commandBufferInfoCount = 1,
                                  .pCommandBufferInfos = &entry};
    CHECK(uses_submit2 ? vkQueueSubmit2(device->vk.queue, 1, &batch2, VK_NULL_HANDLE)
                       : vkQueueSubmit(device->vk.queue, 1, &batch, VK_NULL_HANDLE));
}

static void *submit_set(void *argument)
{
    const submission_set *set = argument;
    const VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                        .pLabelName = "queue"};
    CHECK(vkWaitForFences(device->vk.device, 1, &set->fence, VK_TRUE, UINT64_MAX));
    CHECK(vkResetFences(device->vk.device, 1, &set->fence));
    CHECK(vkResetCommandPool(device->vk.device, set->pool, 0));
    for (unsigned i = 0; i < options->buffers; i++) {
        record_buffer(set, i);
        DEBUG_FUNCTION(vkQueueBeginDebugUtilsLabelEXT)(device->vk.queue, &label);
        submit_buffer(set->buffers[i], i % 2);
        DEBUG_FUNCTION(vkQueueEndDebugUtilsLabelEXT)(device->vk.queue);
        if (options->threads && i == options->buffers / 2)
            CHECK(vkQueueWaitIdle(device->vk.queue));
    }
    CHECK(vkQueueSubmit(device->vk.queue, 0, nullptr, set->fence));
    return nullptr;
}

void submitters_create(test_device *game_device, const settings *game_options)
{
    device = game_device;
    options = game_options;
    CHECK(options->buffers <= MAX_BUFFERS && options->threads <= MAX_SUBMITTERS
              ? VK_SUCCESS
              : VK_ERROR_TOO_MANY_OBJECTS);
    for (unsigned i = 0; i < MAX_IN_FLIGHT * count_submitters(); i++) {
        submission_set *set = &sets[i % MAX_IN_FLIGHT][i / MAX_IN_FLIGHT];
        set->pool = vulkan_create_command_pool(&device->vk, &objects);
        set->fence =
            VULKAN_CREATE(&device->vk, &objects, Fence, .flags = VK_FENCE_CREATE_SIGNALED_BIT);
        set->fill_offset = (VkDeviceSize)i * options->buffers * sizeof(uint32_t);
        for (unsigned j = 0; j < options->buffers; j++)
            set->buffers[j] = allocate_primary(device, set->pool);
    }
}

void submitters_join(void)
{
    for (; running_count > 0; running_count--)
        pthread_join(threads[running_count - 1], nullptr);
}

void submitters_start_frame(unsigned frame_number)
{
    submitters_join();
    submission_set *frame_sets = sets[frame_number % options->in_flight];
    if (options->buffers && !options->threads)
        submit_set(frame_sets);
    for (; options->buffers && running_count < options->threads; running_count++)
        CHECK(
            pthread_create(&threads[running_count], nullptr, submit_set, &frame_sets[running_count])
                ? VK_ERROR_UNKNOWN
                : VK_SUCCESS);
}

void submitters_destroy(void)
{
    vulkan_destroy_objects(&device->vk, &objects);
}
