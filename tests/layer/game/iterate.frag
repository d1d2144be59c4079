#version 450
/* meson.build defines COST. Each iteration depends on the previous one. */
layout(location = 0) flat in int iteration_count;
layout(location = 0) out vec4 colour;

void main()
{
    float x = fract(gl_FragCoord.x * 0.013);
    for (int i = 0; i < COST * iteration_count; i++)
        x = 3.7 * x * (1.0 - x) + 0.01;
    colour = vec4(x);
}
