/* Converts a summary to the public snapshot, which shares the summary's arena and strings. */
#include "api/query.h"
#include "export/labels.h"
#include "util/arena.h"

#include <math.h>
#include <passclock/snapshot.h>
#include <stdatomic.h>

constexpr double NS_PER_MS = 1e6;

typedef struct row_storage {
    pclk_snapshot_row row;
    pclk_histogram histogram;
} row_storage;

typedef struct hitch_storage {
    pclk_snapshot_hitch hitch;
    const char *stack[PCLK_MAX_CAUSE_DEPTH];
    char description[2 * PCLK_LABEL_SIZE];
} hitch_storage;

typedef struct snapshot_storage {
    pclk_snapshot snapshot; /* first, so that pclk_snapshot_destroy can convert the pointer */
    pclk_summary *summary;
    char verdict[PCLK_LABEL_SIZE], conditions[PCLK_LABEL_SIZE];
    char gpu_warning[PCLK_LABEL_SIZE], stutter[PCLK_LABEL_SIZE];
    pclk_histogram frame, cpu_busy, gpu_busy, display_interval, display_latency;
    float frame_ms[PCLK_RECENT_FRAMES], cpu_busy_ms[PCLK_RECENT_FRAMES];
    float gpu_busy_ms[PCLK_RECENT_FRAMES];
    pclk_snapshot_list lists[PCLK_LIST_COUNT];
    const pclk_snapshot_list *list_pointers[PCLK_LIST_COUNT];
    hitch_storage hitches[PCLK_MAX_HITCHES];
    const pclk_snapshot_hitch *hitch_pointers[PCLK_MAX_HITCHES];
} snapshot_storage;

static const char *replace_null(const char *text)
{
    return text ? text : "";
}

/* A series of a period has no percentiles and no bins. */
static pclk_histogram make_histogram(const pclk_series *series)
{
    if (!series->stats.n || isnan(series->stats.p50))
        return (pclk_histogram){.stats = series->stats};
    return (pclk_histogram){series->stats, series->bin_width, PCLK_HISTOGRAM_BINS, series->bins};
}

/* Returns false when out of memory. */
static bool convert_rows(pclk_snapshot_list *list, const pclk_entries *entries, pclk_arena **arena)
{
    if (!entries->count)
        return true;
    row_storage *rows = pclk_arena_allocate(arena, entries->count, sizeof *rows);
    const pclk_snapshot_row **pointers =
        pclk_arena_allocate(arena, entries->count, sizeof *pointers);
    if (!rows || !pointers)
        return false;
    for (uint32_t i = 0; i < entries->count; i++) {
        const pclk_entry *entry = &entries->items[i];
        int32_t parent_index = (int32_t)i - 1;
        while (parent_index >= 0 && rows[parent_index].row.depth >= entry->depth)
            parent_index = rows[parent_index].row.parent_index;
        rows[i].histogram = make_histogram(&entry->series);
        rows[i].row = (pclk_snapshot_row){.name = entry->name,
                                          .path = entry->path,
                                          .label = entry->label,
                                          .parent_index = parent_index,
                                          .depth = entry->depth,
                                          .calls = entry->calls,
                                          .total = entry->total,
                                          .own = entry->own,
                                          .per_frame = entry->per_frame,
                                          .last = entry->last,
                                          .share = entry->share,
                                          .own_share = entry->own_share,
                                          .histogram = &rows[i].histogram,
                                          .at_noise_floor = entry->at_noise_floor,
                                          .is_upper_bound = pclk_is_upper_bound(entry)};
        pointers[i] = &rows[i].row;
    }
    list->rows = pointers;
    list->row_count = entries->count;
    return true;
}

static bool convert_lists(snapshot_storage *storage, pclk_over over)
{
    const pclk_entries *entries = pclk_get_interval_lists(storage->summary, over);
    for (pclk_list list = 0; list < PCLK_LIST_COUNT; list++) {
        storage->lists[list] = (pclk_snapshot_list){.key = pclk_lists[list].key,
                                                    .title = pclk_lists[list].title,
                                                    .is_time = pclk_list_is_time(list)};
        storage->list_pointers[list] = &storage->lists[list];
        if (!convert_rows(&storage->lists[list], &entries[list], &storage->summary->memory))
            return false;
    }
    storage->snapshot.lists = storage->list_pointers;
    storage->snapshot.list_count = PCLK_LIST_COUNT;
    return true;
}

static void convert_hitch(hitch_storage *storage, const pclk_hitch_summary *source)
{
    const pclk_hitch *hitch = &source->hitch;
    const pclk_cause *cause = &hitch->frame_cause;
    for (uint32_t i = 0; i < cause->stack_depth; i++)
        storage->stack[i] = cause->stack[i];
    storage->hitch = (pclk_snapshot_hitch){
        .frame = hitch->frame,
        .frame_ms = (double)hitch->frame_ns / NS_PER_MS,
        .median_ms = (double)hitch->median_ns / NS_PER_MS,
        .cause_kind = pclk_cause_kind_keys[cause->kind],
        .cause = replace_null(pclk_get_cause_name(source)),
        .cause_ms = cause->duration_ns > 0 ? (double)cause->duration_ns / NS_PER_MS : NAN,
        .node_path = replace_null(source->cause),
        .thread = cause->thread,
        .description = pclk_format_cause(source, storage->description, sizeof storage->description),
        .note = hitch->note,
        .stack_depth = cause->stack_depth,
        .stack = storage->stack,
        .is_loading = hitch->is_loading};
}

static void convert_hitches(snapshot_storage *storage)
{
    const pclk_summary *summary = storage->summary;
    for (uint32_t i = 0; i < summary->hitch_count; i++) {
        convert_hitch(&storage->hitches[i], &summary->hitches[i]);
        storage->hitch_pointers[i] = &storage->hitches[i].hitch;
    }
    pclk_snapshot *snapshot = &storage->snapshot;
    snapshot->hitches = storage->hitch_pointers;
    snapshot->hitch_count = summary->hitch_count;
    snapshot->total_hitch_count = summary->total_hitch_count;
    snapshot->stutter = pclk_format_stutter(&summary->stutter, storage->stutter, PCLK_LABEL_SIZE);
}

/* Fills in what only frames in the history provide. */
static void convert_group(snapshot_storage *storage)
{
    const pclk_summary *summary = storage->summary;
    const pclk_group *group = summary->all;
    pclk_format_verdict(&group->verdict, storage->verdict, PCLK_LABEL_SIZE);
    storage->snapshot.verdict_thread = replace_null(group->verdict.thread);
    pclk_format_pacing(&group->pacing, storage->conditions, PCLK_LABEL_SIZE);
    pclk_format_gpu_warnings(&group->gpu_warnings, storage->gpu_warning, PCLK_LABEL_SIZE);
    storage->frame = make_histogram(&group->frame);
    storage->cpu_busy = make_histogram(&group->cpu_busy);
    storage->gpu_busy = make_histogram(&group->gpu_busy);
    storage->display_interval = make_histogram(&group->display_interval);
    storage->display_latency = make_histogram(&group->display_latency);
    for (uint32_t i = 0; i < summary->recent_count; i++) {
        storage->frame_ms[i] = summary->recent[i].frame_ms;
        storage->cpu_busy_ms[i] = summary->recent[i].cpu_busy_ms;
        storage->gpu_busy_ms[i] = summary->recent[i].gpu_busy_ms;
    }
    storage->snapshot.recent_count = summary->recent_count;
}

static void convert_period(snapshot_storage *storage)
{
    const pclk_overview *overview = &storage->snapshot.overview;
    const pclk_stats unmeasured = {0, NAN, NAN, NAN, NAN, NAN, NAN};
    pclk_format_verdict(&(pclk_verdict){.headroom = NAN}, storage->verdict, PCLK_LABEL_SIZE);
    storage->frame.stats = overview->frame_ms;
    storage->cpu_busy.stats = overview->cpu_busy_ms;
    storage->gpu_busy.stats = overview->gpu_busy_ms;
    storage->display_interval.stats = storage->display_latency.stats = unmeasured;
}

const pclk_snapshot *pclk_snapshot_create(pclk_over over)
{
    static _Atomic uint64_t last_serial;
    pclk_summary *summary = pclk_summarise_interval(over);
    if (!summary)
        return nullptr;
    snapshot_storage *storage = pclk_arena_allocate(&summary->memory, 1, sizeof *storage);
    if (storage) {
        storage->summary = summary;
        storage->snapshot = (pclk_snapshot){.serial = ++last_serial,
                                            .overview = pclk_make_overview(summary, over),
                                            .verdict = storage->verdict,
                                            .verdict_thread = "",
                                            .conditions = storage->conditions,
                                            .gpu_warning = storage->gpu_warning,
                                            .frame = &storage->frame,
                                            .cpu_busy = &storage->cpu_busy,
                                            .gpu_busy = &storage->gpu_busy,
                                            .display_interval = &storage->display_interval,
                                            .display_latency = &storage->display_latency,
                                            .recent_frame_ms = storage->frame_ms,
                                            .recent_cpu_busy_ms = storage->cpu_busy_ms,
                                            .recent_gpu_busy_ms = storage->gpu_busy_ms};
    }
    if (!storage || !convert_lists(storage, over)) {
        pclk_summary_destroy(summary);
        return nullptr;
    }
    if (over == PCLK_OVER_CAPTURE)
        convert_period(storage);
    else
        convert_group(storage);
    if (!storage->gpu_busy.stats.n)
        pclk_copy_text(storage->gpu_warning, PCLK_LABEL_SIZE,
                       pclk_get_gpu_unmeasured_reason(&summary->info, summary->all));
    convert_hitches(storage);
    return &storage->snapshot;
}

void pclk_snapshot_destroy(const pclk_snapshot *snapshot)
{
    if (snapshot)
        pclk_summary_destroy(((const snapshot_storage *)snapshot)->summary);
}
