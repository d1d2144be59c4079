/* Maps handles to command lists, counts their references, and reclaims the lists that the game
 * freed without telling the tracker. */
#include "gpu/tracker_state.h"

/* In access_state, whose other bits count the accesses in progress. */
constexpr uint32_t RECLAIMING_BIT = UINT32_C(1) << 31;
/* A list that was used more recently than this may still be about to be submitted. */
constexpr uint64_t MIN_IDLE_FRAMES = 8;

typedef struct list_query {
    const pclk_gpu_list *lists;
    uintptr_t key;
} list_query;

static bool matches_handle(const void *argument, uint16_t id)
{
    const list_query *query = argument;
    return atomic_load_explicit(&query->lists[id - 1].key, memory_order_relaxed) == query->key;
}

pclk_gpu_list *pclk_gpu_find_list(pclk_gpu_tracker *tracker, const void *handle)
{
    const list_query query = {tracker->lists, (uintptr_t)handle};
    const uint16_t id = pclk_hash_index_find(&tracker->table, pclk_hash_combine(0, query.key),
                                             matches_handle, &query);
    return id && handle ? &tracker->lists[id - 1] : nullptr;
}

pclk_gpu_list *pclk_gpu_lock_list(pclk_gpu_tracker *tracker, const void *handle)
{
    pclk_gpu_list *list = tracker ? pclk_gpu_find_list(tracker, handle) : nullptr;
    uintptr_t key = (uintptr_t)handle;
    if (list && !tracker->is_complete &&
        !atomic_compare_exchange_strong(&list->key, &key, PCLK_GPU_LOCKED_KEY))
        return nullptr;
    return list;
}

static uint64_t update_latest_serial(pclk_gpu_tracker *tracker)
{
    const uint64_t open_serial = pclk_gpu_get_open_frame(tracker->timer);
    const uint64_t latest_serial = tracker->latest_serial;
    if (open_serial > latest_serial)
        atomic_store_explicit(&tracker->latest_serial, open_serial, memory_order_relaxed);
    return PCLK_MAX(open_serial, latest_serial);
}

void pclk_gpu_mark_list_used(pclk_gpu_tracker *tracker, pclk_gpu_list *list)
{
    const uint64_t serial = update_latest_serial(tracker);
    if (serial > list->last_use_serial)
        atomic_store_explicit(&list->last_use_serial, serial, memory_order_relaxed);
}

pclk_gpu_list *pclk_gpu_create_list(pclk_gpu_tracker *tracker)
{
    const uint16_t index = pclk_gpu_take_or_reclaim(tracker, &tracker->free_lists);
    if (index == PCLK_GPU_NO_INDEX)
        return nullptr;
    pclk_gpu_list *list = &tracker->lists[index];
    constexpr size_t SHARED_BYTES = offsetof(pclk_gpu_list, handle);
    memset((char *)list + SHARED_BYTES, 0, sizeof *list - SHARED_BYTES);
    atomic_store_explicit(&list->last_use_serial, 0, memory_order_relaxed);
    list->index = index;
    list->first_page = list->last_page = list->last_chunk = PCLK_GPU_NO_INDEX;
    list->statistics_query = PCLK_GPU_NO_QUERY;
    list->view_count = 1;
    return list;
}

void pclk_gpu_insert_list(pclk_gpu_tracker *tracker, pclk_gpu_list *list)
{
    /* This cannot fail, because the table has more slots than there are lists. */
    pclk_hash_index_insert(&tracker->table, pclk_hash_combine(0, (uintptr_t)list->handle),
                           (uint16_t)(list->index + 1), nullptr, nullptr);
    list->reference_count++;
    pclk_gpu_mark_list_used(tracker, list);
    pclk_gpu_unlock_list(list);
}

void pclk_gpu_release_list(pclk_gpu_tracker *tracker, pclk_gpu_list *list)
{
    if (--list->reference_count > 0)
        return;
    for (uint16_t index = list->first_page, next; index != PCLK_GPU_NO_INDEX; index = next) {
        const pclk_gpu_marker_page *page = &tracker->pages[index];
        for (uint32_t i = 0; list->has_secondaries && i < page->count; i++) {
            if (page->markers[i].type == PCLK_GPU_MARKER_EXECUTE)
                pclk_gpu_release_list(tracker, &tracker->lists[page->markers[i].secondary_index]);
        }
        next = page->next;
        pclk_pool_release(&tracker->free_pages, index);
    }
    /* Newest first, so that they are allocated again in ascending order and their copies merge. */
    for (uint16_t chunk = list->last_chunk, previous; chunk != PCLK_GPU_NO_INDEX;
         chunk = previous) {
        previous = tracker->previous_chunks[chunk];
        pclk_pool_release(list->is_refill ? &tracker->reset_chunks : &tracker->free_chunks, chunk);
    }
    list->generation++;
    pclk_pool_release(&tracker->free_lists, list->index);
}

/* Does nothing if another thread has locked or removed the list since `key` was read. */
static void remove_list(pclk_gpu_tracker *tracker, pclk_gpu_list *list, uintptr_t key)
{
    if (!atomic_compare_exchange_strong(&list->key, &key, 0))
        return;
    pclk_hash_index_remove(&tracker->table, pclk_hash_combine(0, key), (uint16_t)(list->index + 1));
    pclk_gpu_release_list(tracker, list);
}

void pclk_gpu_list_remove(pclk_gpu_tracker *tracker, const void *handle)
{
    pclk_gpu_list *list = tracker ? pclk_gpu_find_list(tracker, handle) : nullptr;
    if (list)
        remove_list(tracker, list, (uintptr_t)handle);
}

/* --- Reclaiming --- */

static void wait_for_reclaim(const pclk_gpu_tracker *tracker)
{
    while (tracker->access_state & RECLAIMING_BIT)
        pclk_os_sleep_ns(PCLK_GPU_LOCK_POLL_NS);
}

void pclk_gpu_begin_list_access(pclk_gpu_tracker *tracker)
{
    if (!tracker->is_complete && (tracker->access_state++ & RECLAIMING_BIT))
        wait_for_reclaim(tracker);
}

void pclk_gpu_end_list_access(pclk_gpu_tracker *tracker)
{
    if (!tracker->is_complete)
        tracker->access_state--;
}

/* Returns 0 unless only the table references `list`. */
static uint64_t count_idle_frames(const pclk_gpu_list *list, uint64_t serial)
{
    const uint64_t last_use_serial = list->last_use_serial;
    const bool is_idle =
        list->key > PCLK_GPU_LOCKED_KEY && list->reference_count == 1 && last_use_serial < serial;
    return is_idle ? serial - last_use_serial : 0;
}

/* A freed list is indistinguishable from an idle one, so the newer half of the age range stays. */
static void remove_idle_lists(pclk_gpu_tracker *tracker, uint64_t serial)
{
    const uint32_t list_count = tracker->free_lists.high_water_mark;
    uint64_t min_idle_frames = MIN_IDLE_FRAMES;
    for (uint32_t i = 0; i < list_count; i++) {
        const uint64_t half_age = count_idle_frames(&tracker->lists[i], serial) / 2;
        min_idle_frames = PCLK_MAX(min_idle_frames, half_age);
    }
    for (uint32_t i = 0; i < list_count; i++) {
        pclk_gpu_list *list = &tracker->lists[i];
        const uintptr_t key = list->key;
        if (key > PCLK_GPU_LOCKED_KEY && count_idle_frames(list, serial) >= min_idle_frames)
            remove_list(tracker, list, key);
    }
}

uint16_t pclk_gpu_take_or_reclaim(pclk_gpu_tracker *tracker, pclk_pool *pool)
{
    const uint16_t index = pclk_pool_acquire(pool);
    if (index != PCLK_GPU_NO_INDEX || tracker->is_complete)
        return index;
    uint32_t idle_state = 0;
    if (atomic_compare_exchange_strong(&tracker->access_state, &idle_state, RECLAIMING_BIT)) {
        const uint64_t serial = update_latest_serial(tracker);
        if (serial != tracker->last_reclaim_serial)
            remove_idle_lists(tracker, serial);
        tracker->last_reclaim_serial = serial;
        tracker->access_state -= RECLAIMING_BIT;
    }
    wait_for_reclaim(tracker);
    return pclk_pool_acquire(pool);
}
