/* The workload's shaders, for both APIs. gl.c and meson.build each supply the GLSL version, and
 * define STAGE_vert, STAGE_frag or STAGE_comp. */
#ifdef VULKAN
#define VERTEX_INDEX gl_VertexIndex
layout(push_constant) uniform Workload { int iterations; };
#else
#define VERTEX_INDEX gl_VertexID
uniform int iterations;
#endif

/* Each iteration depends on the previous one, so no compiler can shorten the loop. */
float iterate_logistic_map(vec2 seed)
{
    float x = fract(dot(seed, vec2(0.013, 0.007)));
    for (int i = 0; i < iterations; i++)
        x = 3.7 * x * (1.0 - x) + 0.01;
    return x;
}

#if defined(STAGE_vert)
/* One triangle that covers the target. */
void main()
{
    gl_Position = vec4(VERTEX_INDEX == 1 ? 3 : -1, VERTEX_INDEX == 2 ? 3 : -1, 0, 1);
}
#elif defined(STAGE_frag)
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(iterate_logistic_map(gl_FragCoord.xy));
}
#else
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Sink { float sink; };

/* x stays within 0 to 1. The store never executes, but prevents dead-code elimination. */
void main()
{
    float x = iterate_logistic_map(vec2(gl_GlobalInvocationID.xy));
    if (x > 2.0)
        sink = x;
}
#endif
