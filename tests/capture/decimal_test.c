#include "export/json.h"
#include "tests/capture/capture_support.h"

#include <inttypes.h>
#include <stdio.h>

static void assert_text_and_free(pclk_text *text, const char *expected)
{
    assert_string_equal(text->bytes, expected);
    pclk_text_free(text);
}

static uint64_t make_random_bits(uint64_t *seed)
{
    return (uint64_t)random_below(seed, UINT32_MAX) << 32 | random_below(seed, UINT32_MAX);
}

static void assert_unsigned_matches_printf(uint64_t value)
{
    char expected[32];
    snprintf(expected, sizeof expected, "%" PRIu64, value);
    pclk_text text = {};
    pclk_json_uint(&(pclk_json){.text = &text}, nullptr, value);
    assert_text_and_free(&text, expected);
}

static void unsigned_integers_match_printf(void **)
{
    uint64_t seed = 3;
    for (uint64_t multiplier = 1; multiplier <= UINT64_C(1'000'000'000'000); multiplier *= 10'000) {
        for (uint64_t digits = 0; digits <= 9999; digits++) {
            assert_unsigned_matches_printf(digits * multiplier);
            assert_unsigned_matches_printf(digits * multiplier + multiplier - 1);
            assert_unsigned_matches_printf(make_random_bits(&seed) >> digits % 64);
        }
    }
    assert_unsigned_matches_printf(UINT64_MAX);
}

static void assert_fixed_matches_printf(int64_t value, unsigned decimals)
{
    const uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    uint64_t scale = 1;
    for (unsigned i = 0; i < decimals; i++)
        scale *= 10;
    char expected[64];
    int length =
        snprintf(expected, sizeof expected, "%s%" PRIu64 ".%0*" PRIu64, value < 0 ? "-" : "",
                 magnitude / scale, (int)decimals, magnitude % scale);
    while (expected[length - 1] == '0')
        length--;
    expected[length - (expected[length - 1] == '.')] = '\0';
    pclk_text text = {};
    pclk_json_fixed(&(pclk_json){.text = &text}, nullptr, value, decimals);
    assert_text_and_free(&text, expected);
}

static void decimals_of_every_length_agree_with_printf(void **)
{
    uint64_t seed = 5;
    for (unsigned decimals = 0; decimals <= 18; decimals++) {
        assert_fixed_matches_printf(INT64_MIN, decimals);
        assert_fixed_matches_printf(INT64_MAX, decimals);
        for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10) {
            assert_fixed_matches_printf(power - 1, decimals);
            assert_fixed_matches_printf(-power, decimals);
        }
        for (int i = 0; i < 2000; i++) {
            const int64_t magnitude = (int64_t)(make_random_bits(&seed) >> (1 + i % 63));
            assert_fixed_matches_printf(i % 2 ? magnitude : -magnitude, decimals);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsigned_integers_match_printf),
        cmocka_unit_test(decimals_of_every_length_agree_with_printf),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
