/* Each test runs in three context types, once with the software driver's GL_RENDERER and once with
 * a hardware name, so that both draw paths are compared with one reference image. */
#include "backends/gl/draw/draw.h"
#include "os/os.h"
#include "tests/gl/headless.h"
#include "tests/overlay/example.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

constexpr int WIDTH = 640;
constexpr int HEIGHT = 480;

typedef struct fixture {
    example *game;
    headless_gl *headless;
    const GladGLContext *gl;
    pclk_gl_context context; /* the renderer's */
    pclk_diags diags;
    pclk_gl_overlay_renderer *overlay_renderer;
    const pclk_quad_list *list;
} fixture;

static const float background[3] = {0, 255, 0};

static const GLubyte *GLAD_API_PTR get_hardware_renderer(GLenum name)
{
    assert_int_equal(name, GL_RENDERER);
    return (const GLubyte *)"a GPU";
}

static void clear_target(const fixture *test)
{
    test->gl->ClearColor(0, 1, 0, 1);
    test->gl->Clear(GL_COLOR_BUFFER_BIT);
}

static void run_in_context(example *game, headless_api api, bool as_gpu, void (*body)(fixture *))
{
    fixture test = {.game = game, .headless = headless_gl_open(api, WIDTH, HEIGHT)};
    test.gl = &test.headless->context.gl;
    test.context = test.headless->context;
    if (as_gpu)
        test.context.gl.GetString = get_hardware_renderer;
    test.overlay_renderer = pclk_gl_overlay_create(&test.context, &test.diags);
    assert_non_null(test.overlay_renderer);
    test.list = example_update_canvas(game, PCLK_OVERLAY_FULL, WIDTH, HEIGHT);
    clear_target(&test);
    body(&test);
    pclk_gl_overlay_destroy(test.overlay_renderer, true);
    assert_int_equal(test.gl->GetError(), GL_NO_ERROR);
    assert_int_equal(test.diags.counts[PCLK_DIAG_OVERLAY_FAILED], 0);
    headless_gl_close(test.headless);
}

static void run_in_all_contexts(example *game, void (*body)(fixture *))
{
    for (headless_api api = HEADLESS_CORE; api <= HEADLESS_GLES; api++) {
        run_in_context(game, api, false, body);
        run_in_context(game, api, true, body);
    }
}

static void draw_overlay(const fixture *test, pclk_gl_target target)
{
    pclk_gl_overlay_draw(test->overlay_renderer, test->game->canvas, target);
}

/* Checks the read framebuffer. A float framebuffer holds linear values. */
static void check_pixels(const fixture *test, GLenum type)
{
    static union {
        float floats[HEIGHT][WIDTH][4];
        uint8_t bytes[HEIGHT][WIDTH][4];
    } readback;
    test->gl->ReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, type, &readback);
    float *image = malloc(sizeof(float[HEIGHT][WIDTH][3]));
    assert_non_null(image);
    float *out = image;
    for (int y = HEIGHT - 1; y >= 0; y--)
        for (int x = 0; x < WIDTH; x++)
            for (int i = 0; i < 3; i++)
                *out++ = type == GL_FLOAT ? encode_srgb(readback.floats[y][x][i])
                                          : (float)readback.bytes[y][x][i];
    check_image(test->list, image, render_reference_image(test->list, background), 1.5F);
}

static void check_mode_changes(fixture *test)
{
    static const pclk_overlay_mode modes[] = {PCLK_OVERLAY_COMPACT, PCLK_OVERLAY_FULL,
                                              PCLK_OVERLAY_COMPACT};
    for (size_t i = 0; i < PCLK_LENGTH(modes); i++) {
        example_update_canvas(test->game, modes[i], 3840, 2160);
        draw_overlay(test, PCLK_GL_TARGET_BOUND);
        example_update_canvas(test->game, modes[i], WIDTH, HEIGHT);
        draw_overlay(test, PCLK_GL_TARGET_BOUND);
        clear_target(test);
        draw_overlay(test, PCLK_GL_TARGET_BOUND);
        check_pixels(test, GL_UNSIGNED_BYTE);
    }
}

static void output_matches_the_reference_image(void **state)
{
    run_in_all_contexts(*state, check_mode_changes);
}

static void gles_2_output_matches_the_reference_image(void **state)
{
    setenv("MESA_GLES_VERSION_OVERRIDE", "2.0", 1);
    run_in_context(*state, HEADLESS_GLES, false, check_mode_changes);
}

/* Leaves the framebuffer bound. */
static GLuint create_framebuffer(const fixture *test, GLenum format, GLsizei samples)
{
    GLuint framebuffer, colour;
    test->gl->GenRenderbuffers(1, &colour);
    test->gl->BindRenderbuffer(GL_RENDERBUFFER, colour);
    test->gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format, WIDTH, HEIGHT);
    test->gl->GenFramebuffers(1, &framebuffer);
    test->gl->BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    test->gl->FramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                      colour);
    clear_target(test);
    return framebuffer;
}

static void draw_on_each_format(fixture *test)
{
    static const GLenum formats[] = {GL_RGBA8, GL_SRGB8_ALPHA8, GL_RGB10_A2, GL_RGBA16F};
    if (!test->context.is_es)
        test->gl->Enable(GL_FRAMEBUFFER_SRGB);
    for (size_t i = 0; i < PCLK_LENGTH(formats); i++) {
        create_framebuffer(test, formats[i], 0);
        draw_overlay(test, PCLK_GL_TARGET_BOUND);
        check_pixels(test, formats[i] == GL_RGBA16F ? GL_FLOAT : GL_UNSIGNED_BYTE);
    }

    const GLuint multisampled = create_framebuffer(test, GL_RGBA8, 4);
    draw_overlay(test, PCLK_GL_TARGET_BOUND);
    const GLuint resolved = create_framebuffer(test, GL_RGBA8, 0);
    test->gl->BindFramebuffer(GL_READ_FRAMEBUFFER, multisampled);
    test->gl->BlitFramebuffer(0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT, GL_COLOR_BUFFER_BIT,
                              GL_NEAREST);
    test->gl->BindFramebuffer(GL_FRAMEBUFFER, resolved);
    check_pixels(test, GL_UNSIGNED_BYTE);
}

static void colours_match_on_every_format(void **state)
{
    run_in_all_contexts(*state, draw_on_each_format);
}

static GLuint bind_new_buffer(const fixture *test, GLenum target)
{
    GLuint buffer;
    test->gl->GenBuffers(1, &buffer);
    test->gl->BindBuffer(target, buffer);
    test->gl->BufferData(target, 256, nullptr, GL_DYNAMIC_DRAW);
    return buffer;
}

static GLuint use_new_program(const fixture *test)
{
    const GLuint program =
        headless_gl_create_program(test->headless, "void main() { gl_Position = vec4(0); }",
                                   "out vec4 colour; void main() { colour = vec4(1); }");
    test->gl->UseProgram(program);
    return program;
}

static void set_unusual_desktop_state(const fixture *test)
{
    static const GLenum capabilities[] = {GL_FRAMEBUFFER_SRGB, GL_COLOR_LOGIC_OP, GL_CLIP_DISTANCE0,
                                          GL_POLYGON_SMOOTH, GL_PRIMITIVE_RESTART};
    const GladGLContext *gl = test->gl;
    for (size_t i = 0; i < PCLK_LENGTH(capabilities); i++)
        gl->Enable(capabilities[i]);
    gl->LogicOp(GL_INVERT);
    gl->PolygonMode(test->context.has_fixed_function ? GL_BACK : GL_FRONT_AND_BACK, GL_LINE);
    gl->ClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    gl->PixelStorei(GL_UNPACK_SWAP_BYTES, GL_TRUE);
    gl->ViewportIndexedf(1, 5, 6, 7, 8);
    gl->Disablei(GL_SCISSOR_TEST, 1);
    bind_new_buffer(test, GL_QUERY_BUFFER);
}

static void set_unusual_state(const fixture *test)
{
    static const GLenum capabilities[] = {GL_SCISSOR_TEST,      GL_BLEND,        GL_CULL_FACE,
                                          GL_DEPTH_TEST,        GL_STENCIL_TEST, GL_SAMPLE_COVERAGE,
                                          GL_RASTERIZER_DISCARD};
    const GladGLContext *gl = test->gl;
    create_framebuffer(test, GL_RGBA8, 0);
    gl->BindFramebuffer(GL_READ_FRAMEBUFFER, 0);
    for (size_t i = 0; i < PCLK_LENGTH(capabilities); i++)
        gl->Enable(capabilities[i]);
    gl->Scissor(1, 2, 3, 4);
    gl->Viewport(10, 20, 30, 40);
    gl->BlendFunc(GL_ZERO, GL_ONE);
    gl->Disablei(GL_BLEND, 1);
    gl->CullFace(GL_FRONT_AND_BACK);
    gl->DepthFunc(GL_NEVER);
    gl->StencilFunc(GL_NEVER, 0, 0);
    gl->ColorMaski(0, GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, 7);
    gl->PixelStorei(GL_UNPACK_SKIP_ROWS, 3);
    gl->PixelStorei(GL_UNPACK_SKIP_PIXELS, 2);
    gl->PixelStorei(GL_UNPACK_ALIGNMENT, 8);
    bind_new_buffer(test, GL_PIXEL_UNPACK_BUFFER);
    bind_new_buffer(test, GL_ARRAY_BUFFER);
    use_new_program(test);

    GLuint name;
    gl->GenVertexArrays(1, &name);
    gl->BindVertexArray(name);
    gl->GenSamplers(1, &name); /* its default filter needs mipmaps */
    gl->BindSampler(0, name);
    gl->GenTextures(1, &name);
    gl->BindTexture(GL_TEXTURE_2D, name);
    gl->ActiveTexture(GL_TEXTURE3);
    if (!test->context.is_es)
        set_unusual_desktop_state(test);
    assert_int_equal(gl->GetError(), GL_NO_ERROR);
}

/* Queries every possible glGet enum, so the check does not depend on which state the renderer
 * changes. Appends texture unit 0, and the second viewport and draw buffer. */
static GLint *dump_state(const fixture *test, size_t *size)
{
    constexpr int ENUM_COUNT = 0x9400;
    constexpr int VALUE_COUNT = 4;
    const GladGLContext *gl = test->gl;
    static GLint values[1024];
    *size = sizeof(GLint[ENUM_COUNT + 4][VALUE_COUNT]);
    GLint(*state)[VALUE_COUNT] = calloc(1, *size);
    assert_non_null(state);
    for (GLenum name = 0; name < ENUM_COUNT; name++) {
        memset(values, 0, sizeof state[0]);
        if (name != GL_TIMESTAMP)
            gl->GetIntegerv(name, values);
        memcpy(state[name], values, sizeof state[0]);
    }
    gl->ActiveTexture(GL_TEXTURE0);
    gl->GetIntegerv(GL_TEXTURE_BINDING_2D, &state[ENUM_COUNT][0]);
    gl->GetIntegerv(GL_SAMPLER_BINDING, &state[ENUM_COUNT][1]);
    gl->ActiveTexture((GLenum)state[GL_ACTIVE_TEXTURE][0]);
    state[ENUM_COUNT + 1][0] = gl->IsEnabledi(GL_BLEND, 1);
    state[ENUM_COUNT + 1][1] = gl->IsEnabledi(GL_SCISSOR_TEST, 1);
    gl->GetIntegeri_v(GL_VIEWPORT, 1, state[ENUM_COUNT + 2]);
    gl->GetIntegeri_v(GL_COLOR_WRITEMASK, 1, state[ENUM_COUNT + 3]);
    gl->GetError();
    return state[0];
}

static void draw_in_unusual_state(fixture *test)
{
    set_unusual_state(test);
    size_t size;
    GLint *before = dump_state(test, &size);
    draw_overlay(test, PCLK_GL_TARGET_WINDOW);
    assert_int_equal(test->gl->GetError(), GL_NO_ERROR);
    test->gl->LineWidth(-1);
    draw_overlay(test, PCLK_GL_TARGET_WINDOW);
    assert_int_equal(test->gl->GetError(), GL_INVALID_VALUE);

    GLint *after = dump_state(test, &size);
    for (size_t i = 0; i < size / sizeof *after; i++)
        if (before[i] != after[i])
            fail_msg("state 0x%zx went from %d to %d", i / 4, before[i], after[i]);
    free(before);
    free(after);
    check_pixels(test, GL_UNSIGNED_BYTE);
}

static void game_state_is_preserved_and_does_not_affect_output(void **state)
{
    run_in_all_contexts(*state, draw_in_unusual_state);
}

static GLuint check_query_is_unaffected(const fixture *test, GLenum target)
{
    GLuint query, count = 1;
    test->gl->GenQueries(1, &query);
    clear_target(test);
    test->gl->BeginQuery(target, query);
    draw_overlay(test, PCLK_GL_TARGET_BOUND);
    test->gl->EndQuery(target);
    test->gl->GetQueryObjectuiv(query, GL_QUERY_RESULT, &count);
    assert_int_equal(count, 0);
    check_pixels(test, GL_UNSIGNED_BYTE);
    return query;
}

static void draw_in_queries(fixture *test)
{
    const GladGLContext *gl = test->gl;
    check_query_is_unaffected(test, GL_PRIMITIVES_GENERATED);
    const GLuint failed_query = check_query_is_unaffected(test, GL_ANY_SAMPLES_PASSED);
    if (test->context.is_es)
        return;

    /* A canvas update during a failed conditional render must be visible afterwards. */
    clear_target(test);
    example_update_canvas(test->game, PCLK_OVERLAY_COMPACT, WIDTH, HEIGHT);
    gl->BeginConditionalRender(failed_query, GL_QUERY_WAIT);
    draw_overlay(test, PCLK_GL_TARGET_BOUND);
    gl->EndConditionalRender();
    draw_overlay(test, PCLK_GL_TARGET_BOUND);
    check_pixels(test, GL_UNSIGNED_BYTE);
}

static void active_queries_do_not_count_the_overlay(void **state)
{
    run_in_all_contexts(*state, draw_in_queries);
}

static void draw_in_feedback(fixture *test)
{
    const GladGLContext *gl = test->gl;
    const GLuint program = use_new_program(test);
    gl->TransformFeedbackVaryings(program, 1, (const char *const[]){"gl_Position"},
                                  GL_INTERLEAVED_ATTRIBS);
    gl->LinkProgram(program);
    gl->BindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0,
                       bind_new_buffer(test, GL_TRANSFORM_FEEDBACK_BUFFER));
    gl->BeginTransformFeedback(GL_TRIANGLES);
    check_query_is_unaffected(test, GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
    gl->EndTransformFeedback();

    /* A deleted program lives only for as long as it stays in use. */
    gl->DeleteProgram(program);
    clear_target(test);
    draw_overlay(test, PCLK_GL_TARGET_BOUND);
    assert_true(gl->IsProgram(program));
    check_pixels(test, GL_UNSIGNED_BYTE);
}

static void transform_feedback_and_a_deleted_program_are_preserved(void **state)
{
    run_in_all_contexts(*state, draw_in_feedback);
}

static void draw_with_ungenerated_names(fixture *test)
{
    draw_overlay(test, PCLK_GL_TARGET_BOUND);
    for (GLuint name = 1; name < 10; name++) {
        test->gl->BindTexture(GL_TEXTURE_2D, name);
        test->gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 1, 1, 0, GL_RGB, GL_UNSIGNED_BYTE, "old");
    }
    clear_target(test);
    draw_overlay(test, PCLK_GL_TARGET_BOUND);
    check_pixels(test, GL_UNSIGNED_BYTE);
}

static void ungenerated_texture_names_do_not_collide(void **state)
{
    run_in_context(*state, HEADLESS_COMPATIBILITY, false, draw_with_ungenerated_names);
    run_in_context(*state, HEADLESS_COMPATIBILITY, true, draw_with_ungenerated_names);
}

/* Mesa reads its version override once, so GLES 2 gets a run of its own. */
int main(int argc, char **argv)
{
    const struct CMUnitTest gles_2[] = {
        cmocka_unit_test(gles_2_output_matches_the_reference_image)};
    if (argc > 1 && strcmp(argv[1], "gles2") == 0)
        return cmocka_run_group_tests(gles_2, example_set_up, example_tear_down);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_matches_the_reference_image),
        cmocka_unit_test(game_state_is_preserved_and_does_not_affect_output),
        cmocka_unit_test(colours_match_on_every_format),
        cmocka_unit_test(active_queries_do_not_count_the_overlay),
        cmocka_unit_test(transform_feedback_and_a_deleted_program_are_preserved),
        cmocka_unit_test(ungenerated_texture_names_do_not_collide)};
    return cmocka_run_group_tests(tests, example_set_up, example_tear_down);
}
