#include "inject/gl/compiles.h"

/* The object types of GL_EXT_debug_label. */
constexpr GLenum PROGRAM_OBJECT = 0x8b40;
constexpr GLenum SHADER_OBJECT = 0x8b48;

PCLK_THREAD_LOCAL GLuint compiles_undrawn_program;

/* Keeps the flags in `mask`, and adds `added_flags`. */
static void update_flags(GLuint object, uint8_t mask, uint8_t added_flags)
{
    if (!share_groups_current || !object)
        return;
    _Atomic uint8_t *flags = &share_groups_current->group->flags[object % SHARE_GROUP_FLAG_COUNT];
    atomic_fetch_and(flags, mask);
    atomic_fetch_or(flags, added_flags);
}

/* Returns the programs that a draw would use, some of which may be 0. */
static const GLuint *list_bound_programs(int *count)
{
    const group_member *member = share_groups_current;
    if (member && member->program) {
        *count = 1;
        return &member->program;
    }
    const GLuint *stages = member && member->pipeline ? shaders_get_pipeline_stages() : nullptr;
    *count = stages ? SHADER_STAGE_COUNT : 0;
    return stages;
}

void compiles_update_undrawn_program(void)
{
    int count;
    const GLuint *programs = list_bound_programs(&count);
    while (count &&
           !(programs[count - 1] && compiles_has_flag(programs[count - 1], COMPILE_IS_UNDRAWN)))
        count--;
    compiles_undrawn_program = count ? programs[count - 1] : 0;
}

void compiles_bind_pipeline(GLuint pipeline)
{
    if (share_groups_current)
        share_groups_current->pipeline = pipeline;
    compiles_update_undrawn_program();
}

/* Gives the current name of `object` to its earlier compiles, and to those of its shaders. */
static void describe_compiles(GLuint object, const char *pass)
{
    const shader_identity identity = shaders_get_identity(object);
    const shader_name name = shader_identity_get_name(&identity);
    uint64_t ids[MAX_LINKED_SHADERS];
    for (uint32_t count = shaders_list_first_linked(object, ids); count; count--)
        inject_activity_describe(ids[count - 1], name.text, pass);
    if (identity.activity_id)
        inject_activity_describe(identity.activity_id, name.text, pass);
}

static void report_compile(int64_t begin_ns, GLuint object, bool is_continuation)
{
    const shader_identity identity = shaders_get_identity(object);
    shader_identity_report_compile(&identity, begin_ns, is_continuation);
}

void compiles_end_compile(int64_t begin_ns, GLuint shader)
{
    report_compile(begin_ns, shader, false);
    update_flags(shader, 0, COMPILE_IS_UNQUERIED);
}

void compiles_end_link(int64_t begin_ns, GLuint program)
{
    report_compile(begin_ns, program, false);
    describe_compiles(program, nullptr);
    update_flags(program, 0, COMPILE_IS_UNQUERIED | COMPILE_IS_UNDRAWN);
    compiles_update_undrawn_program();
}

void compiles_end_anonymous_compile(int64_t begin_ns, uint64_t hash)
{
    shader_identity_report_compile(&(shader_identity){.hash = hash}, begin_ns, false);
}

void compiles_set_label(GLenum type, GLuint object, const GLchar *label, GLsizei length)
{
    if ((type == GL_PROGRAM || type == GL_SHADER || type == PROGRAM_OBJECT ||
         type == SHADER_OBJECT) &&
        shaders_set_label(object, label, length))
        describe_compiles(object, nullptr);
}

void compiles_end_query(int64_t begin_ns, GLuint object, GLenum parameter)
{
    report_compile(begin_ns, object, true);
    if (!parameter || parameter == GL_COMPILE_STATUS || parameter == GL_LINK_STATUS)
        update_flags(object, COMPILE_IS_UNDRAWN, 0);
}

/* NULL in a game that links passclock, whose passes the hooks do not track. */
static const char *get_open_pass_name(const tracked_context *context)
{
    return context && context->is_pass_open ? context->pass_name : nullptr;
}

void compiles_end_first_draw(int64_t begin_ns)
{
    report_compile(begin_ns, compiles_undrawn_program, true);
    int count;
    const GLuint *programs = list_bound_programs(&count);
    for (int i = 0; i < count; i++) {
        if (programs[i] && compiles_has_flag(programs[i], COMPILE_IS_UNDRAWN))
            describe_compiles(programs[i], get_open_pass_name(gl_thread.context));
        update_flags(programs[i], 0, 0);
    }
    compiles_undrawn_program = 0;
}
