#include "tests/validate/simulated_device.h"

#include "api/instance.h"
#include "tests/gpu/fake.h"

#include <math.h>
#include <string.h>

constexpr double BURST_INTERVAL_MS = 250; /* each interval is in a burst or not */
constexpr double BURST_SLOWDOWN = 3;

static simulation model;
static fake_time host;
static fake_gpu *timer;

static struct device_state {
    bool has_fault, is_in_burst, has_open_batch;
    double drift, busy_ms, last_cost_ms, driver_cpu_ms, next_interval_ms;
    double idle_at_ms, previous_frame_end_ms, pass_begin_ms, pass_end_ms;
    double timestamps_ms[MAX_FRAME_TIMESTAMPS];
    uint32_t target_extent;
} state;

/* --- The host --- */

static int64_t get_time_ns(void)
{
    return host.now_ns;
}

static double get_time_ms(void)
{
    return (double)host.now_ns * 1e-6;
}

static int64_t get_thread_cpu_ns(void)
{
    return host.cpu_ns;
}

static int64_t get_process_cpu_ns(void)
{
    return host.cpu_ns + MS(state.driver_cpu_ms);
}

static double sample_uniform(double maximum)
{
    return maximum * random_unit(&model.seed);
}

static void update_noise(void)
{
    while (state.next_interval_ms <= get_time_ms()) {
        state.next_interval_ms += BURST_INTERVAL_MS;
        state.is_in_burst = sample_uniform(1) < model.noise.burst_fraction;
        state.drift = fmin(fmax(state.drift + sample_uniform(1) - 0.5, -1), 1);
    }
}

static double sample_wake_up_delay_ms(void)
{
    update_noise();
    return state.is_in_burst && sample_uniform(1) < 0.5 ? sample_uniform(4) : 0;
}

static void wake_thread(void)
{
    fake_sleep(&host, sample_wake_up_delay_ms());
    if (sample_uniform(1) < model.noise.stall_probability)
        fake_work(&host, sample_uniform(30));
}

static void sleep_ns(int64_t duration_ns)
{
    host.now_ns += duration_ns;
    wake_thread();
}

static void spin_ns(int64_t cpu_time_ns)
{
    update_noise();
    const double cpu_ms = (double)cpu_time_ns * 1e-6;
    fake_work(&host, cpu_ms);
    fake_sleep(&host, state.is_in_burst ? cpu_ms * (BURST_SLOWDOWN - 1) : 0);
}

const host_clock simulated_clock = {get_time_ns, get_thread_cpu_ns, get_process_cpu_ns, sleep_ns,
                                    spin_ns};

/* --- The device. Work is scheduled as it is recorded. --- */

double get_full_speed_cost_ms(const gpu_work *work)
{
    const double lane_count = fmax((double)work->extent * work->extent, model.gpu.lane_count);
    return lane_count * work->iterations * work->layer_count / model.gpu.iterations_per_ms;
}

static void open_batch(void)
{
    if (state.has_open_batch)
        return;
    state.has_open_batch = true;
    const double wake_ms = get_time_ms() > state.idle_at_ms + 1 ? model.gpu.wake_ms : 0;
    double start_ms = get_time_ms() + model.gpu.latency_ms + wake_ms;
    if (model.gpu.is_software) {
        start_ms += sample_wake_up_delay_ms();
        state.driver_cpu_ms += model.gpu.latency_ms;
    }
    state.idle_at_ms = fmax(state.idle_at_ms, start_ms);
}

static void record_commands(test_device *, const gpu_work *work)
{
    open_batch();
    update_noise();
    const double cost_ms =
        get_full_speed_cost_ms(work) * (state.busy_ms < model.gpu.ramp_ms ? 4 : 1) *
        (1 + model.noise.drift * state.drift) * (1 + sample_uniform(model.noise.jitter));
    state.busy_ms += cost_ms;
    state.last_cost_ms = cost_ms;
    state.idle_at_ms += cost_ms;
    if (!model.gpu.is_software)
        return;
    state.driver_cpu_ms += cost_ms;
    if (state.is_in_burst)
        state.idle_at_ms += cost_ms * sample_uniform(2 * (BURST_SLOWDOWN - 1));
}

static void wait_until(double completion_ms, bool polls)
{
    const double wait_ms = completion_ms - get_time_ms();
    if (wait_ms <= 0)
        return;
    (polls ? fake_work : fake_sleep)(&host, wait_ms);
    fake_work(&host, model.gpu.latency_ms + sample_uniform(model.noise.latency_jitter_ms));
    wake_thread();
}

static void submit(test_device *)
{
    state.has_open_batch = false;
    if (model.gpu.submit_waits)
        wait_until(state.idle_at_ms, false);
}

static void submit_and_throttle(test_device *self)
{
    submit(self);
    wait_until(state.previous_frame_end_ms, false);
    state.previous_frame_end_ms = state.idle_at_ms;
}

static void submit_and_wait(test_device *self)
{
    state.has_open_batch = false;
    wait_until(state.idle_at_ms, !self->is_software);
}

static void resize_targets(test_device *, uint32_t extent)
{
    state.target_extent = extent;
}

static void begin_target(test_device *, [[maybe_unused]] uint32_t target, uint32_t extent)
{
    assert_in_range(extent, 1, state.target_extent);
}

static void open_device(test_device *self)
{
    self->has_compute = true;
    self->is_software = model.gpu.is_software;
    self->rasteriser_count = 1;
}

static void do_nothing(test_device *)
{
}

static const char *show_window(test_device *, double *refresh_hz)
{
    *refresh_hz = model.gpu.refresh_hz;
    return *refresh_hz > 0 ? nullptr : "no display";
}

static void present_image(test_device *self)
{
    submit(self);
    const double period_ms = 1000 / model.gpu.refresh_hz;
    const double refresh_ms = period_ms * floor(get_time_ms() / period_ms + 1.001);
    sleep_ns(MS(refresh_ms - get_time_ms()));
}

static void write_timestamp(test_device *, uint32_t index)
{
    state.timestamps_ms[index] = fmax(state.idle_at_ms, get_time_ms());
}

static double read_span_ms(test_device *, uint32_t index)
{
    return state.timestamps_ms[index + 1] - state.timestamps_ms[index];
}

/* --- The timer --- */

static bool create_timer(test_device *, pclk_strategy strategy)
{
    timer = fake_gpu_create(pclk_instance_get_timer_registry(), &host,
                            (fake_gpu_desc){.strategy = strategy});
    state.has_fault = strategy == PCLK_STRATEGY_PLAIN;
    return true;
}

static void destroy_timer(test_device *)
{
    fake_gpu_destroy(timer);
}

static bool has_fault(timer_fault fault)
{
    return state.has_fault && model.fault == fault;
}

static void set_next_timestamp(double timestamp_ms)
{
    timer->busy_until[0] = MS(state.idle_at_ms);
    timer->overrides_timestamp = true;
    timer->override_ticks = (uint64_t)MS(timestamp_ms);
}

static void begin_pass(test_device *, const char *name)
{
    open_batch();
    state.pass_begin_ms = state.idle_at_ms;
    if (has_fault(TIMER_INCLUDES_QUEUED))
        state.pass_begin_ms = get_time_ms() + model.gpu.latency_ms;
    else if (has_fault(TIMER_INCLUDES_IDLE))
        state.pass_begin_ms = state.pass_end_ms;
    else if (has_fault(TIMER_SWAPS_PASSES))
        name = strcmp(name, "light") == 0 ? "heavy" : strcmp(name, "heavy") == 0 ? "light" : name;
    set_next_timestamp(state.pass_begin_ms);
    fake_gpu_begin(timer, 0, name);
}

static void end_pass(test_device *)
{
    const bool scales =
        has_fault(TIMER_SCALES) || (has_fault(TIMER_SCALES_SOMETIMES) && sample_uniform(3) < 1);
    state.pass_end_ms =
        state.pass_begin_ms + (state.idle_at_ms - state.pass_begin_ms) * (scales ? model.gain : 1);
    set_next_timestamp(state.pass_end_ms);
    fake_gpu_end(timer, 0);
}

static void report_draw(test_device *, const pclk_shader_draw *draw)
{
    const double lag_ms = has_fault(TIMER_LAGS_ONE_DRAW) ? state.last_cost_ms : 0;
    set_next_timestamp(fmax(state.idle_at_ms - lag_ms, state.pass_begin_ms));
    pclk_gpu_add_draw(timer->queues[0],
                      &(pclk_gpu_draw){draw->hash, draw->name, draw->draw_count, false});
}

static void collect_results(test_device *)
{
    if (model.gpu.collect_waits)
        wait_until(state.idle_at_ms, false);
    fake_gpu_collect(timer);
}

static const device_api simulated_device_api = {.open = open_device,
                                                .close = do_nothing,
                                                .resize_targets = resize_targets,
                                                .create_timer = create_timer,
                                                .destroy_timer = destroy_timer,
                                                .begin_pass = begin_pass,
                                                .end_pass = end_pass,
                                                .collect_results = collect_results,
                                                .report_draw = report_draw,
                                                .begin_target = begin_target,
                                                .end_target = do_nothing,
                                                .record_commands = record_commands,
                                                .submit = submit,
                                                .submit_and_throttle = submit_and_throttle,
                                                .submit_and_wait = submit_and_wait,
                                                .wait_idle = submit_and_wait,
                                                .show_window = show_window,
                                                .hide_window = do_nothing,
                                                .acquire_image = do_nothing,
                                                .present_image = present_image,
                                                .write_timestamp = write_timestamp,
                                                .read_span_ms = read_span_ms};

const graphics_api simulated_api = {"gl", "Simulated", PCLK_GPU_API_GL, &simulated_device_api};

void start_simulation(const simulation *settings)
{
    model = *settings;
    state = (struct device_state){};
    host.now_ns = host.cpu_ns = 0;
    const pclk_desc desc = {.history_frames = 32, .time = make_fake_time_source(&host)};
    assert_int_equal(pclk_init(&desc), PCLK_OK);
    /* On the fake clock it measures 0, and so would be measured again at every start. */
    pclk_default_session.scope_overhead_ns = 1;
}

test_device open_simulated_device(void)
{
    test_device device = {.api = &simulated_device_api, .clock = simulated_clock};
    open_device(&device);
    return device;
}
