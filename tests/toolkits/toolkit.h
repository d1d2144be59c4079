/* A game with one GL window, titled "toolkit", on the toolkit that the test is linked with. */
#ifndef PCLK_TESTS_TOOLKITS_TOOLKIT_H
#define PCLK_TESTS_TOOLKITS_TOOLKIT_H

#include <passclock/gl.h>

/* The key events that the game's own handler has received. */
typedef struct key_event_counts {
    int presses, repeats, releases;
} key_event_counts;
extern key_event_counts game_key_events;

/* Makes the context current. Returns false on failure. */
bool open_window(pclk_gl_desc *desc);
void close_window(void);
void attach_toolkit(void);
void detach_toolkit(void);
void poll_events(void);
void set_context_current(bool is_current);
/* Returns whether the toolkit accepted `interval`. */
bool set_swap_interval(int interval);

#endif
