// Prepended to every shader. Abstracts the differences between GLSL 3.30 and Vulkan's GLSL.
#ifdef VULKAN
#define BINDING(n) layout(binding = n)
#define VARYING(n) layout(location = n)
#define VERTEX_INDEX gl_VertexIndex
#define WINDOW_V(v) (1.0 - (v))
vec4 clip_position(vec4 p) { return vec4(p.xy, 0.5 * (p.z + p.w), p.w); }
#else
#define BINDING(n)
#define VARYING(n)
#define VERTEX_INDEX gl_VertexID
#define WINDOW_V(v) (v)
vec4 clip_position(vec4 p) { return p; }
#endif

struct Object {
    vec3 position;
    float heading_sin;
    vec3 size;
    float heading_cos;
    vec3 colour;
    float glow;
};

BINDING(0) layout(std140) uniform Scene {
    mat4 camera;
    mat4 sun;
    vec3 eye;
    float shadow_taps;
    vec3 to_sun;
    float haze;
    vec3 sunlight;
    vec2 pixel;
    Object objects[96];
};

vec3 rotate_y(Object o, vec3 v)
{
    return vec3(v.x * o.heading_cos + v.z * o.heading_sin, v.y,
                v.z * o.heading_cos - v.x * o.heading_sin);
}

vec3 transform_position(Object o, vec3 v)
{
    return o.position + rotate_y(o, v * o.size);
}
