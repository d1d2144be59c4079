/* What test_graphics.c needs from an API. One timer exists at a time. */
#ifndef PCLK_TESTS_FAULTS_GRAPHICS_H
#define PCLK_TESTS_FAULTS_GRAPHICS_H

/* Skips the test without a device. */
void graphics_open(void);
/* Fails the test if the driver or validation reported an error. */
void graphics_close(void);

void graphics_create_timer(void);
void graphics_destroy_timer(void);

/* One pass, "scene", and the overlay. Returns once the GPU has finished. */
void graphics_draw(void);

#endif
