/* What the hooks' modules report to inject/activity.h, which this file replaces with a log. */
#include "inject/gl/compiles.h"
#include "inject/gl/names.h"
#include "inject/gl/texel_sizes.h"
#include "inject/transfers.h"
#include "inject/vulkan/shaders.h"
#include "tests/support/support.h"
#include "util/string_buffer.h"

typedef struct activity_log {
    uint64_t call_count, byte_count, clock_read_count;
    int64_t latest_duration_ns;
    uint32_t compile_count;
    struct {
        uint64_t object;
        char name[INJECT_LABEL_SIZE];
    } compiles[32];
} activity_log;

static activity_log logged;
PCLK_THREAD_LOCAL gl_thread_state gl_thread;

bool inject_activity_is_enabled(void)
{
    return true;
}

int64_t inject_activity_begin(void)
{
    logged.clock_read_count++;
    return pclk_os_get_time_ns();
}

void inject_activity_count(pclk_operation_kind, uint64_t call_count, uint64_t byte_count)
{
    logged.call_count += call_count;
    logged.byte_count += byte_count;
}

void inject_activity_end(int64_t begin_ns, const inject_activity *activity)
{
    inject_activity_count(activity->kind, !activity->is_continuation, activity->byte_count);
    logged.latest_duration_ns = begin_ns ? pclk_os_get_time_ns() - begin_ns : 0;
    if (activity->kind != PCLK_OPERATION_COMPILE)
        return;
    logged.compiles[logged.compile_count].object = activity->object;
    pclk_format(logged.compiles[logged.compile_count++].name, INJECT_LABEL_SIZE, "%s",
                activity->name);
}

void inject_activity_describe(uint64_t object, const char *name, const char *)
{
    for (uint32_t i = 0; i < logged.compile_count; i++)
        if (logged.compiles[i].object == object)
            pclk_format(logged.compiles[i].name, INJECT_LABEL_SIZE, "%s", name);
}

/* Its module needs the whole injected library. */
const void *layer_find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    return !link || link->sType == type ? link : layer_find_in_chain(link->pNext, type);
}

/* --- Transfers --- */

static const transfer small_upload = {PCLK_OPERATION_UPLOAD, false, 64, "glBufferSubData"};

static void a_burst_is_counted_exactly_with_few_clock_reads(void **)
{
    constexpr uint64_t CALL_COUNT = 100000;
    logged = (activity_log){};
    for (uint64_t i = 0; i < CALL_COUNT; i++)
        transfers_end_call(transfers_begin_call(small_upload), small_upload);
    transfers_flush_batch();
    assert_int_equal(logged.call_count, CALL_COUNT);
    assert_int_equal(logged.byte_count, 64 * CALL_COUNT);
    assert_in_range(logged.clock_read_count, 1, CALL_COUNT / 10);
}

static void a_call_that_blocks_within_a_burst_is_timed(void **)
{
    int64_t begin_ns, outer_begin_ns;
    for (int i = 0;; i++) {
        assert_in_range(i, 0, 100000);
        outer_begin_ns = pclk_os_get_time_ns();
        begin_ns = transfers_begin_call(small_upload);
        if (begin_ns == TRANSFER_IN_BATCH)
            break;
        transfers_end_call(begin_ns, small_upload);
    }
    pclk_os_sleep_ns(MS(100));
    transfers_end_call(begin_ns, small_upload);
    /* A tick is at most 10 ms. */
    assert_in_range(logged.latest_duration_ns, MS(60),
                    pclk_os_get_time_ns() - outer_begin_ns + MS(20));
}

static void texel_sizes_match_the_specification(void **)
{
    assert_int_equal(texel_sizes_get_pixel_size(GL_RGB, GL_UNSIGNED_BYTE), 3);
    assert_int_equal(texel_sizes_get_pixel_size(GL_RGBA, GL_HALF_FLOAT), 8);
    assert_int_equal(texel_sizes_get_pixel_size(GL_RGB, GL_UNSIGNED_SHORT_5_6_5), 2);
    assert_int_equal(texel_sizes_get_pixel_size(GL_DEPTH_COMPONENT, GL_FLOAT), 4);
    assert_int_equal(texel_sizes_get_texel_size(GL_RGBA32F), 16);
    assert_int_equal(texel_sizes_get_texel_size(GL_NONE), 0);
    assert_int_equal(texel_sizes_clamp_size(-1), 0);
}

/* --- GL --- */

static const char display, contexts[3];

static int create_contexts(void **)
{
    logged = (activity_log){};
    share_groups_add_context(WINDOW_SYSTEM_EGL, &display, &contexts[0], nullptr);
    share_groups_add_context(WINDOW_SYSTEM_EGL, &display, &contexts[1], &contexts[0]);
    share_groups_add_context(WINDOW_SYSTEM_EGL, &display, &contexts[2], nullptr);
    share_groups_switch_context(WINDOW_SYSTEM_EGL, &display, &contexts[0]);
    return 0;
}

static int destroy_contexts(void **)
{
    share_groups_remove_context(&display, nullptr);
    share_groups_switch_context(WINDOW_SYSTEM_EGL, &display, nullptr);
    return 0;
}

/* Its shaders have the next two names, and are deleted before the link. */
static uint64_t link_program(GLuint program, const char *first_source, const char *second_source)
{
    for (GLuint i = 0; i < 2; i++) {
        const GLuint shader = program + 1 + i;
        shaders_create_shader(shader, GL_VERTEX_SHADER);
        shaders_attach(program, shader);
        shaders_set_hash(shader,
                         shaders_hash_source(1, i ? &second_source : &first_source, nullptr));
        compiles_end_compile(inject_activity_begin(), shader);
        shaders_delete(shader);
    }
    shaders_link(program);
    compiles_end_link(inject_activity_begin(), program);
    return shaders_get_identity(program).hash;
}

static void a_programs_hash_depends_only_on_its_code(void **)
{
    const uint64_t hash = link_program(10, "a", "b");
    assert_int_equal(link_program(20, "b", "a"), hash);
    assert_int_not_equal(link_program(30, "a", "c"), hash);
    assert_int_equal(shaders_hash_source(1, &(const char *){"abc"}, &(GLint){1}),
                     shaders_hash_source(1, &(const char *){"a"}, &(GLint){-1}));
    /* Captures of different versions name a program alike. */
    assert_string_equal(logged.compiles[0].name, "97319ada");
}

static void a_later_label_names_the_earlier_compiles(void **)
{
    link_program(10, "a", "b");
    compiles_set_label(GL_TEXTURE, 10, "a texture with the same GL name", -1);
    assert_int_equal(strlen(logged.compiles[0].name), 8);
    compiles_set_label(GL_PROGRAM, 10, "waterfall", 5);
    assert_int_equal(logged.compile_count, 3);
    for (uint32_t i = 0; i < logged.compile_count; i++)
        assert_string_equal(logged.compiles[i].name, "water");
}

static void only_contexts_of_one_share_group_see_a_program(void **)
{
    const uint64_t hash = link_program(10, "a", "b");
    share_groups_remove_context(&display, &contexts[0]);
    share_groups_switch_context(WINDOW_SYSTEM_EGL, &display, &contexts[1]);
    assert_int_equal(shaders_get_identity(10).hash, hash);
    share_groups_switch_context(WINDOW_SYSTEM_EGL, &display, &contexts[2]);
    assert_int_equal(shaders_get_identity(10).hash, 0);
}

static void expect_one_timed_draw(void)
{
    const int64_t begin_ns = compiles_begin_draw();
    assert_int_not_equal(begin_ns, 0);
    compiles_end_first_draw(begin_ns);
    assert_int_equal(compiles_begin_draw(), 0);
}

static void only_the_first_draw_after_each_link_is_timed(void **)
{
    link_program(10, "a", "b");
    assert_int_equal(compiles_begin_draw(), 0);
    assert_int_not_equal(compiles_begin_bind(10), 0);
    expect_one_timed_draw();
    assert_int_equal(compiles_begin_bind(10), 0);
    assert_int_equal(compiles_begin_query(10, GL_LINK_STATUS), 0);
    assert_int_equal(compiles_begin_draw(), 0);
    assert_int_equal(logged.call_count, 3);
    compiles_end_link(inject_activity_begin(), 10);
    expect_one_timed_draw();

    link_program(20, "c", "d");
    shaders_set_pipeline_stages(1, GL_FRAGMENT_SHADER_BIT, 20);
    compiles_bind_pipeline(1);
    assert_int_equal(compiles_begin_draw(), 0); /* the bound program overrides the pipeline */
    compiles_begin_bind(0);
    expect_one_timed_draw();
}

/* --- Vulkan --- */

static layer_device device;
static const VkShaderModuleCreateInfo module_info = {
    VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = 8, .pCode = (const uint32_t[]){1, 2}};

static shader_identity identify_pipeline(uint32_t stage_count,
                                         const VkPipelineShaderStageCreateInfo *stages,
                                         const VkPipelineLibraryCreateInfoKHR *libraries)
{
    return layer_identify_pipeline(&device, &(layer_pipeline_parts){.stage_count = stage_count,
                                                                    .stages = stages,
                                                                    .libraries = libraries});
}

static uint64_t hash_specialized_stage(VkSpecializationMapEntry entry, const uint32_t data[2])
{
    const VkPipelineShaderStageCreateInfo stage = {
        .pNext = &module_info,
        .pName = "main",
        .pSpecializationInfo = &(VkSpecializationInfo){1, &entry, 2 * sizeof *data, data}};
    return identify_pipeline(1, &stage, nullptr).hash;
}

static void a_pipelines_hash_covers_constants_but_not_padding(void **)
{
    const VkSpecializationMapEntry first = {7, 0, 4}, second = {7, 4, 4}, other = {8, 0, 4};
    const uint64_t hash = hash_specialized_stage(first, (uint32_t[]){5, 0});
    assert_int_equal(hash_specialized_stage(second, (uint32_t[]){9, 5}), hash);
    assert_int_not_equal(hash_specialized_stage(first, (uint32_t[]){6, 0}), hash);
    assert_int_not_equal(hash_specialized_stage(other, (uint32_t[]){5, 0}), hash);
}

static void modules_inline_code_and_libraries_give_one_identity(void **)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        {.pNext = &module_info, .stage = VK_SHADER_STAGE_VERTEX_BIT, .pName = "main"},
        {.pNext = &module_info, .stage = VK_SHADER_STAGE_FRAGMENT_BIT, .pName = "main"}};
    const uint64_t expected = identify_pipeline(2, stages, nullptr).hash;

    memset((void *)&stages[1].module, 1, sizeof(uint64_t));
    stages[1].pNext = nullptr;
    const pclk_hash_key module_key = LAYER_KEY(SHADER_MODULE, stages[1].module);
    const shader_identity module = layer_identify_module(&module_info);
    layer_insert_shader_identity(&device, module_key, &module);
    assert_true(layer_set_shader_name(&device, module_key, "water 2"));

    VkPipeline libraries[2];
    for (int i = 0; i < 2; i++) {
        memset((void *)&libraries[i], i + 1, sizeof(uint64_t));
        const shader_identity library = identify_pipeline(1, &stages[i], nullptr);
        layer_insert_shader_identity(&device, LAYER_KEY(PIPELINE, libraries[i]), &library);
    }
    layer_remove_shader_identity(&device, module_key);
    const VkPipelineLibraryCreateInfoKHR link = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                                 .libraryCount = 2, .pLibraries = libraries};
    /* Without shader state of its own, a pipeline's `stageCount` is ignored. */
    const layer_pipeline_parts parts =
        layer_get_graphics_parts(&(VkGraphicsPipelineCreateInfo){.pNext = &link, .stageCount = 2});
    const shader_identity linked = layer_identify_pipeline(&device, &parts);
    assert_int_equal(linked.hash, expected);
    assert_string_equal(linked.debug_name, "water 2");
    layer_table_clear(&device.objects);
}

#define GL_TEST(name) cmocka_unit_test_setup_teardown(name, create_contexts, destroy_contexts)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_is_counted_exactly_with_few_clock_reads),
        cmocka_unit_test(a_call_that_blocks_within_a_burst_is_timed),
        cmocka_unit_test(texel_sizes_match_the_specification),
        GL_TEST(a_programs_hash_depends_only_on_its_code),
        GL_TEST(a_later_label_names_the_earlier_compiles),
        GL_TEST(only_contexts_of_one_share_group_see_a_program),
        GL_TEST(only_the_first_draw_after_each_link_is_timed),
        cmocka_unit_test(a_pipelines_hash_covers_constants_but_not_padding),
        cmocka_unit_test(modules_inline_code_and_libraries_give_one_identity),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
