/* Refresh rates, display times and external limiters of unmodified games. */
#include "tests/layer/harness.h"

#include "os/os.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LIGHT_SCENE " --size 64x64 --triangles 1 --paused "

static const char *const games[] = {"\"$GL_GAME\"", "\"$VULKAN_GAME\""};

static void randr_gives_the_refresh_rate(void **)
{
    require_program("xrandr");
    /* 9 MHz / (400 x 300) is 75 Hz. */
    expect_status(0, "xrandr --newmode test 9 320 330 340 400 240 250 260 300 && "
                     "xrandr --addmode screen test && xrandr --output screen --mode test");
    for (size_t i = 0; i < PCLK_LENGTH(games); i++) {
        expect_status(0, RUN "-o a.jsonl --frames 30 -- %s" LIGHT_SCENE "--limit 30", games[i]);
        const pclk_summary *summary = read_capture("a.jsonl");
        assert_near(summary->all->pacing.refresh_hz, 75, 0.01);
        /* Xvfb reports no display times. */
        assert_string_equal(summary->info.display_source, "");
        assert_int_equal(summary->all->display_interval.stats.n, 0);
    }
}

static void present_wait_gives_display_times(void **)
{
    expect_status(
        0,
        "VK_LAYER_PATH=\"$MOCK_DIRECTORY\" VK_INSTANCE_LAYERS=VK_LAYER_PASSCLOCK_mock_display " RUN
        "-o a.jsonl -- \"$VULKAN_GAME\"" LIGHT_SCENE "--frames 14");
    const pclk_summary *summary = read_capture("a.jsonl");
    assert_string_equal(summary->info.display_source, "VK_KHR_present_wait");
    assert_true(summary->all->display_interval.stats.n >= 5);
    assert_near(summary->all->display_interval.stats.p50, 100, 25);
    /* A present waits for the frame before it, and is displayed one period after that. */
    assert_near(summary->all->display_latency.stats.p50, 165, 60);
    assert_int_equal(summary->all->dropped_frames, 0);
}

static void mangohuds_limit_reads_limiter(void **)
{
    require_program("mangohud");
    require_program("glxgears");
    static const char *const commands[] = {
        RUN "-o a.jsonl --frames 10 -- mangohud glxgears -geometry 64x64",
        "mangohud " RUN "-o a.jsonl --frames 10 -- glxgears -geometry 64x64",
        RUN "-o a.jsonl --frames 10 -- mangohud \"$VULKAN_GAME\"" LIGHT_SCENE};
    for (size_t i = 0; i < PCLK_LENGTH(commands); i++) {
        expect_status(0, "MANGOHUD_CONFIG=no_display,fps_limit=8 %s", commands[i]);
        assert_string_equal(pclk_bound_name(read_capture("a.jsonl")->all->verdict.bound),
                            "limiter");
    }
}

typedef struct protocol_log {
    double intervals_ms[256];
    size_t interval_count, discard_count;
} protocol_log;

/* The reference: the compositor's events as libwayland logs them. */
static protocol_log read_protocol_log(const char *path)
{
    protocol_log log = {};
    char *text = read_whole_file(path);
    double previous_ms = NAN;
    for (const char *event = text; (event = strstr(event, ".presented(0, "));) {
        char *end;
        const double seconds = strtod(event + strlen(".presented(0, "), &end);
        const double ms = seconds * 1e3 + strtod(end + 1, &end) / 1e6;
        if (!isnan(previous_ms) && log.interval_count < PCLK_LENGTH(log.intervals_ms))
            log.intervals_ms[log.interval_count++] = ms - previous_ms;
        previous_ms = ms;
        event = end;
    }
    for (const char *event = text; (event = strstr(event, ".discarded()")); event++)
        log.discard_count++;
    free(text);
    return log;
}

static bool has_interval(const protocol_log *log, double ms)
{
    for (size_t i = 0; i < log->interval_count; i++)
        if (fabs(log->intervals_ms[i] - ms) < 0.02)
            return true;
    return false;
}

static void wayland_display_times_are_the_compositors(void **)
{
    for (size_t i = 0; i < PCLK_LENGTH(games); i++) {
        expect_status(0,
                      RUN "-o a.jsonl --frames 25 -- env WAYLAND_DEBUG=client %s" LIGHT_SCENE
                          "2>protocol.log",
                      games[i]);
        const protocol_log log = read_protocol_log("protocol.log");
        const pclk_summary *summary = read_capture("a.jsonl");
        const pclk_stats *interval = &summary->all->display_interval.stats;
        assert_string_equal(summary->info.display_source, "wp_presentation");
        assert_near(summary->all->pacing.refresh_hz, 60, 0.1);
        assert_true(interval->n >= 10 && interval->n <= log.interval_count);
        assert_true(has_interval(&log, interval->p50) && has_interval(&log, interval->max));
        assert_true(summary->all->display_latency.stats.n > interval->n);
        assert_true(summary->all->dropped_frames <= log.discard_count);
    }
}

static void replaced_frames_are_dropped(void **)
{
    expect_status(0, RUN
                  "-o a.jsonl --frames 60 -- env WAYLAND_DEBUG=client \"$VULKAN_GAME\"" LIGHT_SCENE
                  "--vsync off 2>protocol.log");
    const protocol_log log = read_protocol_log("protocol.log");
    /* The last event may follow the last frame. */
    assert_near(read_capture("a.jsonl")->all->dropped_frames, log.discard_count, 2);
}

static void fifo_with_long_gpu_work_reads_gpu(void **)
{
    expect_status(
        0, RUN "-o a.jsonl --frames 12 -- \"$VULKAN_GAME\" --size 160x120 --paused --gpu-load 32");
    const pclk_group *all = read_capture("a.jsonl")->all;
    assert_int_equal(all->pacing.present_mode, PCLK_PRESENT_VSYNC);
    assert_true(all->gpu_busy.stats.p50 > 1000.0 / 60);
    assert_string_equal(pclk_bound_name(all->verdict.bound), "gpu");
}

int main(void)
{
    const struct CMUnitTest x11_tests[] = {TEST(present_wait_gives_display_times),
                                           TEST(mangohuds_limit_reads_limiter),
                                           TEST(randr_gives_the_refresh_rate)};
    const struct CMUnitTest wayland_tests[] = {TEST(wayland_display_times_are_the_compositors),
                                               TEST(replaced_frames_are_dropped),
                                               TEST(fifo_with_long_gpu_work_reads_gpu)};
    return getenv("WAYLAND_DISPLAY") ? cmocka_run_group_tests(wayland_tests, nullptr, nullptr)
                                     : cmocka_run_group_tests(x11_tests, nullptr, nullptr);
}
