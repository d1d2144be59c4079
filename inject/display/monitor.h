/* Finds the refresh rate of a window's monitor, on a thread with its own connection. */
#ifndef PCLK_INJECT_DISPLAY_MONITOR_H
#define PCLK_INJECT_DISPLAY_MONITOR_H

#include "inject/keys/keys.h"

/* Returns the latest result, or 0, and requests an update for `window`. The first call starts the
 * thread. Threads: any. */
double monitor_get_refresh_hz(const pclk_keys *window);

/* Both block on the server, and return 0 if the rate is unknown. Where the window's monitor cannot
 * be identified, the rate is known only if all monitors have it. */
double monitor_query_x11(const char *display_name, uint32_t window);
double monitor_query_wayland(void);

/* Accumulates the rate that all monitors share. Starts as all zeros. */
typedef struct monitor_rates {
    uint32_t count;
    double common_hz; /* 0 once two differ */
} monitor_rates;

void monitor_add_rate(monitor_rates *rates, double refresh_hz);

#endif
