/* Seeded property tests of the containers, each against a plain array as the reference. */
#include "os/os.h"
#include "tests/support/support.h"
#include "util/array.h"
#include "util/hash_map.h"
#include "util/name_cache.h"

#include <pthread.h>

constexpr int KEY_COUNT = 300;
constexpr int STEP_COUNT = 50'000;
constexpr int THREAD_COUNT = 4;

static void test_array_matches_reference(void **)
{
    static int expected[STEP_COUNT];
    size_t expected_count = 0;
    PCLK_ARRAY(int) array = {};
    uint64_t seed = 1;
    for (int step = 0; step < STEP_COUNT; step++) {
        const size_t extra_count = random_below(&seed, 100);
        if (extra_count % 10 == 0) {
            assert_true(pclk_array_reserve(&array, extra_count));
            assert_true(array.capacity >= array.count + extra_count);
        } else {
            assert_true(pclk_array_append(&array, step));
            expected[expected_count++] = step;
        }
    }
    volatile size_t overflowing_count = SIZE_MAX / 2;
    assert_false(pclk_array_reserve(&array, overflowing_count));
    assert_int_equal(array.count, expected_count);
    assert_memory_equal(array.items, expected, expected_count * sizeof *expected);
    free(array.items);
}

static void test_map_matches_reference(void **)
{
    int entry_counts[KEY_COUNT] = {};
    size_t total_count = 0;
    pclk_hash_map map = {};
    uint64_t seed = 2;
    for (int step = 0; step < STEP_COUNT; step++) {
        const uint32_t number = random_below(&seed, KEY_COUNT);
        const pclk_hash_key key = {.id = (uint64_t)(number / 2) * 4096, .kind = number % 2};
        int *entry_count = &entry_counts[number];
        const int *expected = *entry_count ? entry_count : nullptr;
        assert_ptr_equal(pclk_hash_map_find(&map, key), expected);
        if (random_below(&seed, 5) < 2) {
            assert_true(pclk_hash_map_insert(&map, key, entry_count));
            ++*entry_count;
            total_count++;
        } else {
            assert_ptr_equal(pclk_hash_map_remove(&map, key), expected);
            *entry_count -= expected != nullptr;
            total_count -= expected != nullptr;
        }
        assert_int_equal(map.count, total_count);
    }
    free(map.entries);
}

static bool is_equal_id(const void *query, uint16_t id)
{
    return *(const uint16_t *)query == id;
}

/* There are more keys than slots, so the index is sometimes full. */
static void test_index_matches_reference(void **)
{
    _Atomic uint16_t slots[128] = {};
    bool is_present[KEY_COUNT + 1] = {};
    size_t count = 0, rejected_count = 0;
    pclk_hash_index index;
    pclk_hash_index_init(&index, slots, PCLK_LENGTH(slots));
    uint64_t seed = 3;
    for (int step = 0; step < STEP_COUNT; step++) {
        const uint16_t id = (uint16_t)(1 + random_below(&seed, KEY_COUNT));
        const uint64_t hash = pclk_hash_combine(0, id / 3);
        assert_int_equal(pclk_hash_index_find(&index, hash, is_equal_id, &id),
                         is_present[id] ? id : 0);
        if (random_below(&seed, 5) < 3) {
            pclk_hash_index_remove(&index, hash, id);
            count -= is_present[id];
            is_present[id] = false;
        } else if (!is_present[id]) {
            is_present[id] = count < PCLK_LENGTH(slots);
            assert_int_equal(pclk_hash_index_insert(&index, hash, id, nullptr, nullptr),
                             is_present[id] ? id : 0);
            count += is_present[id];
            rejected_count += !is_present[id];
        }
    }
    assert_true(rejected_count > 0);
}

typedef struct inserter {
    pclk_hash_index *index;
    int first_id;
    uint16_t results[KEY_COUNT];
} inserter;

static bool has_key(const void *query, uint16_t id)
{
    return (id - 1) % KEY_COUNT == *(const int *)query;
}

static void *insert_all_keys(void *argument)
{
    inserter *self = argument;
    for (int key = 0; key < KEY_COUNT; key++)
        self->results[key] =
            pclk_hash_index_insert(self->index, pclk_hash_combine(0, (uint64_t)key),
                                   (uint16_t)(self->first_id + key), has_key, &key);
    return nullptr;
}

static void test_concurrent_insertions_agree_on_one_id(void **)
{
    _Atomic uint16_t slots[512] = {};
    pclk_hash_index index;
    pclk_hash_index_init(&index, slots, PCLK_LENGTH(slots));
    inserter inserters[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    for (int i = 0; i < THREAD_COUNT; i++) {
        inserters[i] = (inserter){.index = &index, .first_id = 1 + i * KEY_COUNT};
        assert_int_equal(pthread_create(&threads[i], nullptr, insert_all_keys, &inserters[i]), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], nullptr);
    for (int key = 0; key < KEY_COUNT; key++) {
        const uint16_t id =
            pclk_hash_index_find(&index, pclk_hash_combine(0, (uint64_t)key), has_key, &key);
        assert_int_not_equal(id, 0);
        for (int i = 0; i < THREAD_COUNT; i++)
            assert_int_equal(inserters[i].results[key], id);
    }
}

static void test_cache_returns_the_latest_id_or_misses(void **)
{
    static pclk_name_cache cache;
    uint16_t expected[KEY_COUNT] = {};
    int miss_count = 0;
    uint64_t seed = 4;
    for (int step = 0; step < STEP_COUNT; step++) {
        if (step % 10'000 == 0) {
            pclk_name_cache_invalidate(&cache);
            memset(expected, 0, sizeof expected);
        }
        const uint32_t number = random_below(&seed, KEY_COUNT);
        const uint64_t key = pclk_name_cache_make_key(&cache, (uint64_t)number * 64);
        const uint16_t id = pclk_name_cache_find(&cache, key);
        assert_true(id == 0 || id == expected[number]);
        miss_count += id == 0;
        if (id == 0 || random_below(&seed, 100) == 0) {
            expected[number] = (uint16_t)(1 + random_below(&seed, UINT16_MAX));
            pclk_name_cache_insert(&cache, key, expected[number]);
        }
    }
    assert_true(miss_count < STEP_COUNT / 20);
}

/* Handles are heap addresses, which have a regular stride. */
static void test_cache_retains_150_keys_at_any_stride(void **)
{
    static pclk_name_cache cache;
    static const uint64_t strides[] = {1, 48, 64, 208, 4096, 65536};
    for (size_t i = 0; i < PCLK_LENGTH(strides); i++) {
        pclk_name_cache_invalidate(&cache);
        for (uint16_t id = 1; id <= 150; id++)
            pclk_name_cache_insert(
                &cache, pclk_name_cache_make_key(&cache, 0x55d0'0000'0000 + id * strides[i]), id);
        for (uint16_t id = 1; id <= 150; id++)
            assert_int_equal(
                pclk_name_cache_find(
                    &cache, pclk_name_cache_make_key(&cache, 0x55d0'0000'0000 + id * strides[i])),
                id);
    }
}

static void test_overfull_cache_never_returns_a_wrong_id(void **)
{
    static pclk_name_cache cache;
    int hit_count = 0;
    for (uint16_t id = 1; id <= 20'000; id++)
        pclk_name_cache_insert(&cache, pclk_name_cache_make_key(&cache, id), id);
    for (uint16_t id = 1; id <= 20'000; id++) {
        const uint16_t found = pclk_name_cache_find(&cache, pclk_name_cache_make_key(&cache, id));
        assert_true(found == 0 || found == id);
        hit_count += found != 0;
    }
    assert_int_equal(hit_count, PCLK_NAME_CACHE_WAYS << PCLK_NAME_CACHE_SET_BITS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_array_matches_reference),
        cmocka_unit_test(test_map_matches_reference),
        cmocka_unit_test(test_index_matches_reference),
        cmocka_unit_test(test_concurrent_insertions_agree_on_one_id),
        cmocka_unit_test(test_cache_returns_the_latest_id_or_misses),
        cmocka_unit_test(test_cache_retains_150_keys_at_any_stride),
        cmocka_unit_test(test_overfull_cache_never_returns_a_wrong_id),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
