/* Collects the times at which frames reach the screen, and stores them in those frames as a late
 * result. Times are on the monotonic clock. Threads: any. */
#ifndef PCLK_INJECT_DISPLAY_FRAMES_H
#define PCLK_INJECT_DISPLAY_FRAMES_H

#include <stdint.h>

/* The outcomes of a present other than a time. */
constexpr int64_t DISPLAY_DROPPED = -1;
constexpr int64_t DISPLAY_UNKNOWN = -2;

/* Call just before the present that ends the open frame. `source` is a static string. Returns the
 * frame's serial, which must then be given to display_set_outcome, or 0 while capture is off. */
uint64_t display_begin_present(const char *source);

/* `outcome` is the time of display or one of the constants above. A late call has no effect. */
void display_set_outcome(uint64_t serial, int64_t outcome);

#endif
