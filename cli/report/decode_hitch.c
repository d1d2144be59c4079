#include "cli/report/capture_decode.h"

#include "os/os.h"

/* A value that a later version adds reads as index 0, which is "unknown" or "none". */
static bool decode_key(capture_decoder *decoder, const json_value *value, const char *const *keys,
                       uint8_t key_count, uint8_t *index)
{
    if (value && !decode_type(decoder, value, JSON_STRING))
        return false;
    for (uint8_t i = 0; value && i < key_count; i++) {
        if (json_string_equals(value->string, keys[i]))
            *index = i;
    }
    return true;
}

static bool decode_kinds(capture_decoder *decoder, const json_value *object, pclk_cause_kind *kind,
                         pclk_operation_kind *operation)
{
    return decode_key(decoder, json_get_member(object, "kind"), pclk_cause_kind_keys,
                      PCLK_CAUSE_KIND_COUNT, kind) &&
           decode_key(decoder, json_get_member(object, "operation"), pclk_operation_kind_keys,
                      PCLK_OPERATION_KIND_COUNT, operation);
}

static bool decode_cause(capture_decoder *decoder, const json_value *object, pclk_cause *cause)
{
    if (!object)
        return true;
    if (!decode_fields(decoder, object, pclk_cause_fields, cause) ||
        !decode_kinds(decoder, object, &cause->kind, &cause->operation))
        return false;
    const json_value *stack = json_get_member(object, "stack");
    if (!stack || !decode_type(decoder, stack, JSON_ARRAY))
        return !stack;
    JSON_FOR_EACH(name, stack)
    {
        if (cause->stack_depth < PCLK_MAX_CAUSE_DEPTH &&
            !decode_text(decoder, name, cause->stack[cause->stack_depth++], sizeof *cause->stack))
            return false;
    }
    return true;
}

static bool decode_spans(capture_decoder *decoder, const json_value *spans, pclk_hitch *hitch)
{
    if (!spans || !decode_type(decoder, spans, JSON_ARRAY))
        return !spans;
    JSON_FOR_EACH(object, spans)
    {
        if (hitch->span_count == PCLK_MAX_CAUSE_SPANS)
            break;
        pclk_cause_span *span = &hitch->spans[hitch->span_count++];
        if (!decode_fields(decoder, object, pclk_cause_span_fields, span) ||
            !decode_kinds(decoder, object, &span->kind, &span->operation))
            return false;
        if (span->end_ns < span->begin_ns)
            return decode_fail(decoder, "a span's \"end_ns\" is below its \"begin_ns\"");
    }
    return true;
}

bool decode_hitch_line(capture_decoder *decoder, const json_value *line, pclk_hitch *hitch)
{
    const json_value *scheduler = json_get_member(line, "scheduler");
    return decode_fields(decoder, line, pclk_hitch_fields, hitch) &&
           decode_node_number(decoder, json_get_member(line, "node"), &hitch->cause) &&
           decode_cause(decoder, json_get_member(line, "cause"), &hitch->frame_cause) &&
           decode_cause(decoder, json_get_member(line, "awaited"), &hitch->awaited_cause) &&
           (!scheduler ||
            decode_fields(decoder, scheduler, pclk_scheduler_fields, &hitch->scheduler)) &&
           decode_spans(decoder, json_get_member(line, "spans"), hitch);
}
