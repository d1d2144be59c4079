/* A test workload built with -finstrument-functions, with its own fake clock. */
#ifndef PCLK_TESTS_CORE_INSTRUMENTED_H
#define PCLK_TESTS_CORE_INSTRUMENTED_H

#include <stdint.h>

extern _Atomic int64_t game_now_ns;

/* 1 ms itself, then leaf (2 ms) once, and descend three deep: 1 ms each and a leaf at the bottom.
 */
void game_tick(void);
/* Leaves a function by longjmp, 5 ms in, and then takes 1 ms more. */
void game_longjmp(void);

#endif
