#include "inject/activity.h"

#include "inject/activity_log.h"
#include "inject/inject.h"
#include "inject/stacks/client.h"
#include "model/nodes.h"
#include "os/os.h"

/* Consecutive calls of one kind share a record of at most this length, so that thousands of short
 * calls in a frame do not fill the log. */
constexpr int64_t MAX_SHARED_RECORD_NS = 4'000'000;
constexpr int READ_ATTEMPTS = 1000;

typedef struct log_record {
    /* A writer that finds it taken uses another record, so no game thread ever waits. */
    atomic_bool is_locked;
    _Atomic uint64_t object;
    uint32_t position;
    pclk_operation operation;
} log_record;

static log_record records[PCLK_MAX_OPERATIONS];
static _Atomic uint32_t record_count;
static struct {
    _Atomic uint64_t call_count, byte_count;
} totals[PCLK_OPERATION_KIND_COUNT];

/* Positions start at 1. */
static PCLK_THREAD_LOCAL uint32_t last_positions[PCLK_OPERATION_KIND_COUNT];
static PCLK_THREAD_LOCAL int64_t last_begin_ns, last_end_ns;

bool inject_activity_is_enabled(void)
{
    return inject_is_enabled() || inject_is_linked();
}

int64_t inject_activity_begin(void)
{
    return inject_activity_is_enabled() ? pclk_os_get_time_ns() : 0;
}

static bool try_lock(log_record *record)
{
    return !atomic_exchange_explicit(&record->is_locked, true, memory_order_acquire);
}

static void unlock(log_record *record)
{
    atomic_store_explicit(&record->is_locked, false, memory_order_release);
}

/* Returns the locked record for a call, or NULL. */
static log_record *acquire_record(pclk_operation_kind kind, int64_t begin_ns, int64_t end_ns)
{
    uint32_t *position = &last_positions[kind];
    log_record *record = &records[*position % PCLK_MAX_OPERATIONS];
    if (*position && try_lock(record)) {
        if (record->position == *position &&
            end_ns - record->operation.begin_ns <= MAX_SHARED_RECORD_NS)
            return record;
        unlock(record);
    }
    for (int attempt = 0; attempt < 2; attempt++) {
        *position = ++record_count;
        record = &records[*position % PCLK_MAX_OPERATIONS];
        if (!try_lock(record))
            continue;
        record->position = *position;
        record->operation = (pclk_operation){
            .begin_ns = begin_ns, .longest_ns = -1, .tid = pclk_stacks_get_tid(), .kind = kind};
        return record;
    }
    return nullptr;
}

static void set_text(pclk_operation *operation, const char *name, const char *pass)
{
    if (name)
        pclk_copy_text(operation->name, sizeof operation->name, name);
    if (pass)
        pclk_copy_text(operation->pass, sizeof operation->pass, pass);
}

void inject_activity_count(pclk_operation_kind kind, uint64_t call_count, uint64_t byte_count)
{
    if (call_count)
        atomic_fetch_add_explicit(&totals[kind].call_count, call_count, memory_order_relaxed);
    if (byte_count)
        atomic_fetch_add_explicit(&totals[kind].byte_count, byte_count, memory_order_relaxed);
}

void inject_activity_end(int64_t begin_ns, const inject_activity *activity)
{
    inject_activity_count(activity->kind, !activity->is_continuation, activity->byte_count);
    if (!begin_ns)
        return;
    const int64_t end_ns = pclk_os_get_time_ns();
    /* The latest nested call has already been recorded. */
    const bool has_nested_call = last_end_ns > begin_ns;
    const int64_t nested_ns = has_nested_call ? last_end_ns - PCLK_MAX(last_begin_ns, begin_ns) : 0;
    const int64_t busy_ns = end_ns - begin_ns - nested_ns;
    last_begin_ns = begin_ns;
    last_end_ns = end_ns;

    log_record *record = acquire_record(activity->kind, begin_ns, end_ns);
    if (!record)
        return;
    pclk_operation *operation = &record->operation;
    operation->begin_ns = PCLK_MIN(operation->begin_ns, begin_ns);
    operation->end_ns = end_ns;
    operation->busy_ns = PCLK_MIN(operation->busy_ns + busy_ns, end_ns - operation->begin_ns);
    operation->byte_count += activity->byte_count;
    operation->count += !activity->is_continuation;
    if (busy_ns > operation->longest_ns) {
        operation->longest_ns = busy_ns;
        atomic_store_explicit(&record->object, activity->object, memory_order_relaxed);
        set_text(operation, activity->name ? activity->name : "",
                 activity->pass ? activity->pass : "");
    }
    unlock(record);
}

void inject_activity_describe(uint64_t object, const char *name, const char *pass)
{
    const uint32_t count = PCLK_MIN(record_count + 1, PCLK_MAX_OPERATIONS);
    for (log_record *record = records; object && record < records + count; record++) {
        if (atomic_load_explicit(&record->object, memory_order_relaxed) != object ||
            !try_lock(record))
            continue;
        if (record->object == object)
            set_text(&record->operation, name, pass);
        unlock(record);
    }
}

void inject_activity_flush_counts(void (*add_count)(const char *name, int64_t amount))
{
    static const char *const names[PCLK_OPERATION_KIND_COUNT][2] = {
        [PCLK_OPERATION_COMPILE] = {"compiles", "compile bytes"},
        [PCLK_OPERATION_UPLOAD] = {"uploads", "upload bytes"},
        [PCLK_OPERATION_READBACK] = {"read-backs", "read-back bytes"},
        [PCLK_OPERATION_MAP] = {"maps", "map bytes"},
        [PCLK_OPERATION_ALLOCATION] = {"device allocations", "device allocation bytes"}};
    for (int kind = PCLK_OPERATION_NONE + 1; kind < PCLK_OPERATION_KIND_COUNT; kind++) {
        _Atomic uint64_t *const counts[] = {&totals[kind].call_count, &totals[kind].byte_count};
        for (size_t i = 0; i < PCLK_LENGTH(counts); i++) {
            if (atomic_load_explicit(counts[i], memory_order_relaxed))
                add_count(names[kind][i], (int64_t)atomic_exchange(counts[i], 0));
        }
    }
}

size_t inject_activity_read(int64_t begin_ns, int64_t end_ns,
                            pclk_operation operations[static PCLK_MAX_OPERATIONS])
{
    const uint32_t count = PCLK_MIN(record_count + 1, PCLK_MAX_OPERATIONS);
    size_t result_count = 0;
    for (log_record *record = records; record < records + count; record++) {
        bool is_locked = try_lock(record);
        for (int attempt = 0; !is_locked && attempt < READ_ATTEMPTS; attempt++)
            is_locked = try_lock(record);
        if (!is_locked)
            continue;
        const pclk_operation *operation = &record->operation;
        if (operation->kind && operation->end_ns > begin_ns && operation->begin_ns < end_ns)
            operations[result_count++] = *operation;
        unlock(record);
    }
    return result_count;
}
