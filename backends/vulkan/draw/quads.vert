#version 450

/* Maps canvas pixels to clip space, including the swapchain's pre-transform. */
layout(push_constant) uniform Transform {
    vec2 x_axis, y_axis, origin;
};

layout(location = 0) in ivec4 vertex;
layout(location = 1) in vec4 rgba;
layout(location = 0) out vec2 texel;
layout(location = 1) flat out vec3 colour;

void main()
{
    gl_Position = vec4(origin + vertex.x * x_axis + vertex.y * y_axis, 0, 1);
    texel = vertex.zw;
    colour = rgba.rgb;
}
