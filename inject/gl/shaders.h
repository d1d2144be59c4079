/* The identities of the game's shaders and programs, by their GL names in the current context. They
 * are tracked through the game's calls, since a query would stall a threaded driver. Functions
 * that take a shader or program take the share group's lock; all do nothing without a context. */
#ifndef PCLK_INJECT_GL_SHADERS_H
#define PCLK_INJECT_GL_SHADERS_H

#include "inject/gl/share_groups.h"
#include "inject/shader_identity.h"

constexpr int SHADER_STAGE_COUNT = 8; /* the bits of glUseProgramStages, up to mesh and task */
constexpr int MAX_LINKED_SHADERS = 8;

/* All zeros if `object` is unknown. A program's hash is that of its last link. */
shader_identity shaders_get_identity(GLuint object);

/* The program of each stage of the bound program pipeline, or NULL. Takes no lock. */
const GLuint *shaders_get_pipeline_stages(void);

/* The arguments are those of glShaderSource; `lengths` may be NULL. */
uint64_t shaders_hash_source(GLsizei count, const GLchar *const *strings, const GLint *lengths);
uint64_t shaders_hash_binary(const void *binary, GLsizei length);

void shaders_create_shader(GLuint shader, GLenum type);
/* Sets the code of a shader, or of a program that is not linked from shaders. */
void shaders_set_hash(GLuint object, uint64_t hash);
void shaders_specialize(GLuint shader, const GLchar *entry_point, GLuint count,
                        const GLuint *indices, const GLuint *values);
void shaders_attach(GLuint program, GLuint shader);
void shaders_detach(GLuint program, GLuint shader);
void shaders_link(GLuint program);
void shaders_delete(GLuint object);

typedef struct shader_code {
    char *bytes; /* from malloc, or NULL */
    size_t size;
    GLenum type; /* 0: that of the shader */
    bool is_spirv;
} shader_code;

/* Takes ownership of `code.bytes`. A link copies the code of the attached shaders. */
void shaders_set_code(GLuint object, shader_code code);

/* `index` counts the program's earlier shaders of the same type. */
typedef void shader_code_visitor(const shader_code *code, uint32_t index, uint64_t hash);

/* Calls `visit` with `hash` for each shader of the last link of `program`, with the lock held. */
void shaders_visit_code(GLuint program, shader_code_visitor *visit, uint64_t hash);

/* A negative `length` means that `label` is null-terminated. Returns whether the name changed. */
bool shaders_set_label(GLuint object, const GLchar *label, GLsizei length);

/* Writes the activity IDs of the shaders that `program` was the first to link, whose compiles
 * therefore belong to it, and returns their count. */
uint32_t shaders_list_first_linked(GLuint program, uint64_t ids[MAX_LINKED_SHADERS]);

void shaders_set_pipeline_stages(GLuint pipeline, GLbitfield stages, GLuint program);
void shaders_delete_pipelines(GLsizei count, const GLuint *pipelines);

void shaders_clear_group(share_group *group);
void shaders_clear_pipelines(group_member *member);

#endif
