/* Names the results and sends them to the game. */
#ifndef PCLK_CLI_STACKS_PUBLISH_H
#define PCLK_CLI_STACKS_PUBLISH_H

#include "cli/stacks/threads.h"

/* Analyses and sends the frame that `tid` ran during `range`. */
void publish_stall_report(thread_set *set, uint64_t frame_index, int32_t tid, time_range range);
/* Sends and resets every thread's continuous_counts, after the definitions that they need. */
void publish_sample_batches(thread_set *set, uint32_t sampling_epoch, time_range range);

#endif
