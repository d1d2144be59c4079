#include "tests/support/support.h"

#include "util/string_buffer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void check_near(double actual, double expected, double tolerance, const char *expression,
                const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not %.9g +- %g\n", expression, actual, expected, tolerance);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, bool is_expected, const char *file,
                    int line)
{
    if (text && (strstr(text, part) != nullptr) == is_expected)
        return;
    fprintf(stderr, "\"%s\" is %s:\n%.8000s\n", part, is_expected ? "not in" : "in",
            text ? text : "");
    _fail(file, line);
}

void skip_for_missing_dependency(const char *dependency)
{
    if (getenv("CI"))
        fail_msg("CI needs %s", dependency);
    print_message("skipped: needs %s\n", dependency);
    skip();
}

bool is_long_run(void)
{
    return getenv("PASSCLOCK_TEST_LONG") != nullptr;
}

static int64_t get_fake_now_ns(void *user)
{
    return ((fake_time *)user)->now_ns;
}

static int64_t get_fake_cpu_ns(void *user)
{
    return ((fake_time *)user)->cpu_ns;
}

pclk_time_source make_fake_time_source(fake_time *time)
{
    return (pclk_time_source){
        .now_ns = get_fake_now_ns, .thread_cpu_ns = get_fake_cpu_ns, .user = time};
}

void fake_work(fake_time *time, double ms)
{
    time->cpu_ns += llround(ms * 1e6);
    fake_sleep(time, ms);
}

void fake_sleep(fake_time *time, double ms)
{
    time->now_ns += llround(ms * 1e6);
}

double random_unit(uint64_t *seed)
{
    /* SplitMix64 */
    uint64_t mixed = *seed += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)((mixed ^ mixed >> 31) >> 11) * 0x1p-53;
}

uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)(random_unit(seed) * limit);
}

char *read_stream(FILE *stream)
{
    pclk_text text = {};
    char chunk[65536];
    size_t size;
    do {
        size = fread(chunk, 1, sizeof chunk, stream);
        pclk_text_append(&text, chunk, size);
    } while (size == sizeof chunk);
    assert_false(text.failed);
    return text.bytes;
}

char *read_whole_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        fail_msg("cannot read %s", path);
        abort();
    }
    char *bytes = read_stream(file);
    fclose(file);
    return bytes;
}

void write_whole_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file) {
        fail_msg("cannot write %s", path);
        abort();
    }
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

const char *assert_command(const char *commands)
{
    static char reply[1 << 18];
    if (pclk_command(commands, reply, sizeof reply) != PCLK_OK)
        fail_msg("'%s' failed: %s", commands, reply);
    return reply;
}
