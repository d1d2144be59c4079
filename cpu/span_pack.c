#include "cpu/span_pack.h"

#include <string.h>

/* A span is a sequence of LEB128 varints: its node with an extension flag, the extension, the
 * difference from the previous span's end, and its duration. Differences wrap. The extension is the
 * track with a payload flag, and then the payload; it is omitted if neither needs to be stored. */
constexpr int CONTINUATION_BIT = 0x80;
constexpr int MAX_SPAN_BYTES = 3 + 3 + 3 + 10 + 10;

static uint8_t *write_varint(uint8_t *next, uint64_t value)
{
    for (; value >= CONTINUATION_BIT; value >>= 7)
        *next++ = (uint8_t)(value | CONTINUATION_BIT);
    *next = (uint8_t)value;
    return next + 1;
}

static uint64_t read_varint(const uint8_t **next)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        const uint8_t byte = *(*next)++;
        value |= (uint64_t)(byte % CONTINUATION_BIT) << shift;
        if (byte < CONTINUATION_BIT)
            return value;
    }
}

bool pclk_span_pack_add(pclk_span_pack *pack, const pclk_span *span)
{
    uint8_t packed[MAX_SPAN_BYTES];
    const bool is_extended = span->track_id != pack->last.track_id || span->payload;
    uint8_t *next = write_varint(packed, (uint64_t)span->node << 1 | is_extended);
    if (is_extended)
        next = write_varint(next, (uint64_t)span->track_id << 1 | (span->payload != 0));
    if (span->payload)
        next = write_varint(next, span->payload);
    /* Zigzag encoding keeps small negative differences short. */
    const uint64_t delta = (uint64_t)span->end_ns - (uint64_t)pack->last.end_ns;
    next = write_varint(next, delta << 1 ^ -(delta >> 63));
    next = write_varint(next, (uint64_t)span->end_ns - (uint64_t)span->begin_ns);

    const uint32_t size = (uint32_t)(next - packed);
    if (size > pack->capacity - pack->size)
        return false;
    memcpy(pack->bytes + pack->size, packed, size);
    pack->size += size;
    pack->count++;
    pack->last = *span;
    return true;
}

void pclk_span_pack_unpack(const pclk_span_pack *pack, pclk_span *spans)
{
    const uint8_t *next = pack->bytes;
    pclk_span span = {};
    for (uint32_t i = 0; i < pack->count; i++) {
        const uint64_t header = read_varint(&next);
        span.node = (pclk_node_id)(header >> 1);
        const uint64_t extension = header & 1 ? read_varint(&next) : (uint64_t)span.track_id << 1;
        span.track_id = (uint16_t)(extension >> 1);
        span.payload = extension & 1 ? (pclk_node_id)read_varint(&next) : 0;
        const uint64_t delta = read_varint(&next);
        span.end_ns = (int64_t)((uint64_t)span.end_ns + (delta >> 1 ^ -(delta & 1)));
        span.begin_ns = (int64_t)((uint64_t)span.end_ns - read_varint(&next));
        spans[i] = span;
    }
}
