// Extracts the emissive colour and blurs it horizontally.
BINDING(1) uniform sampler2D source;

VARYING(0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main()
{
    vec3 sum = vec3(0.0);
    for (int tap = -4; tap <= 4; tap++) {
        vec4 texel = textureLod(source, uv + vec2(6.0 * float(tap) * pixel.x, 0.0), 0.0);
        sum += texel.rgb * texel.a * float(5 - abs(tap));
    }
    colour = vec4(sum / 25.0, 1.0);
}
