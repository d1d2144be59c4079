/* passclock run -- bench-draws-vulkan [scene=NAME] [idle=BUFFERS]: a game with 5,000 draws a frame.
 * The machine's speed drifts between runs, so blocks of frames alternate between an instance with
 * the layer (passclock's or MangoHud's) and one without it. Without a layer, the program reports
 * the difference between two identical instances. */
#include "bench/measure.h"
#include "tests/layer/game/renderer.h"

constexpr int BLOCK_COUNT = 50;
/* A block's first frames run with CPU caches that the other instance filled, so they are not timed.
 */
constexpr int WARM_UP_FRAMES = 2;
constexpr int TIMED_FRAMES =
    8; /* the layer stores frames in batches, which a per-frame median would hide */

static const settings options = {
    .in_flight = 2, .width = 64, .height = 64, .format = VK_FORMAT_B8G8R8A8_UNORM, .windows = 1};

static void create_renderer(renderer *self)
{
    SDL_Window *sdl_window = open_sdl_window((VkExtent2D){options.width, options.height});
    const vulkan_context instance = create_instance(sdl_window, false);
    renderer_create(self, &instance, sdl_window, &options);
    for (int idle = get_int_setting("idle", 0); idle > 0; idle--)
        allocate_primary(&self->device, self->device.pool);
}

/* The driver keeps commands on the heap. Freeing them at once gives both instances the same
 * memory, whose layout would otherwise decide which is faster. */
static double run_frame(renderer *self, const scene *selected_scene, unsigned number)
{
    const double start_ns = get_thread_cpu_ns();
    renderer_draw_frame(self, selected_scene, number, &options);
    const double present_ns = get_thread_cpu_ns();
    CHECK(vkQueueWaitIdle(self->device.vk.queue));
    const double idle_ns = get_thread_cpu_ns();
    CHECK(vkResetCommandPool(self->device.vk.device, self->device.pool, 0));
    return present_ns - start_ns + get_thread_cpu_ns() - idle_ns;
}

/* Returns the mean CPU time per frame. */
static double measure_block(renderer *self, const scene *selected_scene)
{
    double ns = 0;
    for (unsigned number = 0; number < WARM_UP_FRAMES + TIMED_FRAMES; number++) {
        const double frame_ns = run_frame(self, selected_scene, number);
        if (number >= WARM_UP_FRAMES)
            ns += frame_ns;
    }
    return ns / TIMED_FRAMES;
}

int main([[maybe_unused]] int argc, char **argv)
{
    init_settings(argv);
    const scene *selected_scene = find_scene(get_text_setting("scene", "draws"));
    REQUIRE(selected_scene != nullptr);
    static renderer direct, layered;
    create_renderer(&layered);
    setenv("PASSCLOCK_NO_LAYER", "1", 1);
    setenv("DISABLE_MANGOHUD", "1", 1);
    create_renderer(&direct);
    renderer *const views[] = {&direct, &layered};

    double baseline_ns[BLOCK_COUNT], overhead_ns[BLOCK_COUNT];
    for (int block = 0; block < BLOCK_COUNT; block++) {
        double ns[2];
        for (int step = block; step < block + 2; step++)
            ns[step % 2] = measure_block(views[step % 2], selected_scene);
        baseline_ns[block] = ns[0];
        overhead_ns[block] = ns[1] - ns[0];
    }
    report_value("alone", compute_median(baseline_ns, BLOCK_COUNT) / 1e3);
    report_value("added", compute_median(overhead_ns, BLOCK_COUNT) / 1e3);
    return 0;
}
