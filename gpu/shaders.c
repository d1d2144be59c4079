#include "gpu/shaders.h"

#include "model/shader_names.h"
#include "os/os.h"
#include "util/string_buffer.h"

void pclk_gpu_shaders_init(pclk_gpu_shaders *shaders)
{
    pclk_hash_index_init(&shaders->shader_index, shaders->shader_slots,
                         PCLK_LENGTH(shaders->shader_slots));
    pclk_hash_index_init(&shaders->row_index, shaders->row_slots, PCLK_LENGTH(shaders->row_slots));
    shaders->shader_count = PCLK_GPU_OTHER_SHADERS + 1;
}

typedef struct shader_query {
    const pclk_gpu_shader *shaders;
    uint64_t hash;
} shader_query;

static bool matches_shader(const void *argument, uint16_t id)
{
    const shader_query *query = argument;
    return query->shaders[id].hash == query->hash;
}

pclk_gpu_shader_id pclk_gpu_shaders_intern(pclk_gpu_shaders *shaders, const pclk_gpu_draw *draw)
{
    if (!draw->hash)
        return PCLK_GPU_NO_SHADER;
    const shader_query query = {shaders->shaders, draw->hash};
    const uint64_t hash = pclk_hash_combine(0, draw->hash);
    const uint16_t known_id =
        pclk_hash_index_find(&shaders->shader_index, hash, matches_shader, &query);
    if (known_id)
        return known_id;
    const uint32_t id = shaders->shader_count < PCLK_GPU_MAX_SHADERS ? shaders->shader_count++
                                                                     : PCLK_GPU_MAX_SHADERS;
    if (id >= PCLK_GPU_MAX_SHADERS)
        return PCLK_GPU_OTHER_SHADERS;
    pclk_gpu_shader *shader = &shaders->shaders[id];
    shader->hash = draw->hash;
    pclk_copy_text(shader->name, sizeof shader->name, draw->name ? draw->name : "");
    return pclk_hash_index_insert(&shaders->shader_index, hash, (uint16_t)id, matches_shader,
                                  &query);
}

typedef struct row_query {
    const pclk_gpu_shader_row *rows;
    pclk_node_id pass;
    pclk_gpu_shader_id shader;
} row_query;

static bool matches_row(const void *argument, uint16_t id)
{
    const row_query *query = argument;
    return query->rows[id].pass == query->pass && query->rows[id].shader == query->shader;
}

static pclk_node_id intern_shader_node(const pclk_gpu_shader *shader, pclk_nodes *nodes,
                                       pclk_node_id pass)
{
    char name[PCLK_SHADER_HASH_DIGITS + 1 + sizeof shader->name];
    pclk_format(name, sizeof name, "%08x%s%s", pclk_shorten_shader_hash(shader->hash),
                shader->name[0] ? " " : "", shader->name);
    return pclk_node_intern(nodes, PCLK_NODE_SHADER, pass, name);
}

pclk_node_id pclk_gpu_shaders_get_node(pclk_gpu_shaders *shaders, pclk_nodes *nodes,
                                       pclk_node_id pass, pclk_gpu_shader_id shader,
                                       bool is_expensive)
{
    if (shader == PCLK_GPU_NO_SHADER)
        return pclk_node_intern(nodes, PCLK_NODE_SHADER, pass, PCLK_NO_SHADER_NAME);
    const row_query query = {shaders->rows, pass, shader};
    const uint64_t hash = pclk_hash_combine(0, (uint64_t)pass << 16 | shader);
    const uint16_t known_id = pclk_hash_index_find(&shaders->row_index, hash, matches_row, &query);
    if (known_id)
        return shaders->rows[known_id].node;
    const uint32_t row_limit = PCLK_GPU_MAX_SHADER_ROWS / (is_expensive ? 1U : 2U);
    if (shader == PCLK_GPU_OTHER_SHADERS || shaders->row_count >= row_limit)
        return pclk_node_intern(nodes, PCLK_NODE_SHADER, pass, PCLK_OTHER_SHADERS_NAME);
    const uint16_t id = (uint16_t)++shaders->row_count;
    shaders->rows[id] = (pclk_gpu_shader_row){
        pass, intern_shader_node(&shaders->shaders[shader], nodes, pass), shader};
    pclk_hash_index_insert(&shaders->row_index, hash, id, nullptr, nullptr);
    return shaders->rows[id].node;
}
