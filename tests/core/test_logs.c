/* The frame log and the event log. */
#include "tests/core/fixture.h"

#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void assert_file_equals(const char *path, const char *expected)
{
    char *text = read_whole_file(path);
    assert_string_equal(text, expected);
    free(text);
}

static void run_idle_frame(void)
{
    pclk_frame_begin();
    run_phase(PCLK_PHASE_WAIT, 0, 16);
}

static void idle_frames_are_omitted_by_default(void **)
{
    assert_command("log frames frames.log");
    run_idle_frame();
    pclk_frame_begin();
    pclk_event("unheard");
    pclk_phase_begin(PCLK_PHASE_SCENE);
    PCLK_SCOPE_BEGIN("layout");
    run_scope("text", 1);
    run_scope("text", 1.5);
    PCLK_SCOPE_END();
    pclk_phase_end(PCLK_PHASE_SCENE);
    PCLK_COUNT("nodes", 61);
    pclk_note("subtree rebuilt: %d nodes", 61);
    pclk_note("two\nlines");
    run_idle_frame();
    pclk_shutdown();
    assert_file_equals(
        "frames.log",
        "frame 1: 2.500 ms | phases: scene 2.500 | scopes: layout/text 2.500 x2, layout "
        "2.500 | counters: nodes 61 | notes: subtree rebuilt: 61 nodes; two\\x0alines\n");
}

static void closed_frames_are_written_when_the_game_hangs(void **)
{
    assert_command("log frames all frames.log");
    for (int i = 0; i < 5; i++)
        run_idle_frame();
    bool has_last_frame = false;
    for (int poll_count = 0; poll_count < 1000 && !has_last_frame; poll_count++) {
        pclk_os_sleep_ns(MS(10));
        char *text = read_whole_file("frames.log");
        has_last_frame = strstr(text, "frame 3:") != nullptr;
        free(text);
    }
    assert_true(has_last_frame);
}

static void shutdown_finishes_every_file_that_is_still_closing(void **)
{
    const int recording_count = 40;
    for (int i = 0; i < recording_count; i++)
        assert_command("record toggle; record toggle");
    pclk_shutdown();
    for (int number = 1; number <= recording_count; number++) {
        char path[32];
        snprintf(path, sizeof path, "passclock-%d.jsonl", number);
        char *text = read_whole_file(path);
        assert_contains(text, "\"type\":\"end\"");
        free(text);
    }
}

static void the_all_option_includes_idle_frames(void **)
{
    assert_command("log frames all frames.log");
    run_idle_frame();
    assert_command("stop; log off; start");
    run_idle_frame();
    pclk_shutdown();
    assert_file_equals("frames.log", "frame 0: 16.000 ms | phases: wait 16.000\n");
}

static void events_have_a_separate_log(void **)
{
    assert_command("log events events.log; log frames frames.log");
    run_idle_frame();
    run_idle_frame();
    pclk_event("key %s", "W");
    pclk_shutdown();
    assert_file_equals("events.log", "event at 0.032000 s, frame 1: key W\n");
    assert_file_equals("frames.log", "");
}

static void notes_need_no_frames(void **)
{
    assert_command("log frames frames.log");
    pclk_note("booted");
    pclk_shutdown();
    assert_file_equals("frames.log", "notes: booted\n");
}

static void too_many_notes_in_a_frame_are_counted(void **)
{
    pclk_frame_begin();
    for (int i = 0; i < 1100; i++)
        pclk_note("%d", i);
    assert_contains(assert_command("status"), "76 x [16] a note was lost");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(idle_frames_are_omitted_by_default),
        SESSION_TEST(closed_frames_are_written_when_the_game_hangs),
        SESSION_TEST(shutdown_finishes_every_file_that_is_still_closing),
        SESSION_TEST(the_all_option_includes_idle_frames),
        SESSION_TEST(events_have_a_separate_log),
        SESSION_TEST(notes_need_no_frames),
        SESSION_TEST(too_many_notes_in_a_frame_are_counted),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
