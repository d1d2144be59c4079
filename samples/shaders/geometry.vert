layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in float object;

VARYING(0) out vec3 world;
VARYING(1) out vec3 world_normal;
VARYING(2) out vec3 shadow_coord;
VARYING(3) flat out vec4 material;

void main()
{
    Object o = objects[int(object)];
    world = transform_position(o, position);
    world_normal = rotate_y(o, normal);
    material = vec4(o.colour, o.glow);
    // The normal offset prevents shadow acne.
    shadow_coord = (sun * vec4(world + 0.03 * (world_normal + to_sun), 1.0)).xyz * 0.5 + 0.5;
    gl_Position = clip_position(camera * vec4(world, 1.0));
}
