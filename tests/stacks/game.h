/* A game without graphics. It writes each message that it polls to stdout, as a whole struct. */
#ifndef PCLK_TESTS_STACKS_GAME_H
#define PCLK_TESTS_STACKS_GAME_H

#include "inject/stacks/client.h"
#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                           \
    do {                                                                             \
        if (!(condition)) {                                                          \
            fprintf(stderr, "%s:%d: %s is false\n", __FILE__, __LINE__, #condition); \
            abort();                                                                 \
        }                                                                            \
    } while (false)

constexpr int64_t MILLISECOND_NS = 1'000'000;

/* Begins a frame that is overdue after 10 ms. These frames are numbered from 0. */
void begin_watched_frame(void);
/* Ends it, and writes the messages once its report has arrived. */
void end_watched_frame(void);
void write_messages(void);

/* Always inlined, so that the caller is the innermost function. */
static PCLK_ALWAYS_INLINE void use_cpu(int64_t duration_ns)
{
    const int64_t end_ns = pclk_os_get_thread_cpu_ns() + duration_ns;
    do {
        for (volatile int i = 0; i < 50'000;)
            i = i + 1;
    } while (pclk_os_get_thread_cpu_ns() < end_ns);
}

void start_decoys(void);
/* Runs one frame in which `kind` of stall occurs, on the thread that `relation` selects. */
void plant_stall(const char *kind, const char *relation, int64_t duration_ns);

/* These abort if sampling has disturbed the game. */
void check_system_calls(int64_t cpu_ns);
void check_signal_state(int64_t cpu_ns);
void check_small_stacks(int64_t cpu_ns);

#endif
