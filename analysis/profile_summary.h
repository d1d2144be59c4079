/* The result of continuous stack sampling. Strings belong to the summary. */
#ifndef PCLK_ANALYSIS_PROFILE_SUMMARY_H
#define PCLK_ANALYSIS_PROFILE_SUMMARY_H

#include <stdint.h>

/* A share is CPU time on all threads as a fraction of the sampled frames' time, so it can exceed 1.
 * The self values exclude callees. */
typedef struct pclk_sampled_function {
    const char *name;   /* "module+0xOFFSET (BUILD_ID)" if it has no symbol */
    const char *module; /* a file name without its directory; "" for a thread */
    uint64_t sample_count, self_sample_count;
    double share, self_share;
} pclk_sampled_function;

typedef struct pclk_sampled_call {
    pclk_sampled_function function; /* counts only the samples on this call path */
    uint32_t depth;                 /* 0 is a thread, and 1 is its outermost function */
} pclk_sampled_call;

/* All zeros if nothing was sampled. */
typedef struct pclk_profile_summary {
    uint64_t sample_count;
    double sample_period_ms;          /* the CPU time that one sample represents */
    pclk_sampled_function *functions; /* by self_share, highest first */
    pclk_sampled_function *modules;   /* likewise; `name` equals `module` */
    pclk_sampled_call *calls;         /* the call tree in preorder; larger siblings first */
    uint32_t function_count, module_count, call_count;
} pclk_profile_summary;

#endif
