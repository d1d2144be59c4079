/* The choice of timestamp strategy, and the cache of validated strategies. */
#include "gpu/strategy.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static const pclk_device_info software = {.gpu = "llvmpipe (LLVM 15)", .driver = "Mesa 22.3.6"};
static const pclk_device_info hardware = {.gpu = "Radeon (LLVM 15)", .driver = "Mesa 22.3.6"};
static pclk_device_info chosen_device;
static pclk_diags diags;

static pclk_strategy choose_strategy(pclk_gpu_api api, pclk_device_info device,
                                     pclk_strategy requested)
{
    chosen_device = device;
    return pclk_strategy_choose(api, &chosen_device, requested, &diags);
}

static void only_software_drivers_default_to_a_workaround(void **)
{
    enter_scratch_directory();
    assert_int_equal(choose_strategy(PCLK_GPU_API_GL, hardware, 0), PCLK_STRATEGY_PLAIN);
    assert_int_equal(choose_strategy(PCLK_GPU_API_VULKAN, hardware, 0), PCLK_STRATEGY_PLAIN);
    assert_int_equal(choose_strategy(PCLK_GPU_API_GL, software, 0), PCLK_STRATEGY_FLUSH);
    assert_int_equal(choose_strategy(PCLK_GPU_API_VULKAN, software, 0), PCLK_STRATEGY_SPARE_STAMP);
    assert_string_equal(chosen_device.strategy, "spare-stamp");
    assert_true(pclk_gpu_is_software("SwiftShader Device (Subzero)"));
    assert_false(chosen_device.strategy_validated);
    assert_int_equal(run_shell(nullptr, "test -z \"$(ls)\""), 0);
}

static void an_unsupported_strategy_is_rejected(void **)
{
    enter_scratch_directory();
    assert_int_equal(choose_strategy(PCLK_GPU_API_VULKAN, hardware, PCLK_STRATEGY_FLUSH),
                     PCLK_STRATEGY_PLAIN);
    assert_int_equal(choose_strategy(PCLK_GPU_API_GL, software, (pclk_strategy)99),
                     PCLK_STRATEGY_FLUSH);
    assert_int_equal(diags.counts[PCLK_DIAG_BAD_ARGUMENT], 2);
    assert_int_not_equal(pclk_strategy_store(PCLK_GPU_API_GL, &hardware, PCLK_STRATEGY_SPARE_STAMP),
                         0);
}

static void an_entry_applies_to_one_api_driver_and_version(void **)
{
    enter_scratch_directory();
    assert_int_equal(pclk_strategy_store(PCLK_GPU_API_GL, &hardware, PCLK_STRATEGY_FLUSH), 0);
    assert_int_equal(choose_strategy(PCLK_GPU_API_GL, hardware, 0), PCLK_STRATEGY_FLUSH);
    assert_true(chosen_device.strategy_validated);
    assert_int_equal(choose_strategy(PCLK_GPU_API_GL, hardware, PCLK_STRATEGY_PLAIN),
                     PCLK_STRATEGY_PLAIN);
    assert_false(chosen_device.strategy_validated);

    pclk_device_info updated = hardware;
    updated.driver[strlen(updated.driver) - 1] = '7';
    assert_int_equal(pclk_strategy_load(PCLK_GPU_API_GL, &updated), PCLK_STRATEGY_AUTO);
    assert_int_equal(pclk_strategy_load(PCLK_GPU_API_GL, &software), PCLK_STRATEGY_AUTO);
    assert_int_equal(pclk_strategy_load(PCLK_GPU_API_VULKAN, &hardware), PCLK_STRATEGY_AUTO);

    for (int i = 0; i < 2; i++)
        assert_int_equal(pclk_strategy_store(PCLK_GPU_API_GL, &hardware, PCLK_STRATEGY_AUTO), 0);
    assert_int_equal(pclk_strategy_load(PCLK_GPU_API_GL, &hardware), PCLK_STRATEGY_AUTO);
}

static void a_corrupt_entry_is_ignored(void **)
{
    enter_scratch_directory();
    assert_int_equal(pclk_strategy_store(PCLK_GPU_API_GL, &software, PCLK_STRATEGY_PLAIN), 0);
    char *path;
    assert_int_equal(run_shell(&path, "printf %%s passclock/*"), 0);
    char *entry = read_whole_file(path);
    const size_t size = strlen(entry);
    for (size_t i = 0; i < size; i++) {
        write_whole_file(path, entry, i);
        assert_int_equal(choose_strategy(PCLK_GPU_API_GL, software, 0), PCLK_STRATEGY_FLUSH);
        entry[i] ^= 1;
        write_whole_file(path, entry, size);
        entry[i] ^= 1;
        assert_int_equal(choose_strategy(PCLK_GPU_API_GL, software, 0), PCLK_STRATEGY_FLUSH);
        assert_false(chosen_device.strategy_validated);
    }
    write_whole_file(path, entry, size);
    assert_int_equal(choose_strategy(PCLK_GPU_API_GL, software, 0), PCLK_STRATEGY_PLAIN);
    free(entry);
    free(path);
}

static void an_unusable_cache_is_an_error_only_to_store(void **)
{
    enter_scratch_directory();
    write_whole_file("passclock", "", 0);
    assert_int_not_equal(pclk_strategy_store(PCLK_GPU_API_GL, &software, PCLK_STRATEGY_PLAIN), 0);
    assert_int_equal(choose_strategy(PCLK_GPU_API_GL, software, 0), PCLK_STRATEGY_FLUSH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_software_drivers_default_to_a_workaround),
        cmocka_unit_test(an_unsupported_strategy_is_rejected),
        cmocka_unit_test(an_entry_applies_to_one_api_driver_and_version),
        cmocka_unit_test(a_corrupt_entry_is_ignored),
        cmocka_unit_test(an_unusable_cache_is_an_error_only_to_store),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
