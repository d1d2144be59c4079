/* Symbol resolution and process creation are the same with and without `passclock run`, and every
 * swap is counted. The libraries are stubs, so the counts are exact. */
#include "os/os.h"
#include "tests/preload/injected.h"

#include <stdlib.h>

#define HOST "\"$MODULES/host\" "

constexpr int RENDERER_SWAP_COUNT = 5;

static void assert_injected_output(const char *command, const char *expected, int swap_count)
{
    char arguments[1024];
    snprintf(arguments, sizeof arguments, "-- sh -c 'exec \"$@\" >output.txt' sh %s", command);
    run_injected("", arguments);
    char *output = read_whole_file("output.txt");
    assert_string_equal(output, expected);
    free(output);
    assert_near(query_report_number(".frames"), swap_count - 1, 0);
}

/* The run without passclock is the reference. `expected` may be NULL. */
static void assert_same_output(const char *command, const char *expected, int swap_count)
{
    char *reference = nullptr;
    assert_int_equal(run_shell(&reference, "%s", command), 0);
    if (expected)
        assert_string_equal(reference, expected);
    assert_injected_output(command, reference, swap_count);
    free(reference);
}

static void test_linked_library_keeps_its_names(void **)
{
    assert_same_output("\"$MODULES/host-linked\" now librenderer1.so", "names 11111 ",
                       RENDERER_SWAP_COUNT);
}

static void test_executable_keeps_its_names(void **)
{
    assert_same_output("\"$MODULES/host-builtin\" now librenderer1.so", "names 11111 ",
                       RENDERER_SWAP_COUNT);
}

static void test_plugin_keeps_its_names(void **)
{
    assert_same_output(HOST "now librenderer1.so lazy libown-names.so", "11111 names ",
                       RENDERER_SWAP_COUNT);
}

static void test_each_plugin_reaches_its_bundled_library(void **)
{
    assert_same_output(HOST "lazy librenderer1.so lazy librenderer2.so", "11111 22222 ",
                       2 * RENDERER_SWAP_COUNT);
}

static void test_global_library_precedes_bundled_library(void **)
{
    assert_same_output(HOST "global libstub-egl2.so lazy librenderer1.so", "2 22222 ",
                       1 + RENDERER_SWAP_COUNT);
}

static void test_deepbind_plugin_reaches_its_bundled_library(void **)
{
    assert_same_output(HOST "global libstub-egl2.so deepbind librenderer1.so", "2 11111 ",
                       1 + RENDERER_SWAP_COUNT);
}

static void test_deepbind_game_has_passes_and_sleeps(void **)
{
    run_injected("", "--frames 2 -- " HOST "deepbind libgame-plugin.so");
    assert_string_equal(get_pass_names(), "window");
    assert_near(query_report_number(".cpu.phases[] | select(.name == \"wait\").ms.n"), 2, 0);
}

static void test_gprof_executable_is_hooked(void **)
{
    assert_same_output("\"$MODULES/host-gprof\" lazy librenderer1.so", "11111 ",
                       RENDERER_SWAP_COUNT);
}

static void test_unloaded_library_frees_its_slots(void **)
{
    assert_same_output(HOST "$(yes reload libstub-egl1.so | head -12)", "1 1 1 1 1 1 1 1 1 1 1 1 ",
                       12);
}

/* The swaps of the two libraries that get no slot are not counted. */
static void test_calls_arrive_when_slots_run_out(void **)
{
    assert_int_equal(run_shell(nullptr,
                               "for i in 0 1 2 3 4 5 6 7 8 9; do "
                               "cp \"$MODULES/libstub-egl$((i %% 2 + 1)).so\" $i.so; done"),
                     0);
    assert_same_output(HOST "$(printf 'lazy %s ' ./?.so)", "1 2 1 2 1 2 1 2 1 2 ", 8);
}

static void test_page_protections_are_restored(void **)
{
    assert_same_output(HOST "now librenderer2.so writable /libstub-egl writable /librenderer "
                            "writable /libc.so writable /host",
                       nullptr, RENDERER_SWAP_COUNT);
}

static void test_launcher_assigns_preload_list(void **)
{
    static const char *const functions[] = {
        "execl",   "execle",  "execlp",      "execv",        "execve", "execveat", "execvp",
        "execvpe", "fexecve", "posix_spawn", "posix_spawnp", "popen",  "system"};
    for (size_t i = 0; i < PCLK_LENGTH(functions); i++) {
        char command[256];
        snprintf(command, sizeof command,
                 "\"$MODULES/launcher\" %s " HOST "print LD_PRELOAD lazy librenderer1.so",
                 functions[i]);
        assert_injected_output(command, "[libm.so.6] 11111 ", RENDERER_SWAP_COUNT);
    }
}

/* `script` runs in both shells, and then starts the host. */
static void assert_script_output(const char *script, const char *expected)
{
    char text[1024];
    const int length = snprintf(
        text, sizeof text, "%s\n" HOST "print LD_PRELOAD lazy librenderer1.so\nexit\n", script);
    write_whole_file("start.sh", text, (size_t)length);
    assert_injected_output("sh start.sh", expected, RENDERER_SWAP_COUNT);
    assert_injected_output("bash start.sh", expected, RENDERER_SWAP_COUNT);
}

static void test_script_changes_preload_list(void **)
{
    assert_script_output("export LD_PRELOAD=", "[] 11111 ");
    assert_script_output("unset LD_PRELOAD", "[unset] 11111 ");
}

static void test_script_that_restarts_until_it_sees_its_preload_list_ends(void **)
{
    assert_script_output("if [ \"$LD_PRELOAD\" != libm.so.6 ]; then\n"
                         "  [ -z \"$1\" ] || exit 1\n"
                         "  LD_PRELOAD=libm.so.6 exec bash \"$0\" restarted\n"
                         "fi",
                         "[libm.so.6] 11111 ");
}

static void test_assigned_sanitizer_options_allow_a_preload(void **)
{
    char *output = nullptr;
    run_shell(&output, "\"$PASSCLOCK_CLI\" run -- env ASAN_OPTIONS=verbosity=0 env 2>&1");
    assert_contains(output, "ASAN_OPTIONS=verify_asan_link_order=0:");
    assert_contains(output, ":verbosity=0\n");
    free(output);
}

static void test_cleared_environment_stays_empty(void **)
{
    char *output = nullptr;
    run_shell(&output, "\"$PASSCLOCK_CLI\" run -- env -i A=1 env 2>/dev/null");
    assert_string_equal(output, "A=1\n");
    free(output);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(test_linked_library_keeps_its_names),
        ISOLATED_TEST(test_executable_keeps_its_names),
        ISOLATED_TEST(test_plugin_keeps_its_names),
        ISOLATED_TEST(test_each_plugin_reaches_its_bundled_library),
        ISOLATED_TEST(test_global_library_precedes_bundled_library),
        ISOLATED_TEST(test_deepbind_plugin_reaches_its_bundled_library),
        ISOLATED_TEST(test_deepbind_game_has_passes_and_sleeps),
        ISOLATED_TEST(test_gprof_executable_is_hooked),
        ISOLATED_TEST(test_unloaded_library_frees_its_slots),
        ISOLATED_TEST(test_calls_arrive_when_slots_run_out),
        ISOLATED_TEST(test_page_protections_are_restored),
        ISOLATED_TEST(test_launcher_assigns_preload_list),
        ISOLATED_TEST(test_script_changes_preload_list),
        ISOLATED_TEST(test_script_that_restarts_until_it_sees_its_preload_list_ends),
        ISOLATED_TEST(test_assigned_sanitizer_options_allow_a_preload),
        ISOLATED_TEST(test_cleared_environment_stays_empty)};
    if (getenv("IS_SANITIZED")) /* AddressSanitizer's dlopen rejects RTLD_DEEPBIND */
        cmocka_set_skip_filter("test_deepbind_*");
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
