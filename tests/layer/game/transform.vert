#version 450
layout(push_constant) uniform Object { mat4 transform; };

void main()
{
    gl_Position = transform[gl_VertexIndex];
}
