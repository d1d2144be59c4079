/* Several threads record and submit to one internally synchronized queue. ThreadSanitizer runs this
 * too. The driver lacks VK_KHR_internally_synchronized_queues, so a mutex emulates it. */
#include "backends/vulkan/labels.h"
#include "gpu/tracker.h"
#include "tests/vulkan/game.h"

constexpr int THREAD_COUNT = 3;
constexpr int FRAME_COUNT = 40;
constexpr int SUBMITS_PER_FRAME = 10; /* on each thread */

static pclk_mutex queue_mutex;

static VKAPI_ATTR VkResult VKAPI_CALL submit_locked(VkQueue queue, uint32_t count,
                                                    const VkSubmitInfo *batches, VkFence fence)
{
    pclk_mutex_lock(&queue_mutex);
    const VkResult result = vkQueueSubmit(queue, count, batches, fence);
    pclk_mutex_unlock(&queue_mutex);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2_locked(VkQueue queue, uint32_t count,
                                                     const VkSubmitInfo2 *batches, VkFence fence)
{
    pclk_mutex_lock(&queue_mutex);
    const VkResult result = vkQueueSubmit2(queue, count, batches, fence);
    pclk_mutex_unlock(&queue_mutex);
    return result;
}

static void wait_for_queue(void)
{
    pclk_mutex_lock(&queue_mutex);
    game_wait_idle();
    pclk_mutex_unlock(&queue_mutex);
    pclk_vk_collect(game.vk);
}

static void submit_buffer(VkCommandBuffer cmd, bool uses_submit2)
{
    const VkSubmitInfo batch = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &cmd};
    const VkSubmitInfo2 batch2 = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
        .commandBufferInfoCount = 1,
        .pCommandBufferInfos = &(VkCommandBufferSubmitInfo){
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = cmd}};
    VkQueue queue = game.headless->queue;
    assert_vk(uses_submit2
                  ? pclk_vk_submit2(game.vk, submit2_locked, queue, 1, &batch2, VK_NULL_HANDLE)
                  : pclk_vk_submit(game.vk, submit_locked, queue, 1, &batch, VK_NULL_HANDLE));
}

typedef struct worker {
    VkCommandPool pool;
    VkCommandBuffer buffers[SUBMITS_PER_FRAME];
    VkCommandBuffer shared_buffer; /* every thread submits it */
    uint32_t leak_count;
    uint32_t leaked_handles[PCLK_GPU_MAX_LISTS];
} worker;

static worker workers[THREAD_COUNT];

static void submit_passes(pclk_os_thread *, void *argument)
{
    const worker *self = argument;
    for (int i = 0; i < SUBMITS_PER_FRAME; i++) {
        game_begin_commands(self->buffers[i], 0);
        game_record_pass(self->buffers[i], "worker", 0);
        game_end_commands(self->buffers[i]);
        pclk_vk_queue_group_begin(game.vk, game.headless->queue, "label");
        submit_buffer(self->buffers[i], i % 2);
        pclk_vk_queue_group_end(game.vk, game.headless->queue);
    }
    submit_buffer(self->shared_buffer, false);
    wait_for_queue();
}

/* Other threads' queue labels may be open around any pass. */
static uint64_t count_calls_under_labels(const char *name)
{
    static const char prefixes[] = "label/label/label/";
    uint64_t call_count = 0;
    for (size_t depth = 0; depth <= THREAD_COUNT; depth++) {
        char path[64];
        snprintf(path, sizeof path, "%.*s%s", (int)(depth * sizeof "label"), prefixes, name);
        call_count += get_pass_metric(path).calls;
    }
    return call_count;
}

static void run_frames(void (*run_worker)(pclk_os_thread *, void *))
{
    game_start(HEADLESS_VK_UNVALIDATED);
    assert_command("overlay compact");
    VkCommandBuffer shared_buffer =
        game_create_recorded_commands(PCLK_VK_SIMULTANEOUS, "shared", 0);
    for (worker *each = workers; each < workers + THREAD_COUNT; each++) {
        each->pool = headless_vk_create_pool(game.headless);
        each->shared_buffer = shared_buffer;
        for (int i = 0; i < SUBMITS_PER_FRAME; i++)
            each->buffers[i] = headless_vk_allocate_commands(game.headless, each->pool,
                                                             VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    }
    VkCommandBuffer cmd = game_allocate_primary();
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        pclk_os_thread *threads[THREAD_COUNT];
        pclk_frame_begin();
        for (int i = 0; i < THREAD_COUNT; i++)
            threads[i] = pclk_os_thread_start("worker", run_worker, &workers[i]);
        game_begin_commands(cmd, 0);
        game_draw_overlay(cmd);
        game_end_commands(cmd);
        submit_buffer(cmd, false);
        pclk_frame_begin(); /* while the workers are submitting */
        for (int i = 0; i < THREAD_COUNT; i++)
            pclk_os_thread_join(threads[i]);
        wait_for_queue();
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        vkDestroyCommandPool(game.headless->device, workers[i].pool, nullptr);
    game_stop();
}

static void threads_that_share_a_queue_lose_no_pass(void **)
{
    run_frames(submit_passes);
    assert_int_equal(count_calls_under_labels("worker"),
                     FRAME_COUNT * THREAD_COUNT * SUBMITS_PER_FRAME);
    assert_int_equal(count_calls_under_labels("shared"), FRAME_COUNT * THREAD_COUNT);
    assert_int_equal(count_logged_diagnostics(), 0);
}

static void leak_and_submit(pclk_os_thread *thread, void *argument)
{
    worker *self = argument;
    for (int i = 0; i < PCLK_GPU_MAX_LISTS / FRAME_COUNT / 2; i++) {
        VkCommandBuffer cmd = (VkCommandBuffer)&self->leaked_handles[self->leak_count++];
        pclk_vk_commands_begin(game.vk, cmd, 0, 0);
        pclk_vk_group_begin(game.vk, cmd, "leaked");
    }
    submit_passes(thread, argument);
}

/* Nothing is reclaimed during another thread's submit, so one frame may lose passes. Without
 * reclaiming, the last third of the frames would. */
static void lists_are_reclaimed_while_other_threads_record(void **)
{
    run_frames(leak_and_submit);
    constexpr int PASSES_PER_FRAME = THREAD_COUNT * SUBMITS_PER_FRAME;
    assert_in_range(count_calls_under_labels("worker"), (FRAME_COUNT - 4) * PASSES_PER_FRAME,
                    FRAME_COUNT * PASSES_PER_FRAME);
    assert_int_equal(count_calls_under_labels("shared"), FRAME_COUNT * THREAD_COUNT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_share_a_queue_lose_no_pass),
        cmocka_unit_test(lists_are_reclaimed_while_other_threads_record),
    };
    enter_scratch_directory();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
