/* The GL backend, which has a query object for each of a timer's slots. Unless stated otherwise,
 * each function requires the context to be current. */
#ifndef PCLK_BACKENDS_GL_QUERIES_H
#define PCLK_BACKENDS_GL_QUERIES_H

#include "backends/gl/context.h"
#include "backends/gl/fence_guard.h"
#include "gpu/timer.h"

/* A name is 0 until its block is first used, so only the pages in use are resident. */
typedef struct pclk_gl_query_names {
    GLuint timestamps[PCLK_GPU_DEFAULT_SLOT_COUNT];
    GLuint statistics[PCLK_GPU_DEFAULT_SLOT_COUNT][PCLK_GPU_STATISTIC_COUNT];
    uint8_t begun_statistics[PCLK_GPU_DEFAULT_SLOT_COUNT];
    GLsync guard_syncs[PCLK_GPU_DEFAULT_SLOT_COUNT];
} pclk_gl_query_names;

typedef struct pclk_gl_queries {
    const pclk_gl_context *context;
    pclk_gpu_timer *timer;
    pclk_gpu_queue *queue;
    pclk_gl_query_names *names;
    pclk_gl_fence_guard fence_guard;
    bool flushes;         /* after each timestamp */
    uint32_t block_count; /* one past the highest block that has names */
    GLuint lowest_name, highest_name;
    GLuint reserved_name_count; /* see pclk_gl_queries_reserve_game_names */
    GLuint game_query_buffer;
    bool has_query_buffer;
    bool disjoint_for_timer, disjoint_for_game;    /* detected, and not yet consumed */
    uint8_t supported_statistics, open_statistics; /* a bit for each pclk_gpu_statistic */
} pclk_gl_queries;

/* `queries` must not move afterwards. On failure, reports a diagnostic and leaves `queue` NULL; the
 * other functions remain safe to call. */
void pclk_gl_queries_init(pclk_gl_queries *queries, const pclk_gl_context *context,
                          const pclk_gl_desc *desc, pclk_gpu_registry *registry, pclk_diags *diags);

/* If `context_is_current` is false, makes no GL call; the queries are freed with the context. */
void pclk_gl_queries_release(pclk_gl_queries *queries, bool context_is_current);

/* As pclk_gl_was_disjoint. */
bool pclk_gl_queries_consume_disjoint(pclk_gl_queries *queries);

/* In a compatibility profile, a game may choose query names without generating them. This keeps
 * the next `count` names that glGenQueries would return free for the game. */
static inline void pclk_gl_queries_reserve_game_names(pclk_gl_queries *queries, GLuint count)
{
    queries->reserved_name_count = count;
}

/* Returns whether `name` is one of the backend's queries. Makes no GL call. */
bool pclk_gl_queries_contain_name(const pclk_gl_queries *queries, GLuint name);

#endif
