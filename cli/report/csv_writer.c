#include "cli/report/csv_writer.h"

#include "cli/cli.h"
#include "cli/report/files.h"
#include "export/json.h"
#include "export/user_text.h"
#include "model/fields.h"
#include "os/os.h"
#include "util/array.h"

#include <math.h>

constexpr int MS_DECIMALS = 6; /* of a time in nanoseconds */
constexpr int SECOND_DECIMALS = 9;
constexpr int FLUSH_BYTES = 1 << 16;

/* The nodes that have a column, in the columns' order. */
typedef struct node_columns {
    bool has_column[PCLK_MAX_NODES];
    pclk_node_id nodes[PCLK_MAX_NODES];
    uint32_t count;
} node_columns;

/* In the temporary file, its samples and the text of its notes follow. */
typedef struct spooled_frame {
    pclk_frame frame;
    uint64_t notes_length;
} spooled_frame;

struct cli_csv {
    pclk_nodes *nodes;
    FILE *spool;
    uint64_t frame_count;
    pclk_text notes;              /* of the next frame; while printing, of the current one */
    PCLK_ARRAY(uint64_t) hitches; /* frame numbers */
    node_columns columns;
    pclk_sample samples[PCLK_MAX_NODES];
    const pclk_sample *samples_by_node[PCLK_MAX_NODES];
};

/* --- Cells. Each adds the comma that follows it. --- */

static void add_empty(pclk_text *row)
{
    pclk_text_append(row, ",", 1);
}

static void add_fixed(pclk_text *row, int64_t value, unsigned decimals)
{
    pclk_json_fixed(&(pclk_json){.text = row}, nullptr, value, decimals);
    add_empty(row);
}

static void add_ms(pclk_text *row, int64_t ns)
{
    if (ns < 0)
        add_empty(row);
    else
        add_fixed(row, ns, MS_DECIMALS);
}

static void add_number(pclk_text *row, double value)
{
    if (isfinite(value))
        pclk_json_number(&(pclk_json){.text = row}, nullptr, value);
    add_empty(row);
}

static void add_text(pclk_text *row, const char *text)
{
    if (text[0])
        pclk_text_add_cell(row, text, PCLK_QUOTE_ALWAYS);
    add_empty(row);
}

static bool end_row(pclk_text *rows)
{
    if (rows->length > 0)
        rows->bytes[rows->length - 1] = '\n';
    return (rows->length < FLUSH_BYTES && !rows->failed) || cli_print(rows);
}

/* "scope_ms:worker/update/physics" */
static void add_heading(pclk_text *row, pclk_nodes *nodes, pclk_node_id node)
{
    const pclk_node_kind kind = pclk_node_get_kind(nodes, node);
    pclk_node_id top = node;
    while (pclk_node_get_parent(nodes, top))
        top = pclk_node_get_parent(nodes, top);
    const pclk_node_kind top_kind = pclk_node_get_kind(nodes, top);
    const bool has_label = top_kind == PCLK_NODE_THREAD || top_kind == PCLK_NODE_PLUGIN_KIND;

    char prefix[PCLK_MAX_NAME_LENGTH + 32];
    pclk_format(prefix, sizeof prefix, "%s%s:%s%s", pclk_get_kind_name(kind),
                pclk_node_kind_is_time(kind) ? "_ms" : "",
                has_label ? pclk_node_get_name(nodes, top) : "", has_label ? "/" : "");
    pclk_text_add_path_cell(row, prefix, nodes, kind == PCLK_NODE_PHASE_OWN ? top : node,
                            PCLK_QUOTE_ALWAYS);
    add_empty(row);
}

static bool add_headings(pclk_text *row, const char *fixed, pclk_nodes *nodes,
                         node_columns *columns)
{
    pclk_text_add(row, fixed);
    for (pclk_node_kind kind = PCLK_NODE_NONE + 1; kind < PCLK_NODE_KIND_COUNT; kind++) {
        for (uint32_t id = 1; id < pclk_nodes_get_count(nodes); id++) {
            const pclk_node_id node = (pclk_node_id)id;
            if (!columns->has_column[node] || pclk_node_get_kind(nodes, node) != kind)
                continue;
            columns->nodes[columns->count++] = node;
            add_heading(row, nodes, node);
        }
    }
    return end_row(row);
}

/* --- Frames --- */

cli_csv *cli_csv_create(pclk_nodes *nodes)
{
    cli_csv *csv = calloc(1, sizeof *csv);
    if (!csv) {
        cli_out_of_memory();
        return nullptr;
    }
    csv->nodes = nodes;
    csv->spool = cli_open_temporary();
    if (csv->spool)
        return csv;
    free(csv);
    return nullptr;
}

void cli_csv_destroy(cli_csv *csv)
{
    if (!csv)
        return;
    fclose(csv->spool);
    pclk_text_free(&csv->notes);
    free(csv->hitches.items);
    free(csv);
}

static bool spool_frame(cli_csv *csv, const pclk_item *item)
{
    const spooled_frame spooled = {*item->frame, csv->notes.length};
    for (uint32_t i = 0; i < spooled.frame.sample_count; i++)
        csv->columns.has_column[item->samples[i].node] = true;
    fwrite(&spooled, sizeof spooled, 1, csv->spool);
    if (spooled.frame.sample_count > 0)
        fwrite(item->samples, sizeof *item->samples, spooled.frame.sample_count, csv->spool);
    fwrite(pclk_text_get_string(&csv->notes), 1, (size_t)spooled.notes_length, csv->spool);
    pclk_text_clear(&csv->notes);
    csv->frame_count++;
    return !ferror(csv->spool) || cli_rewind_temporary(csv->spool);
}

bool cli_csv_add(cli_csv *csv, const pclk_item *item)
{
    if (item->kind == PCLK_ITEM_FRAME)
        return spool_frame(csv, item);
    if (item->kind == PCLK_ITEM_HITCH)
        return pclk_array_append(&csv->hitches, item->hitch->frame) || cli_out_of_memory();
    if (item->kind == PCLK_ITEM_NOTE)
        pclk_text_printf(&csv->notes, "%s%s", csv->notes.length ? " | " : "", item->note->text);
    return !csv->notes.failed || cli_out_of_memory();
}

static bool is_hitch(const cli_csv *csv, uint64_t frame, size_t *next)
{
    const uint64_t *hitches = csv->hitches.items;
    while (*next < csv->hitches.count && hitches[*next] < frame)
        (*next)++;
    return *next < csv->hitches.count && hitches[*next] == frame;
}

static void add_times(pclk_text *row, const pclk_frame *frame, const pclk_group *segment)
{
    add_ms(row, frame->frame_ns);
    add_ms(row, pclk_frame_get_cpu_busy_ns(frame, segment ? &segment->verdict : &(pclk_verdict){}));
    add_ms(row, frame->gpu_ns);
    for (const pclk_field *field = pclk_frame_fields; field->name; field++) {
        if (field->csv_column && field->type == PCLK_FIELD_DURATION)
            add_ms(row, pclk_field_get_integer(field, frame));
        else if (field->csv_column)
            add_fixed(row, pclk_field_get_integer(field, frame), 0);
    }
}

static void add_samples(cli_csv *csv, pclk_text *row, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        csv->samples_by_node[csv->samples[i].node] = &csv->samples[i];
    for (uint32_t i = 0; i < csv->columns.count; i++) {
        const pclk_node_id node = csv->columns.nodes[i];
        if (!csv->samples_by_node[node])
            add_empty(row);
        else
            add_fixed(row, csv->samples_by_node[node]->value,
                      pclk_node_kind_is_time(pclk_node_get_kind(csv->nodes, node)) ? MS_DECIMALS
                                                                                   : 0);
        csv->samples_by_node[node] = nullptr;
    }
}

static bool read_spooled_frame(cli_csv *csv, pclk_frame *frame)
{
    spooled_frame spooled = {};
    const bool has_header = fread(&spooled, sizeof spooled, 1, csv->spool) == 1;
    pclk_text_clear(&csv->notes);
    char *notes = pclk_text_reserve(&csv->notes, has_header ? (size_t)spooled.notes_length : 0);
    if (!notes)
        return cli_out_of_memory();
    if (!has_header ||
        fread(csv->samples, sizeof *csv->samples, spooled.frame.sample_count, csv->spool) !=
            spooled.frame.sample_count ||
        fread(notes, 1, (size_t)spooled.notes_length, csv->spool) != spooled.notes_length)
        return cli_error("cannot read the spooled frames from the temporary file");
    *frame = spooled.frame;
    pclk_text_set_end(&csv->notes, notes + spooled.notes_length);
    return true;
}

bool cli_csv_print_frames(cli_csv *csv, const pclk_summary *summary, int64_t origin_ns)
{
    pclk_text rows = {};
    pclk_text_add(&rows, "frame,time_s,frame_ms,cpu_busy_ms,gpu_busy_ms,");
    for (const pclk_field *field = pclk_frame_fields; field->name; field++)
        if (field->csv_column)
            pclk_text_printf(&rows, "%s,", field->csv_column);
    bool ok = cli_rewind_temporary(csv->spool) &&
              add_headings(&rows, "hitch,segment,tag,notes,", csv->nodes, &csv->columns);
    size_t next_hitch = 0;
    for (uint64_t i = 0; ok && i < csv->frame_count; i++) {
        pclk_frame frame;
        if (!(ok = read_spooled_frame(csv, &frame)))
            break;
        const uint32_t number = pclk_summary_find_segment(summary, frame.index, &frame.pacing);
        const pclk_group *segment = number ? &summary->segments[number - 1] : nullptr;
        add_fixed(&rows, (int64_t)frame.index, 0);
        add_fixed(&rows, frame.begin_ns - origin_ns, SECOND_DECIMALS);
        add_times(&rows, &frame, segment);
        add_fixed(&rows, is_hitch(csv, frame.index, &next_hitch), 0);
        add_number(&rows, segment ? (double)number : NAN);
        add_text(&rows, pclk_node_get_name(csv->nodes, frame.tag));
        add_text(&rows, pclk_text_get_string(&csv->notes));
        add_samples(csv, &rows, frame.sample_count);
        ok = end_row(&rows);
    }
    ok = ok && cli_print(&rows);
    pclk_text_free(&rows);
    return ok;
}

/* --- Checkpoints --- */

typedef struct checkpoint_table {
    node_columns columns;
    const pclk_entry *entries_by_node[PCLK_MAX_NODES];
} checkpoint_table;

static void index_entries(checkpoint_table *table, const pclk_period_summary *checkpoint)
{
    for (pclk_list list = 0; list < PCLK_LIST_COUNT; list++) {
        const pclk_entries *entries = &checkpoint->lists[list];
        for (uint32_t i = 0; list != PCLK_LIST_FUNCTIONS && i < entries->count; i++) {
            table->columns.has_column[entries->items[i].node] |= entries->items[i].calls > 0;
            table->entries_by_node[entries->items[i].node] = &entries->items[i];
        }
    }
}

static void add_checkpoint(pclk_text *row, checkpoint_table *table,
                           const pclk_period_summary *checkpoint, int64_t origin_ns)
{
    add_text(row, checkpoint->period.name);
    add_fixed(row, checkpoint->period.end_ns - origin_ns, SECOND_DECIMALS);
    const double metrics[] = {checkpoint->ms,           (double)checkpoint->period.frame.n,
                              checkpoint->fps,          checkpoint->frame.mean,
                              checkpoint->frame.max,    checkpoint->cpu_work.mean,
                              checkpoint->gpu_busy.mean};
    for (size_t i = 0; i < PCLK_LENGTH(metrics); i++)
        add_number(row, metrics[i]);
    for (uint32_t i = 0; i < table->columns.count; i++)
        table->entries_by_node[table->columns.nodes[i]] = nullptr;
    index_entries(table, checkpoint);
    for (uint32_t i = 0; i < table->columns.count; i++) {
        const pclk_entry *entry = table->entries_by_node[table->columns.nodes[i]];
        add_number(row, entry ? entry->total : NAN);
    }
}

bool cli_csv_print_checkpoints(pclk_nodes *nodes, const pclk_summary *summary, int64_t origin_ns)
{
    checkpoint_table *table = calloc(1, sizeof *table);
    if (!table)
        return cli_out_of_memory();
    for (uint32_t i = 0; i < summary->checkpoint_count; i++)
        index_entries(table, &summary->checkpoints[i]);
    pclk_text rows = {};
    bool ok = add_headings(&rows,
                           "checkpoint,time_s,ms,frames,fps,frame_mean_ms,frame_max_ms,"
                           "cpu_work_mean_ms,gpu_busy_mean_ms,",
                           nodes, &table->columns);
    for (uint32_t i = 0; ok && i < summary->checkpoint_count; i++) {
        add_checkpoint(&rows, table, &summary->checkpoints[i], origin_ns);
        ok = end_row(&rows);
    }
    ok = ok && cli_print(&rows);
    pclk_text_free(&rows);
    free(table);
    return ok;
}
