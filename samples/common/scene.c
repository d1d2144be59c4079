#include "common/scene.h"

#include <assert.h>

constexpr int HOURS = 12;
constexpr int ORBS = 3;
constexpr int SHADOW_TAPS_PER_LOAD = 4;

/* In draw order, roughly front to back. */
enum {
    FIRST_BAR,
    FIRST_HOUR_MARK = FIRST_BAR + SCENE_BARS,
    FIRST_ORB = FIRST_HOUR_MARK + HOURS,
    GLOBE = FIRST_ORB + ORBS,
    CENTRE_PIN,
    HOUR_HAND,
    MINUTE_HAND,
    SECOND_HAND,
    RIM,
    DIAL,
    GROUND,
    OBJECT_COUNT
};
static_assert(OBJECT_COUNT <= SCENE_MAX_OBJECTS, "the uniform block holds every object");

/* A point on the profile of a surface of revolution about the y axis. */
typedef struct profile_point {
    float radius, y;
    float normal_out, normal_up;
} profile_point;

/* Revolves one profile edge about the y axis. Four sides give a box with flat normals. */
static void add_band(scene_mesh *mesh, int object, int sides, profile_point low, profile_point high)
{
    static const struct {
        bool next_side, high;
    } corners[] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    const bool box = sides == 4;
    const float step = TAU / (float)sides;
    const float radius_scale = box ? sqrtf(2) : 1;

    for (int side = 0; side < sides; side++) {
        const int first = low.radius == 0 ? 3 : 0;
        const int last = high.radius == 0 ? 3 : 6;
        for (int i = first; i < last; i++) {
            const profile_point point = corners[i].high ? high : low;
            const float angle = ((float)(side + corners[i].next_side) - 0.5F) * step;
            const float normal_angle = box ? (float)side * step : angle;
            const float radius = point.radius * radius_scale;
            assert(mesh->vertex_count < SCENE_MAX_VERTICES);
            mesh->vertices[mesh->vertex_count++] =
                (scene_vertex){{radius * sinf(angle), point.y, radius * cosf(angle)},
                               {point.normal_out * sinf(normal_angle), point.normal_up,
                                point.normal_out * cosf(normal_angle)},
                               (float)object};
        }
    }
}

/* A flat ring at y = 1 that faces up; with no hole, a disc. */
static void add_top(scene_mesh *mesh, int object, int sides, float inner_radius)
{
    add_band(mesh, object, sides, (profile_point){1, 1, 0, 1},
             (profile_point){inner_radius, 1, 0, 1});
}

/* Stands on y = 0, with a height and a radius of 1. */
static void add_column(scene_mesh *mesh, int object, int sides, float inner_radius)
{
    add_band(mesh, object, sides, (profile_point){1, 0, 1, 0}, (profile_point){1, 1, 1, 0});
    add_top(mesh, object, sides, inner_radius);
}

static void add_sphere(scene_mesh *mesh, int object, int sides)
{
    const int bands = sides / 2;
    profile_point low = {0, -1, 0, -1};
    for (int band = 1; band <= bands; band++) {
        const float angle = TAU / 2 * (float)band / (float)bands;
        const float radius = band == bands ? 0 : sinf(angle);
        const profile_point high = {radius, -cosf(angle), radius, -cosf(angle)};
        add_band(mesh, object, sides, low, high);
        low = high;
    }
}

void scene_build_mesh(scene_mesh *mesh)
{
    mesh->vertex_count = 0;
    for (int object = FIRST_BAR; object < FIRST_ORB; object++)
        add_column(mesh, object, 4, 0);
    for (int object = FIRST_ORB; object < GLOBE; object++)
        add_sphere(mesh, object, 14);
    add_sphere(mesh, GLOBE, 28);
    add_column(mesh, CENTRE_PIN, 24, 0);
    for (int object = HOUR_HAND; object <= SECOND_HAND; object++)
        add_column(mesh, object, 4, 0);
    add_column(mesh, RIM, 64, 0.9F);
    mesh->caster_vertex_count = mesh->vertex_count;

    add_column(mesh, DIAL, 64, 0);
    add_top(mesh, GROUND, 8, 0.04F);
}

/* An object `distance` from the centre, facing away from it; `turns` run clockwise from noon. */
static scene_object make_dial_object(float turns, float distance, float y, vec3 size, vec3 colour)
{
    const float heading = TAU * (0.5F - turns);
    return (scene_object){.position = {distance * sinf(heading), y, distance * cosf(heading)},
                          .heading_sin = sinf(heading),
                          .heading_cos = cosf(heading),
                          .size = size,
                          .colour = colour};
}

static vec3 get_bar_colour(float height)
{
    static const vec3 stops[] = {
        {0.01F, 0.16F, 0.50F}, {0.01F, 0.42F, 0.42F}, {0.8F, 0.3F, 0.02F}, {0.9F, 0.08F, 0.04F}};
    const float position = fminf(height * 3, 2.999F);
    const vec3 from = stops[(int)position];
    const vec3 to = stops[(int)position + 1];
    const float part = position - floorf(position);
    return (vec3){from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part,
                  from.z + (to.z - from.z) * part};
}

static void pose_rings(scene_object *objects, const scene_state *state)
{
    for (int i = 0; i < SCENE_BARS; i++) {
        const float height = state->bars[i];
        const vec3 size = {0.17F, 0.12F + 2.3F * height, 0.26F};
        objects[FIRST_BAR + i] =
            make_dial_object((float)i / SCENE_BARS, 4.5F, 0, size, get_bar_colour(height));
        objects[FIRST_BAR + i].glow = 0.3F * height * height;
    }
    for (int i = 0; i < HOURS; i++) {
        const bool quarter = i % 3 == 0;
        const vec3 size = {quarter ? 0.11F : 0.06F, 0.1F, quarter ? 0.36F : 0.24F};
        objects[FIRST_HOUR_MARK + i] =
            make_dial_object((float)i / HOURS, 3.45F, 0, size, (vec3){0.03F, 0.04F, 0.07F});
    }
    for (int i = 0; i < ORBS; i++) {
        static const vec3 colours[ORBS] = {
            {0.02F, 0.3F, 0.8F}, {0.8F, 0.2F, 0.02F}, {0.8F, 0.05F, 0.15F}};
        const float turns = (float)i / ORBS - state->seconds * 0.06F;
        const float y = 1.7F + 0.4F * sinf(2 * TAU * turns);
        objects[FIRST_ORB + i] =
            make_dial_object(turns, 2.1F, y, (vec3){0.2F, 0.2F, 0.2F}, colours[i]);
        objects[FIRST_ORB + i].glow = 1;
    }
}

static void pose_clock(scene_object *objects, float seconds)
{
    const vec3 dark_colour = {0.03F, 0.04F, 0.07F};
    const vec3 brass = {0.7F, 0.32F, 0.08F};
    objects[GLOBE] = make_dial_object(0, 0, 1.45F, (vec3){0.8F, 0.8F, 0.8F}, brass);
    objects[CENTRE_PIN] = make_dial_object(0, 0, 0, (vec3){0.4F, 0.55F, 0.4F}, dark_colour);
    objects[HOUR_HAND] = make_dial_object(0.84F + seconds / 720, 0.9F, 0.08F,
                                          (vec3){0.16F, 0.1F, 1.3F}, dark_colour);
    objects[MINUTE_HAND] =
        make_dial_object(0.16F + seconds / 60, 1.2F, 0.22F, (vec3){0.11F, 0.1F, 1.8F}, dark_colour);
    objects[SECOND_HAND] = make_dial_object(0.55F + seconds / 8, 1.4F, 0.38F,
                                            (vec3){0.035F, 0.05F, 2.3F}, (vec3){1, 0.16F, 0.05F});
    objects[SECOND_HAND].glow = 0.5F;
    objects[DIAL] =
        make_dial_object(0, 0, -0.2F, (vec3){5.2F, 0.2F, 5.2F}, (vec3){0.5F, 0.5F, 0.52F});
    objects[RIM] = make_dial_object(0, 0, -0.5F, (vec3){5.55F, 0.36F, 5.55F}, brass);
    objects[GROUND] =
        make_dial_object(0, 0, -1.5F, (vec3){120, 1, 120}, (vec3){0.04F, 0.07F, 0.15F});
}

void scene_pose(scene_uniforms *uniforms, const scene_state *state, int width, int height,
                int gpu_load)
{
    pose_rings(uniforms->objects, state);
    pose_clock(uniforms->objects, state->seconds);

    const float sway = 0.3F * sinf(state->seconds * 0.2F);
    const float aspect = (float)width / (float)height;
    mat4 projection = mat4_perspective(fminf(2.8F, 1.6F * aspect), aspect, 2, 160);
    projection.elements[2][0] = -0.42F; /* shifts the scene away from the overlay */
    uniforms->eye = (vec3){14.5F * sinf(sway), 9.5F, 14.5F * cosf(sway)};
    uniforms->camera = mat4_multiply(projection, mat4_look_at(uniforms->eye, (vec3){0, -0.2F, 0}));

    const weather *sky = &state->weather;
    uniforms->to_sun =
        vec3_normalise((vec3){sinf(sky->sun_heading), 0.62F, cosf(sky->sun_heading)});
    uniforms->sun = mat4_multiply(mat4_orthographic((vec3){5.8F, 5.4F, 24}),
                                  mat4_look_at(uniforms->to_sun, (vec3){0, 0, 0}));
    uniforms->sunlight = (vec3){sky->brightness, 0.8F * sky->brightness, 0.58F * sky->brightness};
    uniforms->haze = sky->haze;
    uniforms->shadow_taps = (float)(1 + SHADOW_TAPS_PER_LOAD * gpu_load);
    uniforms->pixel_width = 1 / (float)width;
    uniforms->pixel_height = 1 / (float)height;
}
