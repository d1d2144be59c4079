/* The `record` command, from the public API to `passclock report`, on a fake clock. */
#include "api/instance.h"
#include "export/summary_json.h"
#include "os/os.h"
#include "session/snapshot.h"
#include "tests/capture/capture_support.h"
#include "tests/core/comma_locale.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static fake_time game_time;
static _Atomic int logged[PCLK_DIAG_COUNT];

static void count_diagnostic([[maybe_unused]] void *user, pclk_diag code,
                             [[maybe_unused]] const char *message)
{
    logged[code]++;
}

static int start_game(void **)
{
    for (size_t code = 0; code < PCLK_DIAG_COUNT; code++)
        logged[code] = 0;
    return (int)pclk_init(&(pclk_desc){
        .app = "game", .log = count_diagnostic, .time = make_fake_time_source(&game_time)});
}

static int end_game(void **)
{
    pclk_shutdown();
    return 0;
}

static void run_frame(double ms)
{
    pclk_frame_begin();
    PCLK_SCOPE_BEGIN("update");
    fake_work(&game_time, ms);
    PCLK_SCOPE_END();
    pclk_frame_end();
}

/* pclk_shutdown waits until the file is complete. */
static const char *finish_and_report(const char *path)
{
    pclk_shutdown();
    assert_int_equal(run_shell(nullptr, REPORT "%s --json >summary.json 2>/dev/null", path), 0);
    return "summary.json";
}

static void run_busy_frame(int index, uint64_t *seed)
{
    const pclk_plugin weather = pclk_plugin_register("weather", "script");
    pclk_frame_begin();
    pclk_tag(index < 100 ? "menu" : "level");
    pclk_phase_begin(PCLK_PHASE_SCENE);
    for (uint32_t calls = random_below(seed, 4); calls > 0; calls--) {
        PCLK_SCOPE("ai");
        fake_work(&game_time, 0.3 * random_unit(seed));
        PCLK_SCOPE_BEGIN("path/find");
        fake_work(&game_time, 0.2 * random_unit(seed));
        PCLK_SCOPE_END();
        PCLK_COUNT("render/triangles", random_below(seed, 9000));
    }
    pclk_plugin_begin(weather);
    fake_work(&game_time, 1 + random_unit(seed));
    if (index == 250) {
        PCLK_SCOPE("load");
        pclk_note("cave %d", 2);
        fake_work(&game_time, 90);
    }
    pclk_plugin_end(weather);
    pclk_gauge("enemies", index % 17);
    pclk_phase_end(PCLK_PHASE_SCENE);
    pclk_phase_begin(PCLK_PHASE_PRESENT);
    fake_sleep(&game_time, 14 + random_unit(seed));
    pclk_phase_end(PCLK_PHASE_PRESENT);
    pclk_frame_end();
}

static void write_in_process_summary(const char *path)
{
    pclk_summary *summary = pclk_session_summarise(&pclk_default_session, &(pclk_snapshot_desc){});
    assert_non_null(summary);
    pclk_text text = {};
    pclk_json_summary(&(pclk_json){.text = &text}, nullptr, summary, false);
    write_whole_file(path, text.bytes, text.length);
    pclk_text_free(&text);
    pclk_summary_destroy(summary);
}

static void a_report_equals_the_in_process_summary(void **)
{
    pclk_plugin_register("never run", "script");
    pclk_set_present_mode(PCLK_PRESENT_VSYNC, 59.94);
    assert_command("start; record run.jsonl");
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++) {
        pclk_set_resolution(i < 450 ? 1280 : 1920, 720);
        if (i == 200 || i == 300)
            assert_command(i == 200 ? "range begin fight" : "range end fight; checkpoint won");
        run_busy_frame(i, &seed);
    }
    assert_command("stop");
    write_in_process_summary("in-process.json");
    const char *json = finish_and_report("run.jsonl");

    assert_jq(json,
              "[.frames, .other_segment_frames, .hitches[0].cause, .hitches[0].note,"
              " .ranges[0].frames, (.checkpoints, .tags, .cpu.plugins | length)]",
              "[450,50,\"weather/load\",\"cave 2\",100,1,2,2]");
    assert_string_equal(
        run_expecting_status(0, "jq . in-process.json >a; jq . summary.json | diff a -"), "");
    run_expecting_status(0, REPORT "run.jsonl --trace trace.json");
    assert_jq("trace.json", "[.traceEvents[] | select(.name == \"load\") | .dur | round]",
              "[90000]");
}

static void a_capture_does_not_identify_the_user(void **)
{
    pclk_shutdown();
    assert_int_equal(pclk_init(nullptr), PCLK_OK);
    char directory[512], command[600];
    assert_non_null(getcwd(directory, sizeof directory));
    snprintf(command, sizeof command, "record %s/private.jsonl", directory);
    assert_command(command);
    run_frame(0);
    assert_jq(finish_and_report("private.jsonl"), ".app", "\"capture_recording\"");
    assert_jq("-s private.jsonl", "[.. | strings | select(startswith(\"/\"))]", "[]");
    assert_jq("-s private.jsonl", ".[0] | keys - [\"scope_overhead_ns\"]",
              "[\"app\",\"conditions\",\"diagnostics\",\"format\",\"tool\",\"type\",\"version\"]");
}

static void a_decimal_comma_locale_does_not_change_output(void **)
{
    if (run_shell(nullptr, CREATE_COMMA_LOCALE) != 0)
        skip_for_missing_dependency("localedef");
    char directory[512], number[16];
    assert_non_null(getcwd(directory, sizeof directory));
    setenv("LOCPATH", directory, 1);
    assert_non_null(setlocale(LC_ALL, "comma"));
    pclk_set_present_mode(PCLK_PRESENT_VSYNC, 59.94);
    assert_command("record comma.jsonl");
    run_frame(12.5);
    pclk_shutdown();
    snprintf(number, sizeof number, "%.1f", 0.5);
    setlocale(LC_ALL, "C");
    assert_string_equal(number, "0,5");

    assert_contains(run_expecting_status(0, "head -n 1 comma.jsonl"), "\"refresh_hz\":59.94");
    run_expecting_status(0, "LC_ALL=comma " REPORT "comma.jsonl --from 0.0 --json >comma.json");
    assert_jq("comma.json", "[.frame_ms.mean, .conditions.refresh_hz]", "[12.5,59.94]");
    assert_contains(run_expecting_status(0, "LC_ALL=comma " REPORT "comma.jsonl --csv"),
                    "\n0,0,12.5,");
    unsetenv("LOCPATH");
}

/* Only the last 1.5 seconds run in real time, since earlier frames are already written. */
static void sigkill_loses_at_most_a_second(void **state)
{
    const pid_t child = fork();
    if (child == 0) {
        if (start_game(state) != PCLK_OK ||
            pclk_command("record killed.jsonl", nullptr, 0) != PCLK_OK)
            _exit(1);
        for (int i = 0; i < 600; i++) {
            run_frame(1000.0 / 60);
            if (i >= 510)
                pclk_os_sleep_ns(MS(1000.0 / 60));
        }
        raise(SIGKILL);
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_jq(finish_and_report("killed.jsonl"), "[.frames >= 540, .truncated]", "[true,true]");
}

static void frames_reach_the_file_while_the_game_runs(void **)
{
    assert_command("record open.jsonl");
    for (int i = 0; i < 10; i++)
        run_frame(10);
    run_expecting_status(
        0, "timeout 60 sh -c 'until grep -q \\\"frame\\\":8, open.jsonl; do sleep 0.02; done'");
    run_expecting_status(0, REPORT "open.jsonl --json >open.json 2>/dev/null");
    assert_jq("open.json", "[.frames, .truncated]", "[9,true]");
}

static void a_report_has_the_expected_frame_statistics(void **)
{
    assert_command("record spikes.jsonl");
    for (int i = 0; i < 1000; i++)
        run_frame(i == 550 ? 100 : i % 100 == 50 ? 20 : 10);
    assert_jq(
        finish_and_report("spikes.jsonl"),
        "[(.fps * 100 | round), .frame_ms.p99, .frame_ms.max, (.low_1_percent_fps * 10 | round)]",
        "[9823,10,100,357]");
}

static void recording_ten_million_frames_uses_constant_memory(void **)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    const int frames = 500000; /* they make every frame ten times as slow */
#else
    const int frames = 10000000;
#endif
    assert_command("record /dev/null");
    int64_t early_bytes = 0;
    for (int i = 0; i < frames; i++) {
        pclk_frame_begin();
        fake_work(&game_time, 1);
        if (i == 250000)
            early_bytes = pclk_os_get_resident_bytes();
    }
    /* The write queue may have grown since, but by less than a leak of one byte per frame. */
    assert_true(early_bytes > 0);
    assert_true(pclk_os_get_resident_bytes() - early_bytes < 9000000);
}

static void a_slow_disk_loses_counted_frames_and_never_stalls_the_game(void **)
{
    constexpr int FRAMES = 120000; /* more than the queue and the pipe hold */
    assert_int_equal(mkfifo("slow", 0600), 0);
    const int idle_reader = open("slow", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    assert_command("record slow");
    /* Nothing reads yet, so a game that waited for the disk would never finish this loop. */
    for (int i = 0; i < FRAMES; i++)
        run_frame(1);
    assert_int_equal(logged[PCLK_DIAG_OUTPUT_LOST], 1);

    FILE *copier = popen("cat slow >slow.jsonl", "w");
    assert_non_null(copier);
    while (run_shell(nullptr, "test -s slow.jsonl") != 0)
        pclk_os_sleep_ns(MS(5));
    close(idle_reader);
    pclk_shutdown();
    assert_int_equal(pclose(copier), 0);
    assert_jq(finish_and_report("slow.jsonl"),
              "[.lost_frames > 0, .frames + .lost_frames, .truncated]", "[true,120000,false]");
}

static void a_full_disk_is_reported_once_and_capture_continues(void **)
{
    assert_command("start; record /dev/full");
    for (int i = 0; i < 200; i++)
        run_frame(10);
    while (!logged[PCLK_DIAG_WRITE_FAILED])
        pclk_os_sleep_ns(MS(5));
    for (int i = 0; i < 200; i++)
        run_frame(10);
    char reply[256];
    assert_int_equal(pclk_command("stop; record stop", reply, sizeof reply), PCLK_ERROR_IO);
    assert_contains(reply, "frames lost: No space");
    pclk_overview overview;
    assert_int_equal(pclk_query_overview(PCLK_OVER_HISTORY, &overview), PCLK_OK);
    assert_int_equal(overview.frames, 400);
    pclk_shutdown();
    assert_int_equal(logged[PCLK_DIAG_WRITE_FAILED], 1);
}

#define GAME_TEST(test) cmocka_unit_test_setup_teardown(test, start_game, end_game)

int main(int argc, char **argv)
{
    const struct CMUnitTest long_tests[] = {
        cmocka_unit_test(sigkill_loses_at_most_a_second),
        GAME_TEST(recording_ten_million_frames_uses_constant_memory),
    };
    if (argc == 2 && strcmp(argv[1], "long") == 0)
        return cmocka_run_group_tests(long_tests, set_up_scratch_directory, nullptr);
    const struct CMUnitTest tests[] = {
        GAME_TEST(a_report_equals_the_in_process_summary),
        GAME_TEST(a_capture_does_not_identify_the_user),
        GAME_TEST(a_decimal_comma_locale_does_not_change_output),
        GAME_TEST(frames_reach_the_file_while_the_game_runs),
        GAME_TEST(a_report_has_the_expected_frame_statistics),
        GAME_TEST(a_slow_disk_loses_counted_frames_and_never_stalls_the_game),
        GAME_TEST(a_full_disk_is_reported_once_and_capture_continues),
    };
    return cmocka_run_group_tests(tests, set_up_scratch_directory, nullptr);
}
