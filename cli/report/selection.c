#include "cli/report/selection.h"

#include "cli/cli.h"
#include "cli/report/files.h"
#include "os/os.h"
#include "util/array.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_NAMES_SHOWN = 400; /* bytes */

/* The frames from `first` up to, but not including, `end`. */
typedef struct frame_run {
    uint64_t first, end;
} frame_run;

typedef struct filter {
    const cli_input *input;
    const cli_selection *selection;
    bool is_active; /* false: everything passes */

    /* Results of scan_input. */
    PCLK_ARRAY(frame_run) range_runs; /* sorted by first frame */
    pclk_group segment;               /* only its bounds and pacing are valid */
    pclk_text range_names;
    pclk_analyser *segments;

    size_t next_range_run;
    bool has_frame;
    int64_t origin_ns, end_ns;
    PCLK_ARRAY(frame_run) selected;     /* in order */
    PCLK_ARRAY(pclk_note_record) notes; /* buffered until their frame */
    PCLK_ARRAY(pclk_period) periods;    /* buffered until the end: one may precede its frames */
    PCLK_ARRAY(pclk_total) totals;
} filter;

static void add_name(pclk_text *names, const char *name)
{
    if (names->length < MAX_NAMES_SHOWN)
        pclk_text_printf(names, "%s'%s'", names->length ? ", " : "", name);
    else if (names->bytes[names->length - 1] != '.')
        pclk_text_add(names, ", ...");
}

static bool report_unknown_name(const filter *state, const char *kind, const char *name,
                                const pclk_text *names)
{
    return cli_error("%s has no %s '%s'; it has %s", state->input->path, kind, name,
                     names->length ? names->bytes : "none");
}

static bool is_named(const cli_selection *selection, const pclk_period *period)
{
    return selection->range && strcmp(period->name, selection->range) == 0;
}

bool cli_analyse_frame_times(pclk_analyser *analyser, const pclk_frame *frame)
{
    pclk_frame stripped = *frame;
    stripped.sample_count = 0;
    return pclk_analyser_add(analyser, &(pclk_item){.kind = PCLK_ITEM_FRAME, .frame = &stripped}) ||
           cli_out_of_memory();
}

static bool scan_item(void *user, const pclk_item *item)
{
    filter *state = user;
    if (item->kind == PCLK_ITEM_FRAME && state->segments)
        return cli_analyse_frame_times(state->segments, item->frame);
    if (item->kind != PCLK_ITEM_PERIOD)
        return true;
    const pclk_period *period = item->period;
    add_name(&state->range_names, period->name);
    const frame_run run = {period->first_frame, period->first_frame + period->frame.n};
    return !is_named(state->selection, period) || pclk_array_append(&state->range_runs, run) ||
           cli_out_of_memory();
}

static int compare_first_frames(const void *left, const void *right)
{
    const frame_run *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static bool find_segment(filter *state, const pclk_summary *summary)
{
    const uint32_t number = state->selection->segment;
    if (!summary)
        return cli_out_of_memory();
    if (number > summary->segment_count)
        return cli_error("%s has no segment %u; it has %u", state->input->path, number,
                         summary->segment_count);
    state->segment = summary->segments[number - 1];
    return true;
}

/* A range's or segment's bounds are known only after its frames, which requires an extra pass. */
static bool scan_input(filter *state, FILE *file)
{
    const cli_selection *selection = state->selection;
    if (selection->segment && !(state->segments = pclk_analyser_create(state->input->nodes)))
        return cli_out_of_memory();
    cli_input first = *state->input;
    first.file = file;
    first.quiet = true;
    first.on_item = scan_item;
    first.user = state;
    bool ok = cli_read_input(&first);
    if (ok && fseek(file, 0, SEEK_SET) != 0)
        ok = cli_error("cannot rewind %s: %s", state->input->path, strerror(errno));
    if (state->segments) {
        pclk_summary *summary = pclk_analyser_finish(state->segments, PCLK_MAIN_LONGEST);
        ok = ok && find_segment(state, summary);
        pclk_summary_destroy(summary);
    }
    if (!ok || !selection->range)
        return ok;
    if (state->range_runs.count == 0)
        return report_unknown_name(state, "range", selection->range, &state->range_names);
    qsort(state->range_runs.items, state->range_runs.count, sizeof(frame_run),
          compare_first_frames);
    return true;
}

static bool is_in_time_span(const filter *state, int64_t ns)
{
    const cli_selection *selection = state->selection;
    const double seconds = (double)(ns - state->origin_ns) / 1e9;
    return (selection->from <= 0 || seconds >= selection->from) &&
           (selection->to <= 0 || seconds < selection->to);
}

static bool is_in_range(filter *state, uint64_t frame)
{
    const frame_run *runs = state->range_runs.items;
    size_t *next = &state->next_range_run;
    while (*next < state->range_runs.count && runs[*next].end <= frame)
        (*next)++;
    return *next < state->range_runs.count && runs[*next].first <= frame;
}

static bool is_frame_selected(filter *state, const pclk_frame *frame)
{
    const cli_selection *selection = state->selection;
    return is_in_time_span(state, frame->begin_ns) &&
           (!selection->tag ||
            strcmp(pclk_node_get_name(state->input->nodes, frame->tag), selection->tag) == 0) &&
           (!selection->range || is_in_range(state, frame->index)) &&
           (!selection->segment ||
            pclk_segment_has_frame(&state->segment, frame->index, &frame->pacing));
}

/* The first run of selected frames that overlaps these, or NULL. */
static const frame_run *find_selected(const filter *state, uint64_t first, uint64_t count)
{
    const frame_run *runs = state->selected.items;
    size_t low = 0;
    for (size_t high = state->selected.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (runs[middle].end <= first)
            low = middle + 1;
        else
            high = middle;
    }
    return low < state->selected.count && runs[low].first < first + count ? &runs[low] : nullptr;
}

static bool forward_item(const filter *state, const pclk_item *item)
{
    return state->input->on_item(state->input->user, item);
}

static bool filter_frame(filter *state, const pclk_item *item)
{
    const size_t note_count = state->notes.count;
    state->notes.count = 0;
    if (!is_frame_selected(state, item->frame))
        return true;
    const pclk_note_record *notes = state->notes.items;
    for (size_t i = 0; i < note_count; i++) {
        if (!forward_item(state, &(pclk_item){.kind = PCLK_ITEM_NOTE, .note = &notes[i]}))
            return false;
    }
    const frame_run run = {item->frame->index, item->frame->index + 1};
    frame_run *runs = state->selected.items;
    if (state->selected.count > 0 && runs[state->selected.count - 1].end == run.first)
        runs[state->selected.count - 1].end = run.end;
    else if (!pclk_array_append(&state->selected, run))
        return cli_out_of_memory();
    return forward_item(state, item);
}

static bool buffer_period(filter *state, const pclk_item *item)
{
    for (uint32_t i = 0; i < item->period->total_count; i++) {
        if (!pclk_array_append(&state->totals, item->totals[i]))
            return cli_out_of_memory();
    }
    return pclk_array_append(&state->periods, *item->period) || cli_out_of_memory();
}

static bool filter_item(void *user, const pclk_item *item)
{
    filter *state = user;
    if (item->kind == PCLK_ITEM_FRAME) {
        if (!state->has_frame)
            state->origin_ns = item->frame->begin_ns;
        if (state->selection->origin_ns)
            *state->selection->origin_ns = state->origin_ns;
        state->has_frame = true;
        state->end_ns = item->frame->begin_ns + item->frame->frame_ns;
    }
    if (!state->is_active)
        return forward_item(state, item);
    switch (item->kind) {
    case PCLK_ITEM_FRAME:
        return filter_frame(state, item);
    case PCLK_ITEM_NOTE:
        return pclk_array_append(&state->notes, *item->note) || cli_out_of_memory();
    case PCLK_ITEM_PERIOD:
        return buffer_period(state, item);
    case PCLK_ITEM_HITCH:
        return !find_selected(state, item->hitch->frame, 1) || forward_item(state, item);
    case PCLK_ITEM_TIMELINE:
        return !find_selected(state, item->timeline->first_frame, item->timeline->frame_count) ||
               forward_item(state, item);
    default:
        return forward_item(state, item);
    }
}

static bool is_period_selected(const filter *state, const pclk_period *period)
{
    const cli_selection *selection = state->selection;
    const bool by_time_alone = !selection->tag && !selection->segment;
    if (by_time_alone && is_in_time_span(state, period->begin_ns) &&
        is_in_time_span(state, period->end_ns) &&
        (!selection->range || is_named(selection, period)))
        return true;
    const frame_run *run = find_selected(state, period->first_frame, 1);
    return run && period->first_frame + period->frame.n <= run->end;
}

static bool report_empty_selection(const filter *state)
{
    const cli_selection *selection = state->selection;
    pclk_nodes *nodes = state->input->nodes;
    pclk_text tags = {};
    bool has_tag = false;
    for (uint32_t id = 1; selection->tag && id < pclk_nodes_get_count(nodes); id++) {
        const pclk_node_id node = (pclk_node_id)id;
        if (pclk_node_get_kind(nodes, node) != PCLK_NODE_TAG)
            continue;
        add_name(&tags, pclk_node_get_name(nodes, node));
        has_tag |= strcmp(pclk_node_get_name(nodes, node), selection->tag) == 0;
    }
    if (selection->tag && !has_tag)
        report_unknown_name(state, "tag", selection->tag, &tags);
    else
        cli_notice("no frame of %s is in the selection; it has %.3f s of frames",
                   state->input->path, (double)(state->end_ns - state->origin_ns) / 1e9);
    pclk_text_free(&tags);
    return false;
}

static bool flush_periods(const filter *state)
{
    const pclk_period *periods = state->periods.items;
    const pclk_total *totals = state->totals.items;
    bool has_any = state->selected.count > 0;
    for (size_t i = 0, first_total = 0; i < state->periods.count; i++) {
        const pclk_item item = {.kind = PCLK_ITEM_PERIOD,
                                .period = &periods[i],
                                .totals = totals ? totals + first_total : nullptr};
        first_total += periods[i].total_count;
        if (!is_period_selected(state, &periods[i]))
            continue;
        if (!forward_item(state, &item))
            return false;
        has_any = true;
    }
    return has_any || !state->is_active || report_empty_selection(state);
}

bool cli_parse_segment(const char *text, uint32_t *segment)
{
    double number = 0;
    if (!cli_parse_number("--segment", text, 1, PCLK_MAX_GROUPS, &number))
        return false;
    *segment = (uint32_t)number;
    return *segment == number || cli_error("--segment needs a whole number, not '%s'", text);
}

bool cli_read_selected(const cli_input *input, const cli_selection *selection)
{
    const bool reads_twice = selection->range || selection->segment;
    filter state = {.input = input,
                    .selection = selection,
                    .is_active =
                        reads_twice || selection->tag || selection->from > 0 || selection->to > 0};
    cli_input filtered = *input;
    filtered.on_item = filter_item;
    filtered.user = &state;
    if (reads_twice && !input->file && !(filtered.file = cli_open_seekable(input->path)))
        return false;

    const bool ok = (!reads_twice || scan_input(&state, filtered.file)) &&
                    cli_read_input(&filtered) && flush_periods(&state);
    if (filtered.file != input->file)
        fclose(filtered.file);
    pclk_text_free(&state.range_names);
    free(state.range_runs.items);
    free(state.selected.items);
    free(state.notes.items);
    free(state.periods.items);
    free(state.totals.items);
    return ok;
}
