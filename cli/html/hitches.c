#include "cli/html/hitches.h"

#include "export/cause_labels.h"
#include "export/labels.h"
#include "os/os.h"

/* docs/html.md states these limits. */
constexpr size_t MAX_HITCHES = 2000;
constexpr size_t MAX_DETAILED_HITCHES = 256;
constexpr unsigned MS_DECIMALS = 6;
constexpr unsigned SECOND_DECIMALS = 9;

static void write_stack(const pclk_cause *cause, pclk_json *json)
{
    if (cause->stack_depth == 0)
        return;
    pclk_json_begin_object(json, nullptr);
    pclk_json_string(json, "thread", cause->thread);
    pclk_json_begin_array(json, "functions");
    for (uint32_t i = 0; i < cause->stack_depth; i++)
        pclk_json_string(json, nullptr, cause->stack[i]);
    pclk_json_end_array(json);
    pclk_json_end_object(json);
}

/* Times are milliseconds from the start of the frame. */
static void write_spans(const pclk_hitch *hitch, pclk_json *json)
{
    pclk_json_begin_array(json, "spans");
    for (const pclk_cause_span *span = hitch->spans; span < hitch->spans + hitch->span_count;
         span++) {
        pclk_json_begin_object(json, nullptr);
        pclk_json_uint(json, "thread_index", span->thread_index);
        pclk_json_string(json, "thread", span->thread);
        pclk_json_string(json, "name",
                         span->kind == PCLK_CAUSE_CPU
                             ? "running"
                             : pclk_get_cause_label(span->kind, span->operation));
        pclk_json_string(json, "text", span->text);
        pclk_json_fixed(json, "begin", span->begin_ns - hitch->begin_ns, MS_DECIMALS);
        pclk_json_fixed(json, "length", span->end_ns - span->begin_ns, MS_DECIMALS);
        pclk_json_end_object(json);
    }
    pclk_json_end_array(json);
}

static void write_hitch(const pclk_hitch *hitch, bool has_details, pclk_nodes *nodes,
                        int64_t origin_ns, pclk_json *json)
{
    char path[PCLK_LABEL_SIZE], label[2 * PCLK_LABEL_SIZE];
    pclk_node_format_path(nodes, hitch->cause, path, sizeof path);
    const pclk_hitch_summary resolved = {.hitch = *hitch, .cause = hitch->cause ? path : nullptr};
    pclk_json_begin_object(json, nullptr);
    pclk_json_uint(json, "frame", hitch->frame);
    pclk_json_fixed(json, "seconds", hitch->begin_ns - origin_ns, SECOND_DECIMALS);
    pclk_json_fixed(json, "ms", hitch->frame_ns, MS_DECIMALS);
    pclk_json_fixed(json, "median_ms", PCLK_MAX(hitch->median_ns, 0), MS_DECIMALS);
    pclk_json_string(json, "cause_kind", pclk_cause_kind_keys[hitch->frame_cause.kind]);
    pclk_json_string(json, "label", pclk_format_cause(&resolved, label, sizeof label));
    pclk_json_string(json, "note", hitch->note);
    pclk_json_bool(json, "is_loading", hitch->is_loading);
    pclk_json_bool(json, "is_level_change", hitch->new_level_ns > 0);
    if (has_details) {
        pclk_json_begin_array(json, "stacks");
        write_stack(&hitch->frame_cause, json);
        write_stack(&hitch->awaited_cause, json);
        pclk_json_end_array(json);
        pclk_json_string(json, "scheduler",
                         pclk_format_scheduler_split(&hitch->scheduler, label, sizeof label));
        write_spans(hitch, json);
    }
    pclk_json_end_object(json);
}

void html_hitches_write(pclk_hitch_list *hitches, pclk_nodes *nodes, const pclk_summary *summary,
                        pclk_json *json)
{
    /* Summarising marks loading, merges level changes and sorts the entries. */
    json->text->failed |=
        !pclk_hitch_list_summarise(hitches, &(pclk_summary){.info = summary->info});
    pclk_json_begin_array(json, "hitches");
    for (size_t i = 0; i < PCLK_MIN(hitches->entries.count, MAX_HITCHES); i++) {
        const pclk_hitch_entry *entry = &hitches->entries.items[i];
        pclk_hitch hitch = entry->details ? *entry->details : (pclk_hitch){};
        pclk_hitch_entry_expand(entry, &hitch);
        write_hitch(&hitch, i < MAX_DETAILED_HITCHES, nodes, summary->origin_ns, json);
    }
    pclk_json_end_array(json);
}
