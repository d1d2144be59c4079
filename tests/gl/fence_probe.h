/* Makes the race in backends/gl/fence_guard.h deterministic, by pausing llvmpipe's rasteriser
 * thread between marking a fence signalled and unlocking it. Needs LP_NUM_THREADS=1. */
#ifndef PCLK_TESTS_GL_FENCE_PROBE_H
#define PCLK_TESTS_GL_FENCE_PROBE_H

/* The exit statuses with which the probe, or the program that uses it, ends the process. */
typedef enum fence_probe_status {
    FENCE_PROBE_USE_AFTER_FREE = 40, /* the fence was destroyed during the pause */
    FENCE_PROBE_TIMEOUT,             /* such as when a frame waits for the paused thread */
    FENCE_PROBE_UNSUPPORTED          /* the driver has no llvmpipe rasteriser thread */
} fence_probe_status;

unsigned fence_probe_get_signal_count(void);

/* Pauses the thread in the signal that follows `skipped_count` further ones. */
void fence_probe_schedule_pause(unsigned skipped_count);
void fence_probe_wait_until_paused(void);
void fence_probe_resume(void);

#endif
