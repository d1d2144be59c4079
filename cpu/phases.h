/* The frame thread's phases, which split its CPU time into work, presents and waits. */
#ifndef PCLK_CPU_PHASES_H
#define PCLK_CPU_PHASES_H

#include "cpu/threads.h"

/* With `is_present`, the phase's time counts as the frame's time in presents. */
void pclk_phases_begin(const pclk_threads *threads, pclk_thread *thread, pclk_node_id phase,
                       bool is_present);
void pclk_phases_end(const pclk_threads *threads, pclk_thread *thread, pclk_node_id phase);

/* At a frame boundary: adds the elapsed time of open phases to `frame`, and sets its work, present
 * and wait times. `cpu_ns` is the thread's CPU clock, and `frame_cpu_ns` its increase during the
 * frame; either may be unmeasured. */
void pclk_phases_close_frame(const pclk_threads *threads, pclk_thread *thread, int64_t now_ticks,
                             int64_t cpu_ns, int64_t frame_cpu_ns, pclk_frame *frame);

/* Clears the phase stack of a thread that becomes the frame thread. */
void pclk_phases_reset(pclk_thread *thread);

#endif
