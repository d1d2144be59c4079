/* Accumulates continuous stack samples into a call tree. Not thread-safe. */
#ifndef PCLK_ANALYSIS_PROFILE_H
#define PCLK_ANALYSIS_PROFILE_H

#include "analysis/profile_summary.h"
#include "model/records.h"
#include "util/arena.h"
#include "util/array.h"
#include "util/hash_map.h"

/* All zeros is empty. */
typedef struct pclk_profile {
    pclk_arena *arena;
    pclk_hash_map index;
    PCLK_ARRAY(pclk_item) definitions; /* each one follows those that it refers to */
    PCLK_ARRAY(struct pclk_profile_name *) names;
    PCLK_ARRAY(struct pclk_profile_call *) calls; /* each one follows its caller */
    int64_t period_ns, last_end_ns;
    double duration_ns;
} pclk_profile;

/* Adds a function, a stack or a sample batch; batches must be in order of time. A repeated
 * definition, and whatever refers to an undefined ID, is ignored. False when out of memory. */
bool pclk_profile_add(pclk_profile *profile, const pclk_item *item);
/* Discards the samples and keeps the definitions. */
void pclk_profile_clear(pclk_profile *profile);
/* The result's memory comes from `arena`. False when out of memory. */
bool pclk_profile_summarise(const pclk_profile *profile, pclk_profile_summary *summary,
                            pclk_arena **arena);
void pclk_profile_free(pclk_profile *profile);

#endif
