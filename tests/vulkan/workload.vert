#version 450

// One triangle that covers the target.
void main()
{
    gl_Position = vec4((gl_VertexIndex & 1) * 4 - 1, (gl_VertexIndex & 2) * 2 - 1, 0, 1);
}
