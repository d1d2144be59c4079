#include "tests/layer/harness.h"

#include "cli/input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The frames that are in flight when a game exits have no GPU results. */
constexpr int MAX_LATE_FRAMES = 4;

int set_up_working_directory(void **)
{
    static char root[4096];
    if (!root[0]) {
        enter_scratch_directory();
        assert_non_null(getcwd(root, sizeof root));
    }
    char name[] = "test-XXXXXX";
    return chdir(root) != 0 || !mkdtemp(name) || chdir(name) != 0;
}

const char *expect_status(int status, const char *format, ...)
{
    static char *output;
    char command[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(command, sizeof command, format, args);
    va_end(args);
    free(output);
    output = nullptr;
    const int actual = run_shell(&output, "exec 2>&1; %s", command);
    if (actual != status)
        fail_msg("exit status is %d, expected %d; command: %s\n%s", actual, status, command,
                 output);
    assert_not_contains(output, "runtime error:"); /* the undefined-behaviour sanitizer's */
    return output;
}

static bool add_item(void *analyser, const pclk_item *item)
{
    return pclk_analyser_add(analyser, item);
}

const pclk_summary *read_capture(const char *path)
{
    static pclk_nodes *nodes;
    static pclk_summary *summary;
    if (summary)
        pclk_summary_destroy(summary);
    if (nodes)
        pclk_nodes_destroy(nodes);
    nodes = pclk_nodes_create(nullptr);
    pclk_analyser *analyser = pclk_analyser_create(nodes);
    const bool read = cli_read_input(&(cli_input){
        .path = path, .nodes = nodes, .quiet = true, .on_item = add_item, .user = analyser});
    summary = pclk_analyser_finish(analyser, PCLK_MAIN_LONGEST);
    assert_true(read);
    return summary;
}

static void print_entries(const pclk_entries *entries)
{
    for (uint32_t i = 0; i < entries->count; i++)
        print_error("  entry '%s'\n", entries->items[i].path);
}

const pclk_entry *find_entry(const pclk_summary *summary, pclk_list list, const char *path)
{
    const pclk_entries *entries = &summary->all->lists[list];
    for (uint32_t i = 0; i < entries->count; i++) {
        if (entries->items[i].calls && strcmp(entries->items[i].path, path) == 0)
            return &entries->items[i];
    }
    print_entries(entries);
    fail_msg("the summary has no entry with path '%s'", path);
    abort();
}

void assert_passes(const pclk_summary *summary, const char *const *paths)
{
    const pclk_group *all = summary->all;
    uint32_t count = 0;
    for (; paths[count]; count++) {
        const pclk_entry *pass = find_entry(summary, PCLK_LIST_PASSES, paths[count]);
        assert_in_range(pass->series.stats.n, all->frames - MAX_LATE_FRAMES, all->frames);
        assert_int_equal(pass->calls, pass->series.stats.n);
        assert_true(pass->total > 0);
    }
    if (all->lists[PCLK_LIST_PASSES].count != count)
        print_entries(&all->lists[PCLK_LIST_PASSES]);
    assert_int_equal(all->lists[PCLK_LIST_PASSES].count, count);
    assert_int_equal(all->gpu_warnings.dropped_passes + all->gpu_warnings.invalid_passes, 0);
}

uint64_t count_pass_calls(const pclk_summary *summary, const char *suffix)
{
    const pclk_entries *passes = &summary->all->lists[PCLK_LIST_PASSES];
    uint64_t call_count = 0;
    for (uint32_t i = 0; i < passes->count; i++) {
        const char *match = strstr(passes->items[i].path, suffix);
        if (match && strcmp(match, suffix) == 0)
            call_count += passes->items[i].calls;
    }
    return call_count;
}

void assert_no_diagnostics(const pclk_summary *summary, const char *output)
{
    for (int code = 0; code < PCLK_DIAG_COUNT; code++) {
        if (summary->info.diagnostics[code])
            fail_msg("unexpected diagnostic %d; output:\n%s", code, output);
    }
}

void require_program(const char *name)
{
    if (run_shell(nullptr, "command -v %s >/dev/null", name) != 0)
        skip_for_missing_dependency(name);
}

void require_layer(const char *name)
{
    if (run_shell(nullptr, "grep -qrs %s /usr/share/vulkan /usr/local/share/vulkan", name) != 0)
        skip_for_missing_dependency(name);
}
