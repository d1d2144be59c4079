/* Lossless span compression: three or four bytes for each of many short calls, and about eight
 * otherwise. Never allocates. */
#ifndef PCLK_CPU_SPAN_PACK_H
#define PCLK_CPU_SPAN_PACK_H

#include "model/records.h"

/* The caller sets `bytes` and `capacity`, and zeroes the rest. */
typedef struct pclk_span_pack {
    uint8_t *bytes;
    uint32_t capacity, size, count;
    pclk_span last;
} pclk_span_pack;

/* False when it does not fit. */
bool pclk_span_pack_add(pclk_span_pack *pack, const pclk_span *span);

/* Writes pack->count spans. */
void pclk_span_pack_unpack(const pclk_span_pack *pack, pclk_span *spans);

#endif
