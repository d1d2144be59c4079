/* The scene, a clock in low sunlight, as data that either renderer can upload as it is. */
#ifndef SAMPLES_SCENE_H
#define SAMPLES_SCENE_H

#include "common/matrix.h"
#include "weather.h"

#include <stddef.h>
#include <stdint.h>

constexpr int SCENE_BARS = 60;
constexpr int SCENE_MAX_OBJECTS = 96; /* as in shaders/common.glsl */
constexpr int SCENE_MAX_VERTICES = 8192;
constexpr int MAX_SHADOW_MAP_SIZE = 1024;
constexpr int BLOOM_DIVISOR = 4; /* bloom is blurred at this fraction of the window's size */

typedef struct scene_vertex {
    vec3 position, normal;
    float object; /* an index into scene_uniforms.objects */
} scene_vertex;

/* Every object, as triangles. It never changes: the uniforms move the objects. */
typedef struct scene_mesh {
    scene_vertex vertices[SCENE_MAX_VERTICES];
    uint32_t vertex_count;
    uint32_t caster_vertex_count; /* those that cast shadows, which come first */
} scene_mesh;

/* These two match the std140 block in shaders/common.glsl. */
typedef struct scene_object {
    vec3 position;
    float heading_sin;
    vec3 size;
    float heading_cos;
    vec3 colour;
    float glow;
} scene_object;

typedef struct scene_uniforms {
    mat4 camera, sun;
    vec3 eye;
    float shadow_taps;
    vec3 to_sun;
    float haze;
    vec3 sunlight;
    float unused;
    float pixel_width, pixel_height, padding[2];
    scene_object objects[SCENE_MAX_OBJECTS];
} scene_uniforms;

/* The simulation's output for one frame. */
typedef struct scene_state {
    float seconds;
    float bars[SCENE_BARS]; /* heights, from 0 to 1 */
    weather weather;
} scene_state;

void scene_build_mesh(scene_mesh *mesh);

/* Each step of `gpu_load` adds shadow samples to every pixel of the geometry pass. */
void scene_pose(scene_uniforms *uniforms, const scene_state *state, int width, int height,
                int gpu_load);

/* Scales with a small window, to keep the load light on a software driver. */
static inline int get_shadow_map_size(int window_width)
{
    return window_width < MAX_SHADOW_MAP_SIZE / 2 ? 2 * window_width : MAX_SHADOW_MAP_SIZE;
}

static inline int get_bloom_size(int window_size)
{
    return (window_size + BLOOM_DIVISOR - 1) / BLOOM_DIVISOR;
}

#endif
