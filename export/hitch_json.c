#include "export/hitch_json.h"

#include "export/labels.h"

#include <math.h>

static void write_duration(pclk_json *json, const char *key, int64_t ns)
{
    pclk_json_number(json, key, ns < 0 ? NAN : (double)ns / 1e6);
}

static void add_cause(pclk_json *json, const pclk_cause *cause, const char *name)
{
    pclk_json_string(json, "cause_kind", pclk_cause_kind_keys[cause->kind]);
    pclk_json_text_or_null(json, "cause", name);
    write_duration(json, "cause_ms", cause->duration_ns > 0 ? cause->duration_ns : PCLK_UNMEASURED);
    pclk_json_text_or_null(json, "thread", cause->thread);
    pclk_json_begin_array(json, "stack");
    for (uint32_t i = 0; i < cause->stack_depth; i++)
        pclk_json_string(json, nullptr, cause->stack[i]);
    pclk_json_end_array(json);
    if (cause->operation == PCLK_OPERATION_NONE) {
        pclk_json_null(json, "operation");
        return;
    }
    pclk_json_begin_object(json, "operation");
    pclk_json_string(json, "kind", pclk_operation_kind_keys[cause->operation]);
    pclk_json_uint(json, "count", cause->operation_count);
    pclk_json_number(json, "bytes", cause->byte_count ? (double)cause->byte_count : NAN);
    pclk_json_text_or_null(json, "pass", cause->pass);
    pclk_json_end_object(json);
}

static void write_scheduler_split(pclk_json *json, const pclk_scheduler_split *split)
{
    if (memcmp(split, &(pclk_scheduler_split){}, sizeof *split) == 0) {
        pclk_json_null(json, "scheduler");
        return;
    }
    pclk_json_begin_object(json, "scheduler");
    write_duration(json, "running_ms", split->running_ns);
    write_duration(json, "preempted_ms", split->preempted_ns);
    write_duration(json, "lock_ms", split->lock_ns);
    write_duration(json, "io_ms", split->io_ns);
    write_duration(json, "sleep_ms", split->sleep_ns);
    write_duration(json, "page_faults_ms", split->page_faults_ns);
    write_duration(json, "unknown_ms", split->unknown_ns);
    pclk_json_end_object(json);
}

void pclk_json_hitch(pclk_json *json, const char *key, const pclk_hitch_summary *hitch,
                     int64_t origin_ns)
{
    const pclk_hitch *record = &hitch->hitch;
    pclk_json_begin_object(json, key);
    pclk_json_uint(json, "frame", record->frame);
    write_duration(json, "ms", record->frame_ns);
    pclk_json_number(json, "begin_ms", (double)record->begin_ns / 1e6);
    pclk_json_fixed(json, "time_s", record->begin_ns - origin_ns, PCLK_SECOND_DECIMALS);
    write_duration(json, "median_ms", record->median_ns);
    add_cause(json, &record->frame_cause, pclk_get_cause_name(hitch));
    pclk_json_string(json, "path", hitch->cause);
    write_duration(json, "growth_ms", record->cause ? record->growth_ns : PCLK_UNMEASURED);
    pclk_json_text_or_null(json, "note", record->note);
    pclk_json_bool(json, "loading", record->is_loading);
    write_duration(json, "new_level_ms",
                   record->new_level_ns > 0 ? record->new_level_ns : PCLK_UNMEASURED);
    if (record->awaited_cause.kind == PCLK_CAUSE_UNKNOWN) {
        pclk_json_null(json, "awaited");
    } else {
        pclk_json_begin_object(json, "awaited");
        add_cause(json, &record->awaited_cause, record->awaited_cause.text);
        pclk_json_end_object(json);
    }
    write_scheduler_split(json, &record->scheduler);
    pclk_json_end_object(json);
}

static void write_stutter_total(pclk_json *json, const char *key, const pclk_stutter_total *total)
{
    pclk_json_begin_object(json, key);
    pclk_json_uint(json, "count", total->hitch_count);
    pclk_json_number(json, "excess_ms", (double)total->excess_ns / 1e6);
    pclk_json_end_object(json);
}

void pclk_json_add_hitches(pclk_json *json, const pclk_summary *summary)
{
    pclk_json_uint(json, "hitch_count", summary->total_hitch_count);
    pclk_json_begin_array(json, "hitches");
    for (uint32_t i = 0; i < summary->hitch_count; i++)
        pclk_json_hitch(json, nullptr, &summary->hitches[i], summary->origin_ns);
    pclk_json_end_array(json);

    const pclk_stutter_totals *totals = &summary->stutter;
    pclk_json_begin_object(json, "stutter");
    pclk_json_begin_object(json, "by_cause");
    for (size_t kind = 0; kind < PCLK_CAUSE_KIND_COUNT; kind++) {
        if (totals->by_cause[kind].hitch_count)
            write_stutter_total(json, pclk_cause_kind_keys[kind], &totals->by_cause[kind]);
    }
    pclk_json_end_object(json);
    write_stutter_total(json, "loading", &totals->loading);
    pclk_json_uint(json, "level_changes", totals->level_change_count);
    pclk_json_end_object(json);
}
