/* Tests a linked sample's report, and its handling of key, resize and minimise events. */
#include "tests/samples/sample_run.h"

#include <stdlib.h>
#include <string.h>

#define TINY "--size 64x36 --triangles 100 --vsync off "

static void a_scripted_hitch_is_attributed_to_its_scope(void **)
{
    /* The budget makes it a hitch at any frame rate, and with 14 frames every hitch is listed. */
    const char *summary =
        record_sample("x11", TINY "--frames 14 --hitch-at 12 --exec 'budget 140'");
    assert_contains(summary, "frame 12: ");
    assert_true(query_report_number(".hitches[] | select(.frame == 12).ms") >= 150);
    assert_string_equal(query_report_text(".hitches[] | select(.frame == 12).cause"),
                        "update/load");
    assert_contains(query_report_text(".hitches[] | select(.frame == 12).note"), "level 2 loaded");
}

static void every_kind_of_metric_appears(void **)
{
    const char *summary = record_sample("x11", TINY "--frames 40 --hitch-at 10 --press 30:G");
    assert_contains(summary, "weather [mod]");
    assert_not_contains(summary, "passclock:"); /* no diagnostic */

    assert_near(query_report_number(".frames"), 40, 0);
    assert_string_equal(
        query_report_text("[.gpu.passes[] | \"\\(.name) \\(.ms.n)\"] | join(\", \")"),
        "shadow 40, geometry 40, post 40, bloom 40, composite 40");
    assert_near(query_report_number(".cpu.scopes[] | select(.path == \"update/physics\").calls"),
                40, 0);
    assert_string_equal(query_report_text(".cpu.scopes[] | select(.path == \"waves\").thread"),
                        "worker");
    assert_near(query_report_number(".cpu.plugins[] | select(.name == \"weather\").calls"), 40, 0);
    assert_near(query_report_number(".counters[] | select(.name == \"draws\").total"), 40 * 5, 0);
    assert_near(query_report_number(".counters[] | select(.name == \"clouds\").total"), 40 * 256,
                0);
    assert_near(query_report_number(".counters[] | select(.name == \"bytes freed\").total"),
                1 << 20, 0);
    assert_near(query_report_number(".gauges[] | select(.name == \"levels loaded\").last"), 2, 0);
    assert_string_equal(
        query_report_text("[.tags[] | \"\\(.name) \\(.frames)\"] | sort | join(\", \")"),
        "gpu load 10, no load 30");
    assert_string_equal(query_report_text("[.ranges[].name] | join(\", \")"),
                        "level load, level load");
    assert_string_equal(query_report_text("[.checkpoints[].name] | join(\", \")"),
                        "loaded, loaded");
}

static void key_presses_are_logged_as_events(void **)
{
    record_sample("x11", TINY "--frames 5 --press 2:C --exec 'log events events.txt'");
    char *events = read_whole_file("events.txt");
    assert_contains(events, "key C");
    free(events);
}

static void an_unknown_command_is_rejected(void **)
{
    char *output;
    assert_int_equal(run_shell(&output,
                               "\"$SAMPLES\"/sample-%s --frames 1 --exec 'start; jump' 2>&1",
                               sample_api),
                     2);
    assert_contains(output, "jump");
    free(output);
}

/* The window's title shows the settings, so each step can wait for the last to take effect. */
static const char window_script[] =
    "wait_for_title() { timeout 60 xdotool search --sync --name \"$1\"; }\n"
    /* xdotool fails if a window is destroyed during its search, as happens when SDL starts. */
    "timeout 60 sh -c 'until grep -qs frame_ns run.jsonl; do sleep 0.05; done' &&\n"
    "window=$(wait_for_title 320x180) &&\n"
    "xdotool windowfocus --sync $window key F8 l && wait_for_title 'limit 32' &&\n"
    "xdotool windowsize $window 401 303 && wait_for_title 401x303 &&\n"
    "xdotool windowunmap $window && wait_for_title 'limit 20' &&\n"
    "xdotool windowmap --sync $window && wait_for_title 'limit 32' &&\n"
    "xdotool windowfocus --sync $window key r && wait_for_title 640x360 &&\n"
    "xdotool key v && wait_for_title 'vsync off' &&\n"
    "xdotool key Escape\n";

static void window_events_cause_no_validation_errors(void **)
{
    write_whole_file("user.sh", window_script, strlen(window_script));
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", 1);
    setenv("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT", 1);
    setenv("VK_LOADER_DEBUG", "layer", 1);
    setenv("MESA_DEBUG", "1", 1); /* prints GL errors */
    run_shell(nullptr, "rm -f run.jsonl; sh user.sh >&2 &");
    const char *output = record_sample("x11", "--size 320x180 --triangles 100 --seconds 90 "
                                              "--screenshot last.png --exec 'overlay compact'");

    if (strcmp(sample_api, "vulkan") == 0 &&
        !strstr(output, "Inserted device layer \"VK_LAYER_KHRONOS_validation"))
        skip_for_missing_dependency("the Khronos validation layer");
    assert_not_contains(output, "Validation Error");
    assert_not_contains(output, "Validation Warning");
    assert_not_contains(output, "User error");
    assert_not_contains(output, "passclock:");

    const char *segments = query_report_text(
        "[.segments[].conditions | \"\\(.width)x\\(.height)@\\(.cap_hz)\"] | join(\" \")");
    assert_contains(segments, "401x303@20");
    assert_contains(segments, "640x360@32");
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scripted_hitch_is_attributed_to_its_scope),
        cmocka_unit_test(every_kind_of_metric_appears),
        cmocka_unit_test(key_presses_are_logged_as_events),
        cmocka_unit_test(an_unknown_command_is_rejected),
        cmocka_unit_test(window_events_cause_no_validation_errors),
    };
    return parse_sample_api(argc, argv)
               ? cmocka_run_group_tests(tests, set_up_working_directory, nullptr)
               : 2;
}
