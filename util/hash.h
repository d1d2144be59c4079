/* Hash functions. They are deterministic across builds, so a result may name a file. */
#ifndef PCLK_UTIL_HASH_H
#define PCLK_UTIL_HASH_H

#include <stdint.h>
#include <string.h>

/* 64-bit FNV-1a. */
static inline uint64_t pclk_hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

static inline uint64_t pclk_hash_text(const char *text)
{
    return pclk_hash_bytes(text, strlen(text));
}

/* Combines `value` with `hash`, which is 0 for the first value. Two rounds, because handles and
 * addresses have a regular stride and one multiplication clusters some strides. */
static inline uint64_t pclk_hash_combine(uint64_t hash, uint64_t value)
{
    hash = (hash ^ hash >> 32 ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return (hash ^ hash >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
}

#endif
