BINDING(1) uniform sampler2DShadow source;

VARYING(0) in vec3 world;
VARYING(1) in vec3 world_normal;
VARYING(2) in vec3 shadow_coord;
VARYING(3) flat in vec4 material;
layout(location = 0) out vec4 colour; // alpha is the bloom intensity

// Samples on a spiral. More taps are softer and slower: this is the GPU load.
float get_sun_visibility()
{
    const mat2 golden_angle = mat2(-0.7374, 0.6755, -0.6755, -0.7374);
    vec2 direction = vec2(0.004, 0.0);
    float lit = 0.0;
    for (float tap = 0.0; tap < shadow_taps; tap += 1.0) {
        vec2 offset = direction * sqrt(tap / shadow_taps);
        lit += textureLod(source, shadow_coord + vec3(offset, 0.0), 0.0);
        direction = golden_angle * direction;
    }
    return lit / shadow_taps;
}

void main()
{
    vec3 normal = normalize(world_normal);
    vec3 to_eye = normalize(eye - world);
    float lit = get_sun_visibility() * max(dot(normal, to_sun), 0.0);

    float specular = max(dot(normal, normalize(to_eye + to_sun)), 0.0);
    specular = lit * specular * specular / (160.0 - 159.0 * specular);
    float rim = 1.0 - max(dot(normal, to_eye), 0.0);
    vec3 sky = vec3(0.13, 0.2, 0.36) * (0.75 + 0.3 * normal.y);

    vec3 light = material.rgb * (sky + sunlight * lit + 2.5 * material.a);
    light += sunlight * specular + sky * (0.5 * rim * rim * rim);
    float fog = haze * max(dot(world.xz, world.xz) - 30.0, 0.0);
    light = mix(vec3(0.008, 0.012, 0.03), light, 1.0 / (1.0 + 6.0 * fog));

    // A filmic curve, with a square root as an approximation of sRGB encoding.
    light *= light + 0.08;
    colour = vec4(sqrt(light / (light + 0.33)), material.a + specular);
}
