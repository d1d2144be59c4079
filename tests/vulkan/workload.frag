#version 450

layout(location = 0) out vec4 colour;

void main()
{
    vec2 wave = gl_FragCoord.xy;
    for (int i = 0; i < 6; i++)
        wave = sin(wave.yx * 1.7 + wave);
    colour = vec4(wave, 0, 0.5);
}
