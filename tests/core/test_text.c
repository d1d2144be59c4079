/* Text for terminals, and name patterns. */
#include "tests/core/fixture.h"

#include "api/instance.h"
#include "export/row_order.h"
#include "export/summary_text.h"
#include "export/user_text.h"
#include "session/snapshot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#ifndef _WIN32
#include <fnmatch.h>
#endif

static void control_characters_are_escaped(void **)
{
    static const char *const cases[][2] = {
        {"größe 日本", "größe 日本"},
        {"\033[31m\a\r", "\\x1b[31m\\x07\\x0d"},
        {"\xc2\x9b", "\\xc2\\x9b"}, /* the one-character escape sequence */
        {"\xff\xc0\xaf\xe2\x82", "\\xff\\xc0\\xaf\\xe2\\x82"}, /* invalid, overlong, truncated */
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pclk_text text = {};
        pclk_text_add_escaped(&text, cases[i][0], 0);
        assert_string_equal(text.bytes, cases[i][1]);
        pclk_text_free(&text);
    }
}

static void a_cell_is_never_a_formula_or_two_cells(void **)
{
    static const char *const cases[][2] = {
        {"boss fight", "boss fight"},
        {"=1+1", "'=1+1"},
        {" +1", "' +1"},
        {"-1", "'-1"},
        {"@SUM(1)", "'@SUM(1)"},
        {"a=1", "a=1"},
        {"\t=1", "\\x09=1"},
        {"a,=1", "\"a,=1\""},
        {"\"=1\"", "\"'\"\"=1\"\"\""},
        {"\"a", "\"\"\"a\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        pclk_text text = {};
        pclk_text_add_cell(&text, cases[i][0], PCLK_QUOTE_IF_NEEDED);
        assert_string_equal(text.bytes, cases[i][1]);
        pclk_text_free(&text);
    }
}

static void assert_file_contains(const char *path, const char *expected)
{
    char *text = read_whole_file(path);
    assert_contains(text, expected);
    free(text);
}

static void the_dump_and_the_logs_escape_formulas(void **)
{
    assert_command("log frames frames.log; log events events.log");
    pclk_frame_begin();
    pclk_tag("=1+1");
    run_phase(pclk_phase_register("a,=2"), 1, 0);
    run_scope("@3", 1);
    pclk_note("+4");
    pclk_event("-5");
    assert_command("stop; dump dump.txt");
    pclk_tag(nullptr);
    pclk_shutdown();
    assert_file_contains("dump.txt", "\t\"phase:a,=2\"\n0\t0.000000\t'=1+1\t");
    assert_file_contains("frames.log", "| tag: '=1+1 |");
    assert_file_contains("frames.log", "| scopes: '@3 1.000 | notes: '+4\n");
    assert_file_contains("events.log", ": '-5\n");
}

#ifndef _WIN32
static void make_random_string(uint64_t *seed, const char *alphabet, char string[8])
{
    const uint32_t length = random_below(seed, 8);
    for (uint32_t i = 0; i < length; i++)
        string[i] = alphabet[random_below(seed, (uint32_t)strlen(alphabet))];
    string[length] = '\0';
}

static void patterns_match_as_fnmatch_does(void **)
{
    uint64_t seed = 11;
    for (int i = 0; i < 100000; i++) {
        char pattern[8], string[8];
        make_random_string(&seed, "ab/**?", pattern);
        make_random_string(&seed, "ab/", string);
        assert_int_equal(pclk_pattern_matches(pattern, string), fnmatch(pattern, string, 0) == 0);
    }
}
#endif

static void tables_fit_the_requested_width(void **)
{
    for (int i = 0; i < 20; i++) {
        pclk_frame_begin();
        run_phase(PCLK_PHASE_SCENE, 3, 0);
        run_scope("a scope with quite a long name, as some have", 1234.5);
        PCLK_COUNT("triangles", 123456789012);
    }
    assert_command("stop");
    pclk_summary *summary = pclk_session_summarise(&pclk_default_session, &(pclk_snapshot_desc){});
    for (uint32_t columns = 60; columns <= 200; columns += 10) {
        pclk_text text = {};
        pclk_write_group_tables(&text, summary->all,
                                &(pclk_text_style){.columns = columns, .unicode = true});
        assert_contains(text.bytes, "1234.500");
        assert_contains(text.bytes, "2469135780240");
        for (char *line = strtok(text.bytes, "\n"); line; line = strtok(nullptr, "\n"))
            assert_in_range(pclk_get_escaped_width(line), 0, columns);
        pclk_text_free(&text);
    }
    pclk_summary_destroy(summary);
}

static void sorting_keeps_children_under_their_parent(void **)
{
    const pclk_entry tree[] = {{.name = "a", .total = 3},
                               {.name = "b", .depth = 1, .total = 1},
                               {.name = "c", .depth = 1, .total = 2},
                               {.name = "d", .depth = 2, .total = 2},
                               {.name = "e", .total = NAN},
                               {.name = "f", .total = 9},
                               {.name = "g", .depth = 1, .total = 0.5}};
    pclk_entry sorted[7];
    assert_true(pclk_sort_rows(tree, 7, sorted));
    char order[8] = "";
    for (size_t i = 0; i < 7; i++)
        order[i] = sorted[i].name[0];
    assert_string_equal(order, "fgacdbe");
}

static void folding_keeps_the_largest_row_among_many_equal_ones(void **)
{
    pclk_entry rows[40];
    for (size_t i = 0; i < 40; i++)
        rows[i] = (pclk_entry){.total = i == 39 ? 2 : 1, .own_share = 0.01};
    pclk_entries entries = {rows, 40};
    const pclk_folded_rows folded = pclk_fold_rows(&entries, false);
    assert_int_equal(entries.count, PCLK_MAX_UNFOLDED_ROWS);
    assert_near(rows[PCLK_MAX_UNFOLDED_ROWS - 1].total, 2, 0);
    assert_int_equal(folded.count, 25);
    assert_near(folded.own_share, 0.25, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SESSION_TEST(control_characters_are_escaped),
        SESSION_TEST(a_cell_is_never_a_formula_or_two_cells),
        SESSION_TEST(the_dump_and_the_logs_escape_formulas),
#ifndef _WIN32
        SESSION_TEST(patterns_match_as_fnmatch_does),
#endif
        cmocka_unit_test(sorting_keeps_children_under_their_parent),
        cmocka_unit_test(folding_keeps_the_largest_row_among_many_equal_ones),
        SESSION_TEST(tables_fit_the_requested_width),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
