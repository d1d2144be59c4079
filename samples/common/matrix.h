/* Vectors and matrices. Clip space follows GL: z ranges from -w to w. */
#ifndef SAMPLES_MATRIX_H
#define SAMPLES_MATRIX_H

#include <math.h>

constexpr float TAU = 6.2831853F;

typedef struct vec3 {
    float x, y, z;
} vec3;

/* Column major, as GLSL reads it. */
typedef struct mat4 {
    float elements[4][4];
} mat4;

static inline float vec3_dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vec3 vec3_normalise(vec3 v)
{
    const float length = sqrtf(vec3_dot(v, v));
    return (vec3){v.x / length, v.y / length, v.z / length};
}

static inline mat4 mat4_multiply(mat4 left, mat4 right)
{
    mat4 product = {};
    for (int column = 0; column < 4; column++)
        for (int row = 0; row < 4; row++)
            for (int k = 0; k < 4; k++)
                product.elements[column][row] += left.elements[k][row] * right.elements[column][k];
    return product;
}

static inline mat4 mat4_look_at(vec3 eye, vec3 target)
{
    const vec3 back = vec3_normalise((vec3){eye.x - target.x, eye.y - target.y, eye.z - target.z});
    const vec3 right = vec3_normalise(vec3_cross((vec3){0, 1, 0}, back));
    const vec3 up = vec3_cross(back, right);
    return (mat4){{{right.x, up.x, back.x, 0},
                   {right.y, up.y, back.y, 0},
                   {right.z, up.z, back.z, 0},
                   {-vec3_dot(right, eye), -vec3_dot(up, eye), -vec3_dot(back, eye), 1}}};
}

/* `zoom` is the cotangent of half the vertical field of view. */
static inline mat4 mat4_perspective(float zoom, float aspect, float near_z, float far_z)
{
    const float depth = near_z - far_z;
    return (mat4){{{zoom / aspect, 0, 0, 0},
                   {0, zoom, 0, 0},
                   {0, 0, (far_z + near_z) / depth, -1},
                   {0, 0, 2 * far_z * near_z / depth, 0}}};
}

/* A box centred on the eye. */
static inline mat4 mat4_orthographic(vec3 half_size)
{
    return (mat4){{{1 / half_size.x, 0, 0, 0},
                   {0, 1 / half_size.y, 0, 0},
                   {0, 0, -1 / half_size.z, 0},
                   {0, 0, 0, 1}}};
}

#endif
