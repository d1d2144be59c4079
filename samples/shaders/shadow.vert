layout(location = 0) in vec3 position;
layout(location = 2) in float object;

void main()
{
    gl_Position = clip_position(sun * vec4(transform_position(objects[int(object)], position), 1.0));
}
