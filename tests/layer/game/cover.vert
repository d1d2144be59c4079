#version 450
/* One triangle that covers the viewport. A draw's firstInstance is its iteration count. */
layout(location = 0) flat out int iteration_count;

void main()
{
    iteration_count = gl_InstanceIndex;
    gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
}
