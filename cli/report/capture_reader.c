#include "cli/report/capture_reader.h"

#include "cli/cli.h"
#include "cli/import/source.h"
#include "cli/report/capture_decode.h"
#include "cli/report/json_pipeline.h"
#include "os/os.h"
#include "util/array.h"

#include <inttypes.h>
#include <strings.h>

constexpr int MAX_LINE_MIB = 32;
constexpr int MAX_SPANS = 1 << 24; /* in one timeline */

struct capture_reader {
    const cli_input *input;
    json_pipeline *pipeline;
    uint64_t line_number;
    pclk_text buffer;     /* the text that the pipeline has not received */
    size_t complete_size; /* the prefix of `buffer` that is whole lines */
    bool is_last_line;
    bool has_header, has_frame, has_end;
    pclk_info info;
    pclk_pacing pacing;
    pclk_frame last_frame;
    PCLK_ARRAY(pclk_span) spans; /* of a timeline that continues */

    /* A node's index in this line's `samples` or `totals`, valid only if that element has the node.
     * Functions with the same name become one node, and their values are added. */
    uint16_t slots[PCLK_MAX_NODES];
    pclk_sample samples[PCLK_MAX_NODES];
    pclk_total totals[PCLK_MAX_NODES];
    capture_decoder decoder;
};

static json_batch_callback read_lines;

capture_reader *capture_reader_create(const cli_input *input)
{
    capture_reader *reader = pclk_os_map_pages(sizeof *reader);
    if (!reader)
        return nullptr;
    reader->input = input;
    reader->line_number = 1;
    reader->decoder.nodes = input->nodes;
    reader->pipeline = json_pipeline_create(read_lines, reader);
    if (reader->pipeline)
        return reader;
    capture_reader_destroy(reader);
    return nullptr;
}

void capture_reader_destroy(capture_reader *reader)
{
    if (!reader)
        return;
    json_pipeline_destroy(reader->pipeline);
    pclk_text_free(&reader->buffer);
    free(reader->spans.items);
    free(reader->decoder.keys.entries);
    pclk_os_unmap_pages(reader, sizeof *reader);
}

static bool emit_item(const capture_reader *reader, pclk_item_kind kind, const void *head,
                      const void *tail)
{
    const pclk_item item = {.kind = kind, .head = head, .tail = tail};
    return reader->input->on_item(reader->input->user, &item);
}

static bool read_diagnostics(capture_reader *reader, const json_value *counts)
{
    if (!decode_type(&reader->decoder, counts, JSON_OBJECT))
        return false;
    for (pclk_diag code = PCLK_DIAG_NONE + 1; code < PCLK_DIAG_COUNT; code++) {
        const json_value *value = json_get_member(counts, pclk_diag_get_name(code));
        int64_t count = 0;
        if (value && !decode_integer(&reader->decoder, value, 0, DECODE_MAX_NS, &count))
            return false;
        reader->info.diagnostics[code] = (uint64_t)count;
    }
    return true;
}

static bool check_requested_app(const capture_reader *reader)
{
    const cli_input *input = reader->input;
    if (!input->app || reader->has_header || strcasecmp(input->app, reader->info.app) == 0)
        return true;
    cli_notice("%s has no app '%s'; it has '%s'", input->path, input->app, reader->info.app);
    return false;
}

static bool read_info(capture_reader *reader, const json_value *line)
{
    capture_decoder *decoder = &reader->decoder;
    const json_value *conditions = json_get_member(line, "conditions");
    const json_value *diagnostics = json_get_member(line, "diagnostics");
    reader->info = (pclk_info){};
    return decode_fields(decoder, line, pclk_info_fields, &reader->info) &&
           (!conditions ||
            decode_fields(decoder, conditions, pclk_device_fields, &reader->info.device)) &&
           (!diagnostics || read_diagnostics(reader, diagnostics)) && check_requested_app(reader) &&
           emit_item(reader, PCLK_ITEM_INFO, &reader->info, nullptr);
}

static bool read_pacing(capture_reader *reader, const json_value *object)
{
    reader->pacing = (pclk_pacing){};
    return decode_fields(&reader->decoder, object, pclk_pacing_fields, &reader->pacing);
}

static bool read_header(capture_reader *reader, const json_value *line)
{
    capture_decoder *decoder = &reader->decoder;
    const json_value *tool = json_get_member(line, "tool");
    const json_value *format = json_get_member(line, "format");
    const json_value *conditions = json_get_member(line, "conditions");
    if (!tool || tool->type != JSON_STRING || !json_string_equals(tool->string, "passclock") ||
        !format)
        return decode_fail(decoder, "this is not the header of a passclock capture");
    int64_t number = 0;
    if (!decode_integer(decoder, format, 1, INT64_MAX, &number))
        return false;
    if (number > PCLK_CAPTURE_FORMAT)
        return decode_fail(decoder,
                           "the capture has format %" PRId64 ", and passclock " PCLK_VERSION
                           " reads only format %d; use a newer version",
                           number, PCLK_CAPTURE_FORMAT);
    reader->has_header =
        (!conditions || read_pacing(reader, conditions)) && read_info(reader, line);
    return reader->has_header;
}

static int64_t add_wrapping(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

/* The parts may come in any order, so each one is added to the sample. */
static bool read_sample(capture_decoder *decoder, const json_value *value, bool is_time,
                        pclk_sample_part part, pclk_sample *sample)
{
    int64_t number = 0;
    if (part == PCLK_PART_CPU_FED) {
        if (value->type == JSON_BOOL && value->boolean)
            sample->flags |= PCLK_SAMPLE_CPU_FED;
        return decode_type(decoder, value, JSON_BOOL);
    }
    if (part == PCLK_PART_CALLS) {
        const bool valid = decode_integer(decoder, value, 0, UINT32_MAX, &number);
        sample->calls += (uint32_t)number - 1;
        return valid;
    }
    if (!decode_integer(decoder, value, is_time ? 0 : INT64_MIN,
                        is_time ? DECODE_MAX_NS - sample->value : INT64_MAX, &number))
        return false;
    sample->value = add_wrapping(sample->value, number);
    sample->calls++;
    return true;
}

static bool find_part(json_string name, pclk_node_kind *kind, pclk_sample_part *part)
{
    for (*part = 0; *part < PCLK_PART_COUNT; (*part)++) {
        for (*kind = 0; *kind < PCLK_NODE_KIND_COUNT; (*kind)++) {
            const char *literal = pclk_node_kinds[*kind].parts[*part];
            if (literal && json_string_equals(name, literal))
                return true;
        }
    }
    return false;
}

static bool read_samples(capture_reader *reader, const json_value *line, uint32_t *count)
{
    JSON_FOR_EACH(group, line)
    {
        pclk_node_kind kind = PCLK_NODE_NONE;
        pclk_sample_part part = PCLK_PART_VALUE;
        if (group->type != JSON_OBJECT || !find_part(group->key, &kind, &part))
            continue;
        const bool is_time = pclk_node_kind_is_time(kind);
        JSON_FOR_EACH(value, group)
        {
            pclk_node_id node = 0;
            if (value->type == JSON_NULL)
                continue;
            if (!decode_node_key(&reader->decoder, kind, value->key, &node))
                return false;
            uint16_t *slot = &reader->slots[node];
            if (*slot >= *count || reader->samples[*slot].node != node) {
                *slot = (uint16_t)(*count)++;
                reader->samples[*slot] = (pclk_sample){.node = node};
            }
            if (!read_sample(&reader->decoder, value, is_time, part, &reader->samples[*slot]))
                return false;
        }
    }
    return true;
}

static bool read_tag(capture_decoder *decoder, const json_value *value, pclk_node_id *tag)
{
    char name[PCLK_MAX_NAME_LENGTH + 1];
    return !value || (decode_text(decoder, value, name, sizeof name) &&
                      (!name[0] || decode_add_node(decoder, PCLK_NODE_TAG, 0, name, tag)));
}

static bool read_frame(capture_reader *reader, const json_value *line)
{
    capture_decoder *decoder = &reader->decoder;
    pclk_frame frame = pclk_frame_make(0, 0, 0);
    frame.pacing = reader->pacing;
    if (!decode_fields(decoder, line, pclk_frame_fields, &frame) ||
        !read_tag(decoder, json_get_member(line, "tag"), &frame.tag) ||
        !read_samples(reader, line, &frame.sample_count))
        return false;

    const pclk_frame *last = &reader->last_frame;
    if (reader->has_frame && (frame.index <= last->index || frame.begin_ns < last->begin_ns))
        return decode_fail(
            decoder, "frame %" PRIu64 " is out of order: it must %s frame %" PRIu64, frame.index,
            frame.index <= last->index ? "have a higher number than" : "not begin before",
            last->index);
    reader->has_frame = true;
    reader->last_frame = frame;
    return emit_item(reader, PCLK_ITEM_FRAME, &frame, reader->samples);
}

static bool read_node(capture_reader *reader, const json_value *line)
{
    return decode_node_line(&reader->decoder, line);
}

static bool read_note(capture_reader *reader, const json_value *line)
{
    pclk_note_record note = {};
    return decode_fields(&reader->decoder, line, pclk_note_fields, &note) &&
           emit_item(reader, PCLK_ITEM_NOTE, &note, nullptr);
}

static bool read_hitch(capture_reader *reader, const json_value *line)
{
    pclk_hitch hitch = {};
    return decode_hitch_line(&reader->decoder, line, &hitch) &&
           emit_item(reader, PCLK_ITEM_HITCH, &hitch, nullptr);
}

static bool read_function(capture_reader *reader, const json_value *line)
{
    pclk_function_record function = {};
    return decode_fields(&reader->decoder, line, pclk_function_fields, &function) &&
           emit_item(reader, PCLK_ITEM_FUNCTION, &function, nullptr);
}

static bool read_stack(capture_reader *reader, const json_value *line)
{
    pclk_stack_record stack = {};
    return decode_fields(&reader->decoder, line, pclk_stack_fields, &stack) &&
           emit_item(reader, PCLK_ITEM_STACK, &stack, nullptr);
}

static bool read_stack_batch(capture_reader *reader, const json_value *line)
{
    capture_decoder *decoder = &reader->decoder;
    pclk_stack_batch batch = {};
    pclk_stack_samples samples[PCLK_MAX_BATCH_STACKS];
    const json_value *stacks = json_get_member(line, "stacks");
    if (!stacks)
        return decode_fail(decoder, "\"stacks\" is missing");
    if (!decode_fields(decoder, line, pclk_stack_batch_fields, &batch) ||
        !decode_type(decoder, stacks, JSON_ARRAY))
        return false;
    JSON_FOR_EACH(pair, stacks)
    {
        if (pair->type != JSON_ARRAY || pair->extent < 3 ||
            batch.stack_count == PCLK_LENGTH(samples))
            return decode_fail(decoder, "\"stacks\" must have at most %d pairs of [stack, samples]",
                               PCLK_MAX_BATCH_STACKS);
        int64_t id = 0, count = 0;
        if (!decode_integer(decoder, &pair[1], 0, UINT32_MAX, &id) ||
            !decode_integer(decoder, &pair[2], 0, UINT32_MAX, &count))
            return false;
        samples[batch.stack_count++] = (pclk_stack_samples){(uint32_t)id, (uint32_t)count};
    }
    return emit_item(reader, PCLK_ITEM_STACK_BATCH, &batch, samples);
}

static bool read_track(capture_reader *reader, const json_value *line)
{
    pclk_thread_track track = {};
    if (!decode_fields(&reader->decoder, line, pclk_track_fields, &track))
        return false;
    if (track.track_id >= PCLK_TRACK_GPU)
        return decode_fail(&reader->decoder, "\"thread\" is %d; the maximum is %d", track.track_id,
                           PCLK_TRACK_GPU - 1);
    return emit_item(reader, PCLK_ITEM_TRACK, &track, nullptr);
}

static bool read_total(capture_reader *reader, const json_value *object, uint32_t *count)
{
    pclk_total total = {};
    if (!decode_fields(&reader->decoder, object, pclk_total_fields, &total) ||
        !decode_node_number(&reader->decoder, json_get_member(object, "node"), &total.node))
        return false;
    const pclk_node_kind kind = pclk_node_get_kind(reader->input->nodes, total.node);
    if (!pclk_node_kinds[kind].parts[PCLK_PART_VALUE])
        return true;

    uint16_t *slot = &reader->slots[total.node];
    if (*slot >= *count || reader->totals[*slot].node != total.node) {
        *slot = (uint16_t)(*count)++;
        reader->totals[*slot] = total;
        return true;
    }
    pclk_total *existing = &reader->totals[*slot];
    existing->calls += total.calls;
    existing->value = add_wrapping(existing->value, total.value);
    existing->frames = PCLK_MAX(existing->frames, total.frames);
    existing->in_frames = add_wrapping(existing->in_frames, total.in_frames);
    existing->max = PCLK_MAX(existing->max, total.max);
    return true;
}

static bool read_period(capture_reader *reader, const json_value *line, pclk_period_kind kind)
{
    pclk_period period = {.kind = kind};
    const json_value *totals = json_get_member(line, "totals");
    if (!decode_fields(&reader->decoder, line, pclk_period_fields, &period) ||
        (totals && !decode_type(&reader->decoder, totals, JSON_ARRAY)))
        return false;
    if (totals) {
        JSON_FOR_EACH(total, totals)
        {
            if (!read_total(reader, total, &period.total_count))
                return false;
        }
    }
    return emit_item(reader, PCLK_ITEM_PERIOD, &period, reader->totals);
}

static bool read_span(capture_decoder *decoder, const json_value *array, bool on_gpu,
                      pclk_span *span)
{
    if (array->type != JSON_ARRAY || array->extent < 5)
        return decode_fail(decoder, "a span must be [node, thread or queue, begin_ns, end_ns]");
    int64_t thread = 0;
    pclk_node_id queue = 0;
    const bool valid =
        decode_node_number(decoder, &array[1], &span->node) &&
        (on_gpu ? decode_node_number(decoder, &array[2], &queue)
                : decode_integer(decoder, &array[2], 0, PCLK_TRACK_GPU - 1, &thread)) &&
        decode_integer(decoder, &array[3], -DECODE_MAX_NS, DECODE_MAX_NS, &span->begin_ns) &&
        decode_integer(decoder, &array[4], -DECODE_MAX_NS, DECODE_MAX_NS, &span->end_ns) &&
        (array->extent == 5 || array[5].type != JSON_INTEGER ||
         decode_node_number(decoder, &array[5], &span->payload));
    span->track_id = (uint16_t)(on_gpu ? PCLK_TRACK_GPU + queue : thread);
    return valid;
}

static bool read_spans(capture_reader *reader, const json_value *spans, bool on_gpu)
{
    if (!spans)
        return true;
    if (!decode_type(&reader->decoder, spans, JSON_ARRAY))
        return false;
    JSON_FOR_EACH(array, spans)
    {
        pclk_span span = {};
        if (!read_span(&reader->decoder, array, on_gpu, &span))
            return false;
        if (span.node && span.end_ns >= span.begin_ns && !pclk_array_append(&reader->spans, span))
            return decode_fail(&reader->decoder, "out of memory");
    }
    return reader->spans.count <= MAX_SPANS ||
           decode_fail(&reader->decoder, "a timeline has more than %d spans", MAX_SPANS);
}

static bool read_timeline(capture_reader *reader, const json_value *line)
{
    pclk_timeline timeline = {};
    if (!decode_fields(&reader->decoder, line, pclk_timeline_fields, &timeline) ||
        !read_spans(reader, json_get_member(line, "cpu_spans"), false) ||
        !read_spans(reader, json_get_member(line, "gpu_spans"), true))
        return false;
    const json_value *continues = json_get_member(line, "continues");
    if (continues && continues->type == JSON_BOOL && continues->boolean)
        return true;
    timeline.span_count = (uint32_t)reader->spans.count;
    reader->spans.count = 0;
    return emit_item(reader, PCLK_ITEM_TIMELINE, &timeline, reader->spans.items);
}

static bool reject_second_header(capture_reader *reader, [[maybe_unused]] const json_value *line)
{
    return decode_fail(&reader->decoder, "a second capture starts here; give each its own file");
}

static bool read_object(capture_reader *reader, const json_value *line)
{
    static const struct {
        const char *type;
        bool (*read)(capture_reader *reader, const json_value *line);
    } kinds[] = {
        {"frame", read_frame},
        {"node", read_node},
        {"note", read_note},
        {"hitch", read_hitch},
        {"pacing", read_pacing},
        {"info", read_info},
        {"thread", read_track},
        {"timeline", read_timeline},
        {"header", reject_second_header},
        {"stack_function", read_function},
        {"stack", read_stack},
        {"stack_samples", read_stack_batch},
    };
    if (!reader->has_header)
        return read_header(reader, line);
    const json_value *type = json_get_member(line, "type");
    if (!type || type->type != JSON_STRING)
        return decode_fail(&reader->decoder, "the line has no \"type\"");

    reader->has_end = json_string_equals(type->string, "end");
    for (size_t i = 0; i < PCLK_LENGTH(kinds); i++) {
        if (json_string_equals(type->string, kinds[i].type))
            return kinds[i].read(reader, line);
    }
    for (pclk_period_kind kind = 0; kind <= PCLK_PERIOD_CHECKPOINT; kind++) {
        if (json_string_equals(type->string, pclk_period_kind_keys[kind]))
            return read_period(reader, line, kind);
    }
    return true; /* later versions may add types */
}

/* `reason` is empty if the error has already been reported. */
static bool fail_line(const capture_reader *reader, const char *reason)
{
    if (reason[0])
        cli_notice("%s, line %" PRIu64 ": %s", reader->input->path, reader->line_number, reason);
    return false;
}

static bool read_lines(void *user, const json_value *lines, const char *error)
{
    capture_reader *reader = user;
    JSON_FOR_EACH(line, lines)
    {
        if (line->type == JSON_OBJECT && !read_object(reader, line))
            return fail_line(reader, reader->decoder.error);
        reader->line_number++;
    }
    /* The last line has no newline, and may be truncated at any byte. */
    return !error || reader->is_last_line || fail_line(reader, error);
}

/* Moves the buffer's whole lines to the pipeline. */
static bool transfer_lines(capture_reader *reader, bool (*transfer)(json_pipeline *, json_string))
{
    pclk_text *buffer = &reader->buffer;
    const size_t size = reader->complete_size;
    if (!transfer(reader->pipeline, (json_string){buffer->bytes, size}))
        return false;
    if (size > 0) {
        memmove(buffer->bytes, buffer->bytes + size, buffer->length - size);
        pclk_text_set_end(buffer, buffer->bytes + buffer->length - size);
        reader->complete_size = 0;
    }
    return true;
}

bool capture_reader_flush(capture_reader *reader)
{
    return transfer_lines(reader, json_pipeline_flush);
}

bool capture_reader_feed(capture_reader *reader, const char *bytes, size_t size)
{
    pclk_text *buffer = &reader->buffer;
    const char *first_end = memchr(bytes, '\n', size);
    const size_t line_length =
        buffer->length - reader->complete_size + (first_end ? (size_t)(first_end - bytes) : size);
    const bool is_too_long = line_length > (size_t)MAX_LINE_MIB << 20;
    if (!is_too_long)
        pclk_text_append(buffer, bytes, size);
    if (is_too_long || buffer->failed) {
        /* An error on an earlier line takes precedence. */
        if (!capture_reader_flush(reader))
            return false;
        decode_fail(&reader->decoder, "the line is longer than %d MiB", MAX_LINE_MIB);
        return fail_line(reader, is_too_long ? reader->decoder.error : "out of memory");
    }
    if (first_end) {
        const char *last_end = memrchr(bytes, '\n', size);
        reader->complete_size = buffer->length - size + (size_t)(last_end - bytes) + 1;
    }
    if (!reader->has_header)
        return capture_reader_flush(reader);
    return buffer->length < JSON_BATCH_BYTES || transfer_lines(reader, json_pipeline_submit);
}

bool capture_reader_finish(capture_reader *reader)
{
    const cli_input *input = reader->input;
    if (!capture_reader_flush(reader))
        return false;
    reader->is_last_line = true;
    reader->complete_size = reader->buffer.length;
    if (!capture_reader_flush(reader))
        return false;
    if (!reader->has_header)
        return import_fail(input,
                           "the capture is truncated inside its header, so it has no frames");
    if (reader->has_end)
        return true;
    import_notice(input, "the capture is truncated or still being recorded; using what it has");
    reader->info.truncated = true;
    return emit_item(reader, PCLK_ITEM_INFO, &reader->info, nullptr);
}
