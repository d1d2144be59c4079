#version 450

/* pclk_vk_encoding */
const int SRGB = 0, LINEAR = 1, SCRGB = 2, HDR10 = 3;
layout(constant_id = 0) const int encoding = SRGB;
layout(constant_id = 1) const uint panel = 0;

/* HDR reference white, from ITU-R BT.2408. */
const float white_nits = 203;

layout(binding = 0) uniform sampler2D atlas;
layout(location = 0) in vec2 texel;
layout(location = 1) flat in vec3 colour;
layout(location = 0) out vec4 result;

vec3 to_linear(vec3 srgb)
{
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), step(0.04045, srgb));
}

vec3 to_hdr10(vec3 linear)
{
    const mat3 to_bt2020 = mat3(0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880,
                                0.0433, 0.0114, 0.8956);
    const vec3 y = pow(to_bt2020 * linear * (white_nits / 10000), vec3(0.1593017578125));
    return pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), vec3(78.84375));
}

void main()
{
    vec3 rgb = mix(unpackUnorm4x8(panel).bgr, colour, texelFetch(atlas, ivec2(texel), 0).r);
    if (encoding != SRGB)
        rgb = to_linear(rgb);
    if (encoding == SCRGB)
        rgb *= white_nits / 80;
    if (encoding == HDR10)
        rgb = to_hdr10(rgb);
    result = vec4(rgb, 1);
}
