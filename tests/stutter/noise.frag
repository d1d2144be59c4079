#version 450
layout(location = 0) out vec4 color;
void main()
{
    float value = gl_FragCoord.x;
    for (int i = 0; i < 8; i++)
        value = sin(value + gl_FragCoord.y);
    color = vec4(value, value, value, 0.5);
}
