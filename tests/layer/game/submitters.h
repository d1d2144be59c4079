/* Many small command buffers in each frame, as vkd3d-proton records them, from one thread or from
 * several that share the queue. Each buffer is a label around one dispatch and one transfer. */
#ifndef PCLK_TESTS_LAYER_GAME_SUBMITTERS_H
#define PCLK_TESTS_LAYER_GAME_SUBMITTERS_H

#include "renderer.h"

void submitters_create(test_device *device, const settings *options);
/* Waits until the last frame's buffers are submitted, and starts this frame's. */
void submitters_start_frame(unsigned frame_number);
/* Waits until every buffer is submitted. */
void submitters_join(void);
/* The queue must be idle. */
void submitters_destroy(void);

#endif
