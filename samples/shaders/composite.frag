// Smooths edges, and adds the bloom and a vignette.
BINDING(1) uniform sampler2D source;
BINDING(2) uniform sampler2D bloom;

VARYING(0) in vec2 uv;
layout(location = 0) out vec4 colour;

vec3 sample_scene(vec2 coord, vec2 pixel_offset)
{
    return textureLod(source, coord + pixel_offset * pixel, 0.0).rgb;
}

float sample_luma(vec2 coord, vec2 pixel_offset)
{
    return dot(sample_scene(coord, pixel_offset), vec3(0.3, 0.55, 0.15));
}

// Finds the direction of the edge from the pixel's corners, and blurs along it but not across.
vec3 antialias(vec2 coord)
{
    float rising = sample_luma(coord, vec2(0.5, 0.5)) - sample_luma(coord, vec2(-0.5, -0.5));
    float falling = sample_luma(coord, vec2(0.5, -0.5)) - sample_luma(coord, vec2(-0.5, 0.5));
    vec2 edge_direction = vec2(falling - rising, falling + rising);
    edge_direction *= 0.8 / (length(edge_direction) + 0.02);
    return 0.5 * (sample_scene(coord, edge_direction) + sample_scene(coord, -edge_direction));
}

void main()
{
    vec2 coord = vec2(uv.x, WINDOW_V(uv.y));
    vec3 scene = antialias(coord);
    scene += (1.0 - scene) * textureLod(bloom, coord, 0.0).rgb;
    vec2 off_centre = coord - 0.5;
    colour = vec4(scene * (1.0 - 0.6 * dot(off_centre, off_centre)), 1.0);
}
