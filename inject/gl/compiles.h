/* Times compiles and links. A driver may defer their work to the first query of the result, to the
 * first bind or to the first draw, so those calls are timed too, and later ones are not.
 *
 * Each `begin_ns` is a result of inject_activity_begin or of a function here. Call each function
 * inside a hook. */
#ifndef PCLK_INJECT_GL_COMPILES_H
#define PCLK_INJECT_GL_COMPILES_H

#include "inject/activity.h"
#include "inject/gl/shaders.h"

/* In share_group.flags, since the object's last compile or link. */
typedef enum compile_flag : uint8_t {
    COMPILE_IS_UNQUERIED = 1,
    COMPILE_IS_UNDRAWN = 2
} compile_flag;

/* The bound program that has not drawn yet, or 0. */
extern PCLK_THREAD_LOCAL GLuint compiles_undrawn_program __attribute__((visibility("hidden")));

static inline bool compiles_has_flag(GLuint object, compile_flag flag)
{
    const group_member *member = share_groups_current;
    return member && atomic_load_explicit(&member->group->flags[object % SHARE_GROUP_FLAG_COUNT],
                                          memory_order_relaxed) &
                         flag;
}

/* Recomputes compiles_undrawn_program after a change of context or program pipeline. */
void compiles_update_undrawn_program(void);

void compiles_end_compile(int64_t begin_ns, GLuint shader);
void compiles_end_link(int64_t begin_ns, GLuint program);
/* For code that has no shader object, such as an assembly program. */
void compiles_end_anonymous_compile(int64_t begin_ns, uint64_t hash);

void compiles_set_label(GLenum type, GLuint object, const GLchar *label, GLsizei length);

/* Returns 0 if the query cannot be waiting for the compiler. `parameter` is that of glGetProgramiv,
 * or 0 for a query that needs the finished program. Call compiles_end_query unless it is 0. */
static inline int64_t compiles_begin_query(GLuint object, GLenum parameter)
{
    constexpr GLenum COMPLETION_STATUS = 0x91b1; /* polls without blocking */
    return compiles_has_flag(object, COMPILE_IS_UNQUERIED) && parameter != COMPLETION_STATUS
               ? inject_activity_begin()
               : 0;
}

void compiles_end_query(int64_t begin_ns, GLuint object, GLenum parameter);

/* Binds `program`. The result is that of compiles_begin_query. */
static inline int64_t compiles_begin_bind(GLuint program)
{
    group_member *member = share_groups_current;
    if (!member)
        return 0;
    member->program = program;
    if (PCLK_LIKELY(program && !compiles_has_flag(program, COMPILE_IS_UNDRAWN))) {
        compiles_undrawn_program = 0;
        return 0;
    }
    compiles_update_undrawn_program();
    return compiles_begin_query(program, 0);
}

void compiles_bind_pipeline(GLuint pipeline);

/* Call compiles_end_first_draw unless the result is 0. */
static inline int64_t compiles_begin_draw(void)
{
    return compiles_undrawn_program ? inject_activity_begin() : 0;
}

void compiles_end_first_draw(int64_t begin_ns);

#endif
