/* Runs programs under `passclock run` and reads their captures. Commands are shell commands, in
 * which $PASSCLOCK_CLI, $GAME and the other variables from meson.build are program paths. */
#ifndef PCLK_TESTS_LAYER_HARNESS_H
#define PCLK_TESTS_LAYER_HARNESS_H

#include "analysis/summary.h"
#include "tests/support/support.h"

#define RUN "\"$PASSCLOCK_CLI\" run "
#define GAME " \"$GAME\" "
/* Old and new validation layers each have their own setting for synchronization validation.
 * 0x7f1922d7 is the new ones' warning about the old setting. */
#define VALIDATED_EXCEPT(message_ids)                                               \
    "VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation VK_LAYER_VALIDATE_SYNC=1 "      \
    "VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT " \
    "VK_LAYER_MESSAGE_ID_FILTER=0x7f1922d7" message_ids " "
#define VALIDATED VALIDATED_EXCEPT("")

/* A cmocka setup function that enters a new, empty directory. */
int set_up_working_directory(void **state);
#define TEST(name) cmocka_unit_test_setup(name, set_up_working_directory)

/* Fails unless the command exits with `status`. Returns its stdout and stderr, which are valid
 * until the next call. */
PCLK_PRINTF(2, 3) const char *expect_status(int status, const char *format, ...);

/* The result is valid until the next call. */
const pclk_summary *read_capture(const char *path);

/* Fails the test when the main segment has no such entry. */
const pclk_entry *find_entry(const pclk_summary *summary, pclk_list list, const char *path);

/* Asserts that the passes are exactly the NULL-terminated `paths`, each once per frame. */
void assert_passes(const pclk_summary *summary, const char *const *paths);
#define PASSES(...) ((const char *const[]){__VA_ARGS__, nullptr})

/* Returns the total call count of the passes whose paths end in `suffix`. */
uint64_t count_pass_calls(const pclk_summary *summary, const char *suffix);

/* `output` is printed on failure. */
void assert_no_diagnostics(const pclk_summary *summary, const char *output);

void require_program(const char *name);
void require_layer(const char *name);

#endif
