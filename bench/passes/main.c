/* bench-passes-API [passes=20] [plain=1] [draws=0] [frames=400]: the CPU cost of timing passes with
 * raw timestamps and with passclock, in alternating frames. passclock's cost includes storing the
 * results at the end of the frame.
 *
 * With record=PATH: all the CPU time of a recorded frame that also has 50 scopes, in microseconds,
 * and as "required_reads" the nanoseconds of the raw reads that such a frame needs. */
#include "bench/measure.h"
#include "bench/passes/api.h"

#include <passclock/passclock.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

constexpr int MAX_FRAMES = 10000;
constexpr int RECORDED_SCOPES = 50;

char pass_names[MAX_PASSES][16];
static pclk_site sites[RECORDED_SCOPES];

typedef enum frame_part {
    API_CALLS, /* on the calling thread, without its wait for the GPU */
    FRAME_END, /* pclk_frame_end and pclk_frame_begin, on the calling thread */
    WALL_TIME,
    CLOCK_READ, /* the benchmark's own read of the CPU clock; CALLS has two, and CLOSING one */
    FRAME_PART_COUNT
} frame_part;

static double times_ns[TIMING_MODE_COUNT][FRAME_PART_COUNT][MAX_FRAMES];

static void run_frame(size_t frame, timing_mode mode, int pass_count, int scope_count)
{
    const double wall_start_ns = get_wall_ns(), start_ns = get_thread_cpu_ns();
    for (int i = 0; i < scope_count; i++) {
        pclk_scope_begin(&sites[i]);
        pclk_scope_end();
    }
    api_submit_frame(mode, pass_count);
    const double submitted_ns = get_thread_cpu_ns();
    api_wait_idle();
    const double idle_ns = get_thread_cpu_ns();
    api_collect_results(mode, pass_count);
    const double collected_ns = get_thread_cpu_ns();
    pclk_frame_end();
    pclk_frame_begin();
    const double frame_end_ns = get_thread_cpu_ns();
    times_ns[mode][CLOCK_READ][frame] = get_thread_cpu_ns() - frame_end_ns;
    times_ns[mode][FRAME_END][frame] = frame_end_ns - collected_ns;
    times_ns[mode][API_CALLS][frame] = submitted_ns - start_ns + collected_ns - idle_ns;
    times_ns[mode][WALL_TIME][frame] = get_wall_ns() - wall_start_ns;
}

static double get_median_difference(frame_part part, timing_mode minuend, timing_mode subtrahend,
                                    size_t frame_count)
{
    return compute_median(times_ns[minuend][part], frame_count) -
           compute_median(times_ns[subtrahend][part], frame_count);
}

static void measure_passes(int pass_count, size_t frame_count)
{
    for (size_t frame = 0; frame < frame_count; frame++) {
        /* The order alternates, because each mode affects the caches and driver threads for the
         * next. */
        for (size_t step = 0; step < TIMING_MODE_COUNT; step++)
            run_frame(
                frame,
                (timing_mode)(frame % 2 ? step : (TIMING_MODE_COUNT - step) % TIMING_MODE_COUNT),
                pass_count, 0);
    }
    /* Relative to RAW, whose frame ends after an equally long wait, with equally cold caches. */
    const double storing_ns = get_median_difference(FRAME_END, PASSCLOCK, RAW, frame_count);
    report_value("floor", get_median_difference(API_CALLS, RAW, UNTIMED, frame_count) / pass_count);
    report_value("storing", storing_ns / pass_count);
    report_value("caller",
                 (get_median_difference(API_CALLS, PASSCLOCK, UNTIMED, frame_count) + storing_ns) /
                     pass_count);
    report_value("untimed_frame", compute_median(times_ns[UNTIMED][WALL_TIME], frame_count) / 1e6);
    report_value("frame", get_median_difference(WALL_TIME, PASSCLOCK, UNTIMED, frame_count) / 1e6);
}

/* Returns the CPU time of the reads that a recorded frame needs, without passclock: two raw clock
 * reads for the frame and for each scope, one for each pass, one read of the thread's CPU clock,
 * and two GPU timestamps for each pass with their results. */
static double measure_required_reads_ns(int pass_count)
{
    const double start_ns = get_thread_cpu_ns();
    read_clock_pairs(1 + RECORDED_SCOPES + pass_count / 2);
    api_submit_frame(RAW, pass_count);
    const double submitted_ns = get_thread_cpu_ns();
    api_wait_idle();
    const double idle_ns = get_thread_cpu_ns();
    api_collect_results(RAW, pass_count);
    const double collected_ns = get_thread_cpu_ns();
    /* Each interval includes one read of the CPU clock, and the frame needs only one of the two. */
    const double cpu_clock_ns = get_thread_cpu_ns() - collected_ns;
    return submitted_ns - start_ns + collected_ns - idle_ns - cpu_clock_ns;
}

static void measure_recording(const char *path, int pass_count, size_t frame_count)
{
    char command[4096];
    snprintf(command, sizeof command, "record %s", path);
    REQUIRE(pclk_command(command, nullptr, 0) == PCLK_OK);
    static double required_reads_ns[MAX_FRAMES];
    for (size_t frame = 0; frame < frame_count; frame++) {
        required_reads_ns[frame] = measure_required_reads_ns(pass_count);
        run_frame(frame, PASSCLOCK, pass_count, RECORDED_SCOPES);
    }
    nanosleep(&(struct timespec){.tv_nsec = 150000000},
              nullptr); /* until the writer thread's last flush */
    const double background_us = get_passclock_threads_cpu_ns() / 1e3 / (double)frame_count;
    REQUIRE(background_us > 0);
    const double clock_us = 3 * compute_median(times_ns[PASSCLOCK][CLOCK_READ], frame_count) / 1e3;
    const double calls_us = compute_median(times_ns[PASSCLOCK][API_CALLS], frame_count) / 1e3;
    const double frame_end_us = compute_median(times_ns[PASSCLOCK][FRAME_END], frame_count) / 1e3;
    const double caller_us = calls_us + frame_end_us - clock_us;
    report_value("required_reads", compute_median(required_reads_ns, frame_count));
    report_value("clock", clock_us);
    report_value("caller", caller_us);
    report_value("all", caller_us + background_us);
}

int main([[maybe_unused]] int argc, char **argv)
{
    init_settings(argv);
    const int pass_count = get_int_setting("passes", 20),
              frame_count = get_int_setting("frames", 400);
    REQUIRE(pass_count > 0 && pass_count <= MAX_PASSES && frame_count > 0 &&
            frame_count <= MAX_FRAMES);
    for (int i = 0; i < MAX_PASSES; i++)
        snprintf(pass_names[i], sizeof pass_names[i], "pass %d", i);
    for (int i = 0; i < RECORDED_SCOPES; i++)
        sites[i].name = pass_names[i];
    REQUIRE(pclk_init(nullptr) == PCLK_OK && pclk_command("start", nullptr, 0) == PCLK_OK);
    api_open(get_int_setting("plain", 1) ? PCLK_STRATEGY_PLAIN : PCLK_STRATEGY_AUTO,
             get_int_setting("draws", 0));
    pclk_frame_begin();
    const char *path = get_text_setting("record", nullptr);
    if (path)
        measure_recording(path, pass_count, (size_t)frame_count);
    else
        measure_passes(pass_count, (size_t)frame_count);

    /* Rejects a timer that is cheap because it measured nothing. */
    pclk_figure first;
    REQUIRE(pclk_query(PCLK_OVER_CAPTURE, "pass 0", &first, 1) > 0);
    REQUIRE(first.list == PCLK_LIST_PASSES && first.calls + 1 >= (uint64_t)frame_count);
    return 0;
}
