#include "tests/compare/fixture.h"

#include "export/capture.h"

#include <stdlib.h>
#include <string.h>

const workload base = {
    .frames = 400,
    .noise = {.jitter = 0.02},
    .pacing = {.width = 1280, .height = 720, .present_mode = PCLK_PRESENT_IMMEDIATE},
    .costs = {{PCLK_NODE_PASS, "shadow", 4},
              {PCLK_NODE_PASS, "lighting", 6},
              {PCLK_NODE_SCOPE, "physics", 3}},
};

typedef struct capture_buffer {
    pclk_capture_writer *writer;
    pclk_text text;
} capture_buffer;

static void write_item(void *user, const pclk_item *item)
{
    capture_buffer *file = user;
    pclk_capture_write(file->writer, item, &file->text);
}

void write_capture(const char *path, const workload *parts, size_t count)
{
    uint64_t seed = (uint64_t)path[0] + 256 * (uint64_t)path[1];
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    capture_buffer file = {.writer = pclk_capture_writer_create(nodes)};
    write_item(&file, &(pclk_item){.kind = PCLK_ITEM_INFO, .info = &(pclk_info){.app = "game"}});
    pclk_frame last = {};
    for (size_t i = 0; i < count; i++)
        generate_frames(&parts[i], nodes, &seed, &last, write_item, &file);
    pclk_capture_write_end(file.writer, &file.text);
    write_whole_file(path, file.text.bytes, file.text.length);
    pclk_text_free(&file.text);
    pclk_capture_writer_destroy(file.writer);
    pclk_nodes_destroy(nodes);
}

void write_capture_pair(const workload *a, const workload *b)
{
    write_capture("a", a, 1);
    write_capture("b", b, 1);
}

char *output;
yajl_val json;

int run_compare(const char *arguments)
{
    free(output);
    yajl_tree_free(json);
    const int status = run_shell(&output, "\"$PASSCLOCK_CLI\" compare %s 2>&1", arguments);
    char *end = output;
    for (const char *next = output; *next; next++) {
        const bool is_line_break = *next == '\n';
        next += is_line_break ? strspn(next + 1, " ") : 0;
        *end++ = is_line_break ? ' ' : *next;
    }
    *end = '\0';
    json = yajl_tree_parse(output, nullptr, 0);
    return status;
}

yajl_val get_member(yajl_val object, const char *key)
{
    yajl_val value = yajl_tree_get(object, (const char *[]){key, nullptr}, yajl_t_any);
    if (!value)
        fail_msg("no %s in %s", key, output);
    return value;
}

double get_number(yajl_val object, const char *key)
{
    return get_member(object, key)->u.number.d;
}

const char *get_string(yajl_val object, const char *key)
{
    return get_member(object, key)->u.string;
}

yajl_val get_element(yajl_val object, const char *key, size_t index)
{
    assert_true(index < get_member(object, key)->u.array.len);
    return get_member(object, key)->u.array.values[index];
}
