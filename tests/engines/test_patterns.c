/* The verdict on simulated engines. The simulation itself confirms each label: the labelled
 * resource is one whose speed changes the frame rate. */
#include "tests/engines/simulation.h"

#include "os/os.h"
#include "tests/support/support.h"

constexpr int SEED_COUNT = 5;
constexpr int MAX_UNKNOWN_COUNT = 2;

typedef struct pattern {
    const char *description;
    pclk_bound bound;
    const char *thread; /* the start of its name; NULL where two threads are equally busy */
    engine config;
} pattern;

/* clang-format off */
static const pattern patterns[] = {
    /* One thread */
    {"CPU, one frame in flight", PCLK_BOUND_CPU, "render",
     {.render_ms = 20, .gpu_ms = 3, .frames_in_flight = 1}},
    {"CPU, two frames in flight", PCLK_BOUND_CPU, "render", {.render_ms = 20, .gpu_ms = 12}},
    {"CPU, three frames in flight", PCLK_BOUND_CPU, "render",
     {.render_ms = 9, .gpu_ms = 7, .frames_in_flight = 3}},
    {"GPU, one frame in flight", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 5, .gpu_ms = 14, .frames_in_flight = 1}},
    {"GPU, three frames in flight", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 12, .gpu_ms = 18, .frames_in_flight = 3}},
    {"GPU, with a spinning present", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 4, .gpu_ms = 18, .present_spins = true}},
    {"a steady read", PCLK_BOUND_WAITING, nullptr, {.render_ms = 2, .gpu_ms = 2, .read_ms = 18}},
    {"a steady read under vsync", PCLK_BOUND_WAITING, nullptr,
     {.render_ms = 1, .gpu_ms = 2, .read_ms = 19, .refresh_hz = 60, .frames_in_flight = 3}},
    /* A logic thread and a render thread */
    {"logic that never blocks", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 25, .render_ms = 2, .gpu_ms = 3}},
    {"logic without jitter", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 40, .render_ms = 2, .gpu_ms = 3, .jitter = 0.001}},
    {"logic, then rendering", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 15, .logic_queue_size = 1, .render_ms = 4, .gpu_ms = 3}},
    {"logic with a queue of three", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 20, .logic_queue_size = 3, .render_ms = 12, .gpu_ms = 14}},
    {"logic, awaited with a timeout", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 20, .thread_wait = WAIT_TIMED, .render_ms = 2, .gpu_ms = 3}},
    {"logic, then the GPU", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 12, .logic_queue_size = 1, .render_ms = 1, .gpu_ms = 6, .frames_in_flight = 1}},
    {"logic, awaited in a spin", PCLK_BOUND_CPU, nullptr,
     {.logic_ms = 20, .thread_wait = WAIT_SPINNING, .render_ms = 2, .gpu_ms = 3}},
    {"logic, awaited by polling", PCLK_BOUND_CPU, nullptr,
     {.logic_ms = 20, .thread_wait = WAIT_POLLING, .render_ms = 2, .gpu_ms = 3}},
    {"logic and audio", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 20, .render_ms = 2, .gpu_ms = 3, .has_audio_thread = true}},
    {"logic and a shader compiler", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 20, .render_ms = 2, .gpu_ms = 3, .has_shader_compiler = true}},
    {"logic and an idle spinner", PCLK_BOUND_CPU, nullptr,
     {.logic_ms = 20, .render_ms = 2, .gpu_ms = 3, .has_idle_spinner = true}},
    {"rendering is slower than logic", PCLK_BOUND_CPU, "render",
     {.logic_ms = 10, .logic_queue_size = 2, .render_ms = 16, .gpu_ms = 3}},
    {"the GPU is slower than logic", PCLK_BOUND_GPU, nullptr,
     {.logic_ms = 14, .logic_queue_size = 2, .render_ms = 3, .gpu_ms = 20}},
    {"logic blocks in a read", PCLK_BOUND_WAITING, nullptr,
     {.logic_ms = 2, .logic_read_ms = 20, .render_ms = 2, .gpu_ms = 3}},
    {"logic misses vsync", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 22, .logic_queue_size = 2, .render_ms = 2, .gpu_ms = 3, .refresh_hz = 60}},
    {"logic, then rendering, miss vsync", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 20,
      .logic_queue_size = 1,
      .render_ms = 2,
      .gpu_ms = 3,
      .refresh_hz = 60,
      .frames_in_flight = 1}},
    /* Workers */
    {"workers are joined", PCLK_BOUND_CPU, "job", {.job_ms = 18, .render_ms = 2, .gpu_ms = 3}},
    {"workers are polled", PCLK_BOUND_CPU, "job",
     {.job_ms = 18, .thread_wait = WAIT_POLLING, .render_ms = 3, .gpu_ms = 3}},
    {"workers and an idle spinner", PCLK_BOUND_CPU, "job",
     {.job_ms = 12, .render_ms = 5, .gpu_ms = 3, .has_idle_spinner = true}},
    {"short jobs and long rendering", PCLK_BOUND_CPU, "render",
     {.job_ms = 4, .render_ms = 12, .gpu_ms = 3}},
    {"workers and a slower GPU", PCLK_BOUND_GPU, nullptr,
     {.job_ms = 8, .render_ms = 3, .gpu_ms = 20}},
    /* Threads that are not the limit */
    {"an idle spinner and the render thread", PCLK_BOUND_CPU, "render",
     {.render_ms = 15, .gpu_ms = 3, .has_idle_spinner = true}},
    {"an idle spinner and the GPU", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 3, .gpu_ms = 15, .has_idle_spinner = true}},
    {"an idle spinner and a read", PCLK_BOUND_WAITING, nullptr,
     {.render_ms = 2, .gpu_ms = 2, .read_ms = 15, .has_idle_spinner = true}},
    {"an idle spinner and a limiter", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 3, .gpu_ms = 2, .limit_hz = 50, .has_idle_spinner = true}},
    {"an idle spinner and vsync", PCLK_BOUND_VSYNC, nullptr,
     {.render_ms = 3, .gpu_ms = 2, .refresh_hz = 60, .has_idle_spinner = true}},
    {"a shader compiler and a limiter", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 3, .gpu_ms = 2, .limit_hz = 60, .has_shader_compiler = true}},
    {"a shader compiler and a read", PCLK_BOUND_WAITING, nullptr,
     {.render_ms = 2, .gpu_ms = 2, .read_ms = 12, .has_shader_compiler = true}},
    {"a software GPU", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 3, .gpu_ms = 20, .has_software_gpu = true}},
    {"a software GPU without timestamps", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 3, .gpu_ms = 20, .has_software_gpu = true, .is_gpu_unmeasured = true}},
    /* GPU time that is an upper bound */
    {"a CPU stall inside a pass", PCLK_BOUND_CPU, "render",
     {.render_ms = 30, .gpu_ms = 4, .gpu_time_includes_stall = true}},
    {"an upper bound and a limiter", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 10, .gpu_ms = 12, .limit_hz = 43, .gpu_time_includes_stall = true}},
    {"an upper bound on a software GPU", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 3, .gpu_ms = 20, .has_software_gpu = true, .gpu_time_includes_stall = true}},
    /* Limiters */
    {"a sleep", PCLK_BOUND_LIMITER, nullptr, {.render_ms = 4, .gpu_ms = 3, .limit_hz = 47}},
    {"a sleep, with little slack", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 12, .gpu_ms = 11, .limit_hz = 60}},
    {"a sleep after the GPU", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 2, .gpu_ms = 14, .frames_in_flight = 1, .limit_hz = 40}},
    {"a loop of sleeps", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 4, .gpu_ms = 3, .limit_hz = 60, .limiter_wait = WAIT_POLLING}},
    {"a condition variable's timeout", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 5, .gpu_ms = 3, .limit_hz = 60, .limiter_wait = WAIT_TIMED, .jitter = 0.3}},
    {"a marked spin", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 4,
      .gpu_ms = 3,
      .limit_hz = 90,
      .limiter_wait = WAIT_SPINNING,
      .is_limiter_marked = true}},
    {"a spin with a declared cap", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 4,
      .gpu_ms = 3,
      .limit_hz = 60,
      .limiter_wait = WAIT_SPINNING,
      .is_cap_declared = true}},
    {"a sleep after joining workers", PCLK_BOUND_LIMITER, nullptr,
     {.job_ms = 9, .render_ms = 2, .gpu_ms = 3, .limit_hz = 60}},
    {"a sleep on the logic thread", PCLK_BOUND_LIMITER, nullptr,
     {.logic_ms = 6,
      .render_ms = 2,
      .gpu_ms = 3,
      .limit_hz = 50,
      .limiter = LIMITER_ON_LOGIC_THREAD}},
    {"the same, and an idle spinner", PCLK_BOUND_LIMITER, nullptr,
     {.logic_ms = 6,
      .render_ms = 2,
      .gpu_ms = 3,
      .limit_hz = 50,
      .limiter = LIMITER_ON_LOGIC_THREAD,
      .has_idle_spinner = true}},
    {"a sleep at half the refresh rate", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 3, .gpu_ms = 3, .limit_hz = 30, .refresh_hz = 60}},
    {"a cap that the CPU misses", PCLK_BOUND_CPU, "render",
     {.render_ms = 22, .gpu_ms = 3, .limit_hz = 60, .is_cap_declared = true}},
    {"a cap that the GPU misses", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 3, .gpu_ms = 22, .limit_hz = 60, .is_cap_declared = true}},
    /* Vsync */
    {"60 Hz, one frame in flight", PCLK_BOUND_VSYNC, nullptr,
     {.render_ms = 3, .gpu_ms = 4, .refresh_hz = 60, .frames_in_flight = 1}},
    {"144 Hz, three frames in flight", PCLK_BOUND_VSYNC, nullptr,
     {.render_ms = 4, .gpu_ms = 5, .refresh_hz = 144, .frames_in_flight = 3}},
    {"60 Hz, with a spinning present", PCLK_BOUND_VSYNC, nullptr,
     {.render_ms = 4, .gpu_ms = 5, .refresh_hz = 60, .present_spins = true}},
    {"an unknown rate", PCLK_BOUND_VSYNC, nullptr,
     {.render_ms = 3, .gpu_ms = 4, .refresh_hz = 75, .is_refresh_unknown = true}},
    {"vsync and a logic thread", PCLK_BOUND_VSYNC, nullptr,
     {.logic_ms = 12, .logic_queue_size = 2, .render_ms = 3, .gpu_ms = 4, .refresh_hz = 60}},
    {"half of 60 Hz", PCLK_BOUND_VSYNC, nullptr,
     {.render_ms = 3, .gpu_ms = 4, .refresh_hz = 60, .swap_interval = 2}},
    {"half of an unknown rate", PCLK_BOUND_VSYNC, nullptr,
     {.render_ms = 3,
      .gpu_ms = 4,
      .refresh_hz = 165,
      .swap_interval = 2,
      .is_refresh_unknown = true}},
    {"half of 60 Hz, and workers", PCLK_BOUND_VSYNC, nullptr,
     {.job_ms = 9, .render_ms = 3, .gpu_ms = 4, .refresh_hz = 60, .swap_interval = 2}},
    {"the GPU misses 60 Hz", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 2, .gpu_ms = 20, .refresh_hz = 60, .frames_in_flight = 1}},
    {"the GPU misses an unknown rate", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 2,
      .gpu_ms = 20,
      .refresh_hz = 60,
      .frames_in_flight = 1,
      .is_refresh_unknown = true}},
    {"the GPU misses 60 Hz, triple buffered", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 2, .gpu_ms = 20, .refresh_hz = 60, .frames_in_flight = 3}},
    {"the CPU misses 60 Hz", PCLK_BOUND_CPU, "render",
     {.render_ms = 20, .gpu_ms = 3, .refresh_hz = 60, .frames_in_flight = 1}},
    /* Variable refresh */
    {"at the maximum rate", PCLK_BOUND_VSYNC, nullptr,
     {.render_ms = 3, .gpu_ms = 4, .refresh_hz = 144, .has_variable_refresh = true}},
    {"below it, for the GPU", PCLK_BOUND_GPU, nullptr,
     {.render_ms = 3, .gpu_ms = 8.33, .refresh_hz = 144, .has_variable_refresh = true}},
    {"below it, for logic", PCLK_BOUND_CPU, "logic",
     {.logic_ms = 8.33,
      .render_ms = 2,
      .gpu_ms = 3,
      .refresh_hz = 144,
      .has_variable_refresh = true}},
    {"below it, for a limiter", PCLK_BOUND_LIMITER, nullptr,
     {.render_ms = 3,
      .gpu_ms = 4,
      .limit_hz = 120,
      .refresh_hz = 144,
      .has_variable_refresh = true}},
};
/* clang-format on */
static_assert(PCLK_LENGTH(patterns) >= 40);

static engine speed_up_resource(engine config, pclk_bound bound)
{
    if (bound == PCLK_BOUND_CPU) {
        config.render_ms /= 2;
        config.logic_ms /= 2;
        config.job_ms /= 2;
    }
    config.gpu_ms /= bound == PCLK_BOUND_GPU ? 2 : 1;
    config.read_ms /= bound == PCLK_BOUND_WAITING ? 2 : 1;
    config.logic_read_ms /= bound == PCLK_BOUND_WAITING ? 2 : 1;
    config.limit_hz *= bound == PCLK_BOUND_LIMITER ? 2 : 1;
    config.refresh_hz *= bound == PCLK_BOUND_VSYNC ? 2 : 1;
    return config;
}

static void each_label_is_the_resource_with_the_largest_effect(void **)
{
    for (const pattern *row = patterns; row < patterns + PCLK_LENGTH(patterns); row++) {
        const engine faster = speed_up_resource(row->config, row->bound);
        const double labelled_ms = simulate_frame_ms(&faster);
        if (labelled_ms > 0.97 * simulate_frame_ms(&row->config))
            fail_msg("%s: the labelled resource has no effect", row->description);
        for (pclk_bound other = PCLK_BOUND_CPU; other <= PCLK_BOUND_WAITING; other++) {
            const engine alternative = speed_up_resource(row->config, other);
            if (simulate_frame_ms(&alternative) < 0.99 * labelled_ms)
                fail_msg("%s: %s has a larger effect", row->description, pclk_bound_name(other));
        }
    }
}

static bool is_expected_verdict(const pattern *row, const pclk_verdict *verdict)
{
    return verdict->bound == row->bound &&
           (!row->thread || (verdict->thread && strstr(verdict->thread, row->thread)));
}

static void no_verdict_is_wrong(void **)
{
    int wrong_count = 0, unknown_count = 0;
    for (const pattern *row = patterns; row < patterns + PCLK_LENGTH(patterns); row++) {
        bool is_unknown = false;
        for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
            pclk_nodes *nodes = pclk_nodes_create(nullptr);
            pclk_summary *summary = simulate_capture(&row->config, nodes, seed);
            const pclk_verdict *verdict = &summary->all->verdict;
            is_unknown |= verdict->bound == PCLK_BOUND_UNKNOWN;
            if (verdict->bound != PCLK_BOUND_UNKNOWN && !is_expected_verdict(row, verdict)) {
                print_error("%s: the verdict is %s on thread %s\n", row->description,
                            pclk_bound_name(verdict->bound),
                            verdict->thread ? verdict->thread : "-");
                wrong_count++;
            }
            pclk_summary_destroy(summary);
            pclk_nodes_destroy(nodes);
        }
        if (is_unknown)
            print_message("%s: the verdict is unknown\n", row->description);
        unknown_count += is_unknown;
    }
    assert_int_equal(wrong_count, 0);
    assert_in_range(unknown_count, 0, MAX_UNKNOWN_COUNT);
}

static void headroom_and_thread_times_follow_the_model(void **)
{
    const engine config = {.logic_ms = 12,
                           .logic_queue_size = 2,
                           .render_ms = 3,
                           .gpu_ms = 4,
                           .refresh_hz = 50,
                           .has_idle_spinner = true,
                           .has_shader_compiler = true};
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    pclk_summary *summary = simulate_capture(&config, nodes, 1);
    assert_near(summary->all->verdict.headroom, 1 - 12.0 / 20, 0.02);

    const struct {
        const char *name;
        double ms;
    } expected[] = {{"idle", 20}, {"dxvk-shader-n", 20 * 12 / 12.2}, {"logic", 12}, {"render", 3}};
    const pclk_entries *threads = &summary->all->lists[PCLK_LIST_THREADS];
    assert_int_equal(threads->count, PCLK_LENGTH(expected));
    for (uint32_t i = 0; i < threads->count; i++) {
        assert_string_equal(threads->items[i].name, expected[i].name);
        assert_near(threads->items[i].series.stats.p50, expected[i].ms, 0.4);
        assert_near(threads->items[i].share, expected[i].ms / 20, 0.02);
    }
    pclk_summary_destroy(summary);
    pclk_nodes_destroy(nodes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_label_is_the_resource_with_the_largest_effect),
        cmocka_unit_test(no_verdict_is_wrong),
        cmocka_unit_test(headroom_and_thread_times_follow_the_model),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
