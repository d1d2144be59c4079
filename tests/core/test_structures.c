/* Tests the queue, packed spans, the node table and histograms against reference implementations.
 */
#include "tests/support/support.h"

#include "analysis/series.h"
#include "cpu/span_pack.h"
#include "util/queue.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void the_queue_returns_messages_whole_and_in_order(void **)
{
    pclk_queue queue;
    assert_true(pclk_queue_init(&queue, 16384));
    uint64_t action_seed = 7, written_sizes = 9, read_sizes = 9;
    unsigned written = 0, read = 0;
    for (int step = 0; step < 100000; step++) {
        if (step / 1000 % 2)
            pclk_queue_rewind(&queue);
        if (random_below(&action_seed, 2)) {
            uint64_t sizes = written_sizes;
            const size_t size = 1 + random_below(&sizes, 2030);
            void *message = pclk_queue_reserve(&queue, size);
            assert_true(message || written != read);
            if (!message)
                continue;
            memset(message, (int)(written++ % 256), size);
            pclk_queue_publish(&queue);
            written_sizes = sizes;
        } else if (read < written) {
            const unsigned char *message = pclk_queue_peek(&queue);
            const size_t size = 1 + random_below(&read_sizes, 2030);
            assert_int_equal(message[0], read % 256);
            assert_int_equal(message[size - 1], read++ % 256);
            pclk_queue_pop(&queue);
        } else {
            assert_null(pclk_queue_peek(&queue));
        }
    }
    assert_true(read > 10000);
    pclk_queue_free(&queue);
}

static void a_short_queue_that_is_rewound_stays_near_its_start(void **)
{
    pclk_queue queue;
    assert_true(pclk_queue_init(&queue, 1 << 20));
    for (unsigned i = 0; i < 10000; i++) {
        char *message = pclk_queue_reserve(&queue, 500);
        assert_in_range(message - queue.bytes, 0, 8192);
        memcpy(message, &i, sizeof i);
        pclk_queue_publish(&queue);
        if (i >= 3) {
            assert_int_equal(*(unsigned *)pclk_queue_peek(&queue), i - 3);
            pclk_queue_pop(&queue);
        }
        pclk_queue_rewind(&queue);
    }
    pclk_queue_free(&queue);
}

static int64_t make_random_time(uint64_t *seed)
{
    const uint64_t bits = (uint64_t)(random_unit(seed) * 0x1p53) << 11 | random_below(seed, 2048);
    const uint64_t size = bits >> random_below(seed, 64);
    return (int64_t)(random_below(seed, 2) ? size : ~size);
}

static void packed_spans_round_trip(void **)
{
    static uint8_t bytes[30000];
    static pclk_span expected[sizeof bytes / 3], actual[sizeof bytes / 3];
    pclk_span_pack pack = {.bytes = bytes, .capacity = sizeof bytes};
    uint64_t seed = 5;
    pclk_span span = {};
    do {
        span.begin_ns = make_random_time(&seed);
        span.end_ns = make_random_time(&seed);
        span.node = (pclk_node_id)random_below(&seed, PCLK_MAX_NODES);
        span.track_id =
            random_below(&seed, 2) ? span.track_id : (uint16_t)random_below(&seed, 65536);
        span.payload = (pclk_node_id)(random_below(&seed, 2) * random_below(&seed, PCLK_MAX_NODES));
        expected[pack.count] = span;
    } while (pclk_span_pack_add(&pack, &span));
    assert_in_range(pack.size, sizeof bytes - 29, sizeof bytes);

    pclk_span_pack_unpack(&pack, actual);
    for (uint32_t i = 0; i < pack.count; i++) {
        assert_int_equal(actual[i].begin_ns, expected[i].begin_ns);
        assert_int_equal(actual[i].end_ns, expected[i].end_ns);
        assert_int_equal(actual[i].node, expected[i].node);
        assert_int_equal(actual[i].track_id, expected[i].track_id);
        assert_int_equal(actual[i].payload, expected[i].payload);
    }
}

constexpr int THREAD_COUNT = 4;
constexpr int NAME_COUNT = 2000;

typedef struct thread_state {
    pclk_nodes *nodes;
    pclk_node_id actual[NAME_COUNT];
} thread_state;

static void *add_all_names(void *argument)
{
    thread_state *self = argument;
    for (int i = 0; i < NAME_COUNT; i++) {
        char path[32];
        snprintf(path, sizeof path, "group %d/item %d", i % 10, i);
        self->actual[i] = pclk_node_intern_path(self->nodes, PCLK_NODE_COUNTER, path);
    }
    return nullptr;
}

static void threads_that_add_the_same_names_get_the_same_nodes(void **)
{
    static thread_state states[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    pclk_nodes *nodes = pclk_nodes_create(nullptr);
    for (int i = 0; i < THREAD_COUNT; i++) {
        states[i].nodes = nodes;
        pthread_create(&threads[i], nullptr, add_all_names, &states[i]);
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], nullptr);
    for (int i = 1; i < THREAD_COUNT; i++)
        assert_memory_equal(states[i].actual, states[0].actual, sizeof states[0].actual);

    for (size_t size = 1; size < 24; size++) {
        char path[24], expected[24];
        assert_int_equal(pclk_node_format_path(nodes, states[0].actual[1234], path, size), 17);
        snprintf(expected, size, "%s", "group 4/item 1234");
        assert_string_equal(path, expected);
    }
    pclk_nodes_destroy(nodes);
}

static void a_histogram_holds_every_value_in_its_bin(void **)
{
    uint64_t seed = 3;
    pclk_column column = {};
    double values[5000];
    for (size_t i = 0; i < 5000; i++) {
        values[i] = i % 500 ? 10 + 6 * random_unit(&seed) : 300;
        assert_true(pclk_column_add(&column, values[i]));
    }
    pclk_series series;
    pclk_column_summarise(&column, 1, &series);
    assert_near(series.bin_width, 0.5, 0);
    for (int bin = 0; bin < PCLK_HISTOGRAM_BINS; bin++) {
        uint32_t expected = 0;
        for (size_t i = 0; i < 5000; i++)
            expected += values[i] >= bin * 0.5 &&
                        (values[i] < (bin + 1) * 0.5 || bin == PCLK_HISTOGRAM_BINS - 1);
        assert_int_equal(series.bins[bin], expected);
    }
    pclk_column_free(&column);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_queue_returns_messages_whole_and_in_order),
        cmocka_unit_test(a_short_queue_that_is_rewound_stays_near_its_start),
        cmocka_unit_test(packed_spans_round_trip),
        cmocka_unit_test(threads_that_add_the_same_names_get_the_same_nodes),
        cmocka_unit_test(a_histogram_holds_every_value_in_its_bin),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
