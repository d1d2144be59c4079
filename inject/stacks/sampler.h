/* Takes snapshots of the running threads that the watcher selects. */
#ifndef PCLK_INJECT_STACKS_SAMPLER_H
#define PCLK_INJECT_STACKS_SAMPLER_H

#include "inject/stacks/channel.h"

/* Starts the thread that manages the timers. Does nothing where sampling could disturb the game. */
void pclk_sampler_start(pclk_stacks_channel *channel);
/* Implements pclk_stacks_prepare_thread. The stack is freed when the thread exits. */
void pclk_sampler_install_signal_stack(void);

#endif
