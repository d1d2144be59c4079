/* Saves each program's GLSL or SPIR-V under its hash, for `run --save-shaders`. Without that option
 * these functions do nothing. Call each after the function of shaders.h that sets the hash. */
#ifndef PCLK_INJECT_GL_SHADER_FILES_H
#define PCLK_INJECT_GL_SHADER_FILES_H

#include "inject/gl/shaders.h"

/* These keep a copy of the code until the shader is linked. The arguments are those of
 * glShaderSource and glShaderBinary. */
void shader_files_store_source(GLuint shader, GLsizei count, const GLchar *const *strings,
                               const GLint *lengths);
void shader_files_store_binary(GLsizei count, const GLuint *shaders, GLenum format,
                               const void *binary, GLsizei length);

void shader_files_save_program(GLuint program);

/* The last three arguments are those of glCreateShaderProgramv. */
void shader_files_save_separable_program(GLuint program, GLenum type, GLsizei count,
                                         const GLchar *const *strings);

/* A program pipeline has a hash of its own, under which its stages are saved again. */
void shader_files_save_bound_pipeline(void);

#endif
