/* Receives the compiles, uploads and allocations that the GL and Vulkan hooks time. They are
 * counted for each frame and are evidence for the causes of hitches, also in a game that links
 * passclock. These functions never allocate or wait, and preserve errno. Threads: any. */
#ifndef PCLK_INJECT_ACTIVITY_H
#define PCLK_INJECT_ACTIVITY_H

#include "model/cause.h"

/* Strings are copied, and may be NULL. */
typedef struct inject_activity {
    pclk_operation_kind kind;
    uint64_t byte_count;  /* 0 if unknown */
    uint64_t object;      /* identifies it to inject_activity_describe; 0 for none */
    const char *name;     /* a debug name, a content hash, or the API function */
    const char *pass;     /* for a compile at the first draw, the pass of that draw */
    bool is_continuation; /* more work for an object that was already counted */
} inject_activity;

/* Whether activities are used. Unlike inject_is_enabled, it stays true in a linked game. */
bool inject_activity_is_enabled(void);

/* Call before the real function. Returns the time, or 0 if activities are not used. */
int64_t inject_activity_begin(void);

/* Call after the real function, on the same thread. With `begin_ns` 0, the activity is only
 * counted, which reads no clock. If calls nest, as when one API runs on the other, the time counts
 * once. */
void inject_activity_end(int64_t begin_ns, const inject_activity *activity);

/* Adds untimed calls to the frame's counts. */
void inject_activity_count(pclk_operation_kind kind, uint64_t call_count, uint64_t byte_count);

/* Sets the name or the first pass of the recent activities of `object`, where these become known
 * after the compile. NULL leaves a value unchanged. Too slow to call for every draw. */
void inject_activity_describe(uint64_t object, const char *name, const char *pass);

#endif
