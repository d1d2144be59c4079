/* passclock run --shaders -- bench-shaders-vulkan: a game with 5,000 draws and 200 pipeline changes
 * a frame. Blocks of frames alternate between an instance with the layer, one without it, and the
 * latter with a timestamp pair around each draw. The results are means of the process's CPU time,
 * which on a software driver includes the execution of the commands. */
#include "api/shaders.h"
#include "bench/measure.h"
#include "tests/layer/game/renderer.h"

constexpr uint32_t DRAW_COUNT = 5000;
constexpr uint32_t PIPELINE_CHANGE_COUNT = 200;
constexpr int BLOCK_COUNT = 9;

static const settings options = {
    .in_flight = 1, .width = 64, .height = 64, .format = VK_FORMAT_B8G8R8A8_UNORM, .windows = 1};

typedef struct variant {
    renderer *view;
    VkPipeline pipelines[2];
    VkQueryPool timestamps; /* null unless each draw has a pair */
} variant;

static const variant *current_variant;

static void record_draw(VkCommandBuffer commands, uint32_t index)
{
    VkQueryPool pool = current_variant->timestamps;
    constexpr uint32_t RUN_LENGTH = DRAW_COUNT / PIPELINE_CHANGE_COUNT;
    if (index % RUN_LENGTH == 0)
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                          current_variant->pipelines[index / RUN_LENGTH % 2]);
    if (pool)
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 2 * index);
    vkCmdDraw(commands, 3, 1, 0, 0);
    if (pool)
        vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 2 * index + 1);
}

static uint32_t record_frame(frame *current)
{
    VkCommandBuffer commands = current->primaries[0];
    const vulkan_target *target = &current->device->small_target;
    begin_commands(commands, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    if (current_variant->timestamps)
        vkCmdResetQueryPool(commands, current_variant->timestamps, 0, 2 * DRAW_COUNT);
    set_layout(commands, target->image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    begin_rendering(commands, target->view, (VkExtent2D){64, 64}, 0, 0);
    vkCmdSetViewport(commands, 0, 1, &(VkViewport){.width = 2, .height = 2, .maxDepth = 1});
    vkCmdSetScissor(commands, 0, 1, &(VkRect2D){.extent = {2, 2}});
    for (uint32_t i = 0; i < DRAW_COUNT; i++)
        record_draw(commands, i);
    vkCmdEndRendering(commands);
    CHECK(vkEndCommandBuffer(commands));
    return 1;
}

static variant create_variant(renderer *view)
{
    SDL_Window *sdl_window = open_sdl_window((VkExtent2D){options.width, options.height});
    const vulkan_context instance = create_instance(sdl_window, false);
    renderer_create(view, &instance, sdl_window, &options);
    return (variant){.view = view,
                     .pipelines = {create_iterating_pipeline(&view->device, VK_NULL_HANDLE, false),
                                   create_iterating_pipeline(&view->device, VK_NULL_HANDLE, true)}};
}

/* Returns the mean CPU time per frame. */
static double measure_block(const variant *selected, unsigned frame_count)
{
    current_variant = selected;
    const double start_ns = get_process_cpu_ns();
    for (unsigned number = 0; number < frame_count; number++)
        renderer_draw_frame(selected->view, &(scene){.record = record_frame}, number, &options);
    CHECK(vkQueueWaitIdle(selected->view->device.vk.queue));
    return (get_process_cpu_ns() - start_ns) / frame_count;
}

int main(void)
{
    static renderer views[2];
    const variant layered = create_variant(&views[0]);
    setenv("PASSCLOCK_NO_LAYER", "1", 1);
    const variant direct = create_variant(&views[1]);
    variant paired = direct;
    paired.timestamps =
        VULKAN_CREATE(&views[1].device.vk, &views[1].device.objects, QueryPool,
                      .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2 * DRAW_COUNT);

    /* Each block has one detailed frame. The first two compile the shaders' variants. */
    double alone_ns[BLOCK_COUNT], added_ns[BLOCK_COUNT];
    measure_block(&direct, 2);
    measure_block(&layered, 2 * PCLK_DEFAULT_SHADER_INTERVAL);
    for (int block = 0; block < BLOCK_COUNT; block++) {
        double ns[2];
        for (int step = block; step < block + 2; step++)
            ns[step % 2] =
                measure_block(step % 2 ? &layered : &direct, PCLK_DEFAULT_SHADER_INTERVAL);
        alone_ns[block] = ns[0];
        added_ns[block] = ns[1] - ns[0];
    }
    const double median_ns = compute_median(alone_ns, BLOCK_COUNT);
    measure_block(&paired, 1);
    report_value("alone", median_ns / 1e3);
    report_value("added", compute_median(added_ns, BLOCK_COUNT) / 1e3);
    report_value("pairs", (measure_block(&paired, 3) - median_ns) / 1e3);
    return 0;
}
