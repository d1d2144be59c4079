/* The layer loads once, and so does the user's own implicit layer, however the search path is set.
 * A Vulkan loader that predates the path variables finds the user's layer through XDG_DATA_HOME. */
#include "tests/preload/injected.h"

#include <stdlib.h>
#include <string.h>

#define USER_LAYERS "\"$PWD/vulkan/implicit_layer.d\""

static int install_user_layer(void **state)
{
    return set_up_working_directory(state) ||
           run_shell(nullptr, "mkdir -p " USER_LAYERS " && "
                              "jq '.layer.disable_environment = {NO_SPY: \"1\"}' \"$SPY_MANIFEST\" "
                              ">" USER_LAYERS "/spy.json");
}

/* The assignments are made before `passclock run` and between it and the game. */
static void assert_both_layers_load_once(const char *outer_assignment, const char *inner_assignment)
{
    char launcher[256], arguments[256];
    snprintf(launcher, sizeof launcher, "XDG_DATA_HOME=\"$PWD\" VK_LOADER_DEBUG=layer %s",
             outer_assignment);
    snprintf(arguments, sizeof arguments, "--frames 3 -- env %s \"$LAYER_GAME\" nothing",
             inner_assignment);
    const char *log = run_injected(launcher, arguments);
    assert_near(query_report_number(".frames"), 3, 0);
    write_whole_file("log.txt", log, strlen(log));

    char *layers = nullptr;
    run_shell(&layers, "grep 'Inserted device layer' log.txt | grep -o 'PASSCLOCK_[a-z]*' | sort");
    assert_string_equal(layers, "PASSCLOCK_profiler\nPASSCLOCK_spy\n");
    free(layers);
}

static void test_override_path(void **)
{
    assert_both_layers_load_once("VK_IMPLICIT_LAYER_PATH=" USER_LAYERS, "");
}

static void test_override_path_from_launcher(void **)
{
    assert_both_layers_load_once("", "VK_IMPLICIT_LAYER_PATH=" USER_LAYERS);
}

static void test_additional_path(void **)
{
    assert_both_layers_load_once("VK_ADD_IMPLICIT_LAYER_PATH=" USER_LAYERS, "");
}

static void test_data_directories_from_launcher(void **)
{
    assert_both_layers_load_once("", "XDG_DATA_DIRS=/usr/share");
}

/* This check works with any loader version. `assignment` precedes `passclock run`. */
static void assert_override_path_matches(const char *assignment, const char *pattern)
{
    assert_int_equal(run_shell(nullptr,
                               "%s \"$PASSCLOCK_CLI\" run -- sh -c "
                               "'echo \"${VK_IMPLICIT_LAYER_PATH-unset}\"' 2>&1 | grep -qx '%s'",
                               assignment, pattern),
                     0);
}

static void test_override_path_is_extended_only_when_set(void **)
{
    assert_override_path_matches("env -u VK_IMPLICIT_LAYER_PATH", "unset");
    assert_override_path_matches("VK_IMPLICIT_LAYER_PATH=", "[^:]*/implicit_layer.d");
    assert_override_path_matches("VK_IMPLICIT_LAYER_PATH=/a:/b", "[^:]*/implicit_layer.d:/a:/b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_override_path, install_user_layer),
        cmocka_unit_test_setup(test_override_path_from_launcher, install_user_layer),
        cmocka_unit_test_setup(test_additional_path, install_user_layer),
        cmocka_unit_test_setup(test_data_directories_from_launcher, install_user_layer),
        ISOLATED_TEST(test_override_path_is_extended_only_when_set)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
