#include "cli/validate/reference_time.h"

#include <math.h>

/* A draw must span several tiles of a binning driver, which are 64 pixels wide on llvmpipe. Within
 * one tile even an incorrect strategy measures correctly, and would be cached. */
constexpr int MIN_EXTENT = 128;
constexpr int MAX_EXTENT = 2048;
/* With this many iterations per pixel, shading costs more than loading and storing the target. */
constexpr int BASE_ITERATIONS = 48;
constexpr int MIN_ITERATIONS = BASE_ITERATIONS / 4;
constexpr int MAX_ITERATIONS = 1 << 20;
constexpr int MAX_RESCALE = 4;
constexpr int CALIBRATION_STEPS = 14; /* each scales by up to MAX_RESCALE, which covers every GPU */
constexpr int COMPUTE_CALIBRATION_STEPS = 6;
constexpr int CALIBRATION_TRIALS = 3;
constexpr int WARM_UP_MS = 150;
constexpr int MAX_WAKE_COUNT = 8;
constexpr double MAX_WAKE_DESCHEDULED_MS = 0.05;

void record_work(test_device *device, const gpu_work *work, uint32_t target, const char *pass)
{
    const device_api *api = device->api;
    if (pass)
        api->begin_pass(device, pass);
    if (work->kind == WORK_DRAW)
        api->begin_target(device, target, work->extent);
    api->record_commands(device, work);
    if (work->kind == WORK_DRAW)
        api->end_target(device);
    if (pass)
        api->end_pass(device);
}

host_time read_host_time(const test_device *device)
{
    const host_clock *clock = &device->clock;
    const double wall_ms = device_get_time_ms(device);
    if (!clock->get_thread_cpu_ns)
        return (host_time){wall_ms, wall_ms};
    if (!device->is_software)
        return (host_time){wall_ms, (double)clock->get_thread_cpu_ns() * 1e-6};
    return (host_time){wall_ms,
                       (double)clock->get_process_cpu_ns() * 1e-6 / device->rasteriser_count};
}

host_time get_elapsed_time(const test_device *device, host_time start)
{
    const host_time end = read_host_time(device);
    const double wall_ms = end.wall_ms - start.wall_ms;
    return (host_time){wall_ms, fmin(wall_ms, end.running_ms - start.running_ms)};
}

static host_time measure_round_trip(test_device *device, const gpu_work *work)
{
    const host_time start = read_host_time(device);
    record_work(device, work, 0, nullptr);
    device->api->submit_and_wait(device);
    return get_elapsed_time(device, start);
}

static double measure_round_trip_ms(test_device *device, const gpu_work *work)
{
    return get_work_cost_ms(device, measure_round_trip(device, work));
}

void wake_device(test_device *device)
{
    const gpu_work minimal_work = get_minimal_work(WORK_DRAW);
    /* While the process is descheduled, a hardware GPU may finish and power down again. */
    for (int i = 0; i < MAX_WAKE_COUNT; i++) {
        const host_time elapsed = measure_round_trip(device, &minimal_work);
        if (device->is_software || elapsed.wall_ms - elapsed.running_ms < MAX_WAKE_DESCHEDULED_MS)
            return;
    }
}

void rescale_work(gpu_work *work, double elapsed_ms, double target_ms)
{
    const double factor = target_ms / fmax(elapsed_ms, target_ms / MAX_RESCALE);
    double iterations = work->iterations * factor;
    /* If invocation start-up dominates, fewer iterations cannot reach the target: reduce the
     * extent. */
    const uint32_t min_extent = work->kind == WORK_DRAW ? MIN_EXTENT : WORKGROUP_SIZE;
    while (iterations < MIN_ITERATIONS && work->extent > min_extent) {
        work->extent /= 2;
        iterations *= 4;
    }
    work->iterations = (uint32_t)fmin(fmax(round(iterations), 1), MAX_ITERATIONS);
}

static void rescale_to_layer(test_device *device, gpu_work *work)
{
    const gpu_work minimal_work = get_minimal_work(work->kind);
    double fastest_ms = INFINITY, latency_ms = INFINITY;
    for (int i = 0; i < CALIBRATION_TRIALS; i++) {
        latency_ms = fmin(latency_ms, measure_round_trip_ms(device, &minimal_work));
        fastest_ms = fmin(fastest_ms, measure_round_trip_ms(device, work));
    }
    rescale_work(work, fastest_ms - latency_ms, LAYER_MS);
}

void calibrate_work(test_device *device, gpu_work unit_work[WORK_KIND_COUNT])
{
    gpu_work draw = {
        .kind = WORK_DRAW, .extent = MIN_EXTENT, .iterations = BASE_ITERATIONS, .layer_count = 1};
    device->api->resize_targets(device, draw.extent);
    wake_device(device);
    const double warm_up_end_ms = device_get_time_ms(device) + WARM_UP_MS;
    for (int step = 0; step < CALIBRATION_STEPS || device_get_time_ms(device) < warm_up_end_ms;
         step++) {
        if (!device_is_ok(device))
            return;
        /* A large GPU needs many pixels for full occupancy, so the extent grows before the
         * iterations. */
        if (draw.iterations >= 4 * BASE_ITERATIONS && draw.extent < MAX_EXTENT) {
            draw.extent *= 2;
            draw.iterations /= 4;
            device->api->resize_targets(device, draw.extent);
        }
        rescale_to_layer(device, &draw);
    }
    gpu_work compute = draw;
    compute.kind = WORK_COMPUTE;
    for (int step = 0; step < COMPUTE_CALIBRATION_STEPS && device->has_compute; step++)
        rescale_to_layer(device, &compute);
    unit_work[WORK_DRAW] = draw;
    unit_work[WORK_COMPUTE] = compute;
}
