/* Drivers that are slow, limited or lost, simulated by a loader that wraps the real one. */
#include "tests/gl/scene.h"

#include "api/graphics.h"

#include <string.h>

static struct {
    const GladGLContext *real;
    const char *hidden_extension, *added_extension;
    bool has_no_bits, is_busy, is_lost, is_disjoint;
    unsigned timestamp_count, flush_count, result_read_count, forbidden_call_count;
} driver;

static const GLubyte *get_extension(GLenum name, GLuint index)
{
    const GLubyte *text = driver.real->GetStringi(name, index);
    if (driver.added_extension && index == 0)
        return (const GLubyte *)driver.added_extension;
    if (driver.hidden_extension && strcmp((const char *)text, driver.hidden_extension) == 0)
        return (const GLubyte *)"GL_none";
    return text;
}

static void get_integer(GLenum name, GLint *value)
{
    if (name == GL_GPU_DISJOINT_EXT) {
        *value = driver.is_disjoint;
        driver.is_disjoint = false;
    } else if (name == GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX) {
        *value = 8 << 20;
    } else if (name == GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX) {
        *value = 3 << 20;
    } else {
        driver.real->GetIntegerv(name, value);
    }
}

static void get_query(GLenum target, GLenum name, GLint *value)
{
    driver.real->GetQueryiv(target, name, value);
    if (driver.has_no_bits && name == GL_QUERY_COUNTER_BITS)
        *value = 0;
}

static void query_counter(GLuint query, GLenum target)
{
    driver.timestamp_count++;
    driver.real->QueryCounter(query, target);
}

static void get_availability(GLuint query, GLenum name, GLuint *value)
{
    if (driver.is_busy || driver.is_lost)
        *value = driver.is_lost;
    else
        driver.real->GetQueryObjectuiv(query, name, value);
}

static void get_result(GLuint query, GLenum name, GLuint64 *value)
{
    driver.result_read_count++;
    if (!driver.is_lost)
        driver.real->GetQueryObjectui64v(query, name, value);
}

static void count_flush(void)
{
    driver.flush_count++;
    driver.real->Flush();
}

static void count_forbidden_call(void)
{
    driver.forbidden_call_count++;
}

static pclk_gl_function get_wrapped(const char *name)
{
    static const struct {
        const char *prefix;
        pclk_gl_function function;
    } wrappers[] = {{"glGetStringi", (pclk_gl_function)get_extension},
                    {"glGetIntegerv", (pclk_gl_function)get_integer},
                    {"glGetQueryiv", (pclk_gl_function)get_query},
                    {"glQueryCounter", (pclk_gl_function)query_counter},
                    {"glGetQueryObjectuiv", (pclk_gl_function)get_availability},
                    {"glGetQueryObjectui64v", (pclk_gl_function)get_result},
                    {"glFlush", count_flush},
                    {"glFinish", count_forbidden_call},
                    {"glGetError", count_forbidden_call},
                    {"glGetGraphicsResetStatus", count_forbidden_call}};
    for (size_t i = 0; i < PCLK_LENGTH(wrappers); i++)
        if (strncmp(name, wrappers[i].prefix, strlen(wrappers[i].prefix)) == 0)
            return wrappers[i].function;
    const union {
        void *object;
        pclk_gl_function function;
    } real = {headless_gl_get_proc(name)};
    return real.function;
}

static gl_scene open_wrapped(headless_api api, pclk_strategy strategy)
{
    gl_scene scene = {.headless = headless_gl_open(api, SCENE_WIDTH, SCENE_HEIGHT)};
    driver.real = scene.gl = &scene.headless->context.gl;
    scene.workload = gl_workload_create(scene.headless);
    scene.timer =
        pclk_gl_create(&(pclk_gl_desc){.get_function = get_wrapped, .strategy = strategy});
    assert_non_null(scene.timer);
    return scene;
}

static void close_wrapped(gl_scene *scene)
{
    scene_close(scene);
    assert_int_equal(driver.forbidden_call_count, 0);
    memset(&driver, 0, sizeof driver);
}

static void the_plain_strategy_is_two_timestamps_and_no_flush(void **)
{
    gl_scene scene = open_wrapped(HEADLESS_CORE, PCLK_STRATEGY_PLAIN);
    scene_run_frames(&scene, "scene", 10);
    assert_int_equal(driver.timestamp_count, 20);
    assert_int_equal(driver.flush_count, 0);
    assert_command("stop");
    scene_run_frames(&scene, "scene", 10);
    assert_int_equal(driver.timestamp_count, 20);
    close_wrapped(&scene);
}

static void an_unavailable_result_is_never_read(void **)
{
    gl_scene scene = open_wrapped(HEADLESS_CORE, PCLK_STRATEGY_AUTO);
    driver.is_busy = true;
    scene_run_frames(&scene, "scene", 6);
    assert_int_equal(driver.result_read_count, 0);
    driver.is_busy = false;
    close_wrapped(&scene);
    assert_int_equal(stop_and_get_metric("scene").per_frame.n, 6);
}

static void assert_unmeasured(gl_scene scene, const char *reason)
{
    scene_run_frames(&scene, "scene", 5);
    assert_int_equal(driver.timestamp_count, 0);
    assert_true(was_logged(PCLK_DIAG_GPU_UNSUPPORTED));
    close_wrapped(&scene);

    assert_command("stop");
    assert_contains(get_device_info().unmeasured, reason);
    assert_int_equal(get_overview().frame_ms.n, 5);
    assert_int_equal(get_overview().gpu_busy_ms.n, 0);
}

static void zero_bit_timestamps_are_unmeasured(void **)
{
    driver.has_no_bits = true;
    assert_unmeasured(open_wrapped(HEADLESS_CORE, PCLK_STRATEGY_AUTO), "0 bits");
}

static void gles_without_the_extension_is_unmeasured(void **)
{
    driver.hidden_extension = "GL_EXT_disjoint_timer_query";
    assert_unmeasured(open_wrapped(HEADLESS_GLES, PCLK_STRATEGY_AUTO), "EXT_disjoint_timer_query");
}

static void a_lost_context_stops_timing(void **)
{
    gl_scene scene = open_wrapped(HEADLESS_CORE, PCLK_STRATEGY_AUTO);
    scene_run_frames(&scene, "scene", 5);
    pclk_gl_collect(scene.timer);
    driver.is_lost = true;
    scene_run_frames(&scene, "scene", 3);
    const unsigned previous_timestamp_count = driver.timestamp_count;
    scene_run_frames(&scene, "scene", 3);
    assert_int_equal(driver.timestamp_count, previous_timestamp_count);
    assert_true(was_logged(PCLK_DIAG_GPU_LOST));
    close_wrapped(&scene);
    assert_int_equal(stop_and_get_metric("scene").per_frame.n, 5);
}

static void a_disjoint_event_reaches_both_the_timer_and_the_game(void **)
{
    gl_scene scene = open_wrapped(HEADLESS_GLES, PCLK_STRATEGY_AUTO);
    scene_run_frames(&scene, "read by the timer", 5);
    driver.is_disjoint = true;
    scene_run_frames(&scene, "read by the game", 5);
    assert_true(pclk_gl_was_disjoint(scene.timer));
    assert_false(pclk_gl_was_disjoint(scene.timer));
    driver.is_disjoint = true;
    assert_true(pclk_gl_was_disjoint(scene.timer));
    close_wrapped(&scene);
    assert_true(was_logged(PCLK_DIAG_GPU_DISJOINT));
    assert_int_equal(stop_and_get_metric("read by the timer").per_frame.n, 4);
    assert_int_equal(stop_and_get_metric("read by the game").per_frame.n, 4);
}

static void memory_in_use_comes_from_the_extension(void **)
{
    driver.added_extension = "GL_NVX_gpu_memory_info";
    gl_scene scene = open_wrapped(HEADLESS_CORE, PCLK_STRATEGY_AUTO);
    scene_run_frames(&scene, "scene", 5);
    assert_int_equal(pclk_gpu_registry_get_memory_bytes(pclk_instance_get_timer_registry()),
                     INT64_C(5) << 30);
    close_wrapped(&scene);
}

int main(void)
{
    enter_scratch_directory();
    const struct CMUnitTest tests[] = {
        TEST_WITH_CAPTURE(the_plain_strategy_is_two_timestamps_and_no_flush),
        TEST_WITH_CAPTURE(an_unavailable_result_is_never_read),
        TEST_WITH_CAPTURE(zero_bit_timestamps_are_unmeasured),
        TEST_WITH_CAPTURE(gles_without_the_extension_is_unmeasured),
        TEST_WITH_CAPTURE(a_lost_context_stops_timing),
        TEST_WITH_CAPTURE(a_disjoint_event_reaches_both_the_timer_and_the_game),
        TEST_WITH_CAPTURE(memory_in_use_comes_from_the_extension)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
