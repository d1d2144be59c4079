#include "tests/core/fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fake_time clocks;
_Atomic unsigned log_counts[PCLK_DIAG_COUNT];
char last_log_message[512];

void log_diagnostic([[maybe_unused]] void *user, pclk_diag code, const char *message)
{
    static atomic_flag is_writing = ATOMIC_FLAG_INIT;
    log_counts[code]++;
    if (!atomic_flag_test_and_set(&is_writing)) {
        snprintf(last_log_message, sizeof last_log_message, "%s", message);
        atomic_flag_clear(&is_writing);
    }
}

void restart_session(pclk_desc desc, bool uses_real_clock)
{
    pclk_shutdown();
    for (int code = 0; code < PCLK_DIAG_COUNT; code++)
        log_counts[code] = 0;
    clocks.now_ns = MS(1000);
    desc.log = log_diagnostic;
    if (!uses_real_clock && !desc.time.now_ns)
        desc.time = make_fake_time_source(&clocks);
    assert_int_equal(pclk_init(&desc), PCLK_OK);
}

int set_up(void **)
{
    enter_scratch_directory();
    unsetenv("PASSCLOCK");
    restart_session((pclk_desc){}, false);
    assert_command("start");
    return 0;
}

int tear_down(void **)
{
    pclk_shutdown();
    return 0;
}

void simulate_work(double ms)
{
    fake_work(&clocks, ms);
}

void simulate_sleep(double ms)
{
    fake_sleep(&clocks, ms);
}

void run_phase(pclk_phase phase_id, double work_ms, double idle_ms)
{
    pclk_phase_begin(phase_id);
    simulate_work(work_ms);
    simulate_sleep(idle_ms);
    pclk_phase_end(phase_id);
}

void run_scope(const char *name, double ms)
{
    pclk_scope_begin_named(name);
    simulate_work(ms);
    pclk_scope_end();
}

void run_plain_frames(int count, double ms)
{
    for (int i = 0; i < count; i++) {
        pclk_frame_begin();
        simulate_work(ms);
        pclk_frame_end();
    }
}

pclk_overview query_overview(pclk_over over)
{
    pclk_overview result;
    assert_int_equal(pclk_query_overview(over, &result), PCLK_OK);
    return result;
}

pclk_figure query_metric(pclk_over over, const char *pattern)
{
    pclk_figure result;
    const size_t count = pclk_query(over, pattern, &result, 1);
    if (count != 1)
        fail_msg("%zu figures match '%s'", count, pattern);
    return result;
}

const char *find_section(const char *text, const char *heading)
{
    static char section_text[1 << 16];
    assert_contains(text, heading);
    const char *begin = strstr(text, heading);
    const char *end = strstr(begin + 1, "\n== ");
    snprintf(section_text, sizeof section_text, "%.*s",
             end ? (int)(end - begin) + 1 : (int)strlen(begin), begin);
    return section_text;
}

static const char *find_line_start(const char *text, const char *position)
{
    while (position > text && position[-1] != '\n')
        position--;
    return position;
}

double read_table_cell(const char *text, const char *row, const char *column)
{
    char name[128], heading[32];
    snprintf(name, sizeof name, "  %s  ", row);
    snprintf(heading, sizeof heading, "  %s", column);
    assert_contains(text, name);
    const char *line = find_line_start(text, strstr(text, name)), *heading_line = line;
    while (heading_line > text && *heading_line == ' ')
        heading_line = find_line_start(text, heading_line - 1);
    /* Cells are right-aligned under their headings. */
    const char *found = strstr(heading_line, heading);
    if (!found || found > strchr(heading_line, '\n')) {
        fail_msg("no column '%s' above '%s' in:\n%s", column, row, text);
        abort();
    }
    const char *value = line + (found - heading_line) + strlen(heading);
    while (value[-1] != ' ')
        value--;
    return strncmp(value, "- ", 2) == 0 ? NAN : strtod(value, nullptr);
}
