/* Runs random frames of nested passes, each a small mutation of the previous one, and checks every
 * metric against the script's expected values. */
#include "tests/gpu/fake.h"
#include "tests/gpu/fixture.h"

#include <stdio.h>
#include <string.h>

constexpr int STEP_COUNT = 400;
constexpr int NAME_COUNT = 5;
constexpr int MAX_DEPTH = 3;
constexpr int FRAME_COUNT = 40;

typedef enum action {
    LEAF,
    OPEN,
    CLOSE,
    SLEEP
} action;

typedef struct step {
    action type;
    uint32_t name, us;
} step;

typedef struct expected_pass {
    char path[2 * MAX_DEPTH + 4];
    int64_t begin_ns, end_ns;
} expected_pass;

typedef struct expected_frame {
    expected_pass passes[STEP_COUNT], open[MAX_DEPTH + 1];
    uint32_t count, depth;
    int64_t busy_ns;
} expected_frame;

static fake_time time_now;
static gpu_fixture fixture;
static fake_gpu *gpu;

static step make_random_step(uint64_t *seed)
{
    static const action actions[] = {LEAF, LEAF, LEAF, LEAF, LEAF, OPEN, CLOSE, CLOSE, SLEEP};
    const action type = actions[random_below(seed, PCLK_LENGTH(actions))];
    const uint32_t name = random_below(seed, NAME_COUNT);
    return (step){type, name, random_below(seed, 400)};
}

static int64_t get_next_start_ns(void)
{
    return PCLK_MAX(time_now.now_ns, gpu->busy_until[0]);
}

static void begin_pass(expected_frame *expected, uint32_t name)
{
    static char text[2]; /* one buffer, as for names formatted index run time */
    text[0] = (char)('a' + name);
    expected_pass pass = {.begin_ns = get_next_start_ns()};
    if (expected->depth > 0)
        snprintf(pass.path, sizeof pass.path, "%.*s/", 2 * MAX_DEPTH,
                 expected->open[expected->depth - 1].path);
    pass.path[strlen(pass.path)] = text[0];
    expected->open[expected->depth++] = pass;
    fake_gpu_begin(gpu, 0, text);
}

static void end_pass(expected_frame *expected)
{
    expected_pass *pass = &expected->passes[expected->count++];
    *pass = expected->open[--expected->depth];
    pass->end_ns = get_next_start_ns();
    if (expected->depth == 0)
        expected->busy_ns += pass->end_ns - pass->begin_ns;
    fake_gpu_end(gpu, 0);
}

static void run_script(const step *script, expected_frame *expected)
{
    for (const step *next = script; next != script + STEP_COUNT; next++) {
        if (next->type == LEAF) {
            begin_pass(expected, next->name);
            fake_gpu_draw(gpu, 0, next->us / 1e3);
            end_pass(expected);
        } else if (next->type == OPEN && expected->depth < MAX_DEPTH) {
            begin_pass(expected, next->name);
        } else if (next->type == CLOSE && expected->depth > 0) {
            end_pass(expected);
        } else {
            fake_sleep(&time_now, next->us / 200.0);
        }
    }
    while (expected->depth > 0)
        end_pass(expected);
}

/* Each timestamp is rounded to a tick, and then to a nanosecond. */
static void check_frame(const expected_frame *expected, double tick_ns)
{
    const double tolerance = tick_ns == 1 ? 0 : tick_ns + 1;
    assert_int_equal(fixture.results.span_count, expected->count);
    for (uint32_t i = 0; i < expected->count; i++) {
        const expected_pass *pass = &expected->passes[i];
        char path[64];
        pclk_node_format_path(fixture.nodes, fixture.spans[i].node, path, sizeof path);
        assert_string_equal(path, pass->path);
        assert_near(fixture.spans[i].end_ns - fixture.spans[i].begin_ns,
                    pass->end_ns - pass->begin_ns, tolerance);
        assert_near(fixture.spans[i].begin_ns - fixture.spans[0].begin_ns,
                    pass->begin_ns - expected->passes[0].begin_ns, 2 * tolerance);

        uint32_t calls = 0;
        int64_t ns = 0;
        for (const expected_pass *other = expected->passes;
             other != expected->passes + expected->count; other++) {
            if (strcmp(other->path, pass->path) == 0) {
                calls++;
                ns += other->end_ns - other->begin_ns;
            }
        }
        const pclk_sample sample = fixture_find_sample(&fixture, PCLK_NODE_PASS, path);
        assert_int_equal(sample.calls, calls);
        assert_near(sample.value, ns, calls * tolerance);
    }
    assert_near(fixture.frame.gpu_ns, expected->busy_ns, expected->count * tolerance);
    assert_int_equal(fixture.frame.gpu_dropped + fixture.frame.gpu_invalid, 0);
}

static void run_frames(fake_gpu_desc desc, uint64_t seed)
{
    time_now.now_ns = MS(1000);
    fixture_create(&fixture, &time_now);
    desc.max_passes = STEP_COUNT;
    gpu = fake_gpu_create(fixture.registry, &time_now, desc);
    step script[STEP_COUNT];
    for (size_t i = 0; i < STEP_COUNT; i++)
        script[i] = make_random_step(&seed);
    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        for (uint32_t changes = random_below(&seed, 3); changes > 0; changes--) {
            const uint32_t index = random_below(&seed, STEP_COUNT);
            script[index] = make_random_step(&seed);
        }
        expected_frame expected = {};
        run_script(script, &expected);
        const uint64_t serial = fixture.open_frame++;
        /* This also polls while the GPU is busy. */
        for (fake_gpu_collect(gpu); !pclk_gpu_registry_is_frame_complete(fixture.registry, serial);
             fake_gpu_collect(gpu))
            fake_sleep(&time_now, 1);
        fixture_resolve_frame(&fixture, serial);
        check_frame(&expected, gpu->desc.ns_per_tick);
    }
    fake_gpu_destroy(gpu);
    fixture_destroy(&fixture);
}

static void a_nanosecond_counter_is_exact(void **)
{
    run_frames((fake_gpu_desc){}, 1);
}

static void a_counter_may_wrap_within_a_frame(void **)
{
    run_frames((fake_gpu_desc){.bits = 28}, 2);
    run_frames((fake_gpu_desc){.first_tick = UINT64_MAX - (uint64_t)MS(1500)}, 3);
}

static void a_slow_counter_is_accurate_to_one_tick(void **)
{
    run_frames((fake_gpu_desc){.bits = 36, .ns_per_tick = 52.0833}, 4);
    run_frames((fake_gpu_desc){.ns_per_tick = 10, .lacks_clock = true}, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_nanosecond_counter_is_exact),
                                       cmocka_unit_test(a_counter_may_wrap_within_a_frame),
                                       cmocka_unit_test(a_slow_counter_is_accurate_to_one_tick)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
