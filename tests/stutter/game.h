/* A game that plants stutters of known causes; see main.c. Any failure exits. */
#ifndef PCLK_TESTS_STUTTER_GAME_H
#define PCLK_TESTS_STUTTER_GAME_H

#include <pthread.h>
#include <stdint.h>
#include <time.h>

constexpr int WINDOW_SIZE = 128;
constexpr int64_t MILLISECOND_NS = 1'000'000;

#define REQUIRE(condition) ((condition) ? (void)0 : fail_requirement(#condition))
[[noreturn]] void fail_requirement(const char *expression);

typedef enum thread_role {
    ROLE_PRESENTER,
    ROLE_WORKER,
    ROLE_COMPILE_DECOY,
    ROLE_COUNT
} thread_role;

/* Functions other than `present` act on the calling thread's context or command buffer. */
typedef struct renderer {
    void (*create)(void);
    void (*attach_thread)(thread_role role);
    /* Draws `count` full-screen triangles, and waits for them if `should_wait`. */
    void (*draw)(uint32_t count, bool should_wait);
    void (*present)(void);
    /* Compiles one new program, and gives it `name` afterwards. */
    void (*compile)(const char *name);
    /* Does one upload or allocation of a few milliseconds. */
    void (*upload)(void);
} renderer;

extern const renderer gl_renderer, vulkan_renderer;

/* --- stalls.c --- */

int64_t read_clock_ns(clockid_t clock);
void use_cpu(int64_t duration_ns);
pthread_t start_thread(const char *name, void *(*run)(void *), void *argument);

typedef void stall_function(int64_t duration_ns);

/* Call on the presenting thread, after `selected_renderer` is attached to it. */
void initialize_stalls(const renderer *selected_renderer);

/* `kind` is a cause_kind. Returns NULL if it is not one. */
stall_function *find_stall(const char *kind);

#endif
