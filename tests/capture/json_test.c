#include "export/json.h"
#include "tests/capture/capture_support.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static pclk_text text;

static pclk_json *reset_writer(void)
{
    static pclk_json json;
    pclk_text_clear(&text);
    json = (pclk_json){.text = &text};
    return &json;
}

#define assert_written(write, value, expected)     \
    do {                                           \
        write(reset_writer(), nullptr, value);     \
        assert_string_equal(text.bytes, expected); \
    } while (0)

static void commas_go_between_values(void **)
{
    pclk_json *json = reset_writer();
    pclk_json_begin_object(json, nullptr);
    pclk_json_begin_array(json, "a");
    pclk_json_begin_object(json, nullptr);
    pclk_json_end_object(json);
    pclk_json_bool(json, nullptr, false);
    pclk_json_string(json, nullptr, nullptr);
    pclk_json_end_array(json);
    pclk_json_fixed(json, "b\"", -1500, 6);
    pclk_json_end_object(json);
    pclk_json_end_line(json);
    pclk_json_uint(json, nullptr, UINT64_MAX);
    assert_string_equal(text.bytes,
                        "{\"a\":[{},false,null],\"b\\\"\":-0.0015}\n18446744073709551615");
}

static void numbers_are_json(void **)
{
    assert_written(pclk_json_number, 0.0, "0");
    assert_written(pclk_json_number, -1e-9, "0");
    assert_written(pclk_json_number, 100, "100");
    assert_written(pclk_json_number, 50.0 / 3, "16.666667");
    assert_written(pclk_json_number, 123456789012345.0, "123456789012345");
    assert_written(pclk_json_number, 1e30, "1e+30");
    assert_written(pclk_json_number, NAN, "null");
    assert_written(pclk_json_number, -INFINITY, "null");
    assert_written(pclk_json_int, INT64_MIN, "-9223372036854775808");
}

static void integers_match_printf(void **)
{
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        const int64_t value = i < 1100 ? i : (int64_t)ldexp(random_unit(&seed) - 0.5, i % 64);
        char expected[32];
        snprintf(expected, sizeof expected, "%" PRId64, value);
        assert_written(pclk_json_int, value, expected);
    }
}

static void any_text_is_safe_in_a_terminal_and_a_script(void **)
{
    assert_written(pclk_json_string, "</script>", "\"\\u003c/script>\"");
    assert_written(pclk_json_string, "\x1b[2J\n\x7f\xc2\x9b",
                   "\"\\u001b[2J\\u000a\\u007f\\u009b\"");
    assert_written(pclk_json_string, "影 é\xe2\x80\xa8", "\"影 é\\u2028\"");
    assert_written(pclk_json_string, "\xff\xe5\xbd", "\"\\\\xff\\\\xe5\\\\xbd\"");
    assert_written(pclk_json_string, "C:\\x1b\\xff", "\"C:\\\\x1b\\\\x5cxff\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commas_go_between_values),
        cmocka_unit_test(numbers_are_json),
        cmocka_unit_test(integers_match_printf),
        cmocka_unit_test(any_text_is_safe_in_a_terminal_and_a_script),
    };
    const int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    pclk_text_free(&text);
    return failures;
}
