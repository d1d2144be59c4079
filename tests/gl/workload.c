#include "tests/gl/workload.h"

static const char vertex_shader[] =
    "void main() {\n"
    "    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0, 1);\n"
    "}\n";

static const char fragment_shader[] = "uniform int rounds;\n"
                                      "out vec4 colour;\n"
                                      "void main() {\n"
                                      "    float value = gl_FragCoord.x;\n"
                                      "    for (int i = 0; i < rounds; i++)\n"
                                      "        value = sin(value + gl_FragCoord.y);\n"
                                      "    colour = vec4(value, 0.25, 0.5, 1);\n"
                                      "}\n";

gl_workload gl_workload_create(const headless_gl *headless)
{
    const GladGLContext *gl = &headless->context.gl;
    const GLuint program = headless_gl_create_program(headless, vertex_shader, fragment_shader);
    GLuint vertex_array = 0;
    gl->UseProgram(program);
    gl->GenVertexArrays(1, &vertex_array);
    gl->BindVertexArray(vertex_array);
    const gl_workload workload = {gl, gl->GetUniformLocation(program, "rounds")};
    gl_workload_draw(&workload, 1); /* the driver compiles at the first draw */
    gl->Finish();
    return workload;
}

void gl_workload_draw(const gl_workload *workload, int rounds)
{
    workload->gl->Uniform1i(workload->rounds_location, rounds);
    workload->gl->DrawArrays(GL_TRIANGLES, 0, 3);
}
