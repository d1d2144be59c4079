/* A Vulkan game for the layer's tests: layer-game SCENE [NAME=NUMBER]...
 *
 * Built without PCLK_DISABLE, it also profiles itself, from the present that `init` names. */
#include "submitters.h"

#include <passclock/passclock.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static settings parse_settings(int count, char **arguments)
{
    settings parsed = {.presents = 1000000,
                       .in_flight = 2,
                       .width = 320,
                       .height = 200,
                       .format = VK_FORMAT_B8G8R8A8_UNORM,
                       .windows = 1,
                       .devices = 1};
#define SETTING(name)           \
    {                           \
        #name "=", &parsed.name \
    }
    const struct {
        const char *prefix;
        unsigned *value;
    } setting_table[] = {SETTING(presents), SETTING(in_flight), SETTING(width),
                         SETTING(height),   SETTING(format),    SETTING(windows),
                         SETTING(devices),  SETTING(recreate),  SETTING(sleep_ms),
                         SETTING(status),   SETTING(signal),    SETTING(fork),
                         SETTING(init),     SETTING(read_back), SETTING(until_text),
                         SETTING(buffers),  SETTING(threads),   SETTING(distinct_labels)};
    for (int i = 0; i < count; i++) {
        size_t k = 0;
        while (k < SDL_arraysize(setting_table) &&
               strstr(arguments[i], setting_table[k].prefix) != arguments[i])
            k++;
        if (k == SDL_arraysize(setting_table))
            check_result(VK_ERROR_UNKNOWN, arguments[i]);
        else
            *setting_table[k].value =
                (unsigned)strtoul(arguments[i] + strlen(setting_table[k].prefix), nullptr, 10);
    }
    return parsed;
}

static void fork_and_wait(void)
{
    fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        exit(EXIT_SUCCESS);
    }
    waitpid(child, nullptr, 0);
}

static size_t count_text_pixels(const test_device *device, const settings *options)
{
    CHECK(vkQueueWaitIdle(device->vk.queue));
    const unsigned bits = options->format == VK_FORMAT_A2R10G10B10_UNORM_PACK32 ? 10 : 8;
    /* The top two bits of each channel. */
    const uint32_t mask = (3U | 3U << bits | 3U << 2 * bits) << (bits - 2);
    const uint32_t *pixels = device->mapped_buffer;
    size_t pixel_count = 0;
    for (size_t i = 0; i < (size_t)options->width * options->height; i++)
        pixel_count += (pixels[i] & mask) == mask;
    return pixel_count;
}

static void run_frames(renderer *renderers, const scene *selected_scene, const settings *options)
{
    for (unsigned number = 0; number < options->presents; number++) {
        if (options->init && number == options->init)
            pclk_init(nullptr);
        pclk_frame_begin();
        PCLK_SCOPE_BEGIN("the game's own scope");
        SDL_PumpEvents();
        /* So that every buffer is submitted between the first present and the last. */
        if (number > 0 && number + 1 < options->presents)
            submitters_start_frame(number);
        else
            submitters_join();
        renderer_draw_frame(&renderers[0], selected_scene, number, options);
        if (options->devices > 1 && number % 4 == 0)
            renderer_draw_frame(&renderers[1], find_scene("nothing"), number / 4, options);
        PCLK_SCOPE_END();
        pclk_frame_end();
        if (options->fork && number == options->fork)
            fork_and_wait();
        if (options->until_text &&
            count_text_pixels(&renderers[0].device, options) > options->until_text)
            break;
    }
}

static void save_presented_image(const test_device *device, const settings *options)
{
    FILE *file = fopen("shown.raw", "wb");
    const bool is_written =
        file && fwrite(device->mapped_buffer, 8, (size_t)options->width * options->height, file);
    CHECK(file && fclose(file) == 0 && is_written ? VK_SUCCESS : VK_ERROR_UNKNOWN);
}

int main(int argc, char **argv)
{
    const scene *selected_scene = argc > 1 ? find_scene(argv[1]) : nullptr;
    if (!selected_scene)
        return EXIT_FAILURE;
    const settings options = parse_settings(argc - 2, argv + 2);
    if (!options.init)
        pclk_init(nullptr);
    SDL_SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    const VkExtent2D size = {options.width, options.height};
    SDL_Window *sdl_window = open_sdl_window(size);
    const vulkan_context instance = create_instance(sdl_window, selected_scene->needs_debug_utils);
    static renderer renderers[MAX_WINDOWS];
    renderer_create(&renderers[0], &instance, sdl_window, &options);
    if (options.devices > 1)
        renderer_create(&renderers[1], &instance, open_sdl_window(size), &options);

    submitters_create(&renderers[0].device, &options);
    run_frames(renderers, selected_scene, &options);

    game_is_calling = true;
    if (options.signal)
        raise((int)options.signal);
    if (options.status)
        exit((int)options.status);
    for (unsigned i = 0; i < options.devices; i++) {
        CHECK(vkDeviceWaitIdle(renderers[i].device.vk.device));
        if (i == 0)
            submitters_destroy();
        if (options.read_back && i == 0)
            save_presented_image(&renderers[i].device, &options);
        renderer_destroy(&renderers[i], &options);
    }
    vkDestroyInstance(instance.instance, nullptr);
    SDL_Quit();
    return EXIT_SUCCESS;
}
