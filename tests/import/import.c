/* Tests the importers on small synthetic logs whose expected metrics are evident from the text. */
#include "cli/input.h"
#include "os/os.h"
#include "tests/support/support.h"
#include "util/string_buffer.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRESENTMON "Application,ProcessID,SwapChainAddress,"
#define MANGOHUD_SYSTEM \
    "os,cpu,gpu,ram,kernel,driver,cpuscheduler\nLinux,Cpu,Gpu 9,1024,6.1,Mesa,\n"
#define MANGOHUD "fps,frametime,cpu_load,elapsed\n"

constexpr int STORED_FRAME_COUNT = 8;

static struct {
    bool ok;
    pclk_info info;
    pclk_frame frames[STORED_FRAME_COUNT];
    size_t count, not_displayed;
    int64_t total_ns;
    char *errors;
} result;

static bool store_item(void *nodes, const pclk_item *item)
{
    if (item->kind == PCLK_ITEM_INFO)
        result.info = *item->info;
    if (item->kind != PCLK_ITEM_FRAME)
        return true;
    assert_true(item->frame->frame_ns > 0);
    assert_int_equal(item->frame->begin_ns, result.total_ns);
    result.total_ns += item->frame->frame_ns;
    result.frames[result.count++ % STORED_FRAME_COUNT] = *item->frame;
    for (uint32_t i = 0; i < item->frame->sample_count; i++)
        result.not_displayed +=
            pclk_node_get_kind(nodes, item->samples[i].node) == PCLK_NODE_COUNTER;
    return true;
}

static void read_bytes(const char *path, const void *bytes, size_t size, const char *app)
{
    free(result.errors);
    memset(&result, 0, sizeof result);
    write_whole_file(path, bytes, size);
    const int real_stderr = dup(STDERR_FILENO);
    const int errors = open("stderr.txt", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (real_stderr < 0 || errors < 0)
        abort();
    dup2(errors, STDERR_FILENO);
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    result.ok = cli_read_input(&(cli_input){
        .path = path, .app = app, .nodes = nodes, .on_item = store_item, .user = nodes});
    pclk_nodes_destroy(nodes);
    dup2(real_stderr, STDERR_FILENO);
    close(errors);
    close(real_stderr);
    result.errors = read_whole_file("stderr.txt");
}

static void read_text(const char *text, const char *app)
{
    read_bytes("log.csv", text, strlen(text), app);
}

/* Asserts the two frames that most of these logs contain. */
static void assert_frames(void)
{
    if (!result.ok)
        fail_msg("%s", result.errors);
    assert_int_equal(result.count, 2);
    assert_int_equal(result.frames[0].frame_ns, MS(12.5));
    assert_int_equal(result.frames[1].frame_ns, MS(20));
}

static void assert_read(const char *text)
{
    read_text(text, nullptr);
    assert_frames();
}

static void assert_rejected(const char *text, const char *cause)
{
    read_text(text, nullptr);
    assert_false(result.ok);
    assert_int_equal(result.count, 0);
    assert_contains(result.errors, cause);
}

static void every_presentmon_version_is_read(void **)
{
    static const char *const logs[] = {
        PRESENTMON "Dropped,msBetweenPresents,msGPUActive\ng,1,0x1,1,12.5,3\ng,1,0x1,0,20,4\n",
        PRESENTMON "CPUBusy,CPUWait,GPUBusy,DisplayedTime\ng,1,0x1,12,0.5,3,0\ng,1,0x1,19,1,4,16\n",
        PRESENTMON "FrameTime,CPUBusy,CPUWait,GPUTime,GPUBusy,DisplayedTime\n"
                   "g,1,0x1,12.5,1,1,9,3,NA\ng,1,0x1,20,1,1,9,4,16\n",
        PRESENTMON "MsBetweenAppStart,MsBetweenPresents,MsGPUTime,MsGPUBusy,MsUntilDisplayed\n"
                   "g,1,0x1,7,12.5,9,3,NA\ng,1,0x1,7,20,9,4,5\n",
    };
    for (size_t i = 0; i < PCLK_LENGTH(logs); i++) {
        assert_read(logs[i]);
        assert_string_equal(result.info.source, "PresentMon");
        assert_int_equal(result.frames[0].gpu_ns, MS(3));
        assert_int_equal(result.frames[1].gpu_ns, MS(4));
        assert_int_equal(result.frames[0].work_ns, PCLK_UNMEASURED);
        assert_int_equal(result.not_displayed, 1);
        assert_string_equal(result.errors, "");
    }
}

static void display_times_are_read_in_every_version(void **)
{
    /* Frames 0 and 2 are displayed 25 ms apart, 6 and 9 ms after their presents. */
    static const char *const logs[] = {
        PRESENTMON "Dropped,msBetweenPresents,msUntilDisplayed,msBetweenDisplayChange\n"
                   "g,1,0x1,0,10,6,0\ng,1,0x1,1,11,0,0\ng,1,0x1,0,11,9,25\n",
        PRESENTMON "FrameTime,CPUBusy,CPUWait,DisplayLatency,DisplayedTime\n"
                   "g,1,0x1,11,10,1,16,25\ng,1,0x1,11,10,1,NA,NA\ng,1,0x1,11,10,1,19,16\n",
        PRESENTMON "MsBetweenPresents,MsBetweenDisplayChange,MsUntilDisplayed\n"
                   "g,1,0x1,10,NA,6\ng,1,0x1,11,NA,NA\ng,1,0x1,11,25,9\n",
    };
    for (size_t i = 0; i < PCLK_LENGTH(logs); i++) {
        read_text(logs[i], nullptr);
        assert_string_equal(result.info.display_source, "PresentMon");
        assert_int_equal(result.frames[0].display_latency_ns, MS(6));
        assert_int_equal(result.frames[0].display_interval_ns, PCLK_UNMEASURED);
        assert_int_equal(result.frames[1].display_latency_ns, PCLK_UNMEASURED);
        assert_int_equal(result.frames[1].flags, PCLK_FRAME_DISPLAY_DROPPED);
        assert_int_equal(result.frames[2].display_latency_ns, MS(9));
        assert_int_equal(result.frames[2].display_interval_ns, MS(25));
    }
}

static void a_missing_value_is_never_zero(void **)
{
    assert_read(PRESENTMON "FrameTime,GPUBusy\ng,1,0,12.5,NA\ng,1,0,NA,1\ng,1,0,20,4\n");
    assert_int_equal(result.frames[0].gpu_ns, PCLK_UNMEASURED);
    assert_contains(result.errors, "without a frame time, left out: 1");
    assert_read(PRESENTMON "FrameTime,GPUBusy\ng,1,0,12.5,0\ng,1,0,20,0\n");
    assert_int_equal(result.frames[1].gpu_ns, PCLK_UNMEASURED);
}

static void a_present_counts_in_the_frame_it_lengthens(void **)
{
    assert_read(PRESENTMON "Runtime,SyncInterval,MsBetweenPresents,MsInPresentAPI\n"
                           "g,1,0,DXGI,1,12.5,8\ng,1,0,Other,0,20,1\n");
    assert_int_equal(result.frames[0].present_ns, PCLK_UNMEASURED);
    assert_int_equal(result.frames[1].present_ns, MS(8));
    assert_int_equal(result.frames[0].pacing.present_mode, PCLK_PRESENT_VSYNC);
    assert_int_equal(result.frames[1].pacing.present_mode, PCLK_PRESENT_UNKNOWN);
    assert_read(PRESENTMON "SyncInterval,FrameTime\ng,1,0,1-,12.5\ng,1,0,-1,20\n");
    assert_int_equal(result.frames[0].pacing.present_mode, PCLK_PRESENT_UNKNOWN);
}

static void generated_frames_are_excluded(void **)
{
    assert_read(PRESENTMON "FrameType,MsBetweenPresents,MsBetweenAppStart\n"
                           "g,1,0,Application,6,12.5\ng,1,0,Intel XeSS-FG,6.5,NA\n"
                           "g,1,0,Application,10,20\n");
    assert_contains(result.errors, "generated frames, left out: 1");
}

static void the_main_process_is_selected_and_reported(void **)
{
    static const char log[] = PRESENTMON "MsBetweenPresents\n"
                                         "dwm.exe,7,0x1,1\ndwm.exe,7,0x1,1\ndwm.exe,7,0x1,1\n"
                                         "chrome.exe,8,0,2\nchrome.exe,8,0,2\nchrome.exe,8,0,2\n"
                                         "Game.exe,1,0xB,5\nGame.exe,1,0xA,12.5\nGame.exe,2,0xA,6\n"
                                         "Game.exe,2,0xA,6\nGame.exe,1,0xA,20\n";
    assert_read(log);
    assert_string_equal(result.info.app, "Game.exe");
    assert_contains(result.errors, "reading Game.exe (process 1, 2 rows)");
    read_text(log, "game");
    assert_frames();
    read_text(log, "2");
    assert_int_equal(result.total_ns, MS(12));
    read_text(log, "dwm.exe");
    assert_int_equal(result.total_ns, MS(3));
    read_text(log, "other");
    assert_false(result.ok);
    assert_contains(result.errors,
                    "no frames of 'other', only dwm.exe (process 7, 3 rows), chrome");
    assert_rejected(PRESENTMON "MsBetweenPresents\ndwm.exe,7,0x1,1\n", "only the compositor");
}

static void ocat_and_capframex_hardware_is_read(void **)
{
    assert_read(PRESENTMON "MsBetweenPresents,Motherboard,Driver Package,GPU #,GPU\n"
                           "g,1,0,12.5,\"Boards, Inc.\",r5,1,Gpu 9\ng,1,0,20\n");
    assert_string_equal(result.info.source, "OCAT");
    assert_string_equal(result.info.device.gpu, "Gpu 9");
    assert_read("//ProcessName=A Title\n//GPU=Gpu 9\n//GPU #=1\n" PRESENTMON
                "MsBetweenPresents\ng,1,0,12.5\ng,1,0,20\n");
    assert_string_equal(result.info.source, "CapFrameX");
    assert_string_equal(result.info.app, "g");
    assert_string_equal(result.info.device.gpu, "Gpu 9");
}

static const char capframex_json[] =
    "\xef\xbb\xbf{\"Hash\":\"0\",\"Runs\":[{\"CaptureData\":{\"GpuActive\":[3],\"Dropped\":[true],"
    "\"MsBetweenPresents\":[12.5]},\"SensorData\":{\"MsBetweenPresents\":[99]}},"
    "{\"CaptureData\":{\"TimeInSeconds\":[1],\"MsBetweenPresents\":[20]}}],"
    "\"Info\":{\"GameName\":\"A Title\",\"ProcessName\":\"g.exe\",\"GPU\":\"Gpu 9\"}}";

static void capframex_json_is_read(void **)
{
    assert_read(capframex_json);
    assert_string_equal(result.info.app, "g.exe");
    assert_string_equal(result.info.device.gpu, "Gpu 9");
    assert_int_equal(result.frames[0].gpu_ns, MS(3));
    assert_int_equal(result.frames[1].gpu_ns, PCLK_UNMEASURED);
    assert_int_equal(result.not_displayed, 1);
    assert_false(result.info.truncated);
}

static void mangohud_is_read_in_either_unit(void **)
{
    assert_read(MANGOHUD_SYSTEM MANGOHUD "80,12500,5,100000000\n50,20000,5,120000000\n");
    assert_string_equal(result.info.device.gpu, "Gpu 9");
    static const char log[] =
        "v1\nv0.8.2\n--SYSTEM INFO--\n" MANGOHUD_SYSTEM "--FRAME METRICS--\n" MANGOHUD
        "80,12.5,5,100000000\n50,20,5,120000000\n";
    read_bytes("my_game_2024-05-17_20-15-09.csv", log, sizeof log - 1, nullptr);
    assert_frames();
    assert_string_equal(result.info.app, "my_game");
}

static void mangohud_uptime_is_not_a_frame(void **)
{
    assert_read(MANGOHUD
                "0.002,500000000,5,87500000\n80,12500,5,100000000\n50,20000,5,120000000\n");
}

static void spreadsheet_dialects_give_the_same_frames(void **)
{
    assert_read("sep=;\r\nfps;frametime;elapsed;;\r\n80;12,5;2,28063E+11;;\r\n;;;;\r\n"
                "50;20;2,28083E+11;;\r\n");
    assert_read("\"Frame Time\"\t\"FPS\"\r\"12.5\"\t\"80\"\r\"2e1\"\t\"50\"");
    assert_read("A title\n\nfps, frametime, elapsed\n80,\"12,500.0\",\"100,000,000\"\n"
                "50,\"20,000.0\",\"120,000,000\"\n");
}

static void assert_totals_ignored(const char *log, const char *totals, int64_t expected_ns)
{
    for (int has_line_end = 0; has_line_end <= 1; has_line_end++) {
        pclk_text text = {};
        pclk_text_printf(&text, "%s%s%s", log, totals, has_line_end ? "\n" : "");
        read_text(text.bytes, nullptr);
        pclk_text_free(&text);
        /* Without a line end, a short row may be reported as truncated instead. */
        if (!result.ok || result.total_ns != expected_ns ||
            (has_line_end && !strstr(result.errors, "rows of totals, left out")))
            fail_msg("'%s' gave %zu frames: %s", totals, result.count, result.errors);
        assert_not_contains(result.errors, "--app");
    }
}

#define MANGOHUD_FRAMES \
    MANGOHUD "100,10,5,110000000\n50,20,5,130000000\n25,40,5,170000000\n100,10,5,180000000\n"

static void mangohud_total_rows_are_not_frames(void **)
{
    static const char *const totals[] = {
        "275,80,20,590000000",
        "275,80,,",
        ",80,,",
        ",80",
        "SUM,80,,",
        "Total:,80,20,5.9E+08",
        "275,80,20,590000000,Grand Total",
        "68.75,20,5,147500000",
        "68.8,20.0,,",
        ",20,,",
        "68.75,20,Average,",
        "Mittelwert,20",
        "100,40,5,180000000",
        "75,15,5,150000000", /* median */
        "=SUM(A2:A5),=SUM(B2:B5),,",
        "\n275,80,20,590000000\n68.75,20,5,147500000\n25,10,5,110000000\n100,40,5,180000000",
    };
    for (size_t i = 0; i < PCLK_LENGTH(totals); i++)
        assert_totals_ignored(MANGOHUD_FRAMES, totals[i], MS(80));
    assert_totals_ignored("fps,frametime\n100,10\n50,20\n25,40\n", "175,70", MS(70));
    assert_totals_ignored("fps,frametime\n100,10\n50,20\n25,40\n", "58.33,23.33", MS(70));
    assert_totals_ignored(MANGOHUD_FRAMES "275,80,20,590000000\n", "50,20,5,200000000", MS(100));
    assert_totals_ignored(MANGOHUD "130,32.5,10,220000000\n80,12.5,5,100000000\n",
                          "50,20,5,120000000", MS(32.5));
}

#define PRESENTMON_FRAMES                                                            \
    PRESENTMON "TimeInSeconds,MsBetweenPresents\ng,7,0xA,0.01,10\ng,7,0xA,0.03,20\n" \
               "g,7,0xA,0.07,40\ng,7,0xA,0.08,10\n"

static void presentmon_total_rows_are_not_frames(void **)
{
    static const char *const totals[] = {
        ",,,,80",          "Total,,,,80",       "0,28,0,0.19,80",
        "g,,,,80",         "Average,7,,,20",    "#DIV/0!,7,#DIV/0!,0.0475,20",
        "g,7,0xA,0.19,80", "g,7,0xA,0.0475,20", "g,7,0xA,,80",
    };
    for (size_t i = 0; i < PCLK_LENGTH(totals); i++)
        assert_totals_ignored(PRESENTMON_FRAMES, totals[i], MS(80));
}

static void a_last_frame_that_resembles_a_total_is_kept(void **)
{
    static const struct {
        const char *log;
        double total_ms;
    } cases[] = {
        {MANGOHUD_FRAMES "12.5,80,5,260000000\n", 160},  /* the sum */
        {MANGOHUD_FRAMES "50,20,5,200000000\n", 100},    /* the mean */
        {MANGOHUD_FRAMES "68.75,80,5,260000000\n", 160}, /* with smoothed fps */
        {MANGOHUD_FRAMES "2,500,max,680000000\n", 580},  /* with an annotation */
        {MANGOHUD_FRAMES "50,20,5,900000000\n", 100},    /* after deleted rows */
        {MANGOHUD_FRAMES ",80,5,260000000\n", 160},
        {MANGOHUD_FRAMES "12.5,80,5,\n", 160},
        {MANGOHUD "500,2,5,2E+12\n500,2,5,2E+12\n500,2,5,2E+12\n", 6}, /* rounded `elapsed` */
        {"fps,frametime\n50,20\n50,20\n50,20\n25,40\n", 100},
        {PRESENTMON_FRAMES "g,7,0xA,0.16,80\n", 160},
        {PRESENTMON_FRAMES "g,7,0xA,0.10,20\n", 100},
        {PRESENTMON "FrameTime\nTotal War.exe,7,0,10\nTotal War.exe,7,0,10\nTotal War.exe,7,0,20\n",
         40},
    };
    for (size_t i = 0; i < PCLK_LENGTH(cases); i++) {
        read_text(cases[i].log, nullptr);
        if (result.total_ns != MS(cases[i].total_ms) || result.errors[0])
            fail_msg("case %zu gave %zu frames: %s", i, result.count, result.errors);
    }
}

/* The log is long enough for characters and rows to span chunk boundaries. */
static void utf16_reads_like_utf8(void **)
{
    constexpr int ROWS = 20000;
    static const char header[] = PRESENTMON "MsBetweenPresents\r\n";
    static const uint16_t row[] = u"\U0001F3AE\u00e9,1,0,12.5\r\n";
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        pclk_text bytes = {};
        const size_t head = sizeof header; /* with the byte-order mark */
        for (size_t i = 0; i < head + ROWS * (PCLK_LENGTH(row) - 1); i++) {
            const unsigned unit = i == 0     ? 0xfeff
                                  : i < head ? (unsigned)header[i - 1]
                                             : row[(i - head) % (PCLK_LENGTH(row) - 1)];
            const char pair[3] = {(char)unit, (char)(unit >> 8), (char)unit};
            pclk_text_append(&bytes, pair + big_endian, 2);
        }
        read_bytes("log.csv", bytes.bytes, bytes.length, nullptr);
        pclk_text_free(&bytes);
        assert_int_equal(result.total_ns, ROWS * MS(12.5));
        assert_string_equal(result.info.app, "\U0001F3AE\u00e9");
    }
}

static void complete_rows_of_a_truncated_log_are_read(void **)
{
    assert_read(PRESENTMON "FrameTime,GPUBusy\ng,1,0,12.5,1\ng,1,0,20,1\ng,1,0,3");
    assert_true(result.info.truncated);
    assert_read(PRESENTMON "FrameTime\ngame,1,0,12.5\ngame,1,0,20\nga");
    assert_true(result.info.truncated);
    assert_read("{\"Runs\":[{\"CaptureData\":{\"MsBetweenPresents\":[12.5,20,3");
    assert_true(result.info.truncated);
}

static void unusable_files_name_the_cause(void **)
{
    assert_rejected(MANGOHUD "60,16667,5,1e8\n60,16667,5,2e8\n60,16667,5,3e8\n", "every 100 ms");
    assert_rejected(MANGOHUD "80,12,5,5,100000000\n", "decimal commas");
    assert_rejected(MANGOHUD_FRAMES "#VALUE!,20,5,200000000\n", "'#VALUE!' is not a number");
    assert_rejected(MANGOHUD "50,20,5,6e7\n50,20,5,4e7\n50,20,5,2e7\n", "not in time order");
    assert_rejected(MANGOHUD "80,400,5,100000000\n", "neither in milliseconds nor");
    assert_rejected("0.1% Min FPS,1% Min FPS,Average FPS\n1,2,3\n", "summary");
    assert_rejected("fps;frametime\r\n80;12,5\r\n\r\n1;1.000\r\n",
                    "line 4, column 2: '1.000' is amb");
    assert_rejected(PRESENTMON "FrameTime\ng,1,0,fast\n",
                    "line 2, column 4: 'fast' is not a number");
    assert_rejected(PRESENTMON "FrameTime\ng,1,0,1\n\"g,1,0,1\ng,1,0,1\n", "line 3 leaves a quote");
    assert_rejected(PRESENTMON "FrameTime\ng,1,0,1e30\n", "more than a year");
    assert_rejected(PRESENTMON "CPUBusy\ng,1,0,1\n", "no frame time");
    assert_rejected(PRESENTMON "FrameTime\n", "no frames");
    assert_rejected("name,age\nx,1\n", "no header row");
    assert_rejected("{\"name\": 1}", "neither a passclock capture");
    assert_rejected("{\"Runs\":[}", "damaged");
    assert_rejected(" \n", "empty");
}

static void an_oversized_line_is_rejected(void **)
{
    static const char *const starts[] = {PRESENTMON "FrameTime\n", "{\"Runs\":\""};
    for (size_t i = 0; i < PCLK_LENGTH(starts); i++) {
        pclk_text text = {};
        pclk_text_printf(&text, "%s%03000000d", starts[i], 0);
        assert_rejected(text.bytes, "1 MiB");
        pclk_text_free(&text);
    }
}

static void corrupt_logs_are_read_or_report_an_error(void **)
{
    static const char *const logs[] = {
        capframex_json,
        MANGOHUD_SYSTEM MANGOHUD "80,12500,5,100000000\n50,20000,5,120000000\n",
        PRESENTMON "FrameType,CPUBusy,CPUWait,GPUBusy,Dropped\ng,1,0x1,Application,12,0.5,3,0\n",
    };
    static const char mutation_bytes[] = ",;\t\r\n\"{}[]:.-e9\xff\xfe";
    uint64_t seed = 1;
    for (size_t round = 0; round < 600; round++) {
        char bytes[512];
        const char *log = logs[round % PCLK_LENGTH(logs)];
        const uint32_t size = (uint32_t)strlen(log);
        memcpy(bytes, log, size + 1);
        for (uint32_t edits = 1 + random_below(&seed, 4); edits > 0; edits--)
            bytes[random_below(&seed, size)] =
                mutation_bytes[random_below(&seed, sizeof mutation_bytes)];
        read_bytes("log.csv", bytes, size - random_below(&seed, 8), nullptr);
        assert_true(result.ok ? result.count > 0 : result.errors[0] != '\0');
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_presentmon_version_is_read),
        cmocka_unit_test(display_times_are_read_in_every_version),
        cmocka_unit_test(a_missing_value_is_never_zero),
        cmocka_unit_test(a_present_counts_in_the_frame_it_lengthens),
        cmocka_unit_test(generated_frames_are_excluded),
        cmocka_unit_test(the_main_process_is_selected_and_reported),
        cmocka_unit_test(ocat_and_capframex_hardware_is_read),
        cmocka_unit_test(capframex_json_is_read),
        cmocka_unit_test(mangohud_is_read_in_either_unit),
        cmocka_unit_test(mangohud_uptime_is_not_a_frame),
        cmocka_unit_test(spreadsheet_dialects_give_the_same_frames),
        cmocka_unit_test(mangohud_total_rows_are_not_frames),
        cmocka_unit_test(presentmon_total_rows_are_not_frames),
        cmocka_unit_test(a_last_frame_that_resembles_a_total_is_kept),
        cmocka_unit_test(utf16_reads_like_utf8),
        cmocka_unit_test(complete_rows_of_a_truncated_log_are_read),
        cmocka_unit_test(unusable_files_name_the_cause),
        cmocka_unit_test(an_oversized_line_is_rejected),
        cmocka_unit_test(corrupt_logs_are_read_or_report_an_error),
    };
    enter_scratch_directory();
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
