/* Compares both draw paths with the GL tests' reference image, under the validation layers. */
#include "backends/vulkan/draw/draw.h"
#include "os/os.h"
#include "tests/overlay/example.h"
#include "tests/vulkan/headless.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

constexpr int WIDTH = 640;
constexpr int HEIGHT = 480;
constexpr int MAY_COPY = VK_IMAGE_USAGE_TRANSFER_DST_BIT;

typedef struct fixture {
    example *game;
    headless_vk *headless;
    pclk_diags diags;
    pclk_vk_device device;
    pclk_vk_overlay_renderer *overlay_renderer;
} fixture;

typedef struct frame {
    pclk_vk_overlay_target target;
    const pclk_quad_list *list;
    VkDeviceMemory memory;
    pclk_vk_buffer pixels;
    VkCommandBuffer commands;
    VkFence fence;
} frame;

static const float black[3] = {0, 0, 0};

static int set_up(void **state)
{
    fixture *test = calloc(1, sizeof *test);
    void *game;
    assert_non_null(test);
    assert_int_equal(example_set_up(&game), 0);
    test->game = game;
    *state = test;
    return 0;
}

/* Not part of set_up, where cmocka cannot skip. */
static fixture *open_device(void **state)
{
    fixture *test = *state;
    test->headless = headless_vk_open(0);
    const pclk_vk_desc desc = headless_vk_get_desc(test->headless);
    assert_true(pclk_vk_device_init(&test->device, &desc, &test->diags, &(pclk_device_info){}));
    test->overlay_renderer = pclk_vk_overlay_create(&test->device);
    return test;
}

static int tear_down(void **state)
{
    fixture *test = *state;
    pclk_vk_overlay_destroy(test->overlay_renderer);
    if (test->headless)
        headless_vk_close(test->headless);
    example_tear_down(&(void *){test->game});
    free(test);
    return 0;
}

static void create_image(const fixture *test, frame *current)
{
    VkDevice device = test->headless->device;
    const VkExtent2D extent = current->target.extent;
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = current->target.format,
                                    .extent = {extent.width, extent.height, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | MAY_COPY |
                                             VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    assert_vk(vkCreateImage(device, &info, nullptr, &current->target.image));
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(device, current->target.image, &requirements);
    current->memory = headless_vk_allocate_memory(test->headless, requirements, 0);
    assert_vk(vkBindImageMemory(device, current->target.image, current->memory, 0));
    assert_vk(pclk_vk_buffer_create(&test->device, &current->pixels,
                                    (VkDeviceSize)8 * extent.width * extent.height,
                                    VK_BUFFER_USAGE_TRANSFER_DST_BIT));
}

static void record_frame(const fixture *test, const frame *current)
{
    const pclk_vk_overlay_target *target = &current->target;
    const VkImageMemoryBarrier initial_barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = target->layout,
        .image = target->image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    headless_vk_begin_commands(current->commands, 0);
    vkCmdPipelineBarrier(current->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1,
                         &initial_barrier);
    vkCmdClearColorImage(current->commands, target->image, target->layout, &(VkClearColorValue){},
                         1, &initial_barrier.subresourceRange);
    pclk_vk_overlay_draw(test->overlay_renderer, current->commands, test->game->canvas, target,
                         (pclk_vk_completion){});
    if (!current->list->count || test->diags.counts[PCLK_DIAG_OVERLAY_FAILED]) {
        /* Otherwise the renderer's own barriers must suffice. */
        const VkMemoryBarrier cleared = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                         .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                         .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT};
        vkCmdPipelineBarrier(current->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                             VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &cleared, 0, nullptr, 0,
                             nullptr);
    }
    const VkBufferImageCopy region = {
        .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
        .imageExtent = {target->extent.width, target->extent.height, 1}};
    vkCmdCopyImageToBuffer(current->commands, target->image, target->layout, current->pixels.handle,
                           1, &region);
    assert_vk(vkEndCommandBuffer(current->commands));
}

/* Records clearing a new image to black, drawing the overlay and copying it out. */
static frame prepare_frame(const fixture *test, pclk_overlay_mode mode,
                           pclk_vk_overlay_target target)
{
    const headless_vk *headless = test->headless;
    frame current = {.target = target};
    current.target.layout = VK_IMAGE_LAYOUT_GENERAL;
    if (!target.extent.width)
        current.target.extent = (VkExtent2D){WIDTH, HEIGHT};
    const VkExtent2D rotated = pclk_vk_get_canvas_extent(&current.target);
    current.list = example_update_canvas(test->game, mode, rotated.width, rotated.height);
    create_image(test, &current);
    current.commands =
        headless_vk_allocate_commands(headless, headless->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    record_frame(test, &current);
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    assert_vk(vkCreateFence(headless->device, &fence, nullptr, &current.fence));
    return current;
}

static frame submit_frame(const fixture *test, pclk_overlay_mode mode,
                          pclk_vk_overlay_target target)
{
    const frame current = prepare_frame(test, mode, target);
    headless_vk_submit(test->headless, nullptr, current.commands, current.fence);
    return current;
}

static void wait_for_frame(const fixture *test, const frame *current)
{
    assert_vk(vkWaitForFences(test->headless->device, 1, &current->fence, VK_TRUE, UINT64_MAX));
}

static void destroy_frame(const fixture *test, frame *current)
{
    VkDevice device = test->headless->device;
    wait_for_frame(test, current);
    vkFreeCommandBuffers(device, test->headless->pool, 1, &current->commands);
    vkDestroyFence(device, current->fence, nullptr);
    vkDestroyImage(device, current->target.image, nullptr);
    vkFreeMemory(device, current->memory, nullptr);
    pclk_vk_buffer_destroy(&test->device, &current->pixels);
}

static float read_channel(const frame *current, size_t pixel, int channel)
{
    const uint32_t word = ((const uint32_t *)current->pixels.bytes)[pixel];
    switch (current->target.format) {
    case VK_FORMAT_R16G16B16A16_SFLOAT: {
        const uint16_t half =
            ((const uint16_t *)current->pixels.bytes)[4 * pixel + (size_t)channel];
        return half ? ldexpf(1 + (float)(half & 1023) / 1024, (half >> 10) - 15) : 0;
    }
    case VK_FORMAT_A2B10G10R10_UNORM_PACK32:
        return (float)(word >> 10 * channel & 1023) / 1023;
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_SRGB:
        return (float)(word >> 8 * (2 - channel) & 255) / 255;
    default:
        return (float)(word >> 8 * channel & 255) / 255;
    }
}

/* SMPTE ST 2084's decoding. */
static float pq_to_nits(float code)
{
    const float root = powf(code, 32.0F / 2523);
    return 10000 * powf(fmaxf(root - 107.0F / 128, 0) / (2413.0F / 128 - 2392.0F / 128 * root),
                        8192.0F / 1305);
}

/* Decodes the pixel to sRGB, with reference white at 203 nits. */
static void decode_pixel(const frame *current, size_t pixel, float srgb[3])
{
    static const float from_bt2020[3][3] = {{1.6605F, -0.5876F, -0.0728F},
                                            {-0.1246F, 1.1329F, -0.0083F},
                                            {-0.0182F, -0.1006F, 1.1187F}};
    for (int i = 0; i < 3; i++) {
        const float value = read_channel(current, pixel, i);
        srgb[i] = 255 * value;
        if (current->target.color_space == VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT)
            srgb[i] = encode_srgb(value * 80 / 203);
        if (current->target.color_space == VK_COLOR_SPACE_HDR10_ST2084_EXT) {
            float nits = 0;
            for (int j = 0; j < 3; j++)
                nits += from_bt2020[i][j] * pq_to_nits(read_channel(current, pixel, j));
            srgb[i] = encode_srgb(nits / 203);
        }
    }
}

/* Maps a canvas pixel to its image index: mirrored first, then rotated clockwise. */
static size_t get_pixel_index(const frame *current, size_t x, size_t y)
{
    const VkSurfaceTransformFlagBitsKHR transform = current->target.pre_transform;
    const size_t width = current->target.extent.width;
    const size_t height = current->target.extent.height;
    if (transform >= VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_BIT_KHR)
        x = current->list->target_width - 1 - x;
    switch (transform) {
    case VK_SURFACE_TRANSFORM_ROTATE_90_BIT_KHR:
    case VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_ROTATE_90_BIT_KHR:
        return x * width + width - 1 - y;
    case VK_SURFACE_TRANSFORM_ROTATE_180_BIT_KHR:
    case VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_ROTATE_180_BIT_KHR:
        return (height - 1 - y) * width + width - 1 - x;
    case VK_SURFACE_TRANSFORM_ROTATE_270_BIT_KHR:
    case VK_SURFACE_TRANSFORM_HORIZONTAL_MIRROR_ROTATE_270_BIT_KHR:
        return (height - 1 - x) * width + y;
    default:
        return y * width + x;
    }
}

/* Destroys the frame and frees `expected`. */
static void check_frame(const fixture *test, frame *current, float *expected)
{
    wait_for_frame(test, current);
    const size_t width = current->list->target_width;
    const size_t count = width * current->list->target_height;
    float *actual = malloc(count * sizeof(float[3]));
    assert_non_null(actual);
    for (size_t i = 0; i < count; i++)
        decode_pixel(current, get_pixel_index(current, i % width, i / width), &actual[3 * i]);
    destroy_frame(test, current);
    /* 10-bit PQ quantises coarsely where one primary of a saturated colour is near 0. */
    check_image(current->list, actual, expected,
                current->target.color_space == VK_COLOR_SPACE_HDR10_ST2084_EXT ? 6 : 1.5F);
}

static void draw_and_check(const fixture *test, pclk_overlay_mode mode,
                           pclk_vk_overlay_target target)
{
    frame current = submit_frame(test, mode, target);
    check_frame(test, &current, render_reference_image(current.list, black));
}

static void colours_match_on_every_format(void **state)
{
    const fixture *test = open_device(state);
    static const pclk_vk_overlay_target targets[] = {
        {.format = VK_FORMAT_B8G8R8A8_UNORM},
        {.format = VK_FORMAT_B8G8R8A8_UNORM, .usage = MAY_COPY},
        {.format = VK_FORMAT_B8G8R8A8_SRGB},
        {.format = VK_FORMAT_R8G8B8A8_SRGB, .usage = MAY_COPY},
        {.format = VK_FORMAT_A2B10G10R10_UNORM_PACK32, .usage = MAY_COPY},
        {.format = VK_FORMAT_A2B10G10R10_UNORM_PACK32,
         .color_space = VK_COLOR_SPACE_HDR10_ST2084_EXT},
        {.format = VK_FORMAT_R16G16B16A16_SFLOAT},
        {.format = VK_FORMAT_R16G16B16A16_SFLOAT,
         .color_space = VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT}};
    for (size_t i = 0; i < PCLK_LENGTH(targets); i++)
        draw_and_check(test, PCLK_OVERLAY_FULL, targets[i]);
}

static void output_matches_for_every_pre_transform(void **state)
{
    const fixture *test = open_device(state);
    for (int bit = 0; bit < 8; bit++)
        draw_and_check(test, PCLK_OVERLAY_COMPACT,
                       (pclk_vk_overlay_target){.format = VK_FORMAT_R8G8B8A8_UNORM,
                                                .usage = MAY_COPY,
                                                .pre_transform = 1 << bit});
}

static void the_largest_font_is_drawn(void **state)
{
    const fixture *test = open_device(state);
    for (VkImageUsageFlags usage = 0; usage <= MAY_COPY; usage += MAY_COPY)
        draw_and_check(test, PCLK_OVERLAY_FULL,
                       (pclk_vk_overlay_target){.format = VK_FORMAT_R8G8B8A8_UNORM,
                                                .extent = {2000, 2160},
                                                .usage = usage});
}

/* Each frame has a new image, as after swapchain recreation; the renderer is not notified. */
static void images_can_be_recreated_with_frames_in_flight(void **state)
{
    const fixture *test = open_device(state);
    frame in_flight[8];
    uint64_t seed = 18;
    for (size_t i = 0; i < 200; i++) {
        frame *slot = &in_flight[i % PCLK_LENGTH(in_flight)];
        if (i >= PCLK_LENGTH(in_flight))
            destroy_frame(test, slot);
        const uint32_t limit = i % 10 ? 4 * (uint32_t)i : 1;
        const pclk_vk_overlay_target target = {
            .format = i % 7 ? VK_FORMAT_B8G8R8A8_UNORM : VK_FORMAT_B8G8R8A8_SRGB,
            .extent = {1 + random_below(&seed, limit), 1 + random_below(&seed, limit)},
            .usage = random_below(&seed, 2) * MAY_COPY};
        *slot = submit_frame(test, (pclk_overlay_mode)random_below(&seed, 3), target);

        example_update_canvas(test->game, PCLK_OVERLAY_FULL, 0, 0); /* minimised */
        pclk_vk_overlay_draw(test->overlay_renderer, VK_NULL_HANDLE, test->game->canvas,
                             &(pclk_vk_overlay_target){}, (pclk_vk_completion){});
    }
    for (size_t i = 0; i < PCLK_LENGTH(in_flight); i++)
        destroy_frame(test, &in_flight[i]);
    draw_and_check(test, PCLK_OVERLAY_FULL,
                   (pclk_vk_overlay_target){.format = VK_FORMAT_B8G8R8A8_UNORM});
    assert_int_equal(test->diags.counts[PCLK_DIAG_OVERLAY_FAILED], 0);
}

/* All frames are recorded before any is submitted, which detects a buffer overwritten too early. */
static void each_frame_in_flight_keeps_its_own_data(void **state)
{
    const fixture *test = open_device(state);
    frame frames[7];
    float *expected[PCLK_LENGTH(frames)];
    for (size_t i = 0; i < 2 * PCLK_LENGTH(frames); i++) {
        const size_t slot_index = i % PCLK_LENGTH(frames);
        test->game->summary->recent[PCLK_RECENT_FRAMES - 1 - i].frame_ms = 100;
        frames[slot_index] =
            prepare_frame(test, PCLK_OVERLAY_COMPACT,
                          (pclk_vk_overlay_target){.format = VK_FORMAT_R8G8B8A8_UNORM,
                                                   .usage = i == slot_index ? MAY_COPY : 0});
        expected[slot_index] = render_reference_image(frames[slot_index].list, black);
        for (size_t j = 0; slot_index == PCLK_LENGTH(frames) - 1 && j <= slot_index; j++) {
            headless_vk_submit(test->headless, nullptr, frames[j].commands, frames[j].fence);
            check_frame(test, &frames[j], expected[j]);
        }
    }
}

static int remaining_successes;

#define CREATE_FUNCTIONS(X)                                                      \
    X(AllocateMemory, MemoryAllocate, DeviceMemory)                              \
    X(CreateBuffer, BufferCreate, Buffer)                                        \
    X(CreateDescriptorPool, DescriptorPoolCreate, DescriptorPool)                \
    X(CreateDescriptorSetLayout, DescriptorSetLayoutCreate, DescriptorSetLayout) \
    X(CreateFramebuffer, FramebufferCreate, Framebuffer)                         \
    X(CreateImage, ImageCreate, Image)                                           \
    X(CreateImageView, ImageViewCreate, ImageView)                               \
    X(CreatePipelineLayout, PipelineLayoutCreate, PipelineLayout)                \
    X(CreateRenderPass, RenderPassCreate, RenderPass)                            \
    X(CreateSampler, SamplerCreate, Sampler)                                     \
    X(CreateShaderModule, ShaderModuleCreate, ShaderModule)

#define DEFINE_FAILING(name, kind, type)                                                     \
    static VKAPI_ATTR VkResult VKAPI_CALL failing_##name(                                    \
        VkDevice device, const Vk##kind##Info *info, const VkAllocationCallbacks *callbacks, \
        Vk##type *created)                                                                   \
    {                                                                                        \
        return remaining_successes-- ? vk##name(device, info, callbacks, created)            \
                                     : VK_ERROR_OUT_OF_HOST_MEMORY;                          \
    }
CREATE_FUNCTIONS(DEFINE_FAILING)

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_failing_proc(VkDevice device,
                                                                 const char *requested)
{
#define FIND_FAILING(name, kind, type)      \
    if (strcmp(requested, "vk" #name) == 0) \
        return (PFN_vkVoidFunction)failing_##name;
    CREATE_FUNCTIONS(FIND_FAILING)
    return vkGetDeviceProcAddr(device, requested);
}

static void a_failed_object_is_reported_once_and_leaks_nothing(void **state)
{
    fixture *test = open_device(state);
    pclk_vk_device failing = test->device;
    failing.get_device_proc = get_failing_proc;
    failing.AllocateMemory = failing_AllocateMemory;
    failing.CreateBuffer = failing_CreateBuffer;
    for (int successes = 0; successes < 14; successes++) {
        pclk_vk_overlay_destroy(test->overlay_renderer);
        test->overlay_renderer = pclk_vk_overlay_create(&failing);
        remaining_successes = successes;
        for (int i = 0; i < 2; i++) {
            frame current =
                submit_frame(test, PCLK_OVERLAY_COMPACT,
                             (pclk_vk_overlay_target){.format = VK_FORMAT_B8G8R8A8_UNORM});
            destroy_frame(test, &current);
        }
        assert_int_equal(test->diags.counts[PCLK_DIAG_OVERLAY_FAILED], successes + 1);
    }
    pclk_vk_overlay_destroy(test->overlay_renderer);
    test->overlay_renderer = nullptr;
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {TEST(colours_match_on_every_format),
                                       TEST(output_matches_for_every_pre_transform),
                                       TEST(the_largest_font_is_drawn),
                                       TEST(images_can_be_recreated_with_frames_in_flight),
                                       TEST(each_frame_in_flight_keeps_its_own_data),
                                       TEST(a_failed_object_is_reported_once_and_leaks_nothing)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
