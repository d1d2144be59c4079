#include "analysis/hitch_list.h"

#include "analysis/loading.h"
#include "os/os.h"

/* Details take 4 KB each, and with a low budget every frame is a hitch. */
constexpr size_t MAX_DETAIL_COUNT = 2048;

bool pclk_hitch_list_add_frame(pclk_hitch_list *list, const pclk_frame *frame)
{
    pclk_hitch hitch;
    pclk_hitch_detect(&list->detector, frame, 0, &hitch);
    list->last_frame = *frame;
    if (frame->index < PCLK_INITIAL_FRAMES)
        list->initial_begin_ns[frame->index] = frame->begin_ns;
    if (frame->index == list->frame_ns.count &&
        !pclk_array_append(&list->frame_ns, (float)frame->frame_ns))
        return false;

    const pclk_slow_run *run = &list->detector.run;
    if (!run->new_level_ns)
        return true;
    size_t *count = &list->level_changes.count;
    if (*count > 0 && list->level_changes.items[*count - 1].first_frame == run->first_frame)
        (*count)--;
    return pclk_array_append(&list->level_changes, *run);
}

static int compare_frames(const void *left, const void *right)
{
    const pclk_hitch_entry *a = left, *b = right;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

static int compare_durations(const void *left, const void *right)
{
    const pclk_hitch_entry *a = left, *b = right;
    const int order = (a->frame_ns < b->frame_ns) - (a->frame_ns > b->frame_ns);
    return order ? order : compare_frames(left, right);
}

static void sort_entries(pclk_hitch_list *list, int (*compare)(const void *, const void *))
{
    if (list->entries.count > 0)
        qsort(list->entries.items, list->entries.count, sizeof *list->entries.items, compare);
}

/* Keeps the details of the longer half. */
static void discard_short_details(pclk_hitch_list *list)
{
    /* The entries with details are moved to the end, so that only they are sorted. */
    pclk_hitch_entry *entries = list->entries.items;
    size_t first = list->entries.count;
    for (size_t i = first; i-- > 0 && list->entries.count - first < list->detail_count;) {
        if (!entries[i].details)
            continue;
        const pclk_hitch_entry entry = entries[i];
        entries[i] = entries[--first];
        entries[first] = entry;
    }
    qsort(entries + first, list->detail_count, sizeof *entries, compare_durations);
    for (size_t i = first + MAX_DETAIL_COUNT / 2; i < list->entries.count; i++) {
        free(entries[i].details);
        entries[i].details = nullptr;
        list->detail_count--;
    }
}

/* Earlier versions recorded no kind, and named a pass whose time included a CPU stall. */
static void correct_pass_cause(pclk_hitch *hitch, const pclk_nodes *nodes, const pclk_frame *frame)
{
    if (hitch->frame != frame->index || hitch->frame_cause.kind != PCLK_CAUSE_UNKNOWN ||
        pclk_node_get_kind(nodes, hitch->cause) != PCLK_NODE_PASS)
        return;
    const int64_t work_growth_ns = frame->work_ns - PCLK_MAX(hitch->median_ns, 0);
    const bool is_cpu_stall = work_growth_ns >= pclk_hitch_get_excess_ns(hitch) / 2;
    if (is_cpu_stall)
        hitch->frame_cause = (pclk_cause){.kind = PCLK_CAUSE_CPU, .duration_ns = work_growth_ns};
    if (is_cpu_stall || (frame->flags & PCLK_FRAME_GPU_CPU_FED)) {
        hitch->cause = 0;
        hitch->growth_ns = 0;
    }
}

bool pclk_hitch_list_add_hitch(pclk_hitch_list *list, const pclk_nodes *nodes,
                               const pclk_hitch *hitch)
{
    if (list->detail_count == MAX_DETAIL_COUNT)
        discard_short_details(list);
    pclk_hitch *details =
        pclk_array_reserve(&list->entries, 1U) ? malloc(sizeof *details) : nullptr;
    if (!details)
        return false;
    *details = *hitch;
    correct_pass_cause(details, nodes, &list->last_frame);
    list->detail_count++;
    list->entries.items[list->entries.count++] =
        (pclk_hitch_entry){.frame = hitch->frame,
                           .begin_ns = hitch->begin_ns,
                           .frame_ns = hitch->frame_ns,
                           .median_ns = hitch->median_ns,
                           .new_level_ns = hitch->new_level_ns,
                           .kind = details->frame_cause.kind,
                           .is_loading = hitch->is_loading,
                           .details = details};
    return true;
}

/* Logs, earlier versions and very short captures have no records for the initial frames. */
static bool add_initial_hitches(pclk_hitch_list *list)
{
    const pclk_hitch_detector *detector = &list->detector;
    bool has_entry[PCLK_INITIAL_FRAMES] = {};
    for (size_t i = 0; i < list->entries.count; i++) {
        if (list->entries.items[i].frame < PCLK_INITIAL_FRAMES)
            has_entry[list->entries.items[i].frame] = true;
    }
    for (uint32_t i = 0; i < detector->initial_count; i++) {
        const pclk_hitch_entry entry = {
            .frame = i,
            .begin_ns = list->initial_begin_ns[i],
            .frame_ns = detector->initial_ns[i],
            .median_ns = pclk_hitch_check_initial_frame(detector, detector->initial_ns[i]),
            .is_loading = true};
        if (!has_entry[i] && entry.median_ns >= 0 && !pclk_array_append(&list->entries, entry))
            return false;
    }
    return true;
}

void pclk_hitch_entry_expand(const pclk_hitch_entry *entry, pclk_hitch *hitch)
{
    hitch->frame = entry->frame;
    hitch->begin_ns = entry->begin_ns;
    hitch->frame_ns = entry->frame_ns;
    hitch->median_ns = entry->median_ns;
    hitch->new_level_ns = entry->new_level_ns;
    hitch->is_loading = entry->is_loading;
    hitch->frame_cause.kind = entry->kind;
}

/* Of the hitches that are only frames at a new level, keeps the first as the change's entry. */
static void merge_level_changes(pclk_hitch_list *list, int64_t budget_ns)
{
    const pclk_slow_run *runs = list->level_changes.items, *merged_run = nullptr;
    size_t kept_count = 0, run_index = 0;
    pclk_hitch hitch = {};
    sort_entries(list, compare_frames);
    for (size_t i = 0; i < list->entries.count; i++) {
        pclk_hitch_entry entry = list->entries.items[i];
        while (run_index + 1 < list->level_changes.count &&
               runs[run_index + 1].first_frame <= entry.frame)
            run_index++;
        pclk_hitch_entry_expand(&entry, &hitch);
        if (runs && pclk_hitch_is_at_new_level(&hitch, &runs[run_index], budget_ns)) {
            if (merged_run == &runs[run_index]) {
                free(entry.details);
                continue;
            }
            merged_run = &runs[run_index];
            entry.median_ns = merged_run->old_level_ns;
            entry.new_level_ns = merged_run->new_level_ns;
        }
        list->entries.items[kept_count++] = entry;
    }
    list->entries.count = kept_count;
}

bool pclk_hitch_list_summarise(pclk_hitch_list *list, pclk_summary *summary)
{
    if (!add_initial_hitches(list))
        return false;
    merge_level_changes(list, summary->info.budget_ns);
    const size_t loading_count =
        list->entries.count > 0 && list->frame_ns.count > 0
            ? pclk_count_loading_frames(list->frame_ns.items, list->frame_ns.count)
            : 0;
    sort_entries(list, compare_durations);
    summary->total_hitch_count = list->entries.count;
    pclk_hitch unlisted = {};
    for (size_t i = 0; i < list->entries.count; i++) {
        pclk_hitch_entry *entry = &list->entries.items[i];
        entry->is_loading |= entry->frame < loading_count && !entry->new_level_ns;
        pclk_hitch *hitch = &unlisted;
        if (i < PCLK_MAX_HITCHES) {
            hitch = &summary->hitches[summary->hitch_count++].hitch;
            if (entry->details)
                *hitch = *entry->details;
        }
        pclk_hitch_entry_expand(entry, hitch);
        pclk_stutter_totals_add(&summary->stutter, hitch);
    }
    return true;
}

void pclk_hitch_list_free(pclk_hitch_list *list)
{
    for (size_t i = 0; i < list->entries.count; i++)
        free(list->entries.items[i].details);
    free(list->entries.items);
    free(list->level_changes.items);
    free(list->frame_ns.items);
}
