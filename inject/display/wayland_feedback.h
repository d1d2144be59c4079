/* Receives wp_presentation's feedback on the game's connection, through a private event queue that
 * is dispatched only at presents. */
#ifndef PCLK_INJECT_DISPLAY_WAYLAND_FEEDBACK_H
#define PCLK_INJECT_DISPLAY_WAYLAND_FEEDBACK_H

typedef struct wayland_feedback wayland_feedback;

/* Makes no round trip. Returns NULL on failure. */
wayland_feedback *wayland_feedback_create(void *display);
void wayland_feedback_destroy(wayland_feedback *self);

/* Handles the events so far, and requests feedback for the next commit of `surface`. Returns false
 * until the compositor has announced the protocol. */
bool wayland_feedback_request(wayland_feedback *self, void *surface);

/* The rate of the output that showed the latest frame; 0 if it is unknown or variable. */
double wayland_feedback_get_refresh_hz(const wayland_feedback *self);

#endif
