#include "inject/labels.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <string.h>

static const char *normalize_label(const char *text)
{
    static char out[INJECT_LABEL_SIZE];
    return inject_normalize_label(text, SIZE_MAX, out);
}

static void a_frame_counter_is_masked_from_the_start(void **)
{
    assert_string_equal(normalize_label("Frame 0"), "Frame #");
    assert_string_equal(normalize_label("frame_1234 (left eye)"), "frame_# (left eye)");
    assert_string_equal(normalize_label("Framebuffer 2"), "Framebuffer 2");
}

static void numbers_are_masked_beyond_the_variant_limit(void **)
{
    for (int round = 0; round < 2; round++) {
        for (int number = 0; number < 1000; number++) {
            char label[32];
            snprintf(label, sizeof label, "cascade %d of 4", number);
            assert_string_equal(normalize_label(label),
                                number < INJECT_MAX_LABEL_VARIANTS ? label : "cascade # of #");
        }
    }
}

static void a_long_label_is_truncated_at_a_character_boundary(void **)
{
    char label[301] = "";
    for (size_t i = 0; i < 100; i++)
        memcpy(label + 3 * i, "\xe5\xbd\xb1", 4);
    assert_int_equal(strlen(normalize_label(label)), (INJECT_LABEL_SIZE - 1) / 3 * 3);

    char out[INJECT_LABEL_SIZE];
    assert_string_equal(inject_normalize_label("shadows", 6, out), "shadow");
}

static void numbers_are_masked_once_the_pattern_table_is_full(void **)
{
    char label[] = "aaa 1";
    for (int i = 0; i < 1000; i++) {
        memcpy(label,
               (char[]){(char)('a' + i % 10), (char)('a' + i / 10 % 10), (char)('a' + i / 100)}, 3);
        normalize_label(label);
    }
    assert_string_equal(normalize_label("aaa 1"), "aaa 1");
    assert_string_equal(normalize_label("jjj 1"), "jjj #");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_counter_is_masked_from_the_start),
        cmocka_unit_test(numbers_are_masked_beyond_the_variant_limit),
        cmocka_unit_test(a_long_label_is_truncated_at_a_character_boundary),
        cmocka_unit_test(numbers_are_masked_once_the_pattern_table_is_full),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
