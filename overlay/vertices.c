#include "overlay/quads.h"

uint32_t pclk_quads_to_vertices(const pclk_quad_list *list, pclk_vertex *vertices)
{
    static const int corners[][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    for (const pclk_quad *quad = list->quads; quad < list->quads + list->count; quad++) {
        const int is_textured = !pclk_quad_is_solid(quad);
        const pclk_colour rgb = quad->colour;
        for (int i = 0; i < PCLK_QUAD_VERTICES; i++) {
            const int dx = corners[i][0] * quad->width, dy = corners[i][1] * quad->height;
            *vertices++ =
                (pclk_vertex){(int16_t)(quad->x + dx),
                              (int16_t)(quad->y + dy),
                              (int16_t)(quad->u + dx * is_textured),
                              (int16_t)(quad->v + dy * is_textured),
                              {(uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb, 255}};
        }
    }
    return list->count * PCLK_QUAD_VERTICES;
}
